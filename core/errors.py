"""The failures that KEMRP expects. Each message is one line that names the cause and any remedy."""

from typing import Literal


class KemrpError(RuntimeError):
    """The work failed. A RuntimeError, since a LangGraph server hides the text of most other exceptions."""


class InputError(KemrpError, ValueError):
    """A problem, file or setting that cannot be used."""


class ModelError(KemrpError):
    """The model gave no usable reply to this problem; another problem may still succeed."""


class AccessError(ModelError):
    """No call can succeed until a person acts: a bad key, an empty balance, an unknown model, a failed download."""


class ReplyError(ModelError):
    """A reply arrived and cannot be used."""

    def __init__(self, message: str, kind: Literal["cut_off", "empty", "not_json", "wrong_shape"] = "not_json") -> None:
        super().__init__(message)
        self.kind = kind
