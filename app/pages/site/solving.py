"""Solve: one problem, the questions about it, and "Check my working". This is all that pupils can reach."""

from contextlib import suppress
from typing import Any, cast

from langchain_core.messages import AnyMessage, HumanMessage, message_to_dict, messages_from_dict
from pydantic import BaseModel, TypeAdapter
from starlette.responses import Response

from kemrp.classroom.book import solves
from kemrp.classroom.book.classes import no_longer_kept
from kemrp.classroom.errors import TranslatableError
from kemrp.core.errors import KemrpError
from kemrp.core.io.files import decode
from kemrp.core.language import detect_language
from kemrp.core.messages import translatable, translate
from kemrp.core.problem import clean_problem
from kemrp.core.solution import Solution
from kemrp.core.threads import stop_if_cancelled
from kemrp.graph.chatting import converse
from kemrp.nodes.conversation.thread import HIDE, Topic, reply
from kemrp.pages.rendering import pupils_page, saved_page
from kemrp.pages.site.jobs import Job
from kemrp.pages.site.visit import Visit, download, table_download
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Trace, parse_traces
from kemrp.worksheets.table import write_answers

_MOST_EXCHANGES = 100


class Exchange(BaseModel):
    question: str
    reply: dict[str, Any]
    """As LangChain stores a message."""
    hidden: bool
    """Whether it was asked while the solution was hidden. Any other reply may give the answer away."""

    @property
    def message(self) -> AnyMessage:
        return cast(AnyMessage, messages_from_dict([self.reply])[0])


_CONVERSATION = TypeAdapter(list[Exchange])


def show(visit: Visit, name: str = "") -> Response:
    job, asking = visit.jobs.to_show(_solve_key(visit)), visit.jobs.to_show(_ask_key(visit, name))
    with visit.book.reading() as db:
        earlier = solves.latest_solves(db, _owner(visit))
        solve = solves.solve_named(db, _owner(visit), name) if name else None
    traces = parse_traces(solve.traces, name) if solve else []
    said = _CONVERSATION.validate_json(solve.conversation) if solve else []
    said = [each for each in said if each.hidden or not visit.hidden]
    typed = [each.problem for each in traces[:1]] + [each.question for each in said]
    typed += [each.subject for each in (asking, job) if each]
    worded = [text for text in typed if any(map(str.isalpha, text))]
    visit.typed_language = detect_language(worded[-1]) if worded else None
    hints = visit.request.query_params.get("hints", "")
    return visit.page(
        "solve.html",
        job,
        solve=solve,
        traces=traces,
        said=said,
        asking=asking,
        earlier=earlier,
        hints=int(hints) if hints in list("123456789") else 0,
    )


def start(visit: Visit) -> Response:
    problem, working = clean_problem(visit.text("problem")), visit.text("working")

    def solve(job: Job) -> None:
        recorder = Recorder(problem, job.hear_span)
        with suppress(KemrpError):  # The page shows the failure.
            recorder.solve(visit.solver, lambda event: job.hear_token(event.text if event.kind == "token" else ""))
        stop_if_cancelled()
        job.address = _keep(visit, problem, [recorder.trace()])

    def check(job: Job) -> None:
        job.diagnosis = visit.solver.diagnose(problem, working)

    if visit.text("action") != "check":
        visit.jobs.start(_solve_key(visit), Job(translatable("Solving"), problem), solve)
    elif working.strip():
        visit.jobs.start(_solve_key(visit), Job(translatable("Checking your working"), problem), check)
    else:
        raise TranslatableError(translatable("Write your working or your answer first."))
    return visit.back()


def stop(visit: Visit) -> Response:
    visit.jobs.stop(_ask_key(visit, name) if (name := visit.text("name")) else _solve_key(visit))
    return visit.back()


def hide(visit: Visit) -> Response:
    response = visit.back()
    response.set_cookie("kemrp-hidden", "yes" if visit.text("hidden") else "no", httponly=True)
    return response


