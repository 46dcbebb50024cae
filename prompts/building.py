"""The prompts that build a graph (the paper's Appendix A). Its keywords come from the workflow's own prompt."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from kemrp.prompts.patterns import object_of, one_of
from kemrp.prompts.replies import Judgement, Text
from kemrp.prompts.templates import Prompt

DIRECTED = ("prerequisite", "composition")
_UNDIRECTED = ("alias", "related", "none")


class Proposal(BaseModel):
    relation: Annotated[
        Literal["prerequisite", "composition", "alias", "related", "none"],
        BeforeValidator(lambda word: str(word).strip().lower()),
    ]
    head: Text = ""


TERM = Prompt("term", Judgement)
RELATE = Prompt("relate", Proposal)
VERIFY = Prompt("verify", Judgement)


def relate_pattern(first: str, second: str) -> str:
    directed = object_of(relation=one_of(DIRECTED), head=one_of([first, second]))
    return f"({directed}|{object_of(relation=one_of(_UNDIRECTED))})"
