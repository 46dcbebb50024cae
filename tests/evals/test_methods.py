import itertools
import json
import random
import re

import pytest

from kemrp.core.errors import InputError
from kemrp.core.settings import Options, Settings
from kemrp.evals.methods import mindmap
from kemrp.evals.methods.catalogue import ABLATIONS, BASELINES, CONTROLS, parse_methods
from kemrp.evals.methods.controls import placebo
from kemrp.evals.records import read_run
from kemrp.evals.running.engines import LocalEngine
from kemrp.evals.running.runs import Experiment, run
from kemrp.kg.concepts import Concept, ConceptGraph, Relation
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.models.profiles import Profile
from kemrp.nodes.modes import known_modes
from kemrp.nodes.resources import Resources
from kemrp.problems.reader import Problem
from tests.support import PIPES, SOLVED, HashEmbedder, ScriptedModel, script

EVERY_METHOD = ",".join([*BASELINES, *known_modes(), *ABLATIONS, *CONTROLS])
PROBLEM = Problem("pipes", PIPES, "4")


def any_prompt(messages):
    system = messages[0]["content"]
    if "on one line" in system or "写在一行" in system:
        return "work rate, speed"
    return script()(messages) if "JSON" in system else "Together 1/4 an hour.\nThe answer is 4."


@pytest.fixture
def solve(tmp_path, small_graph):
    """Gives each method's result, and the messages of each call."""
    folders = (tmp_path / str(number) for number in itertools.count())

    def solve(names, problem=PROBLEM, respond=any_prompt, small=False, reuse=False, **settings):
        settings = Settings.read(kg=small_graph, style="steps" if small else None, **settings)
        model, out = ScriptedModel(respond=respond), next(folders)
        resources = Resources(settings, None if settings.model else model, HashEmbedder())
        methods = parse_methods(names, settings)
        run(Experiment(dataset="one", problems=[problem], methods=methods, out=out), LocalEngine(resources, reuse))
        return {method.name: read_run(out / method.name).results[0] for method in methods}, model.calls

    return solve


def notes_in(messages):
    return "".join(re.findall(r"<notes>\n(.*)</notes>", messages[-1]["content"], re.DOTALL))


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("text", [PIPES, "甲管6小时注满水池，乙管12小时注满，两管同时开，几小时注满？"])
def test_every_method_answers_in_the_problems_language_and_never_sees_the_gold(solve, text, small):
    results, calls = solve(EVERY_METHOD, Problem("1", text, "987654", topic="secret topic"), small=small)
    assert {(result.answer, result.correct, result.failure) for result in results.values()} == {("4", False, None)}
    assert sum(result.calls for result in results.values()) == len(calls)
    assert not re.search("987654|secret topic", json.dumps(calls))
    assert {bool(re.search("[一-龥]", call[0]["content"])) for call in calls} == {text != PIPES}


def test_every_method_has_the_same_token_cap_and_baselines_write_free_text(solve, server):
    server.respond = any_prompt
    solve(EVERY_METHOD, model="compatible:x", base_url=server.url, max_tokens=777)
    bodies = [request["body"] for request in server.requests]
    assert {body["max_tokens"] for body in bodies} == {777}
    assert not any("response_format" in body for body in bodies if "JSON" not in body["messages"][0]["content"])


def test_a_result_keeps_the_reply_the_concepts_and_the_cost(solve):
    results, _ = solve("fast,cot")
    fast, cot = results["fast"], results["cot"]
    assert (fast.correct, fast.status, fast.shown[0]) == (True, "checked", "work rate")
    assert [json.loads(reply) for reply in fast.replies] == [SOLVED]
    assert [link.relation for link in fast.links] == ["prerequisite", None]
    assert (cot.correct, cot.status, cot.calls, cot.input_tokens, cot.output_tokens) == (True, None, 1, 10, 5)


def test_a_cut_off_reply_is_a_failure_whatever_it_holds(solve):
    results, _ = solve("io,cot,retrieval,mindmap,fast", respond=lambda _: ("The answer is 4.", "length"))
    for result in results.values():
        assert (result.failure, result.correct, result.replies[0]) == ("reply", False, "The answer is 4.")
    assert results["fast"].shown[0] == "work rate"


