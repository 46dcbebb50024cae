import random

import pytest

from kemrp.kg.concepts import Story
from kemrp.kg.examples import problem_of, read_example


@pytest.mark.parametrize(
    ("example", "worked"),
    [
        (
            "A pen costs $1.50. What do 4 cost? Each is 1.50. So 4 * 1.50 = 6. Answer: 6.",
            Story("A pen costs $1.50. What do 4 cost?", ("Each is 1.50.", "So 4 * 1.50 = 6."), "6"),
        ),
        (
            "A side is 3. Find the area. 3 * 3 = 9. Answer: 9",
            Story("A side is 3. Find the area.", ("3 * 3 = 9.",), "9"),
        ),
        ("每盒6个，4盒几个？6 × 4 = 24。答案：24", Story("每盒6个，4盒几个？", ("6 × 4 = 24。",), "24")),
    ],
)
def test_an_example_is_split_into_problem_steps_and_answer(example, worked):
    assert read_example(example) == worked and problem_of(example) == worked.problem


@pytest.mark.parametrize("example", ["", "120 km in 2 hours is 60 km/h", "What is 2 + 2? Answer: 4", "A? B. Answer:"])
def test_an_example_in_another_form_is_kept_whole(example):
    assert read_example(example) is None and problem_of(example) == example


def test_no_word_of_a_random_example_is_lost():
    chance = random.Random(0)
    for _ in range(500):
        sentences = chance.choices(
            ["It is 2.5 m.", "How long?", "So 1 + 2 = 3.", "几个？", "共3个。"], k=chance.randint(2, 6)
        )
        worked = read_example(" ".join(sentences) + " Answer: 3")
        assert worked.steps and " ".join([worked.problem, *worked.steps]) == " ".join(sentences)
