"""The workflow's prompts, each with a pattern that holds a local model to a short reply of the right shape."""

from collections.abc import Iterable, Sequence

from kemrp.core.language import Language
from kemrp.prompts.patterns import list_of, object_of, one_of, text
from kemrp.prompts.replies import Endpoints, Judgement, Kept, Keywords, Reasoning
from kemrp.prompts.templates import Prompt

EXTRACT = Prompt("extract", Keywords)
JUDGE = Prompt("judge", Judgement)
FILTER = Prompt("filter", Kept)
ENDPOINTS = Prompt("endpoints", Endpoints)
REASON_PAPER = Prompt("reason_paper", Reasoning, may_think=True)
REASON = Prompt("reason", Reasoning, may_think=True)
REASON_SMALL = Prompt("reason_small", Reasoning, steps_first=True, may_think=True)
PICK_OPTION = Prompt("pick_option", Reasoning, steps_first=True)
SECOND_OPINION = Prompt("second_opinion", Reasoning, steps_first=True, may_think=True)
SECOND_OPINION_SMALL = Prompt("second_opinion_small", Reasoning, steps_first=True)

EXTRACT_PATTERN = object_of(keywords=list_of(text(40), most=4))
JUDGE_PATTERN = object_of(judge="(true|false)")
REASON_PAPER_PATTERN = object_of(path=text(200), interpret=text(400), analyze=text(), answer=text(60))
_FORMULA = r"[-a-z_0-9+*/(), .%]{1,120}"
SECOND_OPINION_SMALL_PATTERN = rf"([a-z_][a-z_0-9]{{0,40}} = {_FORMULA}\n){{1,16}}answer = {_FORMULA}"

CONCLUSIONS = {"en": "The answer is ", "zh": "答案是"}
PATH_LABELS = {"en": "\nConcepts used: ", "zh": "\n用到的知识点："}
"""What starts the last line of a small model's reply in a stored run. It is no part of the steps."""


def option_pattern(language: Language, letters: Iterable[str]) -> str:
    return rf"{CONCLUSIONS[language]}\([{''.join(letters)}]\)"


def filter_pattern(candidates: Sequence[str]) -> str:
    return object_of(keep=list_of(one_of(candidates), most=3))


def endpoints_pattern(concepts: Sequence[str]) -> str:
    return object_of(head=one_of(concepts), tail=one_of(concepts))
