"""The page as a local site: a box for a problem, live progress, then the solution. Its routes are not an API."""

import asyncio
import json
import re
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.resources import files
from pathlib import PurePath

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from kemrp.core import limits
from kemrp.core.errors import InputError, KemrpError
from kemrp.core.io.files import decode
from kemrp.core.language import detect_language
from kemrp.core.problem import clean_problem
from kemrp.pages.labels import Words
from kemrp.pages.rendering import render, saved_page, trace_page
from kemrp.solver import Solver
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Span, parse_traces

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
_LINES = "application/x-ndjson"


def site(solver: Solver) -> Starlette:
    async def solve(request: Request) -> Response:
        too_long = f"The problem is too long: the limit is {limits.PROBLEM_CHARACTERS:,} characters."
        body = await _body(request, 4 * limits.PROBLEM_CHARACTERS, too_long)
        return StreamingResponse(_solving(solver, clean_problem(body.decode(errors="replace"))), media_type=_LINES)

    return Starlette(
        routes=[
            Route("/", _home),
            Route("/home.js", _script),
            Route("/solve", solve, methods=["POST"]),
            Route("/open", _open, methods=["POST"]),
        ],
        middleware=[Middleware(_own_origin_only)],
        exception_handlers={InputError: lambda _, error: PlainTextResponse(str(error), 400)},
    )


def _own_origin_only(app: ASGIApp) -> ASGIApp:
    """Any site that the user visits can address this port, and would spend their key."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        follows_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        allowed = (
            _LOOPBACK.fullmatch(host)  # Another name means that a site has pointed its own at this machine.
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and (headers.get("sec-fetch-site", "none") in ("none", "same-origin") or follows_link)
        )
        refusal = PlainTextResponse("KEMRP answers only its own page on this computer.", 403)
        await (app if allowed else refusal)(scope, receive, send)

    return guarded


def _home(request: Request) -> Response:
    page = render("home.html", "zh" if request.headers.get("accept-language", "").startswith("zh") else "en")
    return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})


def _script(_: Request) -> Response:
    return Response((files("kemrp.pages") / "templates" / "home.js").read_bytes(), media_type="text/javascript")


async def _open(request: Request) -> Response:
    name = request.query_params.get("name", "The file")
    too_large = f"{name} is too large: the limit is {limits.FILE_BYTES // 10**6} MB."
    body = await _body(request, limits.FILE_BYTES, too_large)
    page = await run_in_threadpool(lambda: saved_page(parse_traces(decode(body, name), name), PurePath(name).stem))
    return Response(_line(page=page), media_type=_LINES)


async def _body(request: Request, most: int, too_much: str) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise InputError(too_much)
    return bytes(body)


async def _solving(solver: Solver, problem: str) -> AsyncIterator[str]:
    """A line as each node starts, then one with the page and the trace."""
    loop, words = asyncio.get_running_loop(), Words(detect_language(problem))
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    reader_left = threading.Event()

    def send(line: str | None) -> None:
        if not reader_left.is_set():
            loop.call_soon_threadsafe(lines.put_nowait, line)

    def watch(span: Span) -> None:
        if reader_left.is_set():
            raise _Abandoned
        if span.kind == "node":
            send(_line(step=words.span(span.name)))

    def work() -> None:
        recorder = Recorder(problem, watch)
        try:
            with suppress(KemrpError, _Abandoned):  # The page shows the failure.
                recorder.solve(solver)
        finally:
            trace = recorder.trace()
            send(_line(page=trace_page(trace), trace=trace.model_dump_json(indent=2)))
            send(None)

    threading.Thread(target=work, name="kemrp solve", daemon=True).start()
    try:
        while line := await lines.get():
            yield line
    finally:
        reader_left.set()


class _Abandoned(BaseException):
    """Ends a solve that nobody waits for. Like Ctrl-C it is no Exception, so that nothing retries or logs it."""


def _line(**event: str) -> str:
    return json.dumps(event) + "\n"