def ask(visit: Visit, name: str) -> Response:
    question, hidden = clean_problem(visit.text("question")), visit.hidden
    with visit.book.reading() as db:
        solve = solves.solve_named(db, _owner(visit), name)
    first, *others = parse_traces(solve.traces, name)
    if others or not (solution := first.solution):
        raise TranslatableError(translatable("Only one solved problem can be asked about."))

    def work(job: Job) -> None:
        earlier = _CONVERSATION.validate_json(solve.conversation)
        message = _answered(visit, solution, [each for each in earlier if each.hidden or not hidden], question, job)
        stop_if_cancelled()
        with visit.book.writing() as db:
            said = _CONVERSATION.validate_json(solves.solve_named(db, _owner(visit), name).conversation)
            said.append(Exchange(question=question, reply=message_to_dict(message), hidden=hidden))
            solves.keep_conversation(db, name, _CONVERSATION.dump_json(said[-_MOST_EXCHANGES:]).decode())

    visit.jobs.start(_ask_key(visit, name), Job(translatable("Thinking"), question), work)
    return visit.back()


def _answered(visit: Visit, solution: Solution, earlier: list[Exchange], question: str, job: Job) -> AnyMessage:
    """`visit.hidden` says whether the reply must keep the solution to itself."""
    messages = reply("", Topic(problem=solution.problem, solution=solution))["messages"]
    messages += [message for each in earlier for message in (HumanMessage(each.question), each.message)]
    messages.append(HumanMessage(question, additional_kwargs={HIDE: visit.hidden}))
    return converse(messages, visit.solver._toolkit(), lambda event: job.hear_token(event.get("token", "")))


def open_trace(visit: Visit) -> Response:
    if not (upload := visit.upload("trace")):
        raise TranslatableError(translatable("Choose a file."))
    traces = parse_traces(decode(upload.content, upload.name), upload.name)
    return visit.go(_keep(visit, traces[0].problem if len(traces) == 1 else upload.title, traces))


def file(visit: Visit, name: str, kind: str) -> Response:
    with visit.book.reading() as db:
        solve = solves.solve_named(db, _owner(visit), name)
    traces = parse_traces(solve.traces, name)
    if kind == "page":
        return download(solve.title, ".html", saved_page(traces, solve.title, visit.chosen_language))
    return file_of_traces(visit, kind, solve.title, traces, is_worksheet=len(traces) > 1)


def file_of_traces(visit: Visit, kind: str, title: str, traces: list[Trace], is_worksheet: bool) -> Response:
    if kind == "pupils":
        suffix = translate("for-pupils", visit.chosen_language or traces[0].language)
        page = pupils_page(traces, title if is_worksheet else "", visit.chosen_language)
        return download(title, f"-{suffix}.html", page)
    if kind == "trace":
        return download(title, ".jsonl" if is_worksheet else ".json", _as_lines(traces))
    if kind == "table":
        return table_download(title, ".xlsx", lambda path: write_answers(path, traces))
    raise no_longer_kept()


def delete(visit: Visit, name: str) -> Response:
    with visit.book.writing() as db:
        solves.delete_solve(db, _owner(visit), name)
    return visit.go("/")


def _keep(visit: Visit, title: str, traces: list[Trace]) -> str:
    """Returns its address."""
    with visit.book.writing() as db:
        return f"/solves/{solves.add_solve(db, _owner(visit), title[:200], _as_lines(traces))}"


def _as_lines(traces: list[Trace]) -> str:
    return "".join(f"{trace.model_dump_json()}\n" for trace in traces)


def _owner(visit: Visit) -> str:
    return "" if visit.is_teacher else visit.browser


def _solve_key(visit: Visit) -> str:
    return f"solve {visit.browser}"


def _ask_key(visit: Visit, name: str) -> str:
    return f"ask {visit.browser} {name}"
