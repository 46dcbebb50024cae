"""The workflow's prompts. A pattern makes a local model's reply short and of the right shape."""

from kemrp.prompts.patterns import list_of, object_of, one_of, text
from kemrp.prompts.replies import Endpoints, FreeText, IndependentTry, Judgement, Kept, Keywords, Reasoning
from kemrp.prompts.templates import Prompt

CONCLUSIONS = {"en": "The answer is ", "zh": "答案是"}
YES_OR_NO = object_of(judge="(true|false)")
_FORMULA = r"[-a-z_0-9+*/(), .%]{1,120}"

EXTRACT = Prompt("extract", Keywords, short=True, pattern=object_of(keywords=list_of(text(40), most=4)))
JUDGE = Prompt("judge", Judgement, short=True, pattern=YES_OR_NO)
FILTER = Prompt("filter", Kept, short=True, pattern=lambda names, _: object_of(keep=list_of(one_of(names), most=3)))
ENDPOINTS = Prompt(
    "endpoints", Endpoints, short=True, pattern=lambda names, _: object_of(head=one_of(names), tail=one_of(names))
)

REASON = Prompt("reason", Reasoning, may_think=True)
REASON_PAPER = Prompt(
    "reason_paper",
    Reasoning,
    may_think=True,
    pattern=object_of(path=text(200), interpret=text(400), analyze=text(), answer=text(60)),
)
REASON_SMALL = Prompt("reason_small", Reasoning, json_only=False, may_think=True)

REPAIR = Prompt("repair", Reasoning)
PICK_OPTION = Prompt(
    "pick_option",
    Reasoning,
    json_only=False,
    short=True,
    pattern=lambda letters, language: rf"{CONCLUSIONS[language]}\([{''.join(letters)}]\)",
)

SUGGEST_CAUSE = Prompt("suggest_cause", FreeText, json_only=False)
INDEPENDENT_TRY = Prompt("independent", IndependentTry, json_only=False, may_think=True)
INDEPENDENT_SMALL = Prompt(
    "independent_small",
    IndependentTry,
    json_only=False,
    pattern=rf"([a-z_][a-z_0-9]{{0,40}} = {_FORMULA}\n){{1,16}}answer = {_FORMULA}",
)
