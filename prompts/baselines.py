"""The prompts of the baselines that experiments set beside the workflow. Their replies are free text."""

from functools import partial

from kemrp.prompts.replies import FreeText, Reasoning
from kemrp.prompts.templates import Prompt
from kemrp.prompts.workflow import CONCLUSIONS

_solving = partial(Prompt, reply=Reasoning, json_only=False, may_think=True)
_preparing = partial(Prompt, reply=FreeText, json_only=False, may_think=True)

IO = _solving("io", short=True, pattern=lambda _, language: CONCLUSIONS[language] + r"[^\n]{1,60}")
COT = _solving("cot")
MINDMAP_EXTRACT = _preparing("mindmap_extract", short=True, pattern=r"[^,，\n]{1,40}([,，][^,，\n]{1,40}){0,7}")
MINDMAP_EVIDENCE = _preparing("mindmap_evidence")
MINDMAP_ANSWER = _solving("mindmap_answer")
