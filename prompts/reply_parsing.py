"""Reading a model's reply: finding its JSON, mending what is safe to mend, and refusing the rest."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kemrp.core.errors import ReplyError

Reply = TypeVar("Reply", bound=BaseModel)

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 200
# A single backslash before these is LaTeX, though JSON would read a newline or a tab. `\ne = 3` is a new line.
_LATEX = (
    r"[bfr][a-z]|t(?:imes|ext\w*|heta|an|anh|o|op|au|frac|binom|riangle\w*|herefore|ilde|ag|hickapprox)(?![A-Za-z])"
    r"|n(?:eq|ot|otin|abla|eg|ewline|mid|[lg]eq|less|gtr|parallel|[eu](?!\s*=))(?![A-Za-z_])"
)
_BACKSLASH = re.compile(rf'(\\(?!{_LATEX})(?:["\\/bfnrt]|u[0-9a-fA-F]{{4}}))|\\')
_TRIPLE_QUOTED = re.compile(r'("\s{0,9}:\s{0,9})"""((?:(?!""").)*+)"""', re.DOTALL)
_BARE_QUOTE = re.compile(r'(?<!\\)((?:\\\\)*+)"')
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_ECHO = re.compile(r"\A(?:<(problem|notes|pupil)>.*?(?:</\1>\s*|\Z))+", re.DOTALL)
_UNFINISHED_TAG = re.compile(r"</?[a-z]*")
_JSON_START = re.compile(r'`{1,3}[a-z]*\s*(?:\Z|\{)|\{\s*(?:"|\Z)')
_ANALYZE = re.compile(r'"analyze"\s*:\s*(?:""(?="))?("(?:[^"\\]|\\.)*+"?|\[(?:[\s,]|"(?:[^"\\]|\\.)*+"?)*+)', re.DOTALL)
_STRING_SO_FAR = re.compile(r'"((?:[^"\\]|\\.)*+)("?)', re.DOTALL)
_LAST_ESCAPES = re.compile(r"\\[\\A-Za-z0-9]*\Z")
# Numbers stay as written: 2.50 has two places, and a long integer loses no digit.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)


def without_thinking(text: str) -> str:
    return text.rpartition("</think>")[2].strip()


def steps_so_far(text: str) -> str:
    r"""What a person can read of a reply that is still being written: its plain text, or else its JSON's `analyze`.

    >>> steps_so_far('{"analyze": "2 + 3 = 5.\\nSo it'), steps_so_far("2 + 3"), steps_so_far("<think>Hm")
    ('2 + 3 = 5.\nSo it', '2 + 3', '')
    """
    text = _without_echo(without_thinking(text))
    if text.startswith("<think>") or _UNFINISHED_TAG.fullmatch(text):
        return ""
    if not (start := _JSON_START.search(text)):
        return text
    steps = [text[: start.start()].strip()]
    if found := _ANALYZE.search(text, start.start()):
        steps += [_string_so_far(*each) for each in _STRING_SO_FAR.findall(found[1])]
    return "\n".join(filter(None, steps))


def _string_so_far(content: str, closing_quote: str) -> str:
    """An escape at the very end is held back, since `\\t` may yet become `\\times`."""
    whole = content if closing_quote else _LAST_ESCAPES.sub("", content)
    whole = _BACKSLASH.sub(lambda match: match[1] or r"\\", whole)
    with suppress(json.JSONDecodeError):
        return str(_DECODER.decode(f'"{whole}"')).encode(errors="ignore").decode()
    return ""


def _without_echo(text: str) -> str:
    """Without the tagged parts of the prompt, where the reply begins by repeating them."""
    return _ECHO.sub("", text)


def read_text(text: str, cut_off: bool = False) -> str:
    """The reply without the model's thinking, if it is whole."""
    text = without_thinking(text)
    if cut_off or text.startswith("<think>"):
        raise ReplyError("The reply was cut off before its end; raise --max-tokens.", "cut_off")
    if not text:
        raise ReplyError("The reply was empty.", "empty")
    if not (text := _without_echo(text)):
        raise ReplyError("The reply only repeated the prompt.", "empty")
    return text


def read_reply(text: str, reply_model: type[Reply], cut_off: bool = False) -> Reply:
    """The last JSON object of the right shape, since an earlier one is a draft. The text before it is `preamble`."""
    text = read_text(text, cut_off)
    objects = json_objects(text)
    if not objects:
        raise ReplyError("The reply held no JSON object.", "not_json")
    first = _OBJECT_START.search(text)
    preamble = re.sub(r"```(?:json)?\s*$", "", text[: first.start()] if first else "").strip()
    faults = []
    for found in reversed(objects):
        wrapped = [value for value in found.values() if isinstance(value, dict)] if len(found) == 1 else []
        for fields in (found, *wrapped):
            try:
                lowered = {key.strip().lower(): value for key, value in fields.items()}
                return reply_model.model_validate(lowered | {"preamble": preamble})
            except ValidationError as error:
                faults.append(error.errors()[0]["loc"][0])
    raise ReplyError(f'The reply\'s JSON has no usable "{faults[0]}".', "wrong_shape")


def json_objects(text: str) -> list[dict[str, Any]]:
    text = _BACKSLASH.sub(lambda match: match[1] or r"\\", text)
    text = _TRIPLE_QUOTED.sub(lambda match: match[1] + '"' + _BARE_QUOTE.sub(r'\1\\"', match[2].strip()) + '"', text)
    objects = []
    for _ in range(_MOST_OBJECTS):
        if not (start := _OBJECT_START.search(text)):
            break
        text = _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or "", text[start.start() :])
        try:
            found, end = _DECODER.raw_decode(text)
            objects.append(json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace")))
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or not text[error.pos :].strip("` \n"):
                raise ReplyError("The reply was cut off inside its JSON; raise --max-tokens.", "cut_off") from None
            end = error.pos  # Going on from the fault skips the broken object's inner objects.
        except RecursionError:
            break
        text = text[end:]
    return objects