def test_a_reused_reply_is_paid_once_and_counted_for_each_method(solve):
    def costs(results):
        return {name: (result.answer, result.calls, result.output_tokens) for name, result in results.items()}

    names = "cot,no-graph,full,placebo,self-consistency-3"
    (apart, all_calls), (shared, calls) = (solve(names, small=True, reuse=reuse) for reuse in (False, True))
    assert costs(shared) == costs(apart)
    # Only the two sampled votes repeat a request.
    assert len(calls) == len(set(map(json.dumps, all_calls))) + 2 < len(all_calls)


def test_each_ablation_takes_away_one_part(solve):
    whole, no_concepts, no_paths = (notes_in(solve(name)[1][-1]) for name in ("paper", *ABLATIONS))
    assert no_paths.startswith("Concepts: work rate") and no_concepts.startswith("Path: ")
    assert no_paths + no_concepts == whole


def test_the_sweep_sets_the_rounds(solve):
    results, _ = solve("paper+m0,paper+m1,paper+m2")
    # Beside the keywords and the solution, each round judges "work rate" and its three neighbours.
    assert [result.calls for result in results.values()] == [2, 6, 10]


def test_no_graph_keeps_the_prompt_and_the_check(solve):
    wrong_sum = script(reason=SOLVED | {"answer": "5"})
    results, calls = solve("no-graph", respond=wrong_sum, repair=False)
    assert (results["no-graph"].stated_answer, results["no-graph"].answer, len(calls)) == ("5", "4", 1)
    assert notes_in(calls[0]) == "" and calls[0][:-1] == solve("fast")[1][0][:-1]


def test_retrieval_shows_the_nearest_rule_and_example(solve):
    results, calls = solve("retrieval")
    assert len(results["retrieval"].shown) == 3 and notes_in(calls[0]).startswith("work rate: Rates of work")
    assert "A similar problem: Two pipes" in notes_in(calls[0])


def test_the_placebo_shows_as_many_concepts_and_none_that_was_found(solve):
    results, calls = solve("full,placebo")
    real, fake = results["full"], results["placebo"]
    assert len(fake.shown) == len(real.shown) > 0 and not set(fake.shown) & set(real.concepts)
    assert fake.shown[0] in notes_in(calls[-1]) and "work rate" not in notes_in(calls[-1])


def test_a_placebos_paths_are_real_as_long_and_elsewhere():
    names = [f"c{number}" for number in range(60)]
    graph = ConceptGraph(
        [Concept(name, rule="a rule", example="an example") for name in names],
        [Relation(head, "prerequisite", tail) for head, tail in itertools.pairwise(names)],
    )
    retriever, paths, seen = Retriever(graph, HashEmbedder()), [names[:4], names[2:5]], set()
    state = {"problem": "p", "mode": "full", "concepts": names[1:4], "shown": names[1:3], "example": "c1"}
    state |= {"paths": paths, "shown_paths": paths, "fallback_example": "c3"}
    for seed in range(20):
        fake = placebo(state, retriever, seed)
        assert fake == placebo(state, retriever, seed)
        assert len(fake["shown"]) == 2 and not set(fake["shown"]) & set(names[:6]) and fake["example"] in fake["shown"]
        assert [len(path) for path in fake["shown_paths"]] == [4, 3]
        for path in fake["shown_paths"]:
            assert all(graph.walkable.has_edge(*step) for step in itertools.pairwise(path))
            assert not set(path) & set(names[:5])
        assert fake["fallback_example"] in names[6:]
        seen |= set(fake["shown"])
    assert len(seen) > 10


def test_self_consistency_takes_as_many_calls_as_its_mode_with_varied_seeds(solve, server):
    server.respond = any_prompt
    results, _ = solve("self-consistency,full", model="compatible:x", base_url=server.url)
    calls = results["full"].calls
    assert results["self-consistency"].calls == calls > 2
    first, *others = (request["body"] for request in server.requests[calls:])
    assert first["temperature"] == 0 and {body["temperature"] for body in others} == {0.7}
    assert len({body["seed"] for body in others}) == calls - 1


@pytest.mark.parametrize(
    ("answers", "options", "winner"),
    [
        (["3", "1/2", "0.5"], {}, "1/2"),
        (["3", "5"], {}, "3"),
        (["7", "b", "12"], {"a": "7", "b": "12"}, "b"),
        ([None, None, "5"], {}, "5"),
    ],
)
def test_the_vote_joins_equal_values_and_ignores_cut_off_replies(solve, answers, options, winner):
    replies = (f"The answer is {answer}." if answer else ("The answer is 9", "length") for answer in answers)
    name, problem = f"self-consistency-{len(answers)}", Problem("1", PIPES, "b" if options else "4", options)
    assert solve(name, problem, lambda _: next(replies))[0][name].answer == winner


