"""A box for a problem or a worksheet, live progress, then the solution. These routes are not an API."""

import re
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from urllib.parse import quote

from langchain_core.messages import HumanMessage
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from kemrp.core import limits
from kemrp.core.errors import InputError, KemrpError
from kemrp.core.io.files import decode
from kemrp.core.language import Language, detect_language
from kemrp.core.problem import clean_problem
from kemrp.core.threads import stop_if_cancelled
from kemrp.graph.chatting import converse
from kemrp.nodes.conversation.thread import Topic, reply
from kemrp.pages.labels import Words
from kemrp.pages.messages import for_the_reader
from kemrp.pages.rendering import render
from kemrp.pages.site.classes import Classes
from kemrp.pages.site.exchange import LINES, body_of, chosen_language, one_line, parsed, read_uploaded, shown, upload_in
from kemrp.pages.site.history import History, Solved
from kemrp.pages.site.streaming import Channel
from kemrp.problems.parts import items_of
from kemrp.problems.reader import Problem, Reading, Record, read_file, rows_of
from kemrp.solver import Solver
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import parse_traces
from kemrp.worksheets.solving import Worksheet, default_jobs, eyes_of

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
_MOST_PROBLEMS = 500


class _Reviewed(BaseModel):
    title: str
    rows: list[dict[str, str]]
    passed: list[str]


class _Question(BaseModel):
    text: str


class _Site:
    def __init__(self, solver: Solver, history: History) -> None:
        self._solver, self._history = solver, history

    async def solve(self, request: Request) -> Response:
        too_long = f"The problem is too long: the limit is {limits.PROBLEM_CHARACTERS:,} characters."
        problem = clean_problem(
            (await body_of(request, 4 * limits.PROBLEM_CHARACTERS, too_long)).decode(errors="replace")
        )
        channel = Channel(Words(chosen_language(request) or detect_language(problem)))

        def work() -> None:
            recorder = Recorder(problem, channel.tell_of_step)
            try:
                with suppress(KemrpError):  # The page shows the failure.
                    recorder.solve(
                        self._solver, lambda event: channel.tell_of_token(event.text * (event.kind == "token"))
                    )
            finally:
                stop_if_cancelled()
                channel.send(**shown(self._history.add(Solved(problem, [recorder.trace()])), request))

        return StreamingResponse(channel.lines(work), media_type=LINES)

    async def read(self, request: Request) -> Response:
        """A form with the worksheet's problems, for a person to mend."""
        name, content = await upload_in(request)
        reading = await run_in_threadpool(
            read_uploaded, name, content, partial(read_file, eyes=partial(eyes_of, self._solver))
        )
        _refuse_too_many(len(reading.rows))
        rows = []
        for row in reading.rows:
            text, key = (row.as_written, row.key) if isinstance(row, Problem) else (row.text, "")
            fault = next(filter(None, (item.error or item.key_fault for item in items_of(row))), "")
            rows.append({"id": row.id, "problem": text, "gold": key, "fault": fault})
        rows.append(dict.fromkeys(rows[0], ""))
        language = chosen_language(request) or detect_language(" ".join(row["problem"] for row in rows))
        return one_line(page=render("review.html", language, title=PurePath(name).stem, rows=rows, reading=reading))

    async def worksheet(self, request: Request) -> Response:
        sent = await parsed(request, _Reviewed)
        _refuse_too_many(len(filled := [row for row in sent.rows if row.get("problem", "").strip()]))
        if not (rows := rows_of(Record(row.get("id", ""), row, from_table=True) for row in filled)):
            raise InputError("The worksheet holds no problems.")
        sheet = Worksheet(rows)
        solved = Solved(sent.title, sheet.results(), Reading(rows, [("", each) for each in sent.passed]))
        self._history.add(solved)
        channel = Channel(words := Words(chosen_language(request) or solved.traces[0].language))

        def work() -> None:
            channel.send(**shown(solved, request), waiting=True)
            try:
                for trace in sheet.solve(self._solver, default_jobs(self._solver), stop_if_cancelled):
                    solved.traces[position := trace.position or 0] = trace
                    article = render(
                        "article.html", chosen_language(request) or trace.language, trace=trace, number=position + 1
                    )
                    channel.send(article=article, count=words("Solved {:,} of {:,}", len(sheet.done), len(sheet.items)))
            except KemrpError as error:
                channel.send(error=for_the_reader(str(error), words.language))
            channel.send(**shown(solved, request))

        return StreamingResponse(channel.lines(work), media_type=LINES)

    async def follow_up(self, request: Request) -> Response:
        solved, question = self._history.named(request.path_params["name"]), (await parsed(request, _Question)).text
        if not (isinstance(solved, Solved) and solved.problem and (solution := solved.traces[0].solution)):
            raise InputError("Only one solved problem can be asked about.")
        channel = Channel(Words(chosen_language(request) or solution.language))

        def work() -> None:
            messages = [*(solved.messages or reply("", Topic(solution=solution))["messages"]), HumanMessage(question)]
            answer = converse(
                messages, self._solver._toolkit(), lambda event: channel.tell_of_token(event.get("token", ""))
            )
            solved.messages = [*messages, answer]
            channel.send(said=[question, answer.text])

        return StreamingResponse(channel.lines(work), media_type=LINES)

    async def open(self, request: Request) -> Response:
        name, content = await upload_in(request)
        traces = await run_in_threadpool(lambda: parse_traces(decode(content, name), name))
        solved = Solved(traces[0].problem if len(traces) == 1 else PurePath(name).stem, traces)
        return one_line(**await run_in_threadpool(shown, self._history.add(solved), request))

    def earlier(self, _: Request) -> Response:
        return JSONResponse(self._history.listed())

    def again(self, request: Request) -> Response:
        return one_line(**shown(self._history.named(request.path_params["name"]), request))

    def download(self, request: Request) -> Response:
        solved = self._history.named(request.path_params["name"])
        name, content = solved.file(
            request.path_params["kind"], chosen_language(request), "hidden" in request.query_params
        )
        disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
        return Response(content, media_type="application/octet-stream", headers=disposition)


def site(solver: Solver) -> Starlette:
    pages, classes = _Site(solver, history := History()), Classes(solver, history)
    sent = {"/solve": pages.solve, "/read": pages.read, "/worksheet": pages.worksheet, "/open": pages.open}
    sent |= {"/ask/{name}": pages.follow_up, "/diagnose": classes.diagnose}
    sent |= {"/mark": classes.mark, "/overrule/{name}": classes.overrule}
    return Starlette(
        routes=[
            Route("/", _home),
            Route("/home.js", _script),
            Route("/solves", pages.earlier),
            Route("/solves/{name}", pages.again),
            Route("/solves/{name}/{kind}", pages.download),
            *(Route(path, endpoint, methods=["POST"]) for path, endpoint in sent.items()),
        ],
        middleware=[Middleware(_own_origin_only)],
        exception_handlers={KemrpError: _refusal},
    )


def _refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(for_the_reader(str(error), "zh" if request.query_params.get("ui") == "zh" else "en"), 400)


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
    usual: Language = "zh" if request.headers.get("accept-language", "").startswith("zh") else "en"
    page = render("home.html", chosen_language(request) or usual)
    return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})


def _script(_: Request) -> Response:
    return Response((files("kemrp.pages") / "templates" / "home.js").read_bytes(), media_type="text/javascript")


def _refuse_too_many(count: int) -> None:
    if count > _MOST_PROBLEMS:
        raise InputError(
            f"There are too many problems for the page: the limit is {_MOST_PROBLEMS}. Use `solve --file`."
        )
