"""Problems, parts and keys that stand side by side, in a table or on one line, put one below the other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile

from kemrp.core.io.tables import header_key
from kemrp.problems.blocks import Block, Kind
from kemrp.problems.flags import UNSURE_LAYOUT, Flag
from kemrp.problems.labels import label_name, rank
from kemrp.problems.line_kinds import (
    BLANK,
    BULLET,
    EXTRA,
    GAP,
    PART,
    QUESTION,
    STARTS_A_PROBLEM,
    asks,
    is_bare,
    is_sum,
    may_ask,
)
from kemrp.problems.structure.drafts import Draft, text_of
from kemrp.problems.structure.numbering import number_of
from kemrp.problems.structure.relabelling import with_dotted_parts, with_lettered_sections

Rows = Sequence[Sequence[str]]
KEY_TITLE = "Answers"
_NUMBER_TITLES = {
    "",
    "q",
    "qu",
    "question",
    "questions",
    "questionno",
    "no",
    "number",
    "problem",
    "item",
    "题号",
    "序号",
}
_ANSWER_TITLES = {
    "answer",
    "answers",
    "ans",
    "key",
    "correctanswer",
    "solution",
    "答案",
    "参考答案",
    "正确答案",
    "选项",
}
_POINTS_TITLES = {"marks", "mark", "points", "分值"}
_NUMBER_CELL = re.compile(r"(?:q|第)? ?(\d{1,4}) ?(?:\(?([a-h])\)?)?[.、)题]?", re.IGNORECASE)
_NUMBER_AFTER_GAP = re.compile(r"(?:\t| {2,}|(?<=[_=＝]) )(?=(?:Q?\d{1,3}(?:[)）、．]|\.(?!\d))))")


def spread(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with every numbered problem and every entry of a key at the start of a block of its own."""
    for block in _with_whole_sums(with_dotted_parts(with_lettered_sections(blocks))):
        if block.kind == "table":
            lines = _key_lines(block.rows) or _problem_lines(block.rows)
            if lines is None:
                yield block
            for place, line in enumerate(lines or ()):
                kind: Kind = "heading" if line == KEY_TITLE else "paragraph"
                cell = replace(block, kind=kind, text=line, rows=(), is_apart=block.is_apart and not place)
                yield from _side_by_side(cell)
        else:
            yield from _side_by_side(_from_its_label(block))


def _with_whole_sums(blocks: Iterable[Block]) -> list[Block]:
    """A row of numbers above a row such as `+ 13` and `- 15` is sums that are written in columns."""
    whole: list[Block] = []
    for block in blocks:
        below = block.text.split("\t")
        above = whole[-1].text.split("\t") if whole and len(below) > 1 else []
        pairs = [f"{top} {bottom}" for top, bottom in zip(above, below, strict=False)]
        if len(above) == len(below) and all(re.fullmatch(r"[\d.,]+ [-+×÷−x] ?[\d.,]+", pair) for pair in pairs):
            whole[-1] = replace(whole[-1], text="\t".join(pairs), regions=whole[-1].regions + block.regions)
        else:
            whole.append(block)
    return whole


def _from_its_label(block: Block) -> Block:
    """Without a bullet before a part's label, or a space for the answer before a problem's number."""
    start = BULLET.match(block.text) or re.match(r"(?:_{2,}|[(（] ?[)）])\s*", block.text)
    rest = block.text[start.end() :] if start else ""
    is_labelled = STARTS_A_PROBLEM.match(rest) or (PART.match(rest) and BULLET.match(block.text))
    return replace(block, text=rest) if is_labelled else block


def _side_by_side(block: Block) -> Iterator[Block]:
    first = number_of(block.text)
    cells = _NUMBER_AFTER_GAP.split(block.text) if first and first.style != "bare" else []
    values = [number.value for cell in cells if (number := number_of(cell)) and number.rest]
    if len(values) == len(cells) > 1 and all(left < right for left, right in pairwise(values)):
        yield from (replace(block, text=cell.strip(), is_boxed=False, source="") for cell in cells)
    else:
        yield block