def test_names_choose_the_mode():
    methods = parse_methods("Placebo， no_paths,paper+placebo,full+m2,placebo,", Options.read(mode="fast"))
    assert [(method.name, method.options.mode, method.options.rounds) for method in methods] == [
        ("placebo", "fast", 3),
        ("no-paths", "paper", 3),
        ("paper+placebo", "paper", 3),
        ("full+m2", "full", 2),
    ]


@pytest.mark.parametrize("names", ["", "../cot", "cot+placebo", "paper+m11", "self-consistency-0", "self-consistency"])
def test_bad_names_are_refused(names):
    with pytest.raises(InputError, match="method"):
        parse_methods(names, Options.read())


def test_planned_calls_are_those_made_where_their_number_is_fixed(solve):
    results, _ = solve(names := "io,cot,retrieval,mindmap,fast,no-graph,self-consistency-4")
    for method in parse_methods(names, Options.read()):
        assert sum(method.calls(Profile()).values()) == results[method.name].calls


def graph_of(edges, alone=""):
    relations = [Relation(head, "prerequisite", tail) for head, tail in edges.split()]
    return ConceptGraph(map(Concept, sorted({*edges.replace(" ", ""), *alone})), relations)


@pytest.mark.parametrize(
    ("edges", "matched", "paths"),
    [
        ("ab cb cd", "acd", ["abcd"]),
        ("ab bd ac cd", "ad", ["abd", "acd"]),
        ("ab bd ac cd", "adc", ["acd"]),  # The path through a waiting concept wins, and takes it out of the queue.
        ("ab bc cd de ef", "af", ["abcdef"]),
        ("ab bc cd de ef fg", "ag", []),
        ("ab xy yz", "abxyz", ["ab", "yz"]),  # x cannot be reached, and is dropped.
        ("ab bd ac cd de eg df fg", "adg", ["abdeg", "abdfg", "acdeg", "acdfg"]),
        ("ab bf ac cf ad df tu uz tv vz tw wz tx xz", "afqtz", ["abf", "acf", "tuz", "tvz", "twz"]),
        ("ab", "a", []),
    ],
)
def test_mindmap_chains_shortest_paths(edges, matched, paths):
    assert ["".join(path) for path in mindmap.evidence_paths(graph_of(edges, matched), matched)] == paths


def test_mindmap_paths_are_few_real_and_independent_of_row_order():
    chance, names = random.Random(0), "abcdefghijkl"
    for _ in range(100):
        edges, matched = ["".join(chance.sample(names, 2)) for _ in range(20)], chance.sample(names, 5)
        paths = mindmap.evidence_paths(graph := graph_of(" ".join(edges), names), matched)
        assert len(paths) <= 5 and paths == mindmap.evidence_paths(graph_of(" ".join(edges[::-1]), names), matched)
        assert all(graph.relation_between(*step) for path in paths for step in itertools.pairwise(path))


def test_mindmap_writes_edges_in_their_true_direction():
    graph = graph_of("ab cb bd be")
    assert mindmap.spelled(graph, ("a", "b", "c")) == "a->prerequisite->b<-prerequisite<-c"
    assert mindmap.neighbour_lines(graph, "b") == ["b->prerequisite->d,e", "b<-prerequisite<-a,c"]
    assert len(mindmap.neighbour_lines(graph, "abcde")) == 5


def test_mindmap_makes_four_calls_and_hides_the_problem_while_it_words_the_evidence(solve):
    results, (_, paths, neighbours, answer) = solve("mindmap")
    assert notes_in(paths) == "work rate<-prerequisite<-unit rate->prerequisite->speed\n"
    assert PIPES not in json.dumps([paths, neighbours])
    assert [message["role"] for message in answer] == ["system", "user", "assistant", "user"]
    assert results["mindmap"].correct


def test_mindmap_skips_the_path_call_without_a_path_and_takes_no_concept_twice(solve):
    assert solve("mindmap", respond=lambda _: "speed")[0]["mindmap"].calls == 3
    assert len(set(solve("mindmap", respond=lambda _: "speed, speed")[0]["mindmap"].concepts)) == 2
