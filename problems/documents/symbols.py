"""Characters that a document stores under another code than the one that it shows."""

from unicodedata import normalize

from kemrp.problems.blocks import UNREAD

_SYMBOL = dict(zip(b" !#%&()+,./0123456789:;<=>?[]_{|}", " !#%&()+,./0123456789:;<=>?[]_{|}", strict=True))
_SYMBOL |= dict(zip(b"abcdefghiklmnopqrstuwxyzDFGLPQSW", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩ", strict=True))
_SYMBOL |= dict(zip(b"*-@\\^~", "*-≅∴⊥∼", strict=True))
_SYMBOL |= dict(zip(b"\xa2\xa3\xa4\xa5\xac\xae\xb0\xb1\xb2\xb3\xb4\xb7\xb8\xb9", "′≤/∞←→°±″≥×•÷≠", strict=True))
_SYMBOL |= dict(zip(b"\xba\xbb\xbc\xc6\xc7\xc8\xce\xcf\xd0\xd6\xd7\xde", "≡≈…∅∩∪∈∉∠√·⇒", strict=True))
_SYMBOL |= dict(zip(b"\xe6\xe7\xe8\xf6\xf7\xf8\xec\xed\xee\xef", "⎛⎜⎝⎞⎟⎠⎧⎨⎩⎪", strict=True))
_WINGDINGS = dict(zip(b" \x6c\x6e\x6f\x71\x76\x9f\xa1\xa7\xa8\xd8\xe0\xfb\xfc", " ••□□••○•□•→✗✓", strict=True))

# A font may name a radical in place of the character that looks like it, such as ⽶ for 米. Unicode relates only some.
_RADICALS = dict(
    zip(
        map(ord, "⺟⺠⻁⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳"),
        "母民虎西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
)
_KANGXI = range(0x2F00, 0x2FD6)
_LIGATURES = range(0xFB00, 0xFB07)
_MATH_LETTERS = range(0x1D400, 0x1D800)
_PLAIN = {code: normalize("NFKC", chr(code)) for code in (*_KANGXI, *_LIGATURES, *_MATH_LETTERS, 0x210E)} | _RADICALS
_PLAIN |= {ord("∗"): "*", ord("⋅"): "·", ord("∙"): "·", ord("⁄"): "/", 0x2061: "", 0x2062: "", 0x2009: " "}


def plain(text: str) -> str:
    """With ordinary letters for those of a formula's font, ligatures and radicals."""
    return text.translate(_PLAIN)


def in_font(character: str, font: str) -> str:
    """What a character of the fonts Symbol and Wingdings shows. Word stores them with 0xF000 added, or without."""
    code = ord(character) - 0xF000 if "\uf000" <= character <= "\uf0ff" else ord(character)
    if code > 0xFF:
        return character
    table = _WINGDINGS if font.lower() == "wingdings" else _SYMBOL if "symbol" in font.lower() else {}
    return table.get(code, UNREAD)
