import json
import random
from pathlib import Path

import pytest

from kemrp.core.errors import ReplyError
from kemrp.prompts.replies import Judgement, Kept, Reasoning
from kemrp.prompts.reply_parsing import read_reply, read_text, steps_so_far

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/replies.jsonl").read_bytes().splitlines()]


def kind_of_error(text, cut_off=False):
    with pytest.raises(ReplyError) as caught:
        read_reply(text, Reasoning, cut_off)
    return caught.value.kind


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['kind']}")
def test_each_case_gets_its_stated_result(case):
    expect, cut_off = case["expect"], case["finish_reason"] == "length"
    if "error" in expect:
        assert kind_of_error(case["reply"], cut_off) == expect["error"]
    else:
        reply = read_reply(case["reply"], Reasoning, cut_off)
        assert reply.answer == expect["answer"]
        assert expect.get("analyze_contains", "") in reply.analyze


LATEX = r"\frac \times \beta \neq \right \sqrt \text \boxed \theta \begin \underline \( \% \nu \bar"


@pytest.mark.parametrize("command", LATEX.split())
def test_latex_with_one_backslash_survives(command):
    assert read_reply(f'{{"analyze": "a {command} b", "answer": "1"}}', Reasoning).analyze == f"a {command} b"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('{"answer": 2.50}', "2.50"),
        ('{"answer": 123456789012345678901234567890}', "123456789012345678901234567890"),
        ('{"answer": [120, 80]}', "120, 80"),
        ('{"answer": false}', "false"),
        ('{" Answer ": "7",}', "7"),
        ('{"solution": {"answer": "7"}}', "7"),
        ('Draft: {"answer": "6"} On second thought: {"answer": "7"}', "7"),
        ('{"analyze": "two\nlines", "answer": "7"}', "7"),
    ],
)
def test_the_forms_that_models_send(text, answer):
    assert read_reply(text, Reasoning).answer == answer


@pytest.mark.parametrize("text", ['{"answer": null}', '{"answer": " "}', '{"answer": []}', '{"result": "7"}'])
def test_no_answer_is_not_an_answer(text):
    assert kind_of_error(text) == "wrong_shape"


@pytest.mark.parametrize(("said", "meant"), [("false", False), ('"false"', False), ('"否"', False), ('"True"', True)])
def test_a_verdict_in_quotes_keeps_its_meaning(said, meant):
    assert read_reply(f'{{"judge": {said}}}', Judgement).judge is meant


def test_names_may_come_as_one_text():
    assert read_reply('{"keep": "速度、路程，时间"}', Kept).keep == ["速度", "路程", "时间"]


def test_no_beginning_of_a_reply_gives_an_answer_even_when_the_server_says_stop():
    whole = '{"analyze": "35 * 42", "answer": "1470", "details": {"answer": "35"}, "path": "multiplication"}'
    assert {kind_of_error(whole[:length]) for length in range(2, len(whole))} == {"cut_off"}


def test_a_draft_before_a_cut_off_object_is_not_taken():
    assert kind_of_error('{"answer": "6"} No, wait: {"answer": "7') == "cut_off"


def test_any_correctly_written_text_comes_back_unchanged():
    generator = random.Random(0)
    pieces = ['"', "\\", "{", "}", ",", "]", ", }", "\n ", "\\frac", "\\n", "和", "x", " ", "😀", "```"]
    for _ in range(500):
        steps = "<" + "".join(generator.choices(pieces, k=12)) + ">"
        written = json.dumps({"analyze": steps, "answer": "1"}, ensure_ascii=generator.random() < 0.5)
        assert read_reply(f"Here: {written} Done.", Reasoning).analyze == steps


def test_noise_gives_a_reply_or_a_reply_error():
    generator, outcomes = random.Random(1), set()
    pieces = ['{"answer": ', '{"', '"', "\\", "}", "[", "]", ",", "1", "null", "\\ud800", "<think>", ":", "NaN"]
    for _ in range(3000):
        try:
            read_reply("".join(generator.choices(pieces, k=generator.randrange(8))), Reasoning).model_dump_json()
            outcomes.add("read")
        except ReplyError as error:
            outcomes.add(error.kind)
    assert outcomes == {"read", "cut_off", "empty", "not_json", "wrong_shape"}


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("3 * 4 = 12\nThe answer is 12.", "3 * 4 = 12\nThe answer is 12."),
        (r"So \frac{1}{2} < 1", r"So \frac{1}{2} < 1"),
        (r'{"analyze": "3 \times 4 = 12\nSo \"12\".", "answer": "12"}', '3 \\times 4 = 12\nSo "12".'),
        (r'{"path": "a > b", "analyze": "\u5171 12\n\\frac12", "answer": "12"}', "共 12\n\\frac12"),
        ('```json\n{\n  "analyze": ["a = 1", "b = 2"],\n  "answer": "2"}\n```', "a = 1\nb = 2"),
        ('{"analyze": """a = 1\nb = 2""", "answer": "2"}', "a = 1\nb = 2"),
        ('a = 1\n\n{"answer": "1"}', "a = 1"),
        ('<think>Perhaps {"analyze": "no"}</think>\n{"analyze": "a = 1"}', "a = 1"),
        ("<problem>\nWhat is a?\n</problem>\na = 1", "a = 1"),
    ],
)
def test_the_readable_steps_only_grow_as_a_reply_is_written(reply, steps):
    so_far = [steps_so_far(reply[:end]) for end in range(len(reply) + 1)]
    assert so_far[-1] == steps
    assert [each for each in so_far if not steps.startswith(each)] == []


def test_a_reply_that_only_repeats_the_prompt_has_failed():
    with pytest.raises(ReplyError, match="only repeated the prompt"):
        read_text("<notes>\nA rule.\n</notes>\n<problem>\nWhat is 3 + 4?\n</problem>")
