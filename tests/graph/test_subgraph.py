"""`kemrp.graph.graph` as a node of a host graph."""

import asyncio
import runpy
from dataclasses import dataclass

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from kemrp import InputError, Solver
from kemrp.graph import graph
from kemrp.kg.concepts import Concept, ConceptGraph
from tests.servers import ROOT, model_variables
from tests.support import PIPES, SOLVED, HashEmbedder, ScriptedModel, script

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


def test_a_run_chooses_among_the_models_on_offer(server, monkeypatch):
    assert "model" not in graph.get_context_jsonschema()["properties"]
    monkeypatch.setenv("KEMRP_MODELS", "compatible:small, compatible:large")
    assert graph.get_context_jsonschema()["properties"]["model"]["enum"] == ["compatible:small", "compatible:large"]
    chosen = [
        graph.invoke({"problem": PIPES}, context={"mode": "fast", "model": name}) for name in ("compatible:large", None)
    ]
    assert [solution["model"] for solution in chosen] == ["compatible:large", "compatible:scripted"]
    assert [request["body"]["model"] for request in server.requests] == ["large", "scripted"]
    with pytest.raises(InputError, match="'local:a/file' is not on offer"):
        graph.invoke({"problem": PIPES}, context={"model": "local:a/file"})


def test_the_default_models_address_is_not_given_to_another_provider(small_graph, server):
    solver = Solver("compatible:mine", base_url=server.url, style="steps", models=["compatible:b", "ollama:c"])
    same, other = (solver._resources.with_model(name).settings for name in ("compatible:b", "ollama:c"))
    assert (same.base_url, same.style, other.base_url, other.style) == (server.url, "steps", None, None)


def test_each_solvers_graph_has_its_own_model_concepts_and_settings(server, small_graph):
    def graph_of(answer, **settings):
        model = ScriptedModel(respond=script(reason={"answer": answer, "equations": [f"answer = {answer} * 1"]}))
        return Solver(model, embedder=HashEmbedder(), **settings).graph

    own = ConceptGraph([Concept("tanks", cues=("fill a tank",))], [])
    first, second = graph_of("1", kg=small_graph, mode="fast"), graph_of("2", kg=own, mode="direct")
    hosted = [
        host_of(each).compile().invoke({"problem": PIPES}, SMALL_LIMIT, context=HostContext())
        for each in (first, second)
    ]
    assert [(each["answer"], each["mode"]) for each in hosted] == [("1", "fast"), ("2", "direct")]
    assert asyncio.run(second.ainvoke({"problem": PIPES}))["concepts"] == ["tanks"]
    assert first.invoke({"problem": PIPES}, context={"samples": 2})["mode"] == "fast"
    assert first.invoke({"problem": PIPES}, context={"mode": "direct"})["mode"] == "direct"
    assert server.requests == []


def test_the_example(capsys):
    runpy.run_path(ROOT / "examples" / "subgraph.py")
    assert capsys.readouterr().out == "I get 4. Look again at: work rate.\n"
