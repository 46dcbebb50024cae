"""Regular expressions for one-line JSON. A local model is held to them, and so cannot ramble or invent a name."""

import json
import re
from collections.abc import Iterable


def text(longest: int | None = None) -> str:
    return rf'"([^"\\\n]|\\[n"\\]){{1,{longest or ""}}}"'


def one_of(choices: Iterable[str]) -> str:
    quoted = (json.dumps(choice, ensure_ascii=False) for choice in choices)
    return "(" + "|".join(re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", choice) for choice in quoted) + ")"


def list_of(item: str, most: int) -> str:
    return rf"\[({item}(, {item}){{0,{most - 1}}})?\]"


def object_of(**fields: str) -> str:
    return r"\{" + ", ".join(f'"{name}": {value}' for name, value in fields.items()) + r"\}"
