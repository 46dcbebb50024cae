"""Streams, cancelling, batches and chat runnables."""

import asyncio
import threading

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.output_parsers import StrOutputParser

from kemrp import InputError, Solver
from kemrp.cli.terminal import StepPrinter
from kemrp.graph import graph
from kemrp.nodes import resources
from tests.servers import model_variables
from tests.support import PIPES, SOLVED, HashEmbedder, ScriptedModel, script


@pytest.fixture
def solver_of(small_graph):
    return lambda model, **settings: Solver(model, embedder=HashEmbedder(), kg=small_graph, **settings)


@pytest.mark.parametrize("server_streams", [True, False])
def test_stages_and_the_solutions_steps_come_before_the_solution(server, solver_of, server_streams):
    server.streams, solver = server_streams, solver_of("compatible:test", base_url=server.url)

    async def collect():
        return [event async for event in solver.astream(PIPES)]

    for events in (list(solver.stream(PIPES)), asyncio.run(collect())):
        tokens = [event.text for event in events if event.kind == "token"]
        assert "".join(tokens) == SOLVED["analyze"] and (len(tokens) > 1) == server_streams
        assert events[0].text == "Extracting keywords" and events[-1].solution == solver.solve(PIPES)
    assert sum(bool(request["body"].get("stream")) for request in server.requests) == 2


def test_the_graph_streams_messages_and_progress(server, monkeypatch):
    monkeypatch.setattr(resources, "HubEmbedder", lambda _: HashEmbedder())
    for name, value in model_variables(server).items():
        monkeypatch.setenv(name, value)
    parts = list(graph.stream({"problem": PIPES}, stream_mode=["messages", "custom"]))
    assert "".join(part[0].text for mode, part in parts if mode == "messages") == SOLVED["analyze"]
    assert ("custom", {"stage": "Checking the arithmetic"}) in parts


def test_the_terminal_shows_each_step_once(capsys):
    steps = StepPrinter()
    for token in ["a = 1", "\nb", " = 2", ""]:
        steps.add(token)
    assert capsys.readouterr().err == "  │ a = 1\n  │ b = 2\n"


@pytest.mark.parametrize("how", ["asolve", "stream"])
def test_cancelling_stops_the_work(solver_of, how):
    asked, release, before = threading.Event(), threading.Event(), set(threading.enumerate())
    model = ScriptedModel(respond=script(extract=lambda _: (asked.set(), release.wait(60), {"keywords": ["rate"]})[2]))

    async def cancel():
        task = asyncio.ensure_future(solver_of(model).asolve(PIPES))
        await asyncio.to_thread(asked.wait, 60)
        task.cancel()
        await asyncio.wait([task])

    if how == "asolve":
        asyncio.run(cancel())
    else:
        next(events := solver_of(model).stream(PIPES))
        asked.wait(60)
        events.close()
    release.set()
    for thread in set(threading.enumerate()) - before:
        if "(run)" in thread.name:
            thread.join(60)
    assert len(model.calls) == 1


def test_a_batch_keeps_its_order_and_may_keep_its_errors(solver_of):
    solver, problems = solver_of(ScriptedModel(), mode="fast"), [f"{PIPES} ({number})" for number in range(10)]
    assert [each.problem for each in solver.batch(problems)] == problems
    solved, failed = solver.batch([PIPES, " "], return_exceptions=True)
    assert solved.answer == "4" and isinstance(failed, InputError)
    with pytest.raises(InputError, match="empty"):
        solver.batch([PIPES, " "])
    assert asyncio.run(solver.aconcepts(PIPES)) == solver.concepts(PIPES)


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda model: model.with_retry(),
        lambda model: model.bind(stop=["never"]),
        lambda model: ScriptedModel(respond=lambda _: 1 / 0).with_fallbacks([model]),
        lambda model: model | StrOutputParser(),
    ],
)
def test_any_chat_runnable_solves(solver_of, wrapped):
    assert solver_of(wrapped(ScriptedModel())).solve(PIPES).answer == "4"


def test_a_configurable_model_gets_the_callers_choice(server, solver_of):
    solver = solver_of(init_chat_model(model_provider="openai", base_url=server.url, api_key="none"), mode="fast")
    assert solver.solve(PIPES, config={"configurable": {"model": "chosen"}}).answer == "4"
    assert server.requests[0]["body"]["model"] == "chosen"
