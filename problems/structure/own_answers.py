"""Answers, working and tips that stand with their problem. They must reach neither the model nor the pupils."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kemrp.problems.blocks import Block
from kemrp.problems.flags import MAY_HOLD_ITS_ANSWER, Flag
from kemrp.problems.labels import label_name, labelled_in, rank
from kemrp.problems.line_kinds import BLANK, OWN_KEY, PART, QUESTION, SOLUTION, TIP, asks, count_numbers, is_bare
from kemrp.problems.points import without_points
from kemrp.problems.structure.drafts import Draft, text_of

_AT_THE_END = re.compile(
    r"(?<=\S)\s*[(（\[]\s?(?=(?:answer|ans|key|答案?|hint|tip|提示)\.?\s?[:：=])(?P<inside>.{1,200})[)）\]][.。]?$"
    r"|(?:(?<=[?？.。_)）\]])\s*|\t|\s(?=[-–—→]))(?:[-–—→] ?)?(?P<after>(?:(?:answer|ans|solution|答案?)\.?\s?[:：]"
    r"|【答案】).+)",
    re.IGNORECASE,
)
_CALCULATION = re.compile(
    r"[\d)）%}] ?(?:[-+*/×÷x＋－−]|\\times|\\div) ?[(（$£\\\d][^=＝≈\n]{0,80}[=＝≈] ?[-$£€\\]?[\d\\a-z]"
)
_FILLED = re.compile(r"[(（]\s+([^\s()（）][^()（）\n]{0,14}?)\s+[)）]|(?<!_)_{2,}\s?([^\s_][^_]{0,14}?)\s?_{2,}")
_FILLED_CLOSELY = re.compile(r"(?<=[\u3400-\u9fff=＝。])\s?[(（]([A-D√×✓✗]|[\d.%]+)[)）]")
_CONCLUSION = re.compile(r"故(?:答案为|选)[:：]?\s*(.+?)[。.．]?$")
_CHECK = re.compile(r"(?:check|verify|检验|验算)\b|检验|验算", re.IGNORECASE)
_MARKING_NOTE = re.compile(r"\s[(\[]?[MAB][12][)\]]?(?=\s|$)|[….]{2,}\s?\d+分|\sPTS:.*")


def take_answers(draft: Draft) -> list[Block]:
    """Moves its answer into `key` and its working into `solution`, and returns what else it took out."""
    kept, tips, explanations = list[Block](), list[Block](), list[Block]()
    answers: dict[str, list[str]] = {}
    """The lines that follow each part, by the part's label."""
    part, taking = "", ""
    has_options = any(block.text.startswith("B:") for block in draft.blocks)
    for block in [piece for each in draft.blocks for piece in _split_at_marker(each)]:
        text = block.text if has_options else _with_marker(block.text, kept)
        if not kept:
            taking = ""
        elif TIP.match(text) and "π" not in text:
            taking = "tip"
        elif OWN_KEY.fullmatch(text) or SOLUTION.match(text):
            taking = "answer"
        elif taking and _goes_on_asking(text, part, taking, kept):
            taking = ""
        elif not taking and _is_working(text, kept):
            taking = "answer"
        if not taking:
            kept.append(block)
            part = label_name(label) if (label := PART.match(text)) else part
        elif taking == "tip" or block.kind == "picture":
            tips.append(block)
        else:
            answers.setdefault(part, []).append(text)
            if not (OWN_KEY.fullmatch(text) or _CALCULATION.search(text)):
                explanations.append(block)
    draft.blocks = kept
    lines = [
        f"{_label(name)} {line}" if not at else line for name, own in answers.items() for at, line in enumerate(own)
    ]
    draft.key, draft.solution = key_and_solution(lines if len(answers) > 1 else next(iter(answers.values()), []))
    _take_filled_blanks(draft)
    return tips + [each for each in explanations if not draft.solution and each.text not in draft.key]


def _with_marker(text: str, kept: Sequence[Block]) -> str:
    """Right below a question, an arrow or `A:` stands for `Answer:`."""
    found = re.match(r"(?:A:|→|⇒|=>|->|✓|✔|✅)\s*(?=.*\d)", text)
    is_answer = found and kept and QUESTION.search(kept[-1].text) and not asks(text) and "B:" not in text
    return f"Answer: {text[found.end() :]}" if found and is_answer else text


def _label(name: str) -> str:
    return f"({name})" if name.isascii() else name


def _split_at_marker(block: Block) -> list[Block]:
    found = None if OWN_KEY.match(block.text) or block.kind == "table" else _AT_THE_END.search(block.text)
    if not found or "π" in found[0]:
        return [block]
    marked = re.sub(r"^(\w+)\.?\s?=", r"\1:", found["inside"] or found["after"])
    return [replace(block, text=block.text[: found.start()].rstrip()), replace(block, text=marked, flags=())]


def _goes_on_asking(text: str, part: str, taking: str, kept: Sequence[Block]) -> bool:
    """Whether the problem goes on after an answer or a tip, with its next part or with the question that it lacks."""
    if label := PART.match(text):
        this, last = rank(label_name(label)), rank(part)
        is_next = this and (this == (last[0], last[1] + 1) if last else taking == "tip")
        return bool(is_next) and (taking == "tip" or asks(text) or not re.search("[=＝]", text))
    return asks(text) and not asks(text_of(kept[-20:]))


