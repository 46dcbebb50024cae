"""Hints, and the route that they follow."""

import json
import random
import re
from fractions import Fraction

import pytest

import kemrp
from kemrp.core.solution import Solution
from kemrp.core.verdicts import Step
from kemrp.maths.hints import hints_for
from tests.support import PIPES, HashEmbedder, ScriptedModel

COAT = "A coat costs $68 after a 15% discount. What did it cost before?"


def solved(problem, steps, answer, rule):
    fields = {"language": "en", "mode": "fast", "status": "checked", "route": ["idea"], "rules": {"idea": rule}}
    steps = [Step(text=text, verdict="right") for text in steps]
    return Solution(problem=problem, steps=steps, answer=answer, stated_answer=answer, **fields)


def test_no_hint_before_the_last_holds_the_answer():
    generator = random.Random(0)
    for _ in range(200):
        top, bottom = generator.randint(1, 60), generator.choice([2, 4, 5, 10])
        value = Fraction(top, bottom)
        forms = [str(value), f"{top}/{bottom}", f"{float(value):g}", f"{float(value) * 100:g}%"]
        answer, other = generator.sample(forms, 2)
        steps = generator.choice(
            [[f"{top}/{bottom} = {answer}"], [f"x = {other}"], [f"{other} * 1 = {answer}"], [f"{bottom}x = {top}"]]
        )
        if value in (top, bottom):
            continue
        solution = solved(f"Share {top} among {bottom}.", steps, answer, f"For example, {other} is a share.")
        *early, last = hints_for(solution)
        written = re.findall(r"\d+/\d+|[\d.]*\d%?", " ".join(hint.text for hint in early))
        assert not set(written) & set(forms), (answer, early)
        assert last.text == answer


@pytest.mark.parametrize(
    ("answer", "rule", "hint"),
    [
        ("2", "Each bird has two legs.", "Each bird has □ legs."),
        ("isosceles", "An isosceles triangle has equal sides.", "An □ triangle has equal sides."),
        ("4", "正方形有四条边。", "正方形有□条边。"),
        ("7", "A week has 7 days.", "A week has 7 days."),
    ],
)
def test_the_answer_is_blanked_in_a_rule_unless_the_problem_has_it(answer, rule, hint):
    assert hints_for(solved("What comes of 7?", [], answer, rule))[1].text.startswith(hint)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "step"),
    [
        ("The price is 1 - 0.15 = 0.85 of the old one.\nSo it was 68 / 0.85 = 80.", "Begin with 1 − 0.15 = ?"),
        ("Let x be the old price.\n0.85x = 68\nx = 80", "Begin with 0.85x = 68"),
    ],
)
def test_a_price_after_a_discount_leads_to_reverse_percentages(reply, step):
    model = ScriptedModel(respond=lambda _: f"{reply}\nThe answer is 80.")
    solution = kemrp.solve(COAT, model=model, style="steps")
    question, rule, first, answer = (hint.text for hint in hints_for(solution))
    assert "“What did it cost before?”" in question and rule.startswith("Original = ")
    assert (first, answer) == (step, "80")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "steps", "concepts"),
    [
        (
            "Zoe has 40 beads and gives away 25% of them. She then finds 7. How many has she now?",
            ["First the gift.", "40 * 0.25 = 10", "40 - 10 = 30", "30 + 7 = 37"],
            [None, "percent of a number", "subtraction", "addition"],
        ),
        (
            "图书角有36本书，借走了其中的1/4，还剩多少本？",
            ["36×1/4＝9（本）", "36－9＝27（本）"],
            ["求一个数的几分之几", "减法"],
        ),
    ],
)
def test_each_step_names_its_concept(problem, steps, concepts):
    model = ScriptedModel(respond=lambda _: json.dumps({"analyze": steps, "answer": "1"}))
    solution = kemrp.solve(problem, model=model, mode="fast", repair=False)
    assert [step.concept for step in solution.steps] == concepts
    assert solution.route == list(filter(None, concepts))


def test_the_command_and_the_tool_give_hints_in_place_of_the_solution(cli, served, small_graph):
    printed = cli("solve", PIPES, *served, "--mode", "fast", "--hint", 3).out
    assert printed.splitlines()[2:] == ["Hint 3: Together they fill 1/6 + 1/12 = ?"]
    tool = kemrp.as_tool(model=ScriptedModel(), embedder=HashEmbedder(), kg=small_graph, mode="fast")
    assert tool.invoke({"problem": PIPES, "hint": 3}) == printed.strip()
