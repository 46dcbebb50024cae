"""Sentences for people. Code holds the English, and the gettext catalogue in `locale` holds the Chinese."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import polib

from kemrp.core.language import Language

CATALOGUE = Path(__file__).with_name("locale") / "zh.po"


def translate(english: str, language: Language, /, **values: object) -> str:
    """The sentence in this language, with each `{name}` filled in."""
    text = english if language == "en" else _chinese().get(english, english)
    return text.format(**values) if values else text


def translator(language: Language) -> Callable[..., str]:
    """`translate` for one language. Name it `_`, so that Babel finds its sentences."""
    return lambda english, /, **values: translate(english, language, **values)


def translatable(english: str) -> str:
    """Marks a sentence that is translated later, so that Babel finds it."""
    return english


@cache
def _chinese() -> dict[str, str]:
    return {entry.msgid: entry.msgstr for entry in polib.pofile(str(CATALOGUE), encoding="utf-8").translated_entries()}
