"""What a line of a worksheet is, judged by itself."""

import re

PART = re.compile(
    r"(?:part )?[(（]?(?P<letter>[A-H]|i{1,3}|iv)[)）]|part (?P<named>[A-H\d]) ?[:.]"
    r"|(?-i:(?P<dotted>[A-H])[.．、]|(?P<small>[a-h])\. )"
    r"|[(（](?P<digit>\d)[)）](?! *[-+*/×÷=])|(?P<circled>[①-⑩])",
    re.IGNORECASE,
)
BULLET = re.compile(r"(?:[-*]\s|[•·●])\s*(?=\S)")
QUESTION = re.compile("[?？]|多少")
ASKS = re.compile(
    r"[?？]|[(（]\s*+[)）]|求|多少|几|计算"
    r"|\b(?:find|calculate|compute|solve|work out|how|what|write|simplify|evaluate|estimate)\b",
    re.IGNORECASE,
)
HEADING = re.compile(
    r"#+ |[一二三四五六七八九十]+[、．.]|第[一二三四五六七八九十\d]+(?:部分|节|单元)"
    r"|(?:Part|Section|PART|SECTION) (?:\d+|[A-Z]+) *(?:[:.–—-]|\(|$)"
)
ARITHMETIC = re.compile(r"[\d)] *[-+*/×÷=] *[\d(]")
KEY_HEADING = re.compile(
    r"[#*【\[ ]{0,9}(?:answers|answer key|key|solutions|mark scheme|参考答案|答案与解析|答案)"
    r"[*】\]]{0,3}(?: ?[:：]\s*(?=$|\(?1 ?[.、．)])|\s*$)",
    re.IGNORECASE,
)
OWN_KEY = re.compile(
    r"[*【]{0,2}(?:(?:correct )?answer|ans\.?|(?:参考|正确)?答案?)(?:】| ?[:：])\**\s*(.+)", re.IGNORECASE
)
SOLUTION = re.compile(r"[*【]{0,2}(?:solution|working|explanation|解析?|解答|分析)(?:】| ?[:：])", re.IGNORECASE)
FILLER = re.compile(
    r"(?:(?:answer|ans|working|name|date|class|score|答案?|解|列式|姓名|班级|日期|学号|得分)"
    r"[ :：.]{0,3}+[_＿… .。]*+)++"
    r"|[-_＿=*…. |]++|page \d+(?: of \d+)?|第 ?\d+ ?页(?:[ ,，/]*+共 ?\d+ ?页)?|[-–] \d+ [-–]"
    r"|(?:answer|ans|答案?) ?[:：][^_＿\d(（]{0,20}(?:[_＿]{2,}+|[(（]\s*+[)）])[^_＿\d]{0,12}",
    re.IGNORECASE,
)
"""A rule, a page number, or a space for the pupil's name or answer."""

_MARKS = re.compile(r"[(（][^()（）]{0,60}(?:分|marks?|points?|minutes)[^()（）]{0,9}[)）]", re.IGNORECASE)
_ABOUT_THE_SHEET = re.compile(
    r"\b(?:questions|problems|homework|worksheet|marks|due|calculator|working|you have)\b"
    r"|_{3}|满分|每题|考试|本卷|作答|小题",
    re.IGNORECASE,
)
_NUMBERS = r"(\d{1,4}(?:(?:,? and |,? ?& ?|, ?|[、，和与]| to | through | ?[-–—~～至到] ?)\d{1,4}){0,20})"
_NAMES_PROBLEMS = re.compile(
    rf"\b(?:for|answer|in|to) (?:questions?|problems?|exercises?|qs?) ?{_NUMBERS}|^(?:questions|problems) {_NUMBERS}"
    rf"|(?:第|回答|完成|解答) ?{_NUMBERS} ?小?题"
    r"|\b(?:next|following) (two|three|four|five|\d) (?:questions|problems)|[下后]面?([两二三四五])(?:道|个)?[小问]?题",
    re.IGNORECASE,
)
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "两": 2, "二": 2, "三": 3, "四": 4, "五": 5}


def without_markup(line: str) -> str:
    """`## Problem 1` and `**2.**` without their Markdown."""
    return re.sub(r"^\*\*([^*]+)\*\*", r"\1", re.sub(r"^#+ ", "", line))


def is_title(line: str) -> bool:
    return len(line) < 60 and not (ASKS.search(line) or ARITHMETIC.search(line) or re.search(r"\d.*\d|[.。．]$", line))


def is_heading(line: str) -> bool:
    """`Section B` is one. `Section A: 120 seats` and `Part B: Find the cost.` belong to a problem."""
    if not (found := HEADING.match(line)):
        return False
    rest = _MARKS.sub("", line[found.end() - line[: found.end()].endswith("(") :]).strip()
    if found[0].startswith("#"):
        return not QUESTION.search(rest)
    is_instruction = len(rest) < 14 and not found[0].isascii()
    return not re.search(r"\d|[?？]", rest) and (is_instruction or not re.search(r"[.。]$", rest))


def is_story(line: str) -> bool:
    """Whether it is a sentence with facts that later problems may need."""
    is_sentence = re.search(r"\d", line) and re.search(r"[.。．:：]$", line)
    return bool(is_sentence) and not (is_heading(line) or _ABOUT_THE_SHEET.search(line))


def problems_named(line: str) -> list[int] | int | None:
    """The numbers of the problems that it is for, or else how many of the next.

    >>> problems_named("Use this for questions 4-6."), problems_named("根据下表回答下面两题。")
    ([4, 5, 6], 2)
    """
    if not (found := _NAMES_PROBLEMS.search(line)):
        return None
    if count := found[4] or found[5]:
        return _COUNTS.get(count.lower()) or int(count)
    listed = found[1] or found[2] or found[3]
    spans = re.findall(r"(\d+)(?:(?: to | through | ?[-–—~～至到] ?)(\d+))?", listed)
    return [number for first, last in spans for number in range(int(first), int(last or first) + 1)][:100]
