"""What the site's routes receive and send."""

import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.pages.site.history import Kept

LINES = "application/x-ndjson"
Sent = TypeVar("Sent", bound=BaseModel)
Read = TypeVar("Read")


async def upload_in(request: Request) -> tuple[str, bytes]:
    name = request.query_params.get("name", "The file")
    too_large = f"{name} is too large: the limit is {limits.FILE_BYTES // 10**6} MB."
    return name, await body_of(request, limits.FILE_BYTES, too_large)


async def body_of(request: Request, most: int, too_much: str) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise InputError(too_much)
    return bytes(body)


async def parsed(request: Request, kind: type[Sent]) -> Sent:
    try:
        return kind.model_validate_json((await upload_in(request))[1])
    except ValidationError:
        raise InputError("It did not arrive whole: send it again.") from None


def read_uploaded(name: str, content: bytes, read: Callable[[Path], Read]) -> Read:
    """The readers take a path. Their errors name the file as its owner knows it."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, re.sub(r"[^\w.-]+", "_", PurePath(name).name[-60:]).lstrip(".") or "file")).write_bytes(
            content
        )
        try:
            return read(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None


def chosen_language(request: Request) -> Language | None:
    """The language that the person picked. Until then, a solution's page follows its problem."""
    languages: dict[str | None, Language] = {"en": "en", "zh": "zh"}
    return languages.get(request.query_params.get("lang"))


def shown(solved: Kept, request: Request) -> dict[str, object]:
    return {
        "page": solved.page(chosen_language(request)),
        "name": solved.name,
        "problem": solved.problem,
    } | solved.offers


def one_line(**event: object) -> Response:
    return Response(json.dumps(event) + "\n", media_type=LINES)
