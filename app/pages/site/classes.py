"""The site's routes for marking: a class from two files, a teacher's own mark, and one pupil's working."""

from functools import partial
from pathlib import PurePath

from pydantic import Base64Bytes, BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from kemrp.classroom.marking import mark_class
from kemrp.classroom.responses import read_responses
from kemrp.core.errors import InputError
from kemrp.core.language import detect_language
from kemrp.core.problem import clean_problem
from kemrp.core.threads import stop_if_cancelled
from kemrp.core.verdicts import Mark
from kemrp.pages.labels import Words
from kemrp.pages.rendering import render
from kemrp.pages.site.exchange import LINES, chosen_language, one_line, parsed, read_uploaded, shown
from kemrp.pages.site.history import History, MarkedClass
from kemrp.pages.site.streaming import Channel
from kemrp.problems.parts import items_of
from kemrp.problems.reader import read_file
from kemrp.solver import Solver
from kemrp.worksheets.solving import eyes_of

_MOST_ANSWERS = 20_000


class _File(BaseModel):
    name: str
    content: Base64Bytes


class _Class(BaseModel):
    worksheet: _File
    answers: _File
    trust_key: bool = False


class _Ruling(BaseModel):
    pupil: str
    question: str
    verdict: Mark


class _Working(BaseModel):
    problem: str
    working: str


class Classes:
    def __init__(self, solver: Solver, history: History) -> None:
        self._solver, self._history = solver, history

    async def mark(self, request: Request) -> Response:
        sent = await parsed(request, _Class)
        channel = Channel(Words("zh" if request.query_params.get("ui") == "zh" else "en"))

        def tell(done: str) -> None:
            stop_if_cancelled()
            channel.send(count=done)

        def work() -> None:
            worksheet, answers = sent.worksheet, sent.answers
            read = partial(read_file, eyes=partial(eyes_of, self._solver))
            items = [
                item for row in read_uploaded(worksheet.name, worksheet.content, read).rows for item in items_of(row)
            ]
            responses = read_uploaded(answers.name, answers.content, partial(read_responses, items=items))
            if responses.count() > _MOST_ANSWERS:
                raise InputError(
                    f"There are too many answers for the page: the limit is {_MOST_ANSWERS:,}. Use `mark`."
                )
            title, toolkit = PurePath(worksheet.name).stem, self._solver._toolkit()
            marks = mark_class(title, items, responses, toolkit, trust_key=sent.trust_key, watch=tell)
            channel.send(**shown(self._history.add(MarkedClass(marks)), request))

        return StreamingResponse(channel.lines(work), media_type=LINES)

    async def overrule(self, request: Request) -> Response:
        ruling, kept = await parsed(request, _Ruling), self._history.named(request.path_params["name"])
        if not isinstance(kept, MarkedClass):
            raise InputError("The class has no such answer.")
        kept.marks.overrule(ruling.pupil, ruling.question, ruling.verdict)
        return one_line(**await run_in_threadpool(shown, kept, request))

    async def diagnose(self, request: Request) -> Response:
        sent = await parsed(request, _Working)
        language = chosen_language(request) or detect_language(clean_problem(sent.problem))
        channel = Channel(Words(language))

        def work() -> None:
            found = self._solver.diagnose(sent.problem, sent.working)
            channel.send(page=render("diagnosis.html", language, found=found))

        return StreamingResponse(channel.lines(work), media_type=LINES)
