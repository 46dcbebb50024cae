"""The prompts of the chat. What never changes comes first in each, so that a server reads it only once."""

from typing import Literal

from kemrp.prompts.replies import FreeText
from kemrp.prompts.templates import Prompt

Kind = Literal["new", "change", "check", "explain", "hint", "reveal", "practice", "other"]
UNCLEAR = "unclear"
"""What the model writes for the changed problem when it cannot tell what should change."""

READ_MESSAGE = Prompt("read_message", FreeText, json_only=False, short=True, pattern=lambda kinds, _: "|".join(kinds))
CHANGE_PROBLEM = Prompt("change_problem", FreeText, json_only=False)
FOLLOW_UP = Prompt("follow_up", FreeText, json_only=False)