def _key_lines(rows: Rows) -> list[str] | None:
    """For a table of numbers and answers, whether it runs across or down. Left empty, it is a space to write in."""
    for table in (rows, list(zip(*rows, strict=False))):
        entries: list[tuple[str, str]] = []
        for numbers, answers in pairwise(table):
            if header_key(numbers[0]) in _NUMBER_TITLES and header_key(answers[0]) in _ANSWER_TITLES:
                entries += [pair for pair in zip(numbers[1:], answers[1:], strict=False) if pair[0]]
        if entries and all(_NUMBER_CELL.fullmatch(number) or EXTRA.match(f"{number}:") for number, _ in entries):
            lines = [line for number, answer in entries if answer for line in f"{_label(number)} {answer}".split("\n")]
            return [KEY_TITLE, *lines] if lines else []
    return None


def _label(cell: str) -> str:
    found = _NUMBER_CELL.fullmatch(cell)
    if found:
        return f"{found[1]}{found[2] or ''}."
    return f"{cell}:" if EXTRA.fullmatch(f"{cell}:") else cell


def _problem_lines(rows: Rows) -> list[str] | None:
    """For a table that only lays problems out. One of data keeps its rows."""
    cells = [cell for row in rows for cell in row if cell]
    titles = [header_key(cell) for cell in rows[0]] if rows else []
    has_titles = bool(titles) and titles[0] in _NUMBER_TITLES and not any(map(may_ask, rows[0][1:]))
    body = [row for row in (rows[1:] if has_titles else rows) if any(row)]
    numbered = [row for row in body if _NUMBER_CELL.fullmatch(row[0]) and any(map(may_ask, row[1:3]))]
    if numbered and 2 * len(numbered) >= len(body):
        return [line for row in body for line in _row_lines(row, titles if has_titles else [])]
    if has_titles and set(titles) & _ANSWER_TITLES and all(may_ask(row[0]) for row in body):
        return [line for at, row in enumerate(body, 1) for line in _row_lines([str(at), *row], ["", *titles])]
    numbers = [number_of(cell) for cell in cells]
    has_labels = any(each and each.style != "bare" and not each.may_be_decimal and each.rest for each in numbers)
    labels = sum(bool(PART.match(f"{cell} ") or STARTS_A_PROBLEM.fullmatch(cell)) for cell in cells)
    if has_labels or labels > 1 or max(map(len, rows), default=0) == 1:
        return [line for row in body or rows for line in _row_lines(row, [])] if not has_titles else _all_lines(rows)
    if cells and all(is_sum(cell) or re.search("[?？]", cell) for cell in cells):
        return [line for cell in cells for line in cell.split("\n")]
    return None


def _all_lines(rows: Rows) -> list[str]:
    return [line for row in rows for line in _row_lines(row, [])]


def _row_lines(row: Sequence[str], titles: Sequence[str]) -> list[str]:
    """A cell with only a number or a letter labels the next cell."""
    lines, label = list[str](), ""
    for place, cell in enumerate(row):
        title = titles[place] if place < len(titles) else ""
        is_number = _NUMBER_CELL.fullmatch(cell) and (not place or not cell.isdigit() or place % 2 == 0)
        if cell and title in _ANSWER_TITLES:
            lines.append(f"Answer: {' '.join(cell.split())}")
        elif cell and title in _POINTS_TITLES:
            lines.append(f"[{cell.strip('[]()/ ')} marks]")
        elif (is_number or PART.fullmatch(cell) or PART.fullmatch(f"{cell} ")) and any(row[place + 1 :]):
            label += f"{_label(cell)} "
        elif cell:
            lines += (label + cell).split("\n")
            label = ""
    return lines


def in_order_of_numbers(drafts: list[Draft]) -> list[Draft]:
    """A grid that is numbered down its columns was read across them. Only a run with no number missing is sorted."""
    ordered: list[Draft] = []
    run: list[Draft] = []
    seen: set[str] = set()
    for draft in [*drafts, None]:
        if (
            draft is None
            or not draft.label.isdigit()
            or draft.label in seen
            or (run and draft.section != run[0].section)
        ):
            values = [int(each.label) for each in run]
            is_whole = values and max(values) - min(values) + 1 == len(values)
            ordered += _sorted(run) if is_whole else run
            run, seen = [], set()
        if draft and draft.label.isdigit():
            run.append(draft)
            seen.add(draft.label)
        elif draft:
            ordered.append(draft)
    return ordered


def _sorted(run: list[Draft]) -> list[Draft]:
    """By number. A problem that was read out of order is flagged if it may have got a later one's instruction."""
    highest = dict(zip(map(id, run), accumulate((int(each.label) for each in run), max), strict=True))
    ordered = sorted(run, key=lambda each: int(each.label))
    for before, draft in pairwise(ordered):
        if highest[id(draft)] > int(draft.label) and text_of(draft.shared) != text_of(before.shared):
            draft.flags.append(Flag(UNSURE_LAYOUT))
    return ordered


