"""Plain text and Markdown as blocks. A Markdown library would take the stars of `2*3*4` and LaTeX's backslashes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from kemrp.problems.blocks import UNDERLINE, Block, Kind, grouped, marked, table_text, tidy
from kemrp.problems.documents.emphasis import without_struck

_HEADING = re.compile(r"(#{1,6})\s+(.*?)(?:\s+#+)?")
_RULE = re.compile(r"(?:-\s?){3,}|(?:\*\s?){3,}|={3,}|<hr ?/?>|\\newpage|\\pagebreak")
_ITEM = re.compile(r"(?:[-*+]|\d{1,6}[.)])\s")
_PICTURE = re.compile(r"!\[[^\]]{0,200}\]\([^)]{0,2000}\)(?:\{[^}]{0,200}\})?|<img\b[^>]{0,2000}>|\\includegraphics\S*")
_EMPHASIS = re.compile(r"(?<![\w*)])\*\*(?=\S)(.{1,500}?)(?<=\S)\*\*(?![*\d])|(?<=[^\x00-\x7f])\*\*([^*]{1,500})\*\*")
_STRUCK = re.compile(r"(?:~~|<del>|<s>)(.{1,200}?)(?:~~|</del>|</s>)")
_MARKDOWN = [
    (r"<!--.*?-->|^(?:>\s?)+|\\$|(?<=^[-*] )\[ \] ", ""),
    (r"<sup>(.{1,20}?)</sup>", lambda found: f"^{grouped(found[1])}"),
    (r"<sub>(.{1,20}?)</sub>", lambda found: f"_{grouped(found[1])}"),
    (r"<u>(.{1,200}?)</u>", lambda found: marked(found[1], UNDERLINE)),
    (r"<summary>.{0,20}?(?:answers|solutions).{0,20}?</summary>", "Answers"),
    (r"<summary>.{0,20}?(?:answer|solution|答案).{0,20}?</summary>", "Answer:"),
    (r"<summary>.{0,20}?(?:hint|提示).{0,20}?</summary>", "Hint:"),
    (r"</?(?:br|p|div|span|b|i|em|strong|center|details|summary|font)\b[^<>]{0,200}>|&nbsp;", " "),
    (r"&[e]msp;|\\q?quad\b(?![^$]*\$)", "\t"),
    (r"(?<![\w*\\)])\*(?=[^\s*\d])([^*]{1,300})(?<=\S)\*(?![\w*])|`([^`]{1,300})`", r"\1\2"),
    (r"\\([_.$#*%&<>~|-])", r"\1"),
    (r"^\+ ", "- "),
]
_LEAST_INDENT = 2


def text_blocks(text: str, lines: Sequence[tuple[int, str]], is_markdown: bool) -> list[Block]:
    """`lines` are the lines of `text` that are not blank, with their numbers."""
    indents = [len(line) - len(line.lstrip()) for line in text.expandtabs(4).split("\n")] if is_markdown else []
    blocks: list[Block] = []
    last, front_matter = 0, _front_matter(lines) if is_markdown else 0
    for place, (number, line) in enumerate(lines):
        start = Block("paragraph", "", f"line {number}", is_apart=number > last + 1, source=line)
        if place < front_matter:
            blocks.append(replace(start, kind="margin", text=line))
        elif blocks and number == last + 1 and is_markdown and re.fullmatch("={3,}", line):
            blocks[-1] = replace(blocks[-1], kind="heading", level=1)
        else:
            is_indented = is_markdown and indents[number - 1] >= _LEAST_INDENT
            blocks += _blocks_of(replace(start, level=int(is_indented)), is_markdown)
        last = number
    return list(_with_tables(_renumbered(blocks) if is_markdown else blocks))


def _front_matter(lines: Sequence[tuple[int, str]]) -> int:
    texts = [line for _, line in lines[:40]]
    has_it = texts[:1] == ["---"] and "---" in texts[1:] and re.match(r"[a-z_-]+:", texts[1])
    return texts.index("---", 1) + 1 if has_it else 0


def _blocks_of(block: Block, is_markdown: bool) -> Iterator[Block]:
    line, has_picture = _PICTURE.subn("", block.source)
    if _RULE.fullmatch(line):
        yield replace(block, kind="rule")
        return
    line, flags = without_struck(_STRUCK.split(line) if is_markdown else [line])
    block = replace(block, flags=flags) if flags else block
    for pattern, replacement in _MARKDOWN if is_markdown else ():
        line = re.sub(pattern, replacement, line, flags=re.IGNORECASE)  # type: ignore[call-overload]
    is_bold = bool(re.fullmatch(r"\*\*[^*]+\*\*:?", line.strip()))
    line = tidy(_EMPHASIS.sub(r"\1\2", line))
    kind: Kind = "item" if _ITEM.match(line) else "formula" if line.startswith(("$$", "\\[")) else "paragraph"
    if heading := _HEADING.fullmatch(line):
        yield replace(block, kind="heading", text=heading[2], level=len(heading[1]))
    elif line and not (is_markdown and line.startswith("```")):
        yield replace(block, kind=kind, text=line, is_bold=is_bold)
    if has_picture:
        yield replace(block, kind="picture")


def _renumbered(blocks: list[Block]) -> list[Block]:
    """Markdown counts the items of a list itself, so an author may number them all 1."""
    numbers = [block.text.partition(".")[0] for block in blocks if re.match(r"\d+\. ", block.text) and not block.level]
    if len(numbers) < 2 or set(numbers) != {"1"}:
        return blocks
    counted, count = list[Block](), 0
    for block in blocks:
        is_item = block.text.startswith("1. ") and not block.level
        if block.kind == "heading":
            count = 0
        elif is_item:
            count += 1
        counted.append(replace(block, text=f"{count}{block.text[1:]}") if is_item else block)
    return counted


def _with_tables(blocks: Iterable[Block]) -> Iterator[Block]:
    for has_bars, group in groupby(blocks, lambda block: "|" in block.text and block.kind == "paragraph"):
        lines = list(group)
        rules = [at for at, block in enumerate(lines) if has_bars and re.fullmatch(r"[-:|\s]*--[-:|\s]*", block.text)]
        if not rules or not rules[0]:
            yield from lines
            continue
        yield from lines[: rules[0] - 1]
        own = [block for at, block in enumerate(lines) if at >= rules[0] - 1 and at not in rules]
        rows = tuple(tuple(map(str.strip, block.text.removeprefix("|").removesuffix("|").split("|"))) for block in own)
        source = "\n".join(block.source for block in own)
        yield replace(own[0], kind="table", text=table_text(rows), rows=rows, source=source)
