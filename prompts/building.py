"""The prompts that build a graph (the paper's Appendix A). Its keywords come from the workflow's own prompt."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from kemrp.core.language import Language
from kemrp.prompts.patterns import list_of, object_of, one_of, text
from kemrp.prompts.replies import Judgement, Names, Text
from kemrp.prompts.templates import Prompt
from kemrp.prompts.workflow import YES_OR_NO

DIRECTED = ("prerequisite", "composition")
_UNDIRECTED = ("alias", "related", "none")


class Proposal(BaseModel):
    relation: Annotated[
        Literal["prerequisite", "composition", "alias", "related", "none"],
        BeforeValidator(lambda word: str(word).strip().lower()),
    ]
    head: Text = ""


class Draft(BaseModel):
    rule: Text
    cues: Names = []
    example: Text = ""
    equations: list[Text] = []
    mistake: Text = ""
    right: Text = ""
    wrong: Text = ""


def _relation_pattern(terms: Sequence[str], _: Language) -> str:
    directed = object_of(relation=one_of(DIRECTED), head=one_of(terms))
    return f"({directed}|{object_of(relation=one_of(_UNDIRECTED))})"


TERM = Prompt("term", Judgement, pattern=YES_OR_NO)
RELATE = Prompt("relate", Proposal, pattern=_relation_pattern)
VERIFY = Prompt("verify", Judgement, pattern=YES_OR_NO)
DRAFT = Prompt(
    "draft_concept",
    Draft,
    pattern=object_of(
        rule=text(250),
        cues=list_of(text(40), most=4),
        example=text(400),
        equations=list_of(text(80), most=4),
        mistake=text(80),
        right=text(60),
        wrong=text(60),
    ),
)
