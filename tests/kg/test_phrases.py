"""Tokens, wordings, shared terms and Algorithm 1, each beside a plain reference."""

import math
import random
from collections import Counter

import pytest

from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.kg.retrieval.logical import LogicalMatcher, segment
from kemrp.kg.retrieval.phrases import Wordings
from kemrp.kg.retrieval.terms import TermIndex
from kemrp.kg.retrieval.words import tokens


def found(text, *concepts):
    return {phrase.concept for phrase in Wordings(ConceptGraph(concepts, [])).find(text)}


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"$\frac{2}{3} \times 6$", "2/3 × 6"),
        (r"\dfrac12", "1/2"),
        ("x²", "x^2"),
        ("２０％", "20%"),
        ("20 per cent", "20%"),
        ("3∶4", "3 : 4"),
        ("Worked  TOGETHER", "working together"),
        ("a 3-digit number", "a 3 digit number"),
    ],
)
def test_ways_of_typing_give_the_same_tokens(typed, plain):
    assert tokens(typed) == tokens(plain)


@pytest.mark.parametrize(
    ("text", "is_ratio"),
    [
        ("It starts at 9:30.", False),
        ("小明8:30出发", False),
        ("Day 2: 5 laps", False),
        ("the ratio 9:30", True),
        ("3:5", True),
    ],
)
def test_only_a_ratio_keeps_its_colon(text, is_ratio):
    assert (":" in tokens(text)) == is_ratio


def test_tokens_keep_numbers_whole_and_derived_words_apart():
    assert tokens("1,200.5 - 3 apples，苹果") == ["1,200.5", "-", "3", "appl", "苹", "果"]
    assert tokens("multiplication") != tokens("multiple")


@pytest.mark.parametrize(
    ("cue", "text", "expected"),
    [
        ("#% off", "It is 12.5% off.", True),
        ("# dozen", "three dozen eggs", True),
        ("# dozen", "by the dozen", False),
        ("#/# of the", "2/3 of the class", True),
        ("打#折", "打八五折", True),
        ("train ... bridge", "A train crosses a bridge.", True),
        ("train ... bridge", "A bridge carries a train.", False),
        ("甲…追上", "甲在中午追上了乙", True),
        ("age", "a page", False),
    ],
)
def test_a_cue_has_gaps_and_numbers(cue, text, expected):
    assert bool(found(text, Concept("topic", cues=(cue,)))) == expected


def test_a_name_inside_a_longer_name_does_not_count():
    concepts = Concept("圆"), Concept("圆柱")
    assert found("一个圆柱", *concepts) == {"圆柱"}
    assert found("圆柱的底面是圆", *concepts) == {"圆", "圆柱"}


def test_a_name_of_one_word_may_be_plural_but_no_other_form():
    concepts = Concept("rounding"), Concept("probability")
    assert found("the probabilities at a round table", *concepts) == {"probability"}


@pytest.mark.parametrize("seed", range(20))
def test_cues_are_found_as_by_trying_every_position(seed):
    rng = random.Random(seed)
    vocabulary = ["cat", "dog", "dogma", "sum", "甲", "乙"]

    def holds(words, pieces):
        return not pieces or any(
            words[at : at + len(pieces[0])] == pieces[0] and holds(words[at + len(pieces[0]) :], pieces[1:])
            for at in range(len(words))
        )

    cues = {
        f"topic {number}": [rng.choices(vocabulary, k=rng.randint(1, 2)) for _ in range(rng.randint(1, 3))]
        for number in range(30)
    }
    concepts = [Concept(name, cues=(" ... ".join(map(" ".join, pieces)),)) for name, pieces in cues.items()]
    words = rng.choices(vocabulary, k=15)
    assert found(" ".join(words), *concepts) == {name for name, pieces in cues.items() if holds(words, pieces)}


@pytest.mark.parametrize("seed", range(20))
def test_overlap_is_the_cosine_of_tf_idf_vectors(seed):
    rng = random.Random(seed)
    documents = [rng.choices("abcdefgh", k=rng.randint(0, 6)) for _ in range(rng.randint(1, 9))]
    query = rng.choices("abcdefghxy", k=rng.randint(0, 6))

    def vector(terms):
        holders = {term: max(1, sum(term in document for document in documents)) for term in terms}
        weights = {
            term: (1 + math.log(count)) * math.log((len(documents) + 1) / holders[term])
            for term, count in Counter(terms).items()
        }
        return Counter({term: weight / math.hypot(*weights.values()) for term, weight in weights.items()})

    expected = [sum(weight * vector(terms)[term] for term, weight in vector(query).items()) for terms in documents]
    assert TermIndex(documents).overlap(query).tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("keyword", "name", "expected"),
    [
        ("梯形面积", "三角形面积", True),  # Equal lengths need half: 1 of 2.
        ("面积", "三角形面积", False),  # Unequal lengths need two thirds: 1 of 2 is too few,
        ("三角形面积", "三角形的面积", True),  # and 2 of 3 is just enough.
        ("三角形的面积", "面积", True),
        ("香蕉", "面积", False),
    ],
)
def test_algorithm_1(keyword, name, expected):
    assert LogicalMatcher([name]).matches(keyword) == [name] * expected


@pytest.mark.parametrize("seed", range(20))
def test_algorithm_1_is_the_papers_double_loop(seed):
    rng = random.Random(seed)
    vocabulary = ["三角形", "面积", "的", "周长", "速度", "问题", "比例"]
    keyword, *names = dict.fromkeys("".join(rng.choices(vocabulary, k=rng.randint(1, 4))) for _ in range(40))

    def similar(ours, theirs):
        pairs = sum(first == second for first in ours for second in theirs)
        return 2 * pairs >= len(theirs) if len(ours) == len(theirs) else 3 * pairs >= 2 * len(theirs)

    expected = [name for name in names if similar(segment(keyword), segment(name))]
    assert sorted(LogicalMatcher(names).matches(keyword)) == sorted(expected)
