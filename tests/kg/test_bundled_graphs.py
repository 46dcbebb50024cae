"""What the bundled graphs promise: their size, sound structure and worked examples that check."""

import re
from collections import Counter

import networkx as nx
import pytest

from kemrp.kg.concepts import fold
from kemrp.kg.examples import read_example
from kemrp.kg.files.loading import load_graph
from kemrp.maths.working.checking import check_solution
from kemrp.maths.working.equations import check_answer

LEAST_CONCEPTS = {"en": 450, "zh": 1000}
LEAST_RELATIONS = {"en": 1000, "zh": 1750}
LEAST_EXAMPLES = 150
PROBLEM_TYPES = {
    "en": [
        "work problem",
        "motion problem",
        "mixture problem",
        "simple interest",
        "compound interest",
        "profit and loss",
        "age problem",
        "average",
    ],
    "zh": ["鸡兔同笼", "盈亏问题", "植树问题", "行程问题", "工程问题", "浓度问题"],
}
STATED_ANSWER = re.compile(r"(?:Answer: |答案：)(.+)$")


@pytest.fixture(scope="module", params=["en", "zh"])
def language(request):
    return request.param


@pytest.fixture(scope="module")
def graph(language):
    return load_graph(language)


@pytest.fixture(scope="module")
def concepts(graph):
    return list(graph.concepts.values())


def test_graph_is_as_large_as_promised(graph, concepts, language):
    assert graph.language == language
    assert len(concepts) >= LEAST_CONCEPTS[language]
    assert len(graph.relations) >= LEAST_RELATIONS[language]
    assert sum(bool(concept.example) for concept in concepts) >= LEAST_EXAMPLES


def test_every_concept_has_a_grade_and_a_rule(concepts):
    assert [concept.name for concept in concepts if concept.grade not in range(1, 10) or not concept.rule] == []


def test_names_and_aliases_are_unique(concepts):
    uses = Counter(fold(spelling) for concept in concepts for spelling in (concept.name, *concept.aliases))
    assert [spelling for spelling, count in uses.items() if count > 1] == []


def test_no_concept_is_isolated(graph):
    assert [name for name in graph.concepts if not graph.neighbours(name)] == []


def test_prerequisites_have_no_cycle(graph):
    order = nx.DiGraph((head, tail) for head, relation, tail in graph.relations if relation == "prerequisite")
    assert next(nx.simple_cycles(order), None) is None


def test_standard_problem_types_have_cues(graph, language):
    with_cues = {name for name, concept in graph.concepts.items() if concept.cues}
    assert [name for name in PROBLEM_TYPES[language] if graph.resolve(name) not in with_cues] == []


def test_primary_school_part_of_the_chinese_graph_is_substantial():
    whole = load_graph("zh")
    primary = whole.up_to_grade(6)
    assert 450 <= len(primary.concepts) < len(whole.concepts)
    assert len(primary.relations) >= 750
    assert [name for name in PROBLEM_TYPES["zh"] if not primary.resolve(name)] == []


def test_every_example_has_equations_that_give_its_answer(concepts):
    faults = {}
    for concept in concepts:
        if not concept.example and not concept.equations:
            continue
        if not (stated := STATED_ANSWER.search(concept.example)):
            faults[concept.name] = "The example does not end in an answer."
        elif (check := check_answer(concept.equations, stated[1])).status != "checked":
            faults[concept.name] = check.reason
    assert faults == {}


def test_no_examples_steps_hold_a_slip(concepts):
    def status(worked):
        return check_solution(worked.problem, worked.steps, [], worked.answer).status

    statuses = {concept.name: status(read_example(concept.example)) for concept in concepts if concept.example}
    assert [name for name, status in statuses.items() if status == "corrected"] == []
    assert Counter(statuses.values())["checked"] >= LEAST_EXAMPLES
