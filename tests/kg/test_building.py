import csv
import json
import random
import re
import shutil
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import pytest

from kemrp.core.errors import KemrpError, ModelError
from kemrp.core.settings import Options
from kemrp.kg import load_graph
from kemrp.kg.building import stages
from kemrp.kg.building.pairing import gather_terms, propose_pairs
from kemrp.kg.building.questions import Asker
from kemrp.kg.building.stages import JOURNAL, REPORT, build_graph, most_calls
from kemrp.models.chat import Chat
from kemrp.prompts import templates
from kemrp.prompts.building import RELATE, TERM, VERIFY
from tests.support import STORED, ChatServer, HashEmbedder, Refusal, ScriptedModel

PROBLEMS = ["division, fraction, apples", "Fractions, numerator, division", "fraction, ratio", "mean, average, ratio"]
RELATIONS = {
    ("division", "fraction"): {"relation": "prerequisite", "head": "division"},
    ("fraction", "numerator"): {"relation": "Composition", "head": "Numerator"},
    ("fraction", "ratio"): {"relation": "related"},
    ("average", "mean"): {"relation": "alias"},
    ("mean", "ratio"): {"relation": "prerequisite", "head": "ratio"},
    ("division", "numerator"): {"relation": "prerequisite", "head": "numerator"},
}
EDGES = [
    ("division", "prerequisite", "fraction"),
    ("fraction", "related", "ratio"),
    ("numerator", "composition", "fraction"),
    ("ratio", "prerequisite", "average"),
]
STOPPED_BUILD = STORED / "39a28e3" / "stopped_build"


def teacher(relations=RELATIONS):
    """A problem is its own list of keywords. Apples are no term, and a numerator is not learnt before division."""

    def respond(messages):
        asked = messages[-1]["content"]
        inside = re.findall(r"<\w+>\n?(.*?)\n?</\w+>", asked, re.DOTALL)
        if asked.startswith("<problem>"):
            return json.dumps({"keywords": inside[0].split(", ")})
        if asked.startswith("<concepts>"):
            return json.dumps(relations.get(tuple(inside[0].split("\n")), {"relation": "none"}))
        return json.dumps({"judge": inside not in (["apples"], ["numerator", "division"])})

    return respond


def build(out, problems=PROBLEMS, respond=None, partners=20, min_count=1):
    model = ScriptedModel(respond=respond or teacher())
    asker = Asker(Chat(model), Options(), out / JOURNAL)
    counts = build_graph(problems, out, asker, HashEmbedder(), partners=partners, min_count=min_count)
    return counts, model.calls


def outcomes(out):
    with (out / REPORT).open(encoding="utf-8-sig", newline="") as file:
        return {(row["term"], row["other term"]): row["outcome"] for row in csv.DictReader(file)}


@pytest.fixture
def command(cli, monkeypatch):
    """`kemrp kg build`, with the stand-in embedder."""
    monkeypatch.setattr("kemrp.models.embedding.embedder.HubEmbedder.embed_documents", HashEmbedder().embed_documents)
    monkeypatch.setenv("KEMRP_EMBEDDER", "hashed-words")
    Path("problems.jsonl").write_text("\n".join(json.dumps({"problem": text}) for text in PROBLEMS))
    return partial(cli, "kg", "build")


def through(server, source="problems.jsonl"):
    return [source, "--out", "out", "--partners", "20", "--model", "compatible:teacher", "--base-url", server.url]


def test_only_math_terms_and_verified_triples_reach_the_graph(tmp_path):
    counts, calls = build(tmp_path)
    graph = load_graph(tmp_path)
    assert sorted(graph.relations) == EDGES
    assert {name: concept.aliases for name, concept in graph.concepts.items()} == {
        "fraction": ("Fractions",), "division": (), "ratio": (), "average": ("mean",), "numerator": (),
    }  # fmt: skip
    assert list(counts.values()) == [4, 7, 6, 15, 6, 5, 5, 4]
    assert len(calls) == 4 + 7 + 15 + 6
    report = outcomes(tmp_path)
    assert report["apples", ""] == "not a math term"
    assert report["numerator", "division"] == "failed verification"
    assert report["division", "ratio"] == "no relation"


def test_rare_keywords_cost_no_call(tmp_path):
    counts, calls = build(tmp_path, min_count=2)
    assert (counts["terms"], len(calls)) == (3, 4 + 3 + 3 + 2)
    assert outcomes(tmp_path)["mean", ""] == "too rare"


def test_chinese_problems_get_chinese_prompts(tmp_path):
    relations = {("分数", "除法"): {"relation": "prerequisite", "head": "除法"}}
    _, calls = build(tmp_path, ["除法, 分数"], teacher(relations))
    assert load_graph(tmp_path).relations == [("除法", "prerequisite", "分数")]
    assert all("数学老师" in messages[0]["content"] for messages in calls)
    assert calls[-1][-1]["content"] == "<concept>除法</concept>是学习<concept>分数</concept>之前必须掌握的知识。"


