"""`kemrp.graph.graph` as a node of a host graph."""

import asyncio
import runpy
from dataclasses import dataclass

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from kemrp import InputError
from kemrp.graph import graph
from tests.servers import ROOT, model_variables
from tests.support import PIPES, SOLVED, HashEmbedder, script

SMALL_LIMIT = {"configurable": {"thread_id": "1"}, "recursion_limit": 3}


class HostState(TypedDict, total=False):
    problem: str
    answer: str
    mode: str


@dataclass
class HostContext:
    mode: str = "dark"
    model: str = "the host's"


@pytest.fixture(autouse=True)
def _scripted(server, monkeypatch):
    monkeypatch.setattr("kemrp.nodes.resources.HubEmbedder", lambda _: HashEmbedder())
    for name, value in model_variables(server).items():
        monkeypatch.setenv(name, value)


def host_of(node):
    return StateGraph(HostState, context_schema=HostContext).add_node("math", node).add_edge(START, "math")


@pytest.mark.parametrize("in_a_loop", [False, True])
def test_a_hosts_checkpointer_context_and_small_limit_do_no_harm(in_a_loop):
    host = host_of(graph).compile(checkpointer=InMemorySaver())
    invoke = (lambda *given, **named: asyncio.run(host.ainvoke(*given, **named))) if in_a_loop else host.invoke
    for problem in (PIPES, f"Again: {PIPES}"):
        result = invoke({"problem": problem}, SMALL_LIMIT, context=HostContext())
        assert result == {"problem": problem, "answer": "4", "mode": "full"}


def test_the_longest_run_fits_and_takes_its_own_context(server):
    def solve(state):
        solution = graph.invoke(state, context={"mode": "paper", "rounds": 10})
        assert (len(solution["rounds"]), len(solution["notes"])) == (10, 0)
        return solution

    server.respond = script(reason=["no JSON", SOLVED])
    result = host_of(solve).compile().invoke({"problem": PIPES}, SMALL_LIMIT, context=HostContext())
    assert result == {"problem": PIPES, "answer": "4", "mode": "paper"}


def test_the_hosts_limit_still_binds_the_host():
    with pytest.raises(GraphRecursionError, match="limit of 3"):
        host_of(graph).add_edge("math", "math").compile().invoke({"problem": PIPES}, SMALL_LIMIT)


def test_a_host_resumes_a_failed_solve_without_paying_for_its_steps_again(server):
    host = host_of(graph).compile(checkpointer=InMemorySaver())
    server.respond = script(reason=("", "content_filter"))
    with pytest.raises(RuntimeError, match="content filter"):
        host.invoke({"problem": PIPES}, SMALL_LIMIT)
    server.respond, server.requests = script(), []
    assert host.invoke(None, SMALL_LIMIT)["answer"] == "4"
    assert len(server.requests) == 1


def test_a_context_cannot_name_a_model():
    with pytest.raises(InputError, match="Unknown setting 'model'"):
        graph.invoke({"problem": PIPES}, context={"model": "compatible:other"})


def test_the_example(capsys):
    runpy.run_path(ROOT / "examples" / "subgraph.py")
    assert capsys.readouterr().out == "I get 4. Look again at: work rate.\n"
