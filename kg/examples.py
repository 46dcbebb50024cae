"""The parts of a worked example that is written as `Question? Step. Step. Answer: 6`."""

import re
from typing import NamedTuple

_ANSWER = re.compile(r"Answer:|答案[：:]")
_SENTENCE_END = re.compile(r"(?<=[.?])\s+|(?<=[。？])\s*")


class Worked(NamedTuple):
    problem: str
    steps: list[str]
    answer: str


def read_example(example: str) -> Worked | None:
    """The problem ends at the last question mark; with none, the last sentence is the working.

    >>> read_example("What is half of 12? 12 / 2 = 6. Answer: 6")
    Worked(problem='What is half of 12?', steps=['12 / 2 = 6.'], answer='6')
    """
    *before, answer = _ANSWER.split(example)
    text, answer = "".join(before).strip(), answer.strip(" .。")
    ends = [end.start() for end in _SENTENCE_END.finditer(text) if end.start() < len(text)]
    if not (ends and answer):
        return None
    cut = max((end for end in ends if text[end - 1] in "?？"), default=ends[-1])
    return Worked(text[:cut], list(filter(None, _SENTENCE_END.split(text[cut:].strip()))), answer)


def problem_of(example: str) -> str:
    """The example without its working, which would make it look less like a new problem of its kind."""
    return worked.problem if (worked := read_example(example)) else example
