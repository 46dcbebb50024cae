"""`paper`: the published JSON object. It has no equations, so only a reply that cannot be read is repaired."""

from typing import get_args

from kemrp.core.language import Language, detect_language
from kemrp.maths.exact_check import Check
from kemrp.maths.sentences import sentence
from kemrp.nodes.styles.equations_json import EquationsJson
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.workflow import REASON_PAPER, REPAIR

NO_CHECK = {language: sentence("no_check", language) for language in get_args(Language)}


class PaperJson(EquationsJson):
    prompt = REASON_PAPER

    def __init__(self, repairs: bool = True) -> None:
        self.repair_prompt = REPAIR if repairs else None

    def check(self, solution: Reasoning, problem: str) -> Check:
        return Check("unchecked", solution.answer, NO_CHECK[detect_language(problem)], equations=solution.equations)

    def fault(self, verdict: Check, problem: str) -> str:
        return ""
