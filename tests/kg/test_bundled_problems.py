"""What the bundled tables of problems promise: their size, exact steps, working bounds, and no copies."""

import random
import re
from collections import defaultdict
from itertools import pairwise

import pytest

from kemrp.core.io.json_rows import json_rows
from kemrp.kg.concepts import LEVELS, fold
from kemrp.kg.files.loading import load_graph
from kemrp.kg.stories import fault_in_bounds, fault_in_working, is_confirmed
from kemrp.kg.variation import variants

TEXT_FIELDS = {"problem", "question", "input", "raw_text", "original_text"}
WORD = re.compile(r"[a-z]+|[一-鿿]")
LEAST_WORDS = {"en": 12, "zh": 20}
"""A shorter question, such as `What is 15% of 80?`, has a stock wording."""
MOST_SHARED = 0.8


@pytest.fixture(scope="module", params=["en", "zh"])
def graph(request):
    return load_graph(request.param)


@pytest.fixture(scope="module")
def others(shared_data):
    texts = set()
    for folder in ("benchmarks", "labelled", "mistakes", "solutions"):
        for path in (shared_data / folder).rglob("*.json*"):
            rows = (row.fields for row in json_rows(path.read_text("utf-8"), path))
            texts |= {text for row in rows for name, text in row.items() if name.lower() in TEXT_FIELDS}
    return [text for text in texts if isinstance(text, str)]


def wording(text):
    """Its pairs of neighbouring words, whatever its numbers."""
    return set(pairwise(WORD.findall(fold(text))))


def numbers(text):
    return tuple(sorted(re.findall(r"\d+", text)))


def near_copies(texts, others, least_words):
    """Those with another's numbers and half of its wording, or with nearly all of its wording."""
    wordings, by_pair, by_numbers = list(map(wording, others)), defaultdict(list), defaultdict(list)
    for other, pairs in zip(others, wordings, strict=True):
        by_numbers[numbers(other)].append(pairs)
        for pair in pairs:
            by_pair[pair].append(pairs)

    def shared(ours, rivals):
        return max((len(ours & theirs) / max(len(ours), len(theirs), 1) for theirs in rivals), default=0)

    for text in texts:
        ours = wording(text)
        # A text that shares enough of the pairs has one of the rarest few.
        rarest = sorted(ours, key=lambda pair: len(by_pair[pair]))[: int(len(ours) * (1 - MOST_SHARED)) + 1]
        worded_alike = (theirs for pair in rarest for theirs in by_pair[pair] if len(ours) >= least_words)
        if shared(ours, by_numbers[numbers(text)]) >= 0.5 or shared(ours, worded_alike) >= MOST_SHARED:
            yield text


def test_2000_problems_give_each_of_their_concepts_five_over_three_levels(graph):
    levels = {name: [each.level for each in concept.problems] for name, concept in graph.concepts.items()}
    assert len({story.problem for _, story in graph.stories}) >= 2000
    assert [name for name, own in levels.items() if own and (len(own) < 5 or set(own) != set(LEVELS))] == []


@pytest.mark.slow
def test_no_step_is_false_and_nine_answers_in_ten_are_their_last_result(graph):
    """The rest are words, times, ratios or expressions."""
    stories = [story for _, story in graph.stories]
    verdicts = {each: (fault_in_working(each) or fault_in_bounds(each), is_confirmed(each)) for each in stories}
    assert {story.problem: fault for story, (fault, _) in verdicts.items() if fault} == {}
    assert sum(confirmed for _, confirmed in verdicts.values()) >= 0.88 * len(stories)


@pytest.mark.slow
def test_a_problem_with_bounds_has_a_variant(graph):
    sample = random.Random(0).sample([story for _, story in graph.stories if story.vary], 300)
    assert [story.problem for story in sample if not any(variants(story, random.Random(0)))] == []


def test_the_search_for_copies_finds_other_numbers_and_other_words():
    original = "A baker packs 48 rolls into bags of 6 and sells each bag at the market for $3. What does he take?"
    copies = [original.replace("48", "54"), original.replace("A baker packs", "Tom puts")]
    assert list(near_copies([*copies, "A train goes 48 km in 6 hours."], [original], 12)) == copies


def test_no_problem_is_a_near_copy_of_a_public_one(graph, others):
    assert len(others) > 30_000
    problems = [story.problem for _, story in graph.stories]
    assert list(near_copies(problems, others, LEAST_WORDS[graph.language])) == []