def test_aliases_do_not_chain(tmp_path):
    build(tmp_path, ["a, b, c"], teacher({("a", "b"): {"relation": "alias"}, ("b", "c"): {"relation": "alias"}}))
    assert {name: one.aliases for name, one in load_graph(tmp_path).concepts.items()} == {"a": ("b",), "c": ()}
    assert outcomes(tmp_path)["b", "c"] == "alias of an alias"


def test_a_head_that_is_neither_term_is_not_guessed(tmp_path):
    build(tmp_path, ["a, b"], teacher({("a", "b"): {"relation": "prerequisite", "head": "c"}}))
    assert outcomes(tmp_path)["a", "b"] == "no direction given"
    assert load_graph(tmp_path).relations == []


@pytest.mark.parametrize("seed", range(3))
def test_random_replies_give_a_sound_graph_and_a_report_that_matches_it(tmp_path, seed):
    chance, names = random.Random(seed), list("abcdefghij")
    kinds = ["prerequisite"] * 5 + ["composition", "related", "alias"]
    pairs = [(one, other) for one in names for other in names if one < other]
    relations = {pair: {"relation": chance.choice(kinds), "head": chance.choice(pair)} for pair in pairs}
    build(tmp_path, [", ".join(names[:5]), ", ".join(names[5:])], teacher(relations))
    graph, report = load_graph(tmp_path), outcomes(tmp_path)
    assert nx.is_directed_acyclic_graph(nx.DiGraph([(h, t) for h, kind, t in graph.relations if kind != "related"]))
    assert "would close a cycle" in report.values()
    assert sorted(word for one in graph.concepts.values() for word in (one.name, *one.aliases)) == names
    kept = [pair for pair, outcome in report.items() if pair[1] and outcome == "kept"]
    assert len(kept) == len(graph.relations) + len(names) - len(graph.concepts)


def test_partners_are_the_commonest_companion_and_the_nearest_name():
    keywords = [["unit rate", "cost"], ["unit rate", "cost", "tax"], ["rate"], ["sales tax"], ["rate", "time"]]
    terms = gather_terms(keywords)

    def pairs(partners):
        return {(one.name, other.name) for one, other in propose_pairs(terms, partners, HashEmbedder())}

    assert pairs(1) == {("cost", "unit rate"), ("cost", "tax"), ("rate", "time"), ("sales tax", "tax")}
    assert ("rate", "unit rate") in pairs(2)


def test_calls_stay_within_the_estimate_however_many_keywords_come(tmp_path):
    problems = [", ".join(f"term {problem} {word}" for word in range(12)) for problem in range(5)]
    always = teacher()
    counts, calls = build(
        tmp_path,
        problems,
        lambda messages: always(messages).replace('"none"', '"related"'),
        partners=2,
    )
    assert counts["terms"] == 40
    assert 40 <= counts["pairs"] <= 80
    assert len(calls) <= most_calls(5, 2) == 205


def test_a_models_formula_stays_text_in_a_spreadsheet(tmp_path):
    build(tmp_path, ["=1+1, a|b"])
    assert list(load_graph(tmp_path).concepts) == ["=1+1", "a|b"]
    assert all("\n'=1+1" in (tmp_path / name).read_text(encoding="utf-8") for name in (REPORT, "concepts.csv"))


def test_no_math_term_is_a_failure_and_no_graph(tmp_path):
    with pytest.raises(KemrpError, match="No math term was kept"):
        build(tmp_path, ["apples"])
    assert not (tmp_path / "concepts.csv").exists()


def test_a_model_that_keeps_failing_stops_the_build(tmp_path):
    with pytest.raises(ModelError, match=r"no JSON object.*goes on from here"):
        build(tmp_path, [f"problem {number}" for number in range(30)], lambda _: "Sorry.")
    assert not (tmp_path / "concepts.csv").exists()


def test_more_problems_repeat_no_question(tmp_path):
    _, first = build(tmp_path, PROBLEMS[:2])
    _, second = build(tmp_path)
    assert len(first) + len(second) == 32


@pytest.mark.parametrize("language", ["en", "zh"])
def test_all_but_the_last_message_is_fixed_text(language):
    for prompt, names in ((TERM, ["term"]), (RELATE, ["first", "second"]), (VERIFY, ["head", "tail"])):
        one, other = (
            prompt.question(language, relation=kind, **dict.fromkeys(names, kind)).messages
            for kind in ("alias", "related")
        )
        assert one[:-1] == other[:-1]
        assert one[-1] != other[-1]


def test_a_local_model_can_name_only_one_of_the_two_terms():
    pattern = re.compile(RELATE.pattern_for("en", ["f(x)", "比"]))
    for reply in ({"relation": "none"}, {"relation": "composition", "head": "f(x)"}):
        assert pattern.fullmatch(json.dumps(reply))
    for reply in ({"relation": "prerequisite"}, {"relation": "composition", "head": "fx"}, {"relation": "cause"}):
        assert not pattern.fullmatch(json.dumps(reply))


