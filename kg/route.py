"""The concept that each step of a solution uses, read from its calculation. No model is called."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from kemrp.kg.concepts import Concept
from kemrp.kg.examples import read_example
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.maths.expression import (
    ARITHMETIC,
    Expression,
    Operation,
    as_quantity,
    bare,
    numbers_in,
    operators_in,
)
from kemrp.maths.limits import EquationError
from kemrp.maths.reading.chains import Chain
from kemrp.maths.reading.equations import read_equations
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.units import conversion_factors
from kemrp.maths.working.solution import read_solution

_LEADING_SHARE = 0.45
"""A concept with this share of the problem's evidence is its topic."""
_LEAST_SUPPORT = 0.045
"""For a concept's share of the problem's evidence, times the part of a step's terms that are the concept's own."""
# The first shape that a calculation has names its concept, in English and in Chinese. A shape is its operators, and
# the kinds of its operands in order: n for a number, p for a percent and f for a fraction.
_BY_SHAPE = [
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
CONVERSION, _EQUATION = ("unit conversion", "单位换算"), ("equation", "方程")
_BASIC = {*CONVERSION, *_EQUATION, *(name for _, *names in _BY_OPERATORS for name in names)}
_SIGNS = {*ARITHMETIC, "^", "pi", "sqrt"}


def concepts_of_steps(steps: Sequence[str], problem: str, retriever: Retriever) -> list[str | None]:
    """For each step its concept, or None if it calculates nothing.

    A concept of the problem is taken if the step has its words and calculates as its example does. The problem's topic
    also gets the first equation, and the steps with several operations. Any other step gets its operation.
    """
    found = {match.name: match.score for match in retriever.find(problem)}
    topics = [retriever.graph.concepts[name] for name in found if name not in _BASIC]
    leading = next((each for each in topics if found[each.name] >= _LEADING_SHARE), None)
    used: list[str | None] = [None] * len(steps)
    start, has_equation = 0, False
    question = read_question(problem)
    for chain in read_solution(steps, question).passage.chains:
        if not (form := _form_of(chain)) or used[place := chain.sides[0].step]:
            continue
        text = " ".join(steps[max(start, place - 2) : place + 1])  # The lines before it say what it is for.
        overlaps = retriever.evidence.overlap(text)
        support = {
            each.name: found[each.name] * float(overlaps[retriever.index.rows[each.name]])
            for each in topics
            if form in _forms_in(each)
        }
        if support and max(support.values()) >= _LEAST_SUPPORT:
            used[place] = max(support, key=support.__getitem__)
        elif leading and (
            not has_equation if form == {"x"} else len(form) > 1 and _forms_in(leading) - {frozenset("x")}
        ):
            used[place] = leading.name
        else:
            used[place] = next(filter(None, map(retriever.graph.resolve, _by_operation(chain, question))), None)
        start, has_equation = place + 1, has_equation or form == {"x"}
    return used


def is_basic(name: str) -> bool:
    """Whether it is a bare operation, which says little about a problem."""
    return name in _BASIC


def _form_of(chain: Chain) -> frozenset[str]:
    """The signs of its first calculation, and `x` if it has a variable. Empty if it calculates nothing."""
    sums = [side.expression for side in chain.sides if chain.signs and operators_in(side.expression) & _SIGNS]
    numeric = next((each for each in sums if not each.names), None)
    return frozenset(operators_in(numeric) & _SIGNS if numeric else "x" if sums else "")


@lru_cache(1024)
def _forms_in(concept: Concept) -> set[frozenset[str]]:
    worked = read_example(concept.example)
    forms = set(map(_form_of, read_solution(worked.steps if worked else [], read_question("")).passage.chains))
    with suppress(EquationError):
        for statement in next(read_equations(concept.equations)):
            forms.add(frozenset(operators_in(statement.sides[1]) & _SIGNS if statement.subject else "x"))
    return forms - {frozenset()}


def _by_operation(chain: Chain, question: Question) -> Iterator[str]:
    side = next((side for side in chain.sides if side.value is not None and side.is_calculation), None)
    if _form_of(chain) == {"x"} or not side:
        yield from _EQUATION
        return
    numbers = numbers_in(side.expression)
    factors = conversion_factors(question.units) - question.numbers - {2, 3, 4, 5, 8}
    has_units = any(number.units for each in chain.sides for number in numbers_in(each.expression))
    if (
        len(numbers) == 2
        and _form_of(chain) <= {"*", "/"}
        and has_units
        and any(each.value in factors for each in numbers)
    ):
        yield from CONVERSION
    yield from concepts_by_form(side.expression, {each.value for each in question.quantities if each.form == "percent"})


def concepts_by_form(calculation: Expression, percents: Set[Fraction] = frozenset()) -> list[str]:
    """Their names in both languages, the most particular first. `percents` are such, even if written as decimals."""
    operators, operands = _shape(bare(calculation), percents, is_whole=True)
    is_share = {"/", "*"} <= operators and any(each.unscaled == 100 for each in numbers_in(calculation)[-1:])
    names = [*(_ROOT if "sqrt" in operators else ()), *(_PERCENT if is_share else ())]
    names += [
        name for signs, kinds, *each in _BY_SHAPE if operators <= set(signs) and operands in kinds for name in each
    ]
    return names + [name for signs, *each in _BY_OPERATORS if operators and operators <= set(signs) for name in each]


def _shape(node: Expression, percents: Set[Fraction], is_whole: bool = False) -> tuple[set[str], str]:
    number = as_quantity(node)
    if isinstance(node, Operation) and (is_whole or not number):
        shapes = [_shape(bare(operand), percents) for operand in node.operands]
        return {node.operator}.union(*(each[0] for each in shapes)), "".join(each[1] for each in shapes)
    if number and (number.form == "percent" or number.value in percents or number.text.endswith("/100")):
        return set(), "p"
    return set(), "f" if number and number.form in ("fraction", "mixed") else "n"
