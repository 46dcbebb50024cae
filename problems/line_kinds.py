"""What a line of a worksheet is, judged by itself."""

import re
from functools import lru_cache

from kemrp.problems.points import without_points

PART = re.compile(
    r"(?:part )?[(（]?(?P<letter>[A-H]|(?-i:[i-t])|i{2,3}|iv|vi{0,3})[)）]|part (?P<named>[A-H\d]) ?[:.]"
    r"|(?-i:(?P<dotted>[A-H])(?:[.．]|、(?![A-H](?:[两二三、]|[\u3400-\u9fff]{4})))"
    r"|(?P<small>[a-t])\.\s)"
    r"|[(（](?P<digit>\d\d?)[)）](?! *[+/×÷=]|\*| +[-*] )|(?P<circled>[①-⑳⑴-⒇])",
    re.IGNORECASE,
)
STARTS_A_PROBLEM = re.compile(
    r"(?:Q|Question |Problem )?\d{1,3}[a-h]? ?(?:[、)）]|[.．](?!\d))|(?:Q|Question |Problem )\d{1,3}\b"
)
"""Only the numbers that cannot be mistaken. `structure.numbering` knows the rest, from their neighbours."""
BULLET = re.compile(r"(?:[-*]\s|[•·●◦▪■➢►])\s*(?=\S)")
GAP = re.compile(r"\t| {2,}")
QUESTION = re.compile("[?？]|多少")
BLANK = re.compile(r"[(（][\s,，]*+[)）]|[_＿]{2}|\.{5}|…{3}|[□○◯☐]|[=＝≈]\s*(?:\$|\\\))?[．。]?$")
ARITHMETIC = re.compile(r"[\d)）%}] *(?:[-+*/×÷=＋－＝−]|\\times|\\div) *[\d(（\\]")
_VERBS = (
    "find|calculate|compute|solve|work out|(?:re)?write|simplify|evaluate|estimate|round|convert|change|express|reduce"
    "|expand|factori[sz]e|factor|order|sort|arrange|put|compare|add|subtract|multiply|divide|fill|complete|give|leave"
    "|state|determine|list|name|identify|circle|tick|choose|select|match|decide|explain|prove|show that|increase"
    "|decrease|share|double|halve|continue|draw|shade|plot|measure|count|make|turn|cancel|substitute|differentiate"
    "|integrate|describe|say|tell|insert|rearrange|use|take|assume|check (?:if|whether)|true or false"
)
_TASK = re.compile(
    rf"(?:^|[.,:;)!] |\n|\t|\b(?:then|and|please) )(?:{_VERBS})\b"
    r"|(?<![要需请追])求|[计口笔估验简]算|简便运算|使等式成立|算一算|得数|解(?:下列|下面的?)?(?:方程|比例|不等式)|化简|约分|通分|比较"
    r"|比一比|判断|改写"
    r"|化成|化为|写出|标出|补[充全]|写成|填[上入写一]|排列|排序|分解|证明|画出|列式|保留|四舍五入|精确到|脱式|竖式"
    r"|递等式",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(r"\b(?:how|what|which|find|calculate|solve|work out|half of)\b|几|哪|吗|问", re.IGNORECASE)
ANSWER_FORM = re.compile(
    r"\bnearest\b|\bsimplest\b|lowest terms|decimal places?|\d places?|\bd\.?p\b|significant fig|\bs\.f\b|π|\bpi\b"
    r"|\banswers? (?:as|in (?!(?:the )?(?:space|box)|pen|ink|black|blue)|correct to|to \d)"
    r"|保留|精确到|最简|四舍五入"
    r"|单位[:：]",
    re.IGNORECASE,
)
"""What changes the answer even of a problem that has its own question."""

FOR_SEVERAL = re.compile(r"\b(?:each|these|the following|answers|all|true or false)\b|下列|各题|下面", re.IGNORECASE)

SECTION_LABEL = re.compile(
    r"(?P<chinese>[一二三四五六七八九十]{1,3})\s?[、．.]|第(?P<ordinal>[一二三四五六七八九十\dⅠⅡⅢ]+)(?:部分|节|单元"
    r"|卷|关)[:：]?"
    r"|(?:Part|Section|PART|SECTION) (?P<named>\d+|[A-Z]+|One|Two|Three|Four|Five)\s*(?:[:.–—-]|(?=\()|$)"
    r"|(?P<roman>I{1,3}|IV|VI{0,3})[.、]\s"
)
EXTRA = re.compile(
    r"\W{0,3}(challenge|bonus|extension|extra credit|stretch|warm[- ]?up|附加题|思考题|挑战题|拓展题|选做题"
    r"|(?:典?例题?|变式(?:训练)?|(?<=【)练习) ?\d+(?:-\d+)?)"
    r"(?: question| problem)?(?:\s?[:：.．、】]|(?<=\d)\s|\s?(?=[(（]\d))\s*",
    re.IGNORECASE,
)
"""The label of a problem that has no number."""
OWN_KEY = re.compile(
    r"[【\[(（]?(?:(?:correct |final )?answers?|ans\.?|key|(?:参考|正确)?答案?)(?:[】\]]:?| ?[:：])\s*(.*)",
    re.IGNORECASE,
)
SOLUTION = re.compile(
    r"(?:(?:worked )?solution|working|explanation|解析?|解答|分析|详解) ?[:：]|[【\[](?:解析?|解答|[分点]析|详解"
    r"|解题思路)[】\]]",
    re.IGNORECASE,
)
TIP = re.compile(
    r"\W{0,3}(?:(?:top |teacher'?s? )?tips?|hint|remember|reminder|teacher'?s? notes?|(?:温馨)?提示|小贴士)\s?[:：!】]"
    r"|【(?:点睛|点评|考点|知识点|难度|专题|来源|思路\w{0,2}|方法\w{0,2}|点拨)】",
    re.IGNORECASE,
)

_FIELD = (
    r"(?:(?:student|pupil|first|last|your|parent'?s?|teacher'?s?) )?(?:name|date|class|score|period|teacher|signature)"
    r"|answer|ans|(?:show (?:your )?)?(?:work(?:ings?)?(?: ?space| out| area)?|method)|number sentence|solution"
    r"|total|答案?|解|列式|姓\s?名|班\s?级|日期|学\s?[号校]|考\s?[号场]|座位?号|得\s?分|等级|成绩"
    r"|家长签[字名]|\w{0,2}评价"
)
_FILLER = re.compile(
    rf"(?:(?:{_FIELD})[ :：.]{{0,3}}+[_＿…\s.。,，|☆]*+(?:/ ?\d+\s*)?)++"
    r"|(?:equation|explanation|check|算式|解答过程) ?[:：][_＿\s]*+|\d{1,3}[.)]\s*+_{3,}+"
    r"|[-_＿=*….\s|—–·•]++|(?:page )?\d+ of \d+|page \d+(?: ?/ ?\d+)?|[-–—] ?\d+ ?[-–—]"
    r"|[^?]{1,80}\tpage \d+(?: of \d+)?|cont(?:inued)?\.*"
    r"|[^。？?]{0,24}第\s?\d+\s?页(?:[\s,，/（(]*+共\s?\d+\s?页[)）]?)?"
    r"|(?:(?:your |final )?answer|ans|答案?) ?[:：](?: \(\w\))?[^_＿\d(（]{0,20}"
    r"(?:[_＿.…]{2,}+|[(（]\s*+[)）])[^_＿\d]{0,12}"
    r"|[£$€]?\s?(?:\.{6,}+|…{3,}+)\s?[a-z%°²³/]{0,8}"
    r"|\W*+(?:(?-i:E)nd of (?:the )?[a-z]+(?: \w+)?(?!\w|\?)|(?-i:T)he end|"
    r"(?:please )?turn over|p\.?t\.?o|blank page"
    r"|go on(?: to the next page)?"
    r"|do not write in this \w+|total for paper.{0,20})\W*+|(?:©|copyright\b).*+|(?:https?://|www\.)\S++"
    r"|[\W_]*+(?:[密弥][\W_]*+封|装[\W_]*+订)[\W_]*+线[\W_内不得要答题]*+",
    re.IGNORECASE,
)
_SCORE_BOX = re.compile(r"(?:题\s?号|得\s?分|评卷人|总\s?分|阅卷人|[一二三四五六七八九十]|[\s|])+")
_ABOUT_THE_SHEET = re.compile(
    r"\b(?:questions?|problems?|homework|worksheet|marks|due|(?<!without a )calculators?|working"
    r"|your (?:work|name|calculation)|you (?:have|may|must|will need)|time allowed|ink|ball-point|spaces? provided"
    r"|instructions|boxes at|total (?:number of )?points)\b"
    r"|满分|每题|考试|本卷|试卷|作答|答题|小题|答卷|铅笔",
    re.IGNORECASE,
)
_UNITS = re.compile(
    r"\\[a-zA-Z]+|\b(?:and|sqrt|root|sin|cos|tan|log|mins?|hours?|minutes|seconds|days|lbs?|mph|figure)\b"
    r"|[平立]方|[千分厘毫]?[米克升]|公[顷里斤]|小?时|分钟?|[吨元角秒日天年月万亿个和与]",
    re.IGNORECASE,
)
_DATES = re.compile(r"\d{4}\s?[-—–]\s?\d{4}|(?:19|20)\d\d(?=\s?[年学])|\d+\s?(?:周年|月|日|年级)|《[^》]{0,30}》")
_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|[¼-¾⅐-⅞]|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|(?:twen|thir|for|fif)ty"
    r"|hundred|dozen|half|twice|third|quarter)s?\b|[两三四五六七八九十百半][十百千万]*(?=[个只本人倍米元天张条辆支棵])",
    re.IGNORECASE,
)
_NUMBERS = r"(\d{1,4}(?:(?:,? and |,? ?& ?|, ?|[、，和与]| to | through | ?[-–—~～至到] ?)\d{1,4}){0,20})"
_NAMES_PROBLEMS = re.compile(
    rf"\b(?:for|answer|in|to) (?:(?:questions|problems|exercises|qs|numbers|items) ?#?|(?<!in )(?<!to )(?:question"
    rf"|problem|q) ?)"
    rf"{_NUMBERS}|^(?:questions|problems|exercises) {_NUMBERS}|(?:第|回答|完成|解答) ?{_NUMBERS} ?小?题(?![中的])"
    r"|\b(?:next|following) (two|three|four|five|\d) (?:questions|problems)|[下后]面?([两二三四五])(?:道|个)?[小问]?题",
    re.IGNORECASE,
)
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "两": 2, "二": 2, "三": 3, "四": 4, "五": 5}
_cached = lru_cache(maxsize=256)
"""Several steps of the reading test the same line, one after the other."""


