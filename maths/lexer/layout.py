"""How mathematical text is laid out: its steps, the options of a question, and the LaTeX among its words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LAYOUT = re.compile(
    r"\\(?:begin|end) ?\{[a-z*]{1,12}\}(?: ?\{[lcr| ]{1,12}\})?|\\left ?\\\{(?= ?\\begin)|\\right ?\.|\\hline"
    r"|(?<!\\)&(?= ?[=\\{(]|$)|^ ?&"
)
_NEW_ROW = re.compile(r"\\\\(?![a-zA-Z]{2}|[%()\[\]])|\$\$|\\[\[\]]|\\\\(?=\\)")
_NEW_SENTENCE = re.compile(
    r"(?<=[\w)%$][.!?])(?<!\b[Rr]s\.)(?<!\bM[rs]\.)(?<!Mrs\.)(?<!^\d\.) +(?=[A-Z\d($\\])"
    r"|(?<=[。；])(?<!\d。)|(?<=\d。)(?!\d)"
)
_CALCULATOR_NOTE = re.compile(r"<<([^<>]*\d[-+*/)][^<>]+)>>")
_ANOTHER_QUESTION = re.compile(
    r"^[#* ]{0,9}(?:question|problem|q|问题|题目|问) ?\d{0,3} ?[:：]|^<problem>", re.I | re.M
)
_ANSWERED = re.compile(r"^#### ?[-$]?[\d.,/]++ ?$|\\boxed|answer is|答案是|^答[:：]", re.MULTILINE)
_FINAL_MARK = re.compile(r"(?<!#)####(?= *[-$]?[\d.,/]+ *$)", re.MULTILINE)
_ANSWER_FIELD = re.compile(r'"answer" {0,9}: {0,9}(?:"((?:[^"\\\n]|\\.){1,2000})"|([-\d.]+))', re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#.*|\s//\s*[A-Za-z]+ [A-Za-z].*")
_BRACES = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,99}\}){0,99}\}){0,200}\}"
_FORMULA = re.compile(
    r"\$\$(?P<block>[^$]{1,1000})\$\$|\\\[(?P<bracketed>(?:(?!\\\[).){1,1000}?)\\\]"
    r"|\\\((?P<inline>(?:(?!\\\().){1,1000}?)\\\)"
    r"|(?<!\\)\$(?P<dollars>(?:\\\$|[^$\n]){1,500}+)\$(?![0-9])"
    rf"|(?P<bare>\\[dt]?frac{_BRACES}{_BRACES}|\\(?:sqrt|boxed){_BRACES}|\\(?:times|div|cdot|pi|approx)(?![A-Za-z]))",
    re.DOTALL,
)
_BLANK = re.compile(r"_{2,}|[(（]\s*[)）]|[□○◯]|(?:(?<=[-=/:+×÷])|(?<=[-=/:+×÷] ))\?")
_LETTERED = [rf"(?:[(（]?{each} ?[)）](?: *[a-h] ?\))?|(?-i:{each.upper()})[.．、](?!m\b))" for each in "abcdefgh"]
_NUMBERED = [rf"(?:[(（]{number}[)）]|{circled})" for number, circled in enumerate("①②③④⑤", 1)]
_LINE_END = re.compile(r" *(?:\n|$)")


def steps_in(working: str | Sequence[str]) -> list[str]:
    r"""Each line or LaTeX row is a step. Working that is all on one line has a step for each sentence.

    >>> steps_in(r"\begin{aligned} 2x & = 6 \\ x & = 3 \end{aligned}"), steps_in("2 + 3 = 5. 5 * 2 = 10.")
    (['2x = 6', 'x = 3'], ['2 + 3 = 5.', '5 * 2 = 10.'])
    """
    if not isinstance(working, str):
        return [_tidy(step) for step in working]
    lines = [_tidy(row) for line in working.splitlines() for row in _NEW_ROW.split(line)]
    if len(lines := [line for line in lines if line.strip("$ ")]) == 1:
        return [sentence.strip() for sentence in _NEW_SENTENCE.split(lines[0]) if sentence.strip()]
    return lines


def _tidy(row: str) -> str:
    row = " ".join(row.split())
    if "\\" in row and " & " in row:  # Between a table's columns.
        row = _LAYOUT.sub(" ", row).replace(" & ", " ")
    return " ".join(_LAYOUT.sub(" ", _LAYOUT.sub(" ", row).strip()).split())


def with_calculator_notes(step: str) -> str:
    """GSM8K's solutions repeat each calculation in angle brackets, without the words that may hide it."""
    return "; ".join(_CALCULATOR_NOTE.findall(step)) or step


