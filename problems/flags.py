"""Reasons for a person to look at a problem before it is solved or marked."""

import re
from typing import NamedTuple

from kemrp.core.language import Language
from kemrp.core.messages import translatable, translate

NEEDS_A_FIGURE = translatable("It refers to a figure, which KEMRP cannot see. Put what the figure shows into words.")
HAS_A_PICTURE = translatable("It has a picture, which KEMRP cannot see. If that is needed, put it into words.")
NEAR_A_PICTURE = translatable("It may need a picture nearby, which KEMRP cannot see.")
NEEDS_A_TABLE = translatable("It refers to a table that was not found in it.")
NEEDS_A_DRAWING = translatable("It asks for a drawing, which KEMRP cannot make or mark.")
NEEDS_EMPHASIS = translatable("It depends on what is underlined or highlighted. Put that into words.")
REFERS_BACK = translatable("It refers to another problem. Add what it needs from there.")
UNREAD_SIGN = translatable("A sign or a formula in it could not be read.")
GUESSED_LETTER = translatable("The file does not say which letter a formula has. It was taken to be {detail}.")
UNSURE_LAYOUT = translatable("Its text is stacked or set side by side, and may have been read in the wrong order.")
UNSURE_SCAN = translatable("It was read from a picture, and some of it is unclear.")
SCANNED_FORMULA = translatable("It was read from a picture, where a power, a fraction or a bar can get lost.")
UNSURE_END = translatable("It is unclear whether this belongs to it: {detail}")
MAY_HOLD_ITS_ANSWER = translatable("It may hold its own answer: {detail}")
STRUCK_OUT = translatable("A number in it is struck out, with nothing in its place: {detail}")
UNSURE_KEY = translatable("Its number comes more than once, so this answer may be another problem's: {detail}")
NO_QUESTION = translatable("No question was found in it. Its instruction or its end may be missing.")
NUMBERING_GAP = translatable("The numbering jumps ({detail}), so a problem may be missing or joined to another.")
UNREAD_POINTS = translatable("Its points, {detail}, are not a number, or a number for each part.")

_PICTURE = r"(?:figure|diagram|picture|drawing|graph|chart|number line|grid|map|spinner|pictogra\w+|histogram|plot)s?"
_SHAPE = r"(?:shape|triangle|rectangle|circle|solid|prism|cuboid|angle|net|clock|model|pattern|scale)s?"
_IN_THE_TEXT = {
    NEEDS_A_FIGURE: rf"\[figure[\]:]|\b(?:the|this|these) (?:\w+ )?{_PICTURE} (?:below|above|shown|shows|on the)"
    rf"|\b(?:the|this|these) (?:\w+ )?(?:{_SHAPE}) (?:below|above|shown)(?![^?]*\d[^?]*\d)"
    rf"|\b(?:shown|see|look at|use|using|study) (?:in |on )?(?:the |this )?(?:bar |pie |line )?{_PICTURE}\b"
    r"|\bfig(?:ure|\.) ?\d(?! ?[-+*/×÷])|\bin the (?:figure|diagram)\b|\bshaded (?:area|region|part)\b"
    r"|\bnot (?:drawn )?(?:to scale|accurately)"
    r"|如[左右上下]?图|(?<![以留剩买])[下右左]图(?!书)|(?<![地幅计])图中|看图|图示|图如下|在图上[用标画表找]|阴影部分",
    NEEDS_A_DRAWING: r"(?:^|[.)] )(?:draw (?:a|an|the) (?!card|ball|marble)|sketch |shade |plot |construct (?:a|an"
    r"|the) )"
    r"|[请并，]画出|^画出|画一画|涂一涂|连一连",
    NEEDS_EMPHASIS: r"\u0332|\b(?:underlined|highlighted|circled|bold(?:ed|faced)?) (?:digit|number|figure|part|value)"
    r"|\b(?:digit|number)s? (?:that (?:is|are) )?(?:underlined|in bold)|[画划](?:横|波浪)?线(?:的|部分)|加点的",
    REFERS_BACK: r"\b(?:from|in|to|of) (?:the (?:previous|last|above) (?:question|problem)|(?:question|problem|q) ?\d)"
    r"|上一?题|第 ?\d+ ?题[中的]",
    UNREAD_SIGN: r"[\ufffd\ue000-\uf8ff]",
}
_PATTERNS = {sentence: re.compile(pattern, re.IGNORECASE | re.MULTILINE) for sentence, pattern in _IN_THE_TEXT.items()}
_NAMES_A_TABLE = re.compile(
    r"\b(?:the|this) (?:\w+ )?table (?:below|above|shows|gives)|\b(?:use|using|complete) (?:the|this) table"
    r"|(?<![以一])[下上右左]表(?![面示演])|[从由]表中|表如下",
    re.IGNORECASE,
)
_DATA_IN_A_TABLE = 3
"""With fewer numbers after its mention, a table is taken to be absent."""


class Flag(NamedTuple):
    sentence: str
    """In English, as the catalogue has it."""
    detail: str = ""

    def text(self, language: Language) -> str:
        return translate(self.sentence, language, detail=self.detail)


def flags_in(text: str) -> list[Flag]:
    """Those that a problem's own words call for, whatever file it comes from."""
    flags = [Flag(sentence) for sentence, pattern in _PATTERNS.items() if pattern.search(text)]
    table = _NAMES_A_TABLE.search(text)
    if table and "|" not in text and len(re.findall(r"\d+", text[table.end() :])) < _DATA_IN_A_TABLE:
        flags.append(Flag(NEEDS_A_TABLE))
    return flags
