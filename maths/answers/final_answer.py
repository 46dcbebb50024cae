"""Finds the final answer in a step-by-step reply."""

import re
from collections.abc import Callable

from kemrp.maths.answers.choices import letters_named
from kemrp.maths.answers.clock import find_clock
from kemrp.maths.answers.comparison import joined_units
from kemrp.maths.answers.stated_values import ANSWER_CHARACTERS, Reading, read_values
from kemrp.maths.answers.typed import numbers_in, read_answer
from kemrp.maths.text.notation import plain

_TAIL_CHARACTERS = 20_000
_MARKER = re.compile(
    r"(?<!#)####(?= *[-$]?[\d.,/]+ *$)|\"answer\" *:"
    r"|\b(?:answers?|correct (?:option|choice))(?: to [^.:\n]{1,40}?)?[* ]*"
    r"(?:(?:is|are|would be|will be)\b[* ]*[:：]?|[:：=])"
    r"|^[#* ]*(?:final )?answer[* ]*$|答案[* ]*(?:[是为][:：]?|[:：]|$)|答[* ]*[:：]|故(?=选)",
    re.IGNORECASE | re.MULTILINE,
)
_ANOTHER_QUESTION = re.compile(
    r"^[#* ]{0,9}(?:question|problem|q|问题|题目|问) ?\d{0,3} ?[:：]|^<problem>", re.I | re.M
)
_TAKES_BACK = re.compile(
    r"answer|wait|actually|sorry|mean|rather|correction|oops|instead|\bno\b|答案|不对|应该?[是为]|更正", re.I
)
_CONCLUDES = re.compile(r"\b(?:therefore|thus|hence|so(?! that| far))\b|所以|因此|综上", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\b[Rr]s)(?<!Mr)(?<!Mrs)(?<!\b[A-Ea-e])[.!?]\s+(?=[A-Z(])|。")
_VERIFIES = re.compile(
    r"^[\W\d]*(?:to |let's |let me |we can )?(?:double-)?(?:check|verif|note\b|检验|验算|验证|注[:：])", re.I
)
_SUBORDINATE = re.compile(
    r"\s*(?:since|because|after|if|when|given|as|with|which|rounded|因为|由于|如果|当)(?![a-z])", re.I
)
_INCIDENTAL = (
    r"(?:\b(?:after|in|for|over|per|with|on|at|than|all|the|each|every|from|among|into|these|those)\s+|[第这每])"
)
_ITEM = re.compile(r"^\s*(?:[-*•]|\d\.|[(（]\d[)）])\s+")


def final_answer(reply: str, problem: str = "") -> str:
    """The boxed answer, else the announced one, else the value in the conclusion.

    Given the problem, numbers that the conclusion merely repeats from it are left out.

    >>> final_answer("3 * 4 = 12. So 3 boxes hold 12 eggs.", problem="How many eggs are in 3 boxes of 4?")
    '12'
    """
    reply = _own_part(reply.rpartition("</think>")[2].strip())[-_TAIL_CHARACTERS:]
    reply = re.sub(r"[^\S\n]{2,}", " ", reply)
    boxes = _boxes(reply)
    for marker in reversed(list(_MARKER.finditer(reply))[-5:]):
        if boxes and marker.start() < boxes[-1][0] and not marker[0].startswith('"'):
            break
        phrase = _announced(reply[marker.end() :])
        if phrase and marker[0].startswith('"') and "boxed" not in phrase:  # A JSON field has nothing to leave out.
            return phrase
        if boxes and "boxed" in phrase:
            break
        if read_values(phrase) or letters_named(phrase) or (phrase and not boxes and len(phrase) < 40):
            return _narrowed(phrase, reply, problem)
    if boxes:
        return _last_boxes(boxes, reply)
    conclusion = _conclusion(reply)
    values = read_values(conclusion)
    if time := find_clock(conclusion.rpartition("=")[2]):
        return time[1][0].strip() if len(read_answer(conclusion, problem)) == 1 else conclusion
    if len(values) == 1 and not letters_named(conclusion) and numbers_in(conclusion, problem):
        return values[0].text
    return _narrowed(conclusion, reply, problem)


def _own_part(reply: str) -> str:
    """A model may run on after its answer, to a question of its own making."""
    answered = re.search(r"^#### ?[-$]?[\d.,/]++ ?$|\\boxed|answer is|答案是|^答[:：]", reply, re.MULTILINE)
    another = answered and _ANOTHER_QUESTION.search(reply, answered.end())
    return reply[: another.start()].strip() if another else reply


def _boxes(reply: str) -> list[tuple[int, int, str]]:
    boxes = []
    for opening in list(re.finditer(r"\\(?:boxed|fbox)\s*\{", reply))[-20:]:
        depth = 1
        for brace in re.compile("[{}]").finditer(reply, opening.end()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                boxes.append((opening.start(), brace.end(), reply[opening.end() : brace.start()].strip()))
                break
    return [box for box in boxes if box[2]]


def _last_boxes(boxes: list[tuple[int, int, str]], reply: str) -> str:
    """Boxes with only a few words between them are the parts of one answer."""
    start, _, last = boxes[-1]
    parts = [last]
    for earlier, end, text in reversed(boxes[:-1]):
        between = reply[end:start]
        if len(between) > 80 or re.search(r"\n\n|\. +[A-Z]|。", between) or _TAKES_BACK.search(between):
            break
        if text == parts[0] and not re.search(r"\band\b|[=和、]|^\W*,\W*$", between):  # The same box, said again.
            start = earlier
            continue
        if letters_named(text) or letters_named(last):
            return text if letters_named(text) and not letters_named(last) else last
        parts.insert(0, text)
        start = earlier
    return ", ".join(parts)


def _announced(rest: str) -> str:
    """What follows a marker: one sentence, or a list."""
    lines = [line for line in rest[:ANSWER_CHARACTERS].splitlines() if re.search(r"\w", line)]
    if lines and lines[0].rstrip("* ").endswith((":", "：")):
        lines = lines[1:]
    items = []
    while lines and _ITEM.match(lines[0]) and rest.lstrip("* ").startswith("\n"):
        items.append(_ITEM.sub("", lines.pop(0)))
    if items or not lines:
        return "; ".join(items)
    quoted = re.match(r'\s*"((?:[^"\\]|\\.)*+)"', lines[0])
    phrase = quoted[1] if quoted else _SENTENCE_END.split(lines[0])[0]
    return re.sub(r"(?<!\d)\*\*|\*\*(?!\d)", "", phrase).strip(" *.。,")


def _conclusion(reply: str) -> str:
    """The last sentence that gives a result, passing over a closing check or courtesy."""
    lines = reply.splitlines()[-60:]
    for index, line in enumerate(lines):
        if index and _VERIFIES.match(line) and not _CONCLUDES.search(" ".join(lines[index + 1 :])):
            lines = lines[:index]
            break
    items: list[str] = []
    while lines and _ITEM.match(lines[-1]) and "=" not in lines[-1]:
        items.insert(0, _ITEM.sub("", lines.pop()))
    if items and lines and _CONCLUDES.search(lines[-1]):
        return "; ".join(items)
    sentences: list[str] = [
        each.strip() for line in lines + items for each in _SENTENCE_END.split(line) if each.strip()
    ]
    for sentence in reversed(sentences):
        concludes = _CONCLUDES.search(sentence) and sentence is sentences[-1]
        has_number = concludes or len(sentences) == 1 or re.search(r"\d", sentence)
        if letters_named(sentence) or (has_number and read_values(sentence) and not _VERIFIES.match(sentence)):
            return sentence
    return sentences[-1][:ANSWER_CHARACTERS] if sentences else ""


def _narrowed(phrase: str, reply: str, problem: str) -> str:
    """Of the numbers in a sentence, those that answer the question: at most one for each clause."""
    if letters_named(phrase) or len(read_values(phrase)) < 2 or not re.search(r"[^\W\d_]{2}", plain(phrase)):
        return phrase
    if len(joined_units(read_answer(phrase, problem))) == 1:  # Such as `7 remainder 2` or `1 hour 30 minutes`.
        return phrase
    whole = phrase
    if bold := [value.text for part in re.findall(r"\*\*(.+?)\*\*", phrase) for value in _single(part)]:
        return ", ".join(bold)
    phrase = plain(phrase)
    parts = re.split(rf"(?i){_CONCLUDES.pattern}|\bwe (?:get|find|obtain)\b|解得", phrase)
    phrase = next(part for part in [*reversed(parts), phrase] if read_values(part))
    clauses = re.split(r";|,(?!\d{3})|、|和|或|\b(?:and|or|while)\b|(?=\b(?:because|since|which)\b)", phrase)
    found = [(index, value) for index, clause in enumerate(clauses) for value in read_values(clause)]
    given = {value.value for number in re.findall(r"\d[\d,./]*%?", plain(problem)) for value in read_values(number)}
    working = re.findall(r"= *(-?[\d(][\d,./()%]*)(?![\d,./()%]| *[-+*/^] *[\d(])", plain(reply))
    results = {value.value for number in working[-50:] for value in read_values(number)}
    preferences: list[Callable[[int, Reading], object]] = [
        lambda index, _: not _SUBORDINATE.match(clauses[index]),
        # A sentence that ends in a calculation has only led up to it.
        lambda index, _: "=" in clauses[index] or "=" not in clauses[found[-1][0]],
        lambda _, value: value.value in results or value.value not in given,
        lambda index, value: (
            value.value in results - given
            or not re.search(_INCIDENTAL + re.escape(value.text) + r"(?!\d)", clauses[index], re.IGNORECASE)
        ),
    ]
    for prefers in preferences:
        found = [each for each in found if prefers(*each)] or found
    ranked = sorted(found, key=lambda each: (each[0], each[1].value in results))
    chosen = list(dict(ranked).values())
    if len(chosen) == len(read_values(whole)) and len(whole) < 80 and not re.search(r"\bor\b|即|也就是", phrase):
        return whole  # Its labels say which value is which.
    restated = re.search(r"\bor\b|即|也就是", phrase) and len({round(value.value, 2) for value in chosen}) == 1
    return ", ".join(value.text for value in (chosen[:1] if restated else chosen))


def _single(text: str) -> tuple[Reading, ...]:
    values = read_values(text)
    return values if len(values) == 1 else ()