def is_filler(line: str) -> bool:
    """A rule, a page number, a box for scores, or a space for the pupil's name or answer."""
    return bool(_FILLER.fullmatch(line) or ("分" in line and _SCORE_BOX.fullmatch(line)))


def goes_on_from(above: str, line: str) -> bool:
    """Whether it is the rest of the sentence above, though alone it may look like a filler, as `total.` does."""
    return bool(re.match("[a-z]+[ .]", f"{line} ") and re.search("[a-z]$", above[-1:])) and "__" not in line


@_cached
def is_task(line: str) -> bool:
    """Whether it tells the pupil to do something."""
    return bool(_TASK.search(line))


def asks(line: str) -> bool:
    return bool(QUESTION.search(line) or BLANK.search(line) or _TASK.search(line))


@_cached
def may_ask(line: str) -> bool:
    """As `asks`, but also true of a question without its question mark, and of a bare calculation."""
    return asks(line) or bool(_QUESTION_WORD.search(line)) or is_sum(line)


@_cached
def is_bare(line: str) -> bool:
    """Whether it is mathematics with no words to say what to do.

    >>> is_bare("3.5 km = ____ m"), is_bare("3 km in 2 hours is how fast?")
    (True, False)
    """
    line = without_points(line)
    has_words = re.search(r"[A-Za-z]{3}|[\u3400-\u9fff]", _UNITS.sub(" ", line))
    is_question = re.fullmatch(r"[^=＝]*[?？]", line)
    return not (has_words or is_question) and bool(re.search(r"[\d¼-¾⅐-⅞]|[a-z] ?[-+=^]", line))


