"""The shape of a solution: which operations it does on which kinds of number."""

import math
from collections.abc import Iterable, Iterator, Set
from fractions import Fraction
from functools import lru_cache

from kemrp.kg.concepts import Concept, Story
from kemrp.kg.examples import stories_of
from kemrp.kg.stories import solution_of
from kemrp.maths.expression import Expression, Operation, as_quantity, bare, numbers_in
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.working.solution import WorkedSolution

Shape = frozenset[str]
_KINDS = {"fraction": "fraction", "mixed": "fraction", "percent": "percent", "decimal": "decimal", "clock": "time"}
_MOST_STORIES = 12
"""Of one concept. Each is read when its shape is first needed."""
# The first form that a calculation has names its concept, in English and in Chinese. A form is its operators, and
# the kinds of its operands in order: n for a number, p for a percent and f for a fraction.
_BY_FORM = [
    ("/", ("np",), "finding the whole from a percent", "已知百分之几求原数"),
    ("*", ("np", "pn"), "percent of a number", "求一个数的百分之几"),
    ("*", ("nf", "fn"), "fraction of a quantity", "求一个数的几分之几"),
    ("*", ("ff", "fff"), "multiplying fractions", "分数乘法"),
    ("/", ("nf", "ff"), "dividing fractions", "分数除法"),
    ("+-", ("ff", "fff", "nf", "nff"), "adding and subtracting fractions", "异分母分数加减法"),
]
_BY_OPERATORS = [
    ("+", "addition", "加法"),
    ("-", "subtraction", "减法"),
    ("*", "multiplication", "乘法"),
    ("/", "division", "除法"),
    ("^", "exponent", "乘方"),
    ("+-*/", "order of operations", "四则混合运算"),
]
_ROOT, _PERCENT = ("square root", "算术平方根"), ("finding the percent", "求一个数是另一个数的百分之几")
OPERATIONS = {name for _, *names in _BY_OPERATORS for name in names}
"""The concepts that say nothing of a story."""


def shape_of(solution: WorkedSolution) -> Shape:
    """With no working, that of the question's own calculations, as in `1/3 + 2/5 = ?`."""
    for passage in (solution.passage, solution.question.passage):
        if shape := frozenset(_marks(side.expression for side in passage.sides)):
            return shape
    return frozenset()


def _marks(expressions: Iterable[Expression]) -> Iterator[str]:
    """Each operator alone, and with the kinds of its operands: `/` and `number / fraction`."""
    for node in map(bare, expressions):
        if isinstance(node, Operation) and not as_quantity(node):
            kinds = list(map(_kind, node.operands))
            yield node.operator
            yield f" {node.operator} ".join(sorted(kinds) if node.operator in "+*" else kinds)
            yield from (kind for kind in kinds if kind != "number")
            yield from _marks(node.operands)


def _kind(node: Expression) -> str:
    if number := as_quantity(node):
        return "pi" if number.value == Fraction("3.14") else _KINDS.get(number.form, "number")
    inner = bare(node)
    if isinstance(inner, Operation) and inner.operator in ("+", "-"):  # 1 - 25% is a percent.
        return next((kind for kind in map(_kind, inner.operands) if kind != "number"), "number")
    return "unknown" if node.names else "number"


def fit(shape: Shape, concept: Concept) -> float | None:
    """From 0 to 1: how far the concept's likest solved problem has this shape. None if there is none to compare."""
    shapes = [each for each in map(_shape_of_story, _some_stories(concept)) if each]
    return max(len(shape & each) / len(shape | each) for each in shapes) if shape and shapes else None


def share_with_numbers_like(question: Question, concept: Concept) -> float | None:
    """The share of its solved problems, if it has any, that give the same kinds of number, such as percents."""
    kinds = list(map(_kinds_in_story, _some_stories(concept)))
    return kinds.count(_kinds_given(question)) / len(kinds) if kinds else None


def _kinds_given(question: Question) -> set[str]:
    kinds = {_KINDS[number.form] for number in question.quantities if number.form in _KINDS}
    return kinds | {"negative" for number in question.quantities if number.value < 0}


def _some_stories(concept: Concept) -> tuple[Story, ...]:
    """From all over its rows, which may be in the order of their levels."""
    stories = stories_of(concept)
    return stories[:: math.ceil(len(stories) / _MOST_STORIES) or 1]


@lru_cache(8192)
def _kinds_in_story(story: Story) -> set[str]:
    return _kinds_given(read_question(story.problem))


@lru_cache(8192)
def _shape_of_story(story: Story) -> Shape:
    return shape_of(solution_of(story))


def concepts_by_form(calculation: Expression, percents: Set[Fraction] = frozenset()) -> list[str]:
    """Their names in both languages, the most particular first. `percents` are such, even if written as decimals."""
    operators, operands = _form(bare(calculation), percents, is_whole=True)
    is_share = {"/", "*"} <= operators and any(each.unscaled == 100 for each in numbers_in(calculation)[-1:])
    names = [*(_ROOT if "sqrt" in operators else ()), *(_PERCENT if is_share else ())]
    names += [
        name for signs, kinds, *each in _BY_FORM if operators <= set(signs) and operands in kinds for name in each
    ]
    return names + [name for signs, *each in _BY_OPERATORS if operators and operators <= set(signs) for name in each]


def _form(node: Expression, percents: Set[Fraction], is_whole: bool = False) -> tuple[set[str], str]:
    number = as_quantity(node)
    if isinstance(node, Operation) and (is_whole or not number):
        forms = [_form(bare(operand), percents) for operand in node.operands]
        return {node.operator}.union(*(each[0] for each in forms)), "".join(each[1] for each in forms)
    if number and (number.form == "percent" or number.value in percents or number.text.endswith("/100")):
        return set(), "p"
    return set(), "f" if number and number.form in ("fraction", "mixed") else "n"
