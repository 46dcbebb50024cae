"""What the check refuses, and the error that it refuses with."""

import time
from typing import Literal

from kemrp.core.errors import InputError

EQUATIONS = 60
EQUATION_CHARACTERS = 500
NESTING = 30
OPERATIONS = 150
"""In one expression. Its tree may be this deep, and is walked by recursion."""
SECONDS = 2.0
DIGITS = 1_000
ANSWER_CHARACTERS = 2_000

Fault = Literal[
    "too_long", "none", "restated", "unreadable", "no_value", "contradiction", "undetermined", "too_large", "too_hard"
]


class EquationError(InputError):
    """The equations give no answer. The message is one line of English, for the model that wrote them."""

    def __init__(self, message: str, kind: Fault = "unreadable", line: str = "") -> None:
        super().__init__(message)
        self.kind, self.line = kind, line


def quote(line: str) -> str:
    """A line as it is shown inside a reason."""
    text = "".join(character for character in " ".join(line.split()) if character.isprintable())
    return f"`{text if len(text) <= 80 else text[:77] + '...'}`"


TOO_SLOW = f"solving took more than {SECONDS:g} seconds"


class Deadline:
    """The solving time that one check has left."""

    def __init__(self) -> None:
        self._end = time.monotonic() + SECONDS

    def left(self) -> float:
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise EquationError(TOO_SLOW, "too_hard")
        return seconds

    def extend(self, seconds: float) -> None:
        self._end += seconds
