"""What docs/architecture.md says can be added: a mode, a workflow, and a model's own profile."""

import json
import sys
from dataclasses import replace

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

import kemrp
from kemrp.core.settings import Options
from kemrp.evals.methods.catalogue import parse_methods
from kemrp.evals.reports.verdicts import read_entries
from kemrp.evals.running.fingerprints import prompt_hash
from kemrp.graph import graph
from kemrp.graph.concepts import add_concept_nodes
from kemrp.models.profiles import profile_of
from kemrp.nodes import modes
from kemrp.nodes.modes import full
from tests.servers import model_variables
from tests.support import PIPES, HashEmbedder, kind_of, script

STEPS = "They fill 1/6 + 1/12 = 1/4 an hour, so they take 1 / (1/4) = 4 hours.\nThe answer is 4."
NEW_MODE = """
from dataclasses import replace

from kemrp.nodes.extract import ask_keywords
from kemrp.nodes.modes import fast
from kemrp.prompts.workflow import EXTRACT

MODE = replace(fast.MODE, keywords=ask_keywords, calls=lambda options: {EXTRACT: 1})
"""


@pytest.fixture
def _from_environment(server, monkeypatch):
    monkeypatch.setattr("kemrp.nodes.resources.HubEmbedder", lambda _: HashEmbedder())
    for name, value in model_variables(server).items():
        monkeypatch.setenv(name, value)


def bodies(server):
    return [request["body"] for request in server.requests]


def test_a_new_mode_is_one_file(cli, served, server, tmp_path, monkeypatch, request):
    (tmp_path / "with_keywords.py").write_text(NEW_MODE)
    monkeypatch.setattr(modes, "__path__", [*modes.__path__, str(tmp_path)])
    request.addfinalizer(lambda: (modes.known_modes.cache_clear(), sys.modules.pop(f"{modes.__name__}.with_keywords")))
    modes.known_modes.cache_clear()

    solution = json.loads(cli("solve", PIPES, *served, "--mode", "with_keywords", "--json").out)
    assert (solution["mode"], solution["status"]) == ("with_keywords", "checked")
    assert [kind_of(body["messages"]) for body in bodies(server)] == ["extract", "reason"]

    (tmp_path / "one.json").write_text(json.dumps([{"problem": PIPES, "answer": 4}]))
    command = ["eval", "one.json", "--method", "with_keywords,with_keywords+placebo,fast", "--out", "runs", *served]
    assert [line.split()[2] for line in cli(*command, "--dry-run").out.splitlines()[1:4]] == ["2", "2", "1"]
    assert cli(*command).code == cli("compare", "runs").code == 0
    hashes = {json.loads(file.read_bytes())["prompt_hash"] for file in tmp_path.glob("runs/*/manifest.json")}
    assert len(hashes) == 2


@pytest.mark.parametrize("name", ["EXTRACT", "FILTER", "ENDPOINTS"])
def test_a_runs_hash_has_each_pattern_that_its_model_must_match(name, monkeypatch):
    def hashes():
        (method,) = parse_methods("full", Options.read())
        return [prompt_hash(method, profile_of(provider, ""), ["en"]) for provider in ("local", "deepseek")]

    local, hosted = hashes()
    monkeypatch.setattr(full, name, replace(getattr(full, name), pattern="edited"))
    assert (hashes()[0] == local, hashes()[1] == hosted) == (False, True)


@pytest.mark.usefixtures("_from_environment")
def test_one_call_adds_the_concept_finding_nodes_to_another_workflow():
    class Lesson(TypedDict, total=False):
        problem: str
        concepts: list[str]
        hint: str

    builder = StateGraph(Lesson).add_node("set", lambda _: {"problem": PIPES}).add_edge(START, "set")
    builder.add_node("give_hint", lambda state: {"hint": f"Think of {state['concepts'][0]}."})
    add_concept_nodes(builder, after="set", before="give_hint")
    assert builder.compile().invoke({})["hint"] == "Think of work rate."


@pytest.mark.usefixtures("_from_environment")
def test_every_model_call_is_in_a_node_of_its_own_stage(server):
    calls = {}
    for update in graph.stream({"problem": PIPES}, context={"samples": 2}):
        kinds, server.requests = [kind_of(body["messages"]) for body in bodies(server)], []
        calls.setdefault(next(iter(update)), set()).update(kinds)
    assert {node: kinds for node, kinds in calls.items() if kinds} == {
        "extract": {"extract"},
        "expand_and_filter": {"filter"},
        "select_endpoints": {"endpoints"},
        "reason": {"reason"},
        "vote": {"independent"},
    }


@pytest.mark.usefixtures("_from_environment")
def test_a_run_that_is_resumed_under_other_settings_keeps_its_mode(server):
    paused, thread = graph.copy({"checkpointer": InMemorySaver()}), {"configurable": {"thread_id": "1"}}
    paused.invoke({"problem": PIPES}, thread, context={"mode": "paper", "rounds": 0}, interrupt_before=["reason"])
    assert paused.invoke(None, thread)["status_reason"] == "The paper's method has no check."


def test_a_served_model_can_have_the_plain_steps_style(cli, served, server):
    server.respond = lambda _: STEPS
    solution = json.loads(cli("solve", PIPES, *served, "--style", "Steps", "--json").out)
    assert (solution["answer"], solution["status"], solution["mode"]) == ("4", "checked", "fast")
    (body,) = bodies(server)
    assert "response_format" not in body and "JSON" not in json.dumps(body)


def test_a_run_records_its_style_and_its_repairs_are_read_in_that_style(cli, served, server, tmp_path):
    server.respond = lambda messages: "(a)" if "options" in messages[-1]["content"] else STEPS
    problem = {"problem": PIPES, "options": "(a) 3, (b) 5, (c) 9", "answer": "a"}
    (tmp_path / "one.json").write_text(json.dumps([problem]))
    command = ["eval", "one.json", "--method", "fast", "--out", "runs", *served]
    assert cli(*command, "--style", "steps").code == 0
    assert "its profile is {'style': 'steps'}, not None" in cli(*command).err

    results = tmp_path / "runs" / "fast" / "results.jsonl"
    results.write_text(json.dumps(json.loads(results.read_bytes()) | {"gold": "4", "options": None}))
    ((verdict,),) = (entry.verdicts.values() for entry in read_entries([tmp_path / "runs"]))
    assert verdict.right_before_repair


def test_a_user_overrides_any_part_of_a_profile(server, small_graph):
    profile = {"json_mode": False, "cap_field": "limit", "thinking_off": {"reasoning_effort": "none"}, "at_once": 1}
    server.respond, settings = script(), {"kg": small_graph, "embedder": HashEmbedder(), "mode": "fast"}
    kemrp.solve(PIPES, model="compatible:x", base_url=server.url, profile=json.dumps(profile), **settings)
    (body,) = bodies(server)
    assert body.keys() == {"model", "messages", "stream", "temperature", "limit", "reasoning_effort"}


@pytest.mark.parametrize(
    ("profile", "cause"),
    [('{"json": false}', "Bad 'json' in the profile"), ('{"at_once": 0}', "'at_once'"), ("{", "for KEMRP_PROFILE")],
)
def test_a_bad_profile_is_refused_at_once(profile, cause, monkeypatch):
    monkeypatch.setenv("KEMRP_PROFILE", profile)
    with pytest.raises(kemrp.InputError, match=cause):
        kemrp.Solver()
