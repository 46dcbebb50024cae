"""What counts as a problem."""

from kemrp.core import limits
from kemrp.core.errors import InputError


def clean_problem(problem: object) -> str:
    """The problem without surrounding space, or an error that says why it cannot be solved."""
    if not isinstance(problem, str):
        raise InputError(f"The problem must be text, not {type(problem).__name__}.")
    text = problem.strip().strip("\ufeff\u200b").strip()
    if not text:
        raise InputError("The problem is empty.")
    if len(text) > limits.PROBLEM_CHARACTERS:
        raise InputError(f"The problem is too long: the limit is {limits.PROBLEM_CHARACTERS:,} characters.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("The problem holds bytes that are not text: send it as UTF-8.") from None
    return text
