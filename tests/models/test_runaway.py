import json
import random

import pytest

from kemrp.models.runaway import has_run_away

DOUBT = "x = -10, so we need to reconsider our approach.\n"


def stopped_at(text, thinking=False):
    ends = (end for end in range(1, len(text) + 1) if end % 4 == 0 or text[end - 1] == "\n")
    return next((end for end in ends if has_run_away(text[:end], thinking)), None)


@pytest.mark.parametrize("thinking", [False, True])
def test_a_loop_of_any_length_is_stopped_soon_after_it_repeats(thinking):
    chance = random.Random(0)
    for _ in range(30):
        start, loop = ("".join(chance.choices("abc 12=\n和", k=chance.randrange(1, 500))) for _ in range(2))
        end = stopped_at(start + loop * (3000 // len(loop)), thinking)
        assert len(start) + len(loop) < end < len(start) + (3 * len(loop) + 1000 if thinking else len(loop) + 330)


@pytest.mark.parametrize(
    "again",
    [
        "This is still not correct. Let's try again.\n",
        "18 is not one of the options.\n",
        "结果不在选项中，重新计算。\n",
    ],
)
def test_it_may_start_over_once_and_more_often_while_thinking(again):
    assert stopped_at(DOUBT + "x = 8\n") is None and stopped_at(again) is None
    assert stopped_at(DOUBT + again + "x = 8\n") == len(DOUBT + again)
    assert stopped_at(DOUBT + again, thinking=True) is None


def test_a_problem_about_a_mistake_is_not_starting_over():
    assert stopped_at("Tom made a mistake in adding.\nIt was an error of 9.\nSo he made a mistake of 9.\n") is None


def test_solutions_that_people_wrote_are_not_stopped(shared_data):
    lines = (shared_data / "benchmarks/gsm8k/train.jsonl").read_text(encoding="utf-8").splitlines()[:1000]
    assert [text for line in lines if stopped_at(text := json.loads(line)["answer"])] == []