def sums_in(block: Block) -> list[Block]:
    """The sums that stand side by side in it, or nothing if it holds anything else."""
    text = re.sub(
        r"(?<=[=＝≈])\s+(?=(?:_++|[(（]\s?[)）]|□)(?! ?[-+×÷−＋－=＝]))|(?<=[(（])\t",
        " ",
        BULLET.sub("", block.text, 1) if BULLET.match(block.text) else block.text,
    )
    cells = GAP.split(text)
    is_whole = all(
        is_sum(cell) and not re.match(r"[=＝+×÷]", cell) and not re.search(r"[-+×÷]$", cell) for cell in cells
    )
    if block.kind in ("table", "picture") or PART.match(text) or not is_whole:
        return []
    return [replace(block, text=cell) for cell in cells]


def arrange_parts(draft: Draft) -> None:
    """Parts that stand in a grid go in the order of their labels, and sums with no labels get them."""
    blocks = [cell for block in draft.blocks for cell in _labelled_cells(block)]
    ranks = {at: rank(label_name(label)) for at, block in enumerate(blocks) if (label := PART.match(block.text))}
    known = sorted(each for each in ranks.values() if each)
    is_one_run = known and known == [(known[0][0], place) for place in range(len(ranks))]
    if is_one_run and max(ranks) - min(ranks) + 1 == len(ranks):
        blocks[min(ranks) : max(ranks) + 1] = [blocks[at] for at in sorted(ranks, key=lambda at: ranks[at] or (0, 0))]
    elif is_one_run and known != list(ranks.values()):
        draft.flags.append(Flag(UNSURE_LAYOUT))
    draft.blocks = blocks if ranks else _with_labelled_bullets(_with_labelled_sums(blocks))


def _labelled_cells(block: Block) -> list[Block]:
    if block.kind in ("table", "picture") or not PART.match(block.text):
        return [block]
    cells: list[str] = []
    for cell in GAP.split(block.text):
        if cells and (not PART.match(f"{cell} ") or PART.fullmatch(cells[-1])):
            cells[-1] += f" {cell}" if PART.fullmatch(f"{cells[-1]} ") or PART.fullmatch(cells[-1]) else f"\t{cell}"
        else:
            cells.append(cell)
    return [replace(block, text=cell) for cell in cells]


def _with_labelled_bullets(blocks: list[Block]) -> list[Block]:
    """Bullets that end a problem are its parts if each asks something."""
    bullets = list(takewhile(lambda block: BULLET.match(block.text), reversed(blocks[1:])))[::-1]
    if len(bullets) < 2 or not all(QUESTION.search(each.text) or BLANK.search(each.text) for each in bullets):
        return blocks
    labelled = [replace(each, text=BULLET.sub(f"({at}) ", each.text, 1)) for at, each in enumerate(bullets, 1)]
    return [*blocks[: -len(bullets)], *labelled]


def _with_labelled_sums(blocks: list[Block]) -> list[Block]:
    """Equations that are solved together, and sums that show a pattern, are one question."""
    stem = blocks[0].text if blocks and not sums_in(blocks[0]) else ""
    first_sum = 1 if stem else 0
    rows = [sums_in(block) for block in blocks[first_sum:]]
    sums = [cell for row in rows for cell in row]
    is_linked = re.search(r"together|simultaneous|system|pattern|which|order|组|规律|哪|[?？]", stem, re.IGNORECASE)
    unknowns = {letter for cell in sums for letter in re.findall(r"(?<![a-z\\])[a-z](?![a-z])", cell.text)}
    is_system = len(unknowns) > 1 and all(re.search(r"[=＝] ?\S", cell.text) for cell in sums)
    is_open = all(BLANK.search(cell.text) or unknowns or not re.search("[=＝]", cell.text) for cell in sums)
    if len(sums) < 2 or not all(rows) or is_linked or is_system or not is_open:
        return blocks
    if not (asks(stem) or len(rows) < len(sums)) or is_bare(stem):
        return blocks
    labelled = [replace(cell, text=f"({at}) {cell.text}") for at, cell in enumerate(sums, 1)]
    return [*blocks[:first_sum], *labelled]
