"""The site's addresses, and what every request goes through."""

import secrets
from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kemrp.classroom.book.database import Book
from kemrp.classroom.errors import TranslatableError
from kemrp.core import limits
from kemrp.core.errors import InputError, KemrpError
from kemrp.core.messages import translatable
from kemrp.pages.rendering import render
from kemrp.pages.site import assignments, classes, solving, worksheets
from kemrp.pages.site.access import own_origin_only, teachers_token
from kemrp.pages.site.jobs import Jobs
from kemrp.pages.site.visit import Visit
from kemrp.solver import Solver

View = Callable[..., Response]
"""Takes the visit, and the parts of the address by their names."""

FOR_EVERYONE: dict[str, View] = {
    "GET /": solving.show,
    "POST /solve": solving.start,
    "POST /solve/stop": solving.stop,
    "POST /hide": solving.hide,
    "GET /solves/{name}": solving.show,
    "GET /solves/{name}/files/{kind}": solving.file,
    "POST /solves/{name}/ask": solving.ask,
    "POST /solves/{name}/delete": solving.delete,
}
FOR_THE_TEACHER: dict[str, View] = {
    "POST /solves": solving.open_trace,
    "GET /worksheets": worksheets.listing,
    "POST /worksheets": worksheets.read,
    "GET /worksheets/{number:int}": worksheets.show,
    "GET /worksheets/{number:int}/review": worksheets.review,
    "GET /worksheets/{number:int}/files/{kind}": worksheets.file,
    "GET /worksheets/{number:int}/rows/{place:int}/picture": worksheets.picture,
    "POST /worksheets/{number:int}/rows/{place:int}": worksheets.mend,
    "POST /worksheets/{number:int}/rows": worksheets.add_row,
    "POST /worksheets/{number:int}/title": worksheets.rename,
    "POST /worksheets/{number:int}/done": worksheets.end_review,
    "POST /worksheets/{number:int}/solve": worksheets.solve,
    "POST /worksheets/{number:int}/delete": worksheets.delete,
    "GET /classes": classes.listing,
    "POST /mark": assignments.mark,
    "GET /classes/{number:int}": classes.show,
    "GET /classes/{number:int}/term": classes.term_view,
    "GET /classes/{number:int}/gradebook/{kind}": classes.export,
    "POST /classes/{number:int}/next": classes.next_sheet,
    "POST /classes/{number:int}/delete": classes.delete,
    "GET /classes/{number:int}/pupils/{pupil:int}": classes.term_view,
    "POST /classes/{number:int}/pupils/{pupil:int}/same": classes.settle,
    "POST /classes/{number:int}/pupils/{pupil:int}/name": classes.rename_pupil,
    "POST /classes/{number:int}/pupils/{pupil:int}/delete": classes.delete_pupil,
    "GET /assignments/{number:int}": assignments.show,
    "GET /assignments/{number:int}/questions/{place:int}": assignments.show_question,
    "GET /assignments/{number:int}/files/{kind}": assignments.file,
    "POST /assignments/{number:int}/rule": assignments.rule,
    "POST /assignments/{number:int}/slips": assignments.set_part_marks,
    "POST /assignments/{number:int}/again": assignments.mark_again,
    "POST /assignments/{number:int}/delete": assignments.delete,
    "POST /stop": assignments.stop,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
_MOST_BYTES_FROM_A_PUPIL = 500_000
_COOKIE_SECONDS = 365 * 24 * 3600


def site(solver: Solver, classroom: bool = False) -> Starlette:
    """With `classroom`, it also answers to this computer's addresses on the network."""
    book, jobs = Book(), Jobs()
    token = teachers_token(book)

    def route(address: str, view: View) -> Route:
        async def endpoint(request: Request) -> Response:
            sent = request.query_params.get("token") or request.cookies.get("kemrp-token", "")
            browser = request.cookies.get("kemrp-browser", "")[:40] or secrets.token_hex(16)
            is_teacher = secrets.compare_digest(sent.encode(), token.encode())
            visit = Visit(request, FormData(), solver, book, jobs, is_teacher, browser)
            response = await _reply(visit, view, needs_token=address in FOR_THE_TEACHER)
            response.headers.update(_HEADERS)
            cookies = {"browser": browser, "lang": visit.chosen_language, "token": token if is_teacher else None}
            for name, value in cookies.items():
                if value and value != request.cookies.get(f"kemrp-{name}"):
                    response.set_cookie(f"kemrp-{name}", value, _COOKIE_SECONDS, httponly=True)
            return response

        method, path = address.split()
        return Route(path, endpoint, methods=[method])

    static = StaticFiles(directory=Path(__file__).with_name("static"), follow_symlink=True)
    routes = [route(*each) for each in (FOR_EVERYONE | FOR_THE_TEACHER).items()]
    return Starlette(routes=[*routes, Mount("/static", static)], middleware=[Middleware(own_origin_only, classroom)])


async def _reply(visit: Visit, view: View, needs_token: bool) -> Response:
    request = visit.request
    if needs_token and not visit.is_teacher:
        message = translatable("This is the teacher's. Open the address with the token that `kemrp web` printed.")
        return _refusal(visit, TranslatableError(message), 403)
    if request.method == "GET" and request.query_params.keys() & {"token", "lang"}:
        # A cookie keeps them from now on, and the token must not stay on a screen that the class can see.
        return RedirectResponse(request.url.remove_query_params(["token", "lang"]), 303)
    most = limits.FILE_BYTES if visit.is_teacher else _MOST_BYTES_FROM_A_PUPIL
    if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > most:
        message = translatable("That is too much to send: the limit is {most:g} MB.")
        return _refusal(visit, TranslatableError(message, most=most / 10**6), 413)
    try:
        async with request.form() as visit.form:
            return await run_in_threadpool(view, visit, **request.path_params)
    except KemrpError as error:
        return _refusal(visit, error, 400 if isinstance(error, InputError) else 500)


def _refusal(visit: Visit, error: Exception, status: int) -> Response:
    """htmx shows the cause above the page, which stays as it is with all that was typed."""
    page = render("site/refusal.html", visit.language, visit=visit, job=None, error=error)
    return HTMLResponse(
        page, status, {"HX-Retarget": "#error", "HX-Reselect": "#cause", "HX-Reswap": "innerHTML ignoreTitle:true"}
    )