def is_sum(line: str) -> bool:
    """Whether it is a bare calculation or equation, with any operator: `3 × 4` is a sum in this sense."""
    return is_bare(line) and bool(
        re.search(r"[\w)）%}¼-¾⅐-⅞] ?(?:[-+*×÷=＋－＝−·^<>]|[x–] \d|of \W?\d|\\times|\\div|\\cdot)", line)
    )


@_cached
def count_numbers(text: str) -> int:
    """How many numbers it has, outside dates and the names of books, which give a problem nothing to work with."""
    return len(_NUMBER.findall(_DATES.sub("", without_points(text))))


def is_about_the_sheet(line: str) -> bool:
    return bool(_ABOUT_THE_SHEET.search(line))


def is_title(line: str) -> bool:
    line = without_points(line)
    is_sentence = re.search(r"\d.*\d|[.。．?？]$", line)
    return len(line) < 60 and not (is_sentence or ARITHMETIC.search(line) or BLANK.search(line))


def heading_words(line: str) -> str:
    """A heading without its label, its points and its time."""
    found = SECTION_LABEL.match(line)
    rest = line[found.end() :] if found else line
    note = r"[(（\[【][^()（）]{0,60}(?:\d\s?(?:分|小?题)|marks?|points?|pts|min(?:ute)?s?\b)[^()（）]{0,12}[)）\]】]"
    rest = re.sub(note, lambda each: each[0] if ANSWER_FORM.search(each[0]) else "", rest, flags=re.IGNORECASE)
    return re.sub(r"^[^\w(（$\\]+", "", rest).strip()


def has_section_label(line: str) -> bool:
    """`Section B` has one. `Section A: 120 seats` and `Part B: Find the cost.` belong to a problem."""
    if not (found := SECTION_LABEL.match(line)):
        return False
    rest = heading_words(line)
    if QUESTION.search(rest) or (re.search(r"\d", rest) and not ANSWER_FORM.search(rest)):
        return False
    is_short_instruction = (found["chinese"] or found["ordinal"]) and len(rest) < 40
    return bool(is_short_instruction) or line.startswith(("Section", "SECTION")) or not re.search(r"[.。]$", rest)


def is_story(line: str) -> bool:
    """Whether it is a sentence with facts that later problems may need."""
    is_sentence = re.search(r"[.。．:：][)）]?$|[.。．].*[)）]$", line)
    return bool(is_sentence and count_numbers(line)) and not (is_about_the_sheet(line) or BLANK.search(line))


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
