"""`paper`: the published JSON object. It has no equations, so only a reply that cannot be read is repaired."""

from kemrp.maths.exact_check import Check
from kemrp.nodes.styles.equations_json import EquationsJson
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.workflow import REASON_PAPER, REPAIR

NO_CHECK = "The paper's method has no check."


class PaperJson(EquationsJson):
    prompt = REASON_PAPER

    def __init__(self, repairs: bool = True) -> None:
        self.repair_prompt = REPAIR if repairs else None

    def check(self, solution: Reasoning) -> Check:
        return Check("unchecked", solution.answer, None, NO_CHECK)

    def fault(self, solution: Reasoning, verdict: Check, problem: str) -> str:
        return ""
