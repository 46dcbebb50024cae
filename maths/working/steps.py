"""Cuts working into steps, and rewrites each as keyboard arithmetic among its words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from kemrp.maths.text.notation import plain

ROUGHLY = "≐"
"""Stands for ≈, which `plain` would turn into =."""

_LAYOUT = re.compile(
    r"\\(?:begin|end) ?\{[a-z*]{1,12}\}(?: ?\{[lcr| ]{1,12}\})?|\\left ?\\\{(?= ?\\begin)|\\right ?\.|\\hline|&(?!\w)"
)
_NEW_ROW = re.compile(r"\\\\(?![a-zA-Z]{2}|[%()\[\]])|\$\$|\\[\[\]]|\\\\(?=\\)")
_NEW_SENTENCE = re.compile(
    r"(?<=[\w)%$][.!?])(?<!\b[Rr]s\.)(?<!\bM[rs]\.)(?<!Mrs\.)(?<!^\d\.) +(?=[A-Z\d($\\])|(?<=[。；])"
)
_NUMBERING = re.compile(
    r"^[#*•> ]{0,9}(?:- |step \d\d?[*:.) ]{0,4}|\d\d?(?:[.)] |、)|[(（]\d\d?[)）](?! ?[-+*/×÷=]))?", re.I
)
_NUMBER = r"\d[\d,.]{0,20}+"
_AMOUNT = rf"((?:{_NUMBER}/)?{_NUMBER}%?)(?: (?!and|from|to|by)[a-z]{{1,12}}){{0,2}}"
_IN_WORDS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"\(\(([\d.]{1,20})\)/\(([\d.]{1,20})\)\)", r"(\1/\2)"),
        (rf"\bmultiply(?:ing)? (?:the )?{_AMOUNT} by (?=\d)", r"\1 * "),
        (rf"\bdivid(?:e|ing) (?:the )?{_AMOUNT} by (?=\d)", r"\1 / "),
        (rf"\badd(?:ing)? (?:the )?{_AMOUNT} (?:and|to) (?:the )?(?=\d)", r"\1 + "),
        (rf"\bsubtract(?:ing)? (?:the )?{_AMOUNT} from (?:the )?{_AMOUNT}\b", r"\2 - \1"),
        (r"(?<=\d) ?per ?cent\b", "%"),
        (r"(?<=[\d)]) squared\b|(?<=[\d)])的平方", "^2"),
        (r"(?<=[\d)]) cubed\b|(?<=[\d)])的立方", "^3"),
        (r"(?<![\w-])(?<!\ba )(?:one[- ])?half of (?=\d)", "(1/2) * "),
        (r"\btwice (?=\d)", "2 * "),
        (r"(?<![\d/.])(\d{1,9}/\d{1,9}) of (?=[\d(])", r"(\1) * "),
        (r"(?<=[%)]) ?of (?=[\d(])| (?:times|multiplied by) (?=[\d(.])|乘以?(?= ?[\d(])", " * "),
        (r" divided by (?=[\d(.])|除以(?= ?[\d(])", " / "),
        (r" plus (?=[\d(.])|加上?(?= ?[\d(])", " + "),
        (r" minus (?=[\d(.])|减去?(?= ?[\d(])", " - "),
        (r"(?:,? which)? (?:equals|is equal to) (?=[-\d(.])|等于(?= ?[-\d(])|(?<=[\d)]) ?得(?= ?\d)", " = "),
        (r"\bRs\b ?\.? ?(?=\d)", ""),
        (r"(?<=[\d)%])x(?= ?\.?\d)|(?<=[\w)%]) x(?= ?\.?\d)", " * "),
    ]
]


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
    return " ".join(_LAYOUT.sub(" ", " ".join(row.split())).split())


@lru_cache(256)  # The check, the route and a diagnosis each read the same steps.
def in_symbols(step: str) -> str:
    r"""Without its numbering, and with signs for words such as `plus`.

    >>> in_symbols(r"2. So 25% of 80 plus \frac{1}{2} equals 20.5")
    'So 25% * 80 + (1/2) = 20.5'
    """
    text = re.sub(r"<<[^<>]{0,200}>>|[①-⑳]|\\(?:because|checkmark)|[∵∴✓]", " ", step).strip()
    is_negative = re.match(r"- [\d.]* ?[a-z]?\b ?(?:[-+][^=]{0,40})?[=<>]", text) and re.search(r"\d ?[a-z]\b", text)
    text = text if is_negative else _NUMBERING.sub("", text)
    text = re.sub(r"\\approx|\\fallingdotseq|\\doteq|[≈≒]|约等于", ROUGHLY, text)
    text = " ".join(plain(re.sub(r"\\q?quad(?! ?=)|(?<=\S)\$ \$(?![=\d] ?\d*\.?\d*$|=)", " ; ", text)).split())
    for pattern, replacement in _IN_WORDS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())