def test_the_command_estimates_then_builds_and_never_replaces_a_graph_unasked(command):
    with ChatServer(teacher()) as server:
        code, out, _ = command(*through(server), "--estimate", "--json")
        assert (code, json.loads(out)["most_calls"], server.requests, Path("out").exists()) == (0, 1316, [], False)
        code, out, err = command(*through(server), "--json")
        assert (code, json.loads(out)["usage"]["calls"]) == (0, 32)
        assert err.index("at most 1,316") < err.index("Extracting keywords: 1 of 4")
        code, _, err = command(*through(server))
        assert (code, len(server.requests)) == (2, 32)
        assert "already exists" in err
    assert sorted(load_graph("out").relations) == EDGES


def test_a_killed_build_goes_on_without_repeating_a_call(command, start):
    respond, stalled, released = teacher(), threading.Event(), threading.Event()

    def stall_after_extracting(messages):
        if not messages[-1]["content"].startswith("<problem>"):
            stalled.set()
            released.wait(120)
        return respond(messages)

    with ChatServer(stall_after_extracting) as server:
        process = start("kg", "build", *through(server))
        reached = stalled.wait(120)
        process.kill()
        process.wait()
        released.set()
    assert reached
    with ChatServer(respond) as server:
        code, out, _ = command(*through(server), "--json")
    assert (code, json.loads(out)["reused"], len(server.requests)) == (0, 4, 28)
    assert sorted(load_graph("out").relations) == EDGES


def test_stored_replies_with_a_torn_last_line_are_used(command):
    shutil.copytree(STOPPED_BUILD, "out")
    with ChatServer(teacher()) as server:
        assert json.loads(command(*through(server), "--json")[1])["reused"] == 29
        assert json.loads(command(*through(server), "--json", "--force")[1])["reused"] == 32
        assert json.loads(command(*through(server), "--json", "--force", "--model", "compatible:b")[1])["reused"] == 0


@pytest.mark.parametrize("part", ["template", "pattern"])
def test_after_a_prompt_is_edited_only_its_replies_are_asked_again(command, monkeypatch, tmp_path, part):
    shutil.copytree(STOPPED_BUILD, "out")
    with ChatServer(teacher()) as server:
        command(*through(server))
        if part == "pattern":
            monkeypatch.setattr(stages, "EXTRACT", replace(stages.EXTRACT, pattern="edited"))
        else:
            monkeypatch.setattr(templates, "FOLDER", shutil.copytree(templates.FOLDER, tmp_path / "prompts"))
            (templates.FOLDER / "en" / "extract.jinja").write_text(
                (templates.FOLDER / "en" / "extract.jinja").read_text() + "{# edited #}"
            )
        reused = [json.loads(command(*through(server), "--json", "--force").out)["reused"] for _ in range(2)]
    assert reused == [32 - len(PROBLEMS), 32]


def test_a_failed_call_is_reported_and_alone_repeated(command):
    respond = teacher()

    def fail_once(messages):
        return "?" if messages[-1]["content"] == "<concepts>\nfraction\nratio\n</concepts>" else respond(messages)

    with ChatServer(fail_once) as server:
        code, _, err = command(*through(server))
    assert (code, outcomes(Path("out"))["fraction", "ratio"]) == (0, "no usable reply")
    assert "warning: 1 of the calls failed" in err
    with ChatServer(respond) as server:
        command(*through(server), "--force")
    assert len(server.requests) == 2
    assert sorted(load_graph("out").relations) == EDGES


def test_a_refused_key_stops_the_build(command):
    def refuse(_):
        raise Refusal(401)

    with ChatServer(refuse) as server:
        code, _, err = command(*through(server))
    assert code == 1
    assert "KEMRP_API_KEY" in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gsm9k", "--out", "out"], "neither a file nor a data set"),
        (["mawps", "--out", "out"], "only test problems"),
        (["problems.jsonl", "--out", "out", "--split", "train"], "is a file"),
        (["problems.jsonl", "--out", "graph.xlsx"], "names a folder"),
        (["problems.jsonl", "--out", "problems.jsonl/graph"], "Cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_call(command, server, arguments, cause):
    code, _, err = command(*arguments, "--model", "compatible:teacher", "--base-url", server.url)
    assert (code, server.requests) == (2, [])
    assert cause in err.splitlines()[-1]


@pytest.mark.parametrize(("name", "split", "count"), [("gsm8k", "train", 7473), ("math23k", "valid", 1000)])
def test_a_data_set_gives_problems_that_are_not_its_test(command, shared_data, name, split, count):
    _, out, err = command(name, "--out", "out", "--data-dir", shared_data / "benchmarks", "--estimate", "--json")
    assert (json.loads(out)["problems"], err) == (count, f"Problems: {name}, {split}\n")
