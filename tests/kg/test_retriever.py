"""What keywords and problems find."""

import json
import random
from dataclasses import replace

import pytest

from kemrp.core.settings import Settings
from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.retriever import FOUND, Retriever
from kemrp.models.embedding.embedder import HubEmbedder
from tests.support import PIPES, HashEmbedder


def names(matches):
    return [match.name for match in matches]


@pytest.fixture(scope="module")
def small(small_graph):
    return Retriever(load_graph(str(small_graph)), HashEmbedder())


@pytest.fixture(scope="module")
def real():
    """The bundled graphs with the real embedder. Keywords never meet rules or examples, which are slow to embed."""

    def retriever(language):
        graph = load_graph(language)
        bare = (replace(concept, rule="", example="") for concept in graph.concepts.values())
        return Retriever(ConceptGraph(bare, graph.relations), HubEmbedder(Settings().embedder))

    return {language: retriever(language) for language in ("en", "zh")}


@pytest.mark.parametrize(("language", "keyword"), [("en", "banana"), ("zh", "香蕉"), ("en", "香蕉"), ("zh", "banana")])
@pytest.mark.slow
def test_an_everyday_word_matches_nothing(real, language, keyword):
    assert real[language].match_keyword(keyword) == []


@pytest.mark.parametrize(
    ("language", "keyword", "concept", "reason"),
    [
        ("en", "LCM", "least common multiple", "alias"),
        ("en", "smallest shared multiple", "least common multiple", "cosine"),
        ("zh", "公倍数", "公倍数", "name"),
        ("zh", "打折", "折扣", "alias"),
        ("zh", "相向而行", "相遇问题", "cue"),
    ],
)
@pytest.mark.slow
def test_a_math_term_finds_its_concept_first(real, language, keyword, concept, reason):
    best = real[language].match_keyword(keyword)[0]
    assert (best.name, best.why.split()[0]) == (concept, reason)


@pytest.mark.parametrize(
    ("keyword", "why"),
    [
        ("work rate", "name “work rate”"),
        ("Ｗork  RATE", "alias or spelling “Ｗork  RATE”"),
        ("pipes and tanks", "alias or spelling “pipes and tanks”"),
        ("work problems", "alias “work problem”"),
        ("worked together", "cue “working together”"),
    ],
)
def test_a_keyword_matches_by_name_alias_or_cue(small, keyword, why):
    best = small.match_keyword(keyword)[0]
    assert (best.name, best.why) == ("work rate", why)


@pytest.mark.slow
def test_a_keyword_found_by_its_wording_gets_no_chance_matches_by_cosine(real):
    assert names(real["zh"].match_keyword("相向而行")) == ["相遇问题"]


def test_a_chinese_keyword_matches_by_shared_words():
    graph = ConceptGraph([Concept("三角形面积"), Concept("平均速度")], [])
    matches = Retriever(graph, HashEmbedder()).match_keyword("梯形面积")
    assert [(match.name, match.why) for match in matches] == [("三角形面积", "shares words with “梯形面积”")]


def test_a_small_graph_offers_only_the_concept_in_the_text_and_its_neighbours(small):
    best, *others = small.find(PIPES)
    assert (best.name, best.confident) == ("work rate", True)
    assert {(match.name, match.why, match.confident) for match in others} == {
        (name, "next to work rate", False) for name in ("fraction", "unit rate", "linear equation")
    }


@pytest.mark.parametrize("text", ["banana", "香蕉", "Tell me a story.", "???"])
def test_text_with_no_number_and_no_wording_finds_nothing(small, text):
    assert small.find(text) == []


def test_a_concept_whose_wording_is_absent_is_not_confident(small):
    best = small.find("One pipe fills it in 3 hours and the other in 6. How long do they take?")[0]
    assert (best.name, best.confident) == ("work rate", False)


def test_many_neighbours_rank_a_concept_first_but_do_not_make_it_confident():
    others = [Concept(f"topic {letter}") for letter in "bcdefghijklm"]
    twins = [Concept(name, cues=("in the ratio",)) for name in ("narrow", "wide")]
    graph = ConceptGraph([*twins, *others], [("wide", "related", concept.name) for concept in others])
    matches = Retriever(graph, HashEmbedder()).match_problem("Share 10 in the ratio 2:3.")
    assert [(match.name, match.confident) for match in matches] == [("wide", False), ("narrow", False)]
    assert matches[0].score > 0.8


@pytest.mark.parametrize("seed", range(20))
def test_results_on_random_graphs_are_ranked_distinct_and_explained(seed):
    rng = random.Random(seed)
    vocabulary = [
        "rate",
        "area",
        "sum",
        "share",
        "tank",
        "each",
        "7",
        "20%",
        "速度",
        "面积",
        "+",
        "#",
        "...",
        "(",
        "\\",
    ]

    def text(most):
        return " ".join(rng.choices(vocabulary, k=rng.randint(1, most)))

    spellings = list(dict.fromkeys(text(3) for _ in range(rng.choice([1, 2, 5, 30]))))
    relations = [(rng.choice(spellings), rng.choice(["related", "composition"]), name) for name in spellings]
    graph = ConceptGraph([Concept(name, rule=text(8), cues=(text(3),)) for name in spellings], relations)
    retriever = Retriever(graph, HashEmbedder())
    for problem in (text(12) for _ in range(10)):
        direct, found, keyed = (
            retriever.match_problem(problem),
            retriever.find(problem),
            retriever.match_keyword(problem),
        )
        for matches in (direct, found, keyed):
            assert len(set(names(matches))) == len(matches) <= FOUND
            assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
            assert all(match.score > 0 and match.why for match in matches)
        assert set(names(found)) <= {name for match in direct for name in (match.name, *graph.neighbours(match.name))}
        worded = {phrase.concept for phrase in retriever.evidence.wordings.find(problem)}
        assert {match.name for match in found if match.confident} <= worded
    assert [retriever.match_keyword(name)[0].name for name in spellings] == spellings


@pytest.fixture
def kg_match(cli, small_graph):
    def run(*arguments):
        result = cli("kg", "match", *arguments, "--kg", small_graph)
        assert result.code == 0, result.err
        return result.out

    return run


def test_kg_match_gives_score_concept_and_reason(kg_match):
    assert kg_match("worked together").splitlines()[0] == "0.99  work rate  (cue “working together”)"


def test_kg_match_as_json(kg_match):
    best = json.loads(kg_match("quotient", "--json"))[0]
    assert best == {"name": "division", "aliases": ["quotient"], "score": 1.0, "why": "alias or spelling “quotient”"}


def test_kg_match_says_when_nothing_matches(kg_match):
    assert kg_match("banana") == "No concept matches.\n"


@pytest.mark.parametrize("keyword", [" ", "x" * 8001], ids=["empty", "long"])
def test_kg_match_refuses_a_keyword_of_the_wrong_length(cli, keyword):
    result = cli("kg", "match", keyword)
    assert result.code == 2
    assert "A keyword needs 1 to 8,000 characters." in result.err
