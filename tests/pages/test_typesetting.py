import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from kemrp.maths.working.equations import check_answer
from kemrp.pages.typesetting import equation_html, problem_html, prose_html, steps_html

_LAYOUTS = {"mfrac": "[{}|{}]", "msup": "[{}^{}]", "msqrt": "√[{}]"}


def outline(html, layouts=_LAYOUTS):
    """What a reader sees, with each typeset part in square brackets."""

    def read(element):
        if element.tag in layouts:
            return layouts[element.tag].format(*map(read, element))
        return (element.text or "") + "".join(read(child) + (child.tail or "") for child in element)

    return read(ElementTree.fromstring(f"<p>{html}</p>"))


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("They fill 1/6 + 1/12 = 1/4.", "They fill [1|6] + [1|12] = [1|4]."),
        ("So 3 * (x + 1)^2 / 4", "So 3 × [[(x+1)^2]|4]"),
        ("2x/3 and 1,200/(3 - 1) and 3 1/4", "[2x|3] and [1,200|3−1] and 3 [1|4]"),
        ("c = sqrt(a**2 + b**2), 10^-3", "c = √[[a^2]+[b^2]], [10^−3]"),
        ("So (2 / 2/5)/8", "So [[2|[2|5]]|8]"),
        ("需要2/3÷1/6=4（天）", "需要[2|3]÷[1|6]=4（天）"),
        (r"Then $x^2$ is \(\frac{1}{2}\), or \frac{3}{6}.", "Then [x^2] is [1|2], or [3|6]."),
        (r"已知 $ x^2 $ 和 $20% \times 5$", "已知 [x^2] 和 20%×5"),
        (r"It costs $5, so $\frac{5}{2}$ each.", "It costs $5, so [5|2] each."),
        ("**Step 1:** add", "Step 1: add"),
    ],
)
def test_mathematics_is_typeset(text, seen):
    assert outline(prose_html(text)) == seen


@pytest.mark.parametrize(
    "text",
    [
        "A pen costs $5 and a pad $10.",
        "$5+$3=$8, from $2-$4",
        "He has 5$ and she has 6$.",
        "He has $x and she has $y.",
        "60 km/h, 5 m/s, $12/h and/or 3元/个",
        "On 3/4/2024, 1/2x, 2^3^2 and 1/4!",
        "a *very* long (open bracket",
        r"$\frac{1}$",
        r"$\newcommand{\a}{\a\a}\a$",
    ],
)
def test_money_units_and_what_is_unclear_stay_as_typed(text):
    assert prose_html(text) == text


def test_a_problem_keeps_its_wording():
    assert outline(problem_html(r"Open 24/7, 2*3 and $\frac{1}{2}$")) == "Open 24/7, 2*3 and [1|2]"


def test_names_in_an_equation_are_quantities():
    assert outline(equation_html("unit cost = total cost / (2*个数) - pi")) == "unit cost = [total cost|2×个数] − π"


def test_a_displayed_formula_stays_with_its_step():
    steps = steps_html("### Add\n\nThe rate is\n\\[\n\\frac{1}{4}\n\\]\nDone")
    assert list(map(outline, steps)) == ["Add", "The rate is[1|4]", "Done"]


def test_a_typeset_equation_has_the_value_that_the_check_computed():
    dice = random.Random(0)

    def expression(depth):
        if not depth:
            return str(dice.randint(1, 9))
        space, sign = dice.choice(["", " "]), dice.choice("+-*///÷")
        text = space.join([expression(depth - 1), sign, expression(dice.randrange(depth))])
        return dice.choice(["{}", "{}", "({})", "({})^2", "(-{})"]).format(text)

    compared = 0
    for _ in range(300):
        typed = f"answer = {expression(3)}"
        seen = outline(equation_html(typed), {"mfrac": "(({})/({}))", "msup": "(({})^({}))", "mspace": " "})
        if value := check_answer([typed], "123457").computed:
            assert check_answer([seen], "123457").computed == value, (typed, seen)
            compared += seen.count("((") > typed.count("((")
    assert compared > 100


def test_no_text_becomes_markup():
    dice = random.Random(0)
    pieces = [
        *("$", "$$", r"\(", r"\)", r"\[", r"\]", "{", "}", "(", ")", "^", "/", "**", "1", "x", " ", "\n", "&", '"'),
        *("<img src=x>", "</math>", "&#x3C;i&#x3E;", "&#xD800;", "&#x0;", r"\text{<img>}", r"\href{page}{x}", "sqrt"),
        *(r"\style{position:fixed}{x}", r"\class{hide}{x}", r"\color{red}", r"\frac", r"\hspace{999em}", r"\left("),
    ]
    for _ in range(1500):
        text = dice.choice(["{}", "${}$"]).format("".join(dice.choices(pieces, k=dice.randint(1, 8))))
        for html in (problem_html(text), equation_html(text), *steps_html(text)):
            for element in ElementTree.fromstring(f"<b>{html}</b>").iter():
                assert re.fullmatch("b|span|m[a-z]+", element.tag), text
                assert not {"href", "style", "mathcolor"} & set(element.keys()), text
                assert element.get("class", "formula").startswith("formula"), text


@pytest.mark.parametrize("piece", ["(", "1/", "2^", "$1 ", r"\(", r"\frac{", "**a ", "sqrt(", "1,000", "{", "<"])
def test_a_reply_that_repeats_itself_is_still_shown(piece):
    text = piece * (20_000 // len(piece))
    assert outline(prose_html(text)).count(piece[0]) >= text.count(piece[0]) // 2


def test_double_dollars_inside_a_sentence_stay_in_the_line():
    html = problem_html("甲有$$12$$本书。\n$$x + 1 = 12$$")
    assert re.findall('class="(.*?)"', html) == ["formula", "formula display"]


SHOWN = {
    "two formulas": lambda html: html.count('class="formula') == 2 and "$" not in html,
    "one formula": lambda html: html.count('class="formula') == 1 and "$" not in html,
    "one formula, then the blank": lambda html: html.count('class="formula') == 1 and html.endswith("（ ）"),
    "two lines, with no &": lambda html: html.count("<mtr") == 2 and "&" not in html,
    "three prices, each with its sign": lambda html: html.count("$") == 3,
    "a price, with no backslash": lambda html: html == "It costs $68.",
    "three stacked fractions": lambda html: html.count("<mfrac") == 3,
    "a blank line; 12 is not visible": lambda html: "underlined" in html and "12" not in html,
    "an empty box; 7 is not visible": lambda html: "boxed" in html and ">7<" not in html,
}


def test_each_case_shows_as_stated():
    for line in (Path(__file__).parents[1] / "cases/typesetting.jsonl").read_bytes().splitlines():
        case = json.loads(line)
        assert SHOWN[case["shows"]](str(prose_html(case["text"]))), (case, prose_html(case["text"]))


def test_our_own_names_read_as_words():
    assert equation_html("answer_1 = step_2 + unit_cost") == "answer\xa01 = step\xa02 + unit cost"
    assert equation_html("answer = step_2 + 1", "zh") == "答案 = 第2步结果 + 1"


@pytest.mark.parametrize(("text", "start"), [("4ab^3", "4a<"), ("xy^2 + 1", "x<")])
def test_no_letter_of_a_product_is_lost(text, start):
    assert prose_html(text).startswith(start) and f"<mi>{text[len(start) - 1]}</mi>" in prose_html(text)
