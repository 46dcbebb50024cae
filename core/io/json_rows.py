"""JSON records as they are found: one a line, in an array, or pretty-printed one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from kemrp.core import limits
from kemrp.core.errors import InputError


class JsonRow(NamedTuple):
    place: str
    """`line 7` or `item 7`, for messages."""
    fields: dict[str, Any]
    fault: str = ""
    """Why there are no fields."""


def json_rows(text: str, source: object) -> list[JsonRow]:
    """In JSON lines, a bad line is a row with a fault. In the other forms nothing after it can be trusted."""
    if re.match(r"\s*(\[|\{[ \t]*\n)", text):
        try:
            values = json.loads(text) if text.lstrip().startswith("[") else list(json_values(text))
        except json.JSONDecodeError as error:
            raise InputError(f"{source}, line {error.lineno}: This is not JSON ({error.msg}).") from None
        except (ValueError, RecursionError):
            raise InputError(f"{source} has a number that is too long, or is nested too deeply.") from None
        refuse_too_many(len(values), source)
        return [_row(f"item {number}", value) for number, value in enumerate(values, 1)]
    return [_parsed(f"line {number}", line) for number, line in filled_lines(text, source)]


def filled_lines(text: str, source: object, lines_a_problem: int = 1) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    lines: list[tuple[int, str]] = []
    number, position = 1, 0
    for line in re.finditer(r"[^\s\ufeff\u200b\x1a].*", text):
        number, position = number + text.count("\n", position, line.start()), line.start()
        lines.append((number, line[0].rstrip()))
        refuse_too_many(len(lines) // lines_a_problem, source)
    return lines


def refuse_too_many(count: int, source: object) -> None:
    if count > limits.PROBLEMS_IN_FILE:
        raise InputError(f"{source} has too many rows: the limit is {limits.PROBLEMS_IN_FILE:,}.")


def json_values(text: str) -> Iterator[Any]:
    """The JSON values that follow one another in the text."""
    decoder, start, end = json.JSONDecoder(), re.compile(r"[^\s,]"), 0
    while found := start.search(text, end):
        value, end = decoder.raw_decode(text, found.start())
        yield value


def _parsed(place: str, line: str) -> JsonRow:
    try:
        return _row(place, json.loads(line.removesuffix(","), strict=False))
    except (ValueError, RecursionError) as error:
        return JsonRow(place, {}, f"This is not JSON ({getattr(error, 'msg', 'too long or nested too deeply')}).")


def _row(place: str, value: object) -> JsonRow:
    return JsonRow(place, value) if isinstance(value, dict) else JsonRow(place, {}, "This is not a JSON object.")
