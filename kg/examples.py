"""The parts of a worked example that is written as `Question? Step. Step. Answer: 6`."""

import re

from kemrp.kg.concepts import Concept, Story

_ANSWER = re.compile(r"Answer:|答案[：:]")
_SENTENCE_END = re.compile(r"(?<=[.?])\s+|(?<=[。？])\s*")


def stories_of(concept: Concept) -> tuple[Story, ...]:
    """Its rows in the table of problems, or else its worked example."""
    return concept.problems or tuple(filter(None, [read_example(concept.example)]))


def read_example(example: str) -> Story | None:
    """The problem ends at the last question mark; with none, the last sentence is the working.

    >>> read_example("What is half of 12? 12 / 2 = 6. Answer: 6")[:3]
    ('What is half of 12?', ('12 / 2 = 6.',), '6')
    """
    *before, answer = _ANSWER.split(example)
    text, answer = "".join(before).strip(), answer.strip(" .。")
    ends = [end.start() for end in _SENTENCE_END.finditer(text) if end.start() < len(text)]
    if not (ends and answer):
        return None
    cut = max((end for end in ends if text[end - 1] in "?？"), default=ends[-1])
    return Story(text[:cut], tuple(filter(None, _SENTENCE_END.split(text[cut:].strip()))), answer)


def problem_of(example: str) -> str:
    """The example without its working, which would make it look less like a new problem of its kind."""
    return worked.problem if (worked := read_example(example)) else example