def own_reply(reply: str) -> str:
    """Without the model's thinking, and without any question of its own making that follows its answer."""
    reply = reply.rpartition("</think>")[2].strip()
    answered = _ANSWERED.search(reply)
    another = answered and _ANOTHER_QUESTION.search(reply, answered.end())
    return reply[: another.start()].strip() if another else reply


def answer_field(reply: str) -> str:
    """The answer in a reply that is JSON, unless it is boxed."""
    found = _ANSWER_FIELD.findall(reply)
    return "" if not found or "boxed" in found[-1][0] else found[-1][0] or found[-1][1].strip()


def with_answer_mark(text: str) -> str:
    """GSM8K's `#### 18` as `ans: 18`, which is as long."""
    return _FINAL_MARK.sub("ans:", text)


def without_comment(equation: str) -> str:
    return _COMMENT.sub("", equation)


def blanks_in(question: str) -> list[tuple[int, int]]:
    """The places where an answer is to be filled in."""
    return [found.span() for found in _BLANK.finditer(question)]


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """What comes before the options, and each by its letter. They may be a Python list, or have doubled labels.

    >>> split_options("How many? a ) 38 , b ) 27")
    ('How many?', {'a': '38', 'b': '27'})
    """
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = re.sub(r"""['"], ['"]""", " , ", text[1:-1].strip("'\""))
    labels = _labels(text, _LETTERED)
    if not labels and (numbered := _labels(text, _NUMBERED)) and _asks(text[: numbered[0].start()]):
        labels = numbered
    starts = [*(label.start() for label in labels), len(text)]
    ends = zip("abcdefgh", labels, starts[1:], strict=False)
    return text[: starts[0]].strip(), {letter: text[label.end() : end].strip() for letter, label, end in ends}


def _asks(text: str) -> bool:
    """Numbered items are options only after a question. Otherwise they are its parts."""
    return text.rstrip().endswith(("?", "？")) or bool(_BLANK.search(text))


def _labels(text: str, patterns: Sequence[str]) -> list[re.Match[str]]:
    labels: list[re.Match[str]] = []
    for label in patterns:
        # Look after a comma first, since the `b )` in `( a + b )` is not a label.
        places = [rf"(?:^|[,;\n])\s{{0,9}}{label}", rf"(?<![-+*/(])\s{label}", rf"(?<=[\u3000-\u9fff？）]){label}"]
        searches = (re.compile(each, re.IGNORECASE).search(text, labels[-1].end() if labels else 0) for each in places)
        if not (found := next(filter(None, searches), None)):
            break
        labels.append(found)
    return labels


class Formula(NamedTuple):
    start: int
    end: int
    latex: str
    is_displayed: bool


def formulas_in(text: str) -> Iterator[Formula]:
    """The stretches of LaTeX, with their delimiters."""
    place = 0
    while found := _FORMULA.search(text, place):
        kind, (start, end) = found.lastgroup or "", found.span()
        if kind == "dollars" and _is_money(found[kind], text[start - 1 : start], text[end : end + 2]):
            place = start + 1
            continue
        # Question banks write $$ inside sentences too.
        yield Formula(start, end, found[kind], kind in ("block", "bracketed") and bool(_LINE_END.match(text, end)))
        place = end


def _is_money(between: str, before: str, after: str) -> bool:
    """Whether two dollar signs belong to prices, as in `$5 and $x`, `$ 5 , $ 6` or `5$, 6$`, and not to a formula."""
    if re.search(r"\\[A-Za-z]|[_^]\{", between) and not re.search(r" (?:and|or) |[，。]$", between[-6:]):
        return False
    if before.isdigit() or (re.fullmatch(r" \d", after) and re.fullmatch(r" ?[\d.,]+ ?[-+*/=,;] ?", between)):
        return True
    lopsided = between[0].isspace() != between[-1].isspace() or between[-1] in "+-*/=,(（，"
    is_prose = re.search(r"(?:^| )[a-z]{2,} (?![-+*/=<>])|[，。]", between)
    has_chinese = re.search(r"[\u3400-\u9fff]", between) and (between[0].isdigit() or "=" not in between)
    return bool(lopsided or is_prose or has_chinese)
