"""The labels inside a problem, such as (a) and (b), and whether they mark parts or options."""

import re
from typing import NamedTuple

from kemrp.problems.line_kinds import ANSWER_FORM, FOR_SEVERAL, PART, QUESTION, asks, is_bare, is_sum, may_ask

_LABEL = re.compile(rf"(?:^|(?<=[\s.?:;。？：；．])|(?=[（①-⑳⑴-⒇]))(?:{PART.pattern})", re.IGNORECASE | re.MULTILINE)
_ORDERS = (
    tuple("abcdefghijklmnopqrst"),
    tuple(map(str, range(1, 100))),
    tuple(map(chr, range(ord("①"), ord("⑳") + 1))),
    tuple(map(chr, range(ord("⑴"), ord("⒇") + 1))),
    ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii"),
)
_MOST_OPTIONS = 8
"""Options are lettered a to h."""
_LONGEST_OPTION = 80
"""In characters. Labelled text that is this long is not taken for an option."""


class Labelled(NamedTuple):
    name: str
    """Such as `a`."""
    start: int
    """Where its label starts."""
    text: str
    """What follows the label, up to the next one."""


def label_name(label: re.Match[str]) -> str:
    return next(filter(None, label.groups()))


def rank(name: str) -> tuple[int, int] | None:
    """Which order of labels it is in, and where."""
    return next(
        ((kind, order.index(name.lower())) for kind, order in enumerate(_ORDERS) if name.lower() in order), None
    )


def labelled_in(text: str) -> list[Labelled]:
    """Two or more labels that run in order from the first. Of several such runs, the one that starts first."""
    found, runs = list(_LABEL.finditer(text)), list[list[re.Match[str]]]()
    for order in _ORDERS if len(found) > 1 else ():
        run: list[re.Match[str]] = []
        for label in found:
            is_same_case = not run or label_name(label).isupper() == label_name(run[0]).isupper()
            if len(run) < len(order) and label_name(label).lower() == order[len(run)] and is_same_case:
                run.append(label)
        if len(run) > 1:
            runs.append(run)
    # Circled numbers often list facts or statements ahead of the real parts or options.
    labels = min(runs, key=lambda run: (bool(run[0]["circled"]), run[0].start()), default=[])
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return [
        Labelled(label_name(label), label.start(), text[label.end() : end].strip(" \t\n,;，；"))
        for label, end in zip(labels, ends, strict=False)
    ]


def options_in(text: str) -> list[Labelled]:
    labels = labelled_in(text)
    if not 0 < len(labels) <= _MOST_OPTIONS or text[labels[0].start :].lower().startswith("part"):
        return []
    stem, texts = text[: labels[0].start].strip(), [label.text for label in labels]
    if not stem or any(len(each) >= _LONGEST_OPTION for each in texts):
        return []
    has_gap, is_in_capitals = re.search(r"[(（]\s*[)）]", stem), labels[0].name == "A"
    if has_gap and is_in_capitals:
        return labels
    if labels[0].name not in "aA":
        is_complete = may_ask(stem) and re.search(r"\d.*[.?]$", stem) and not FOR_SEVERAL.search(stem.split("\n")[-1])
        are_values = len(labels) > 2 and all(is_bare(each) and not is_sum(each) for each in texts)
        is_numbered_choice = has_gap or (is_complete and are_values and not ANSWER_FORM.search(stem))
        is_other = labels[0].name == "i" or any(map(asks, texts)) or re.search(r"^A[.．、]", text, re.MULTILINE)
        return labels if is_numbered_choice and not is_other else []
    if any(may_ask(each) and not is_sum(each) for each in texts) or re.search(r"\b(?:each|these)\b[^?]*$", stem):
        return []
    is_choice = has_gap or re.search(r"\bwhich\b|哪|\b(?:choose|select|circle|tick)\b", stem, re.IGNORECASE)
    is_asked = QUESTION.search(stem) and (is_in_capitals or (len(labels) > 2 and not re.search(r"[:：]$", stem)))
    has_own_numbers = re.search(r"\d", stem) and not re.search(r"[:：]$|nearest|places?\b", stem)
    is_lettered_as_options = is_in_capitals or (len(labels) > 2 and has_own_numbers)
    return labels if is_choice or is_asked or (is_lettered_as_options and not all(map(is_sum, texts))) else []


def parts_in(text: str) -> list[Labelled]:
    """Options are no parts, and nor are numbered facts that lead up to one question."""
    if not (labels := labelled_in(text)) or options_in(text):
        return []
    stem, texts = text[: labels[0].start].strip(), [label.text for label in labels]
    has_one_question = QUESTION.search(stem) or (may_ask(texts[-1]) and not any(map(may_ask, texts[:-1])))
    is_list_of_cases = all(map(is_bare, texts)) and (
        re.search(r"[:：]$|\b(?:each|these)\b", stem) or not has_one_question
    )
    if not stem or all(map(may_ask, texts)) or is_list_of_cases or (may_ask(stem) and not has_one_question):
        return labels
    return labels if sum(map(may_ask, texts)) > 1 else []