def _is_working(text: str, kept: Sequence[Block]) -> bool:
    """A finished calculation below a question that has its own numbers."""
    is_finished = _CALCULATION.search(text) and not (asks(text) or PART.match(text) or re.search(r"\d[a-z]\b", text))
    if not (is_finished and QUESTION.search(kept[-1].text)):
        return False
    return count_numbers(text_of(kept[-20:])) > 1


def _take_filled_blanks(draft: Draft) -> None:
    """A teacher's copy has its answers in the blanks. With a question elsewhere in it, they may be something else."""
    text = draft.own_text
    pattern = _FILLED if _FILLED.search(text) or asks(text) else _FILLED_CLOSELY
    filled = [found for found in pattern.finditer(text) if not _is_bracketed_sum(found)]
    if not filled:
        return
    values = [next(filter(None, found.groups())) for found in filled]
    if QUESTION.search(text) and not re.fullmatch("[A-D]", values[0]):
        draft.flags.append(Flag(MAY_HOLD_ITS_ANSWER, filled[0][0]))
        return

    def emptied(found: re.Match[str]) -> str:
        return found[0] if _is_bracketed_sum(found) else "____" if found[0][0] == "_" else "（ ）"

    draft.blocks = [replace(block, text=pattern.sub(emptied, block.text)) for block in draft.blocks]
    draft.key = draft.key or "; ".join(values)


def _is_bracketed_sum(found: re.Match[str]) -> bool:
    """Such as `( 3 + 4 ) × 2`, or what stands between two blanks."""
    inside = next(filter(None, found.groups()))
    if found[0][0] == "_":
        return not re.fullmatch(r"_+[-\w./%]+_+", found[0]) or found[0].startswith("____")
    is_operand = re.match(r"\s?[\^²³]", found.string[found.end() :])
    return bool(is_operand or re.search(r"^[-−,，]|[\w)] ?[-+*×÷−,，] ?", inside))


def key_and_solution(lines: Sequence[str]) -> tuple[str, str]:
    """The final answer in some lines of a key, and the working if they have any.

    >>> key_and_solution(["68 ÷ 0.85 = $80"]), key_and_solution(["x = 4"])
    (('$80', '68 ÷ 0.85 = $80'), ('x = 4', ''))
    """
    lines = [text for line in lines if (text := _MARKING_NOTE.sub("", without_points(line)).strip())]
    start = next((at for at, line in enumerate(lines) if re.match("【(?:解答|详解)】", line)), 0)
    if lines and lines[0].startswith("【分析】"):  # It outlines the parts that the working then goes through.
        lines = lines[start:]
    first = SOLUTION.sub("", lines[0], 2).strip() if lines else ""
    parts = labelled_in("\n".join([first, *lines[1:]])) if PART.match(first) else []
    if parts:
        results = [(part.name, *key_and_solution(part.text.split("\n"))) for part in parts]
        has_working = all(working for *_, working in results)
        return (
            " ".join(f"{_label(name)} {key}" for name, key, _ in results),
            "\n".join(f"{_label(name)} {working}" for name, _, working in results) if has_working else "",
        )
    stated, working = list[str](), list[str]()
    is_stating = False
    for line in lines:
        if found := OWN_KEY.fullmatch(line):
            stated.append(found[1].strip())
        elif (
            is_stating
            and not SOLUTION.match(line)
            and (not stated[-1] or (PART.match(line) and PART.match(stated[-1])))
        ):
            stated[-1] = f"{stated[-1]}\n{line}".strip()
        else:
            working.append(SOLUTION.sub("", line, 1).strip())
            is_stating = False
        is_stating = is_stating or bool(found)
    solution = "\n".join(filter(None, working)) if any(map(_CALCULATION.search, working)) else ""
    if not any(stated):
        return _final_answer(list(filter(None, working))), solution
    # After 【答案】, a closing 答： only says it again.
    answers = [key_and_solution(each.split("\n")) for each in (stated[:1] if lines[0][0] == "【" else stated) if each]
    return "; ".join(key for key, _ in answers), solution or "\n".join(filter(None, (own for _, own in answers)))


def _final_answer(lines: list[str]) -> str:
    lines = [re.sub(r"\s*[(（](?:check|检验|验算).*", "", line, flags=re.IGNORECASE) for line in lines]
    lines = [line for line in lines if not (_CHECK.match(line) or TIP.match(line))]
    if concluded := [found[1] for line in lines if (found := _CONCLUSION.search(line))]:
        return concluded[-1]
    if len(lines) > 1 and all(is_bare(line) and not re.search("[=＝]", line) for line in lines):
        return "\t".join(lines)  # The answers to a grid of sums.
    first = re.split(r"\s[(（](?=[^()]*[=＝])|\s[–—]\s(?=.*[=＝])|\t(?=.*[=＝])", lines[0])[0] if lines else ""
    results = [line for line in lines if re.search(r"[=＝≈]\s*\S", line)]
    if not results or not (re.search("[=＝≈:：]", first) or len(first) > 30 or BLANK.search(first)):
        return first
    last = results[-1]
    is_worked = _CALCULATION.search(last) or re.match("[=＝≈]", last)
    if not is_worked or re.search(r"\b[a-z] ?= ?[-\d./]+(?:,| and| or) ?[a-z] ?=", last):
        return last
    result = re.split(r"[=＝≈]|, so (?=.*\d)", last)[-1].strip(" 。")
    is_whole_formula = re.match(r"\\\(|\$[^$]*\$", result)
    return result if is_whole_formula else re.sub(r"(?<=[\d}%])(?:\$\$?|\\[)\]])", "", result)
