"""Regular expressions for replies. A local model must match them, and so cannot ramble or invent a name."""

import json
import re
from collections.abc import Iterable


def text(longest: int | None = None) -> str:
    return rf'"([^"\\\n]|\\[n"\\]){{1,{longest or ""}}}"'


def escaped(literal: str) -> str:
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", literal)


def one_of(choices: Iterable[str]) -> str:
    return "(" + "|".join(escaped(json.dumps(choice, ensure_ascii=False)) for choice in choices) + ")"


def list_of(item: str, most: int) -> str:
    return rf"\[({item}(, {item}){{0,{most - 1}}})?\]"


def object_of(**fields: str) -> str:
    return r"\{" + ", ".join(f'"{name}": {value}' for name, value in fields.items()) + r"\}"
