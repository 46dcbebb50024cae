"""`paper`: the published JSON object. It has no equations, so only a reply that cannot be read is repaired."""

from kemrp.maths.reasons import Why
from kemrp.maths.working.equations import Check
from kemrp.nodes.styles.equations_json import EquationsJson
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.workflow import REASON_PAPER, REPAIR


class PaperJson(EquationsJson):
    prompt = REASON_PAPER

    def __init__(self, repairs: bool = True) -> None:
        self.repair_prompt = REPAIR if repairs else None

    def check(self, solution: Reasoning, problem: str) -> Check:
        return Check("unchecked", solution.answer, Why.NO_CHECK(), equations=solution.equations)

    def fault(self, verdict: Check, problem: str) -> str:
        return ""
