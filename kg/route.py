"""The concept that each step of a solution uses, read from its calculation. No model is called."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kemrp.kg.concepts import Concept
from kemrp.kg.examples import read_example
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.maths.text.formulas import calculate
from kemrp.maths.tree import names_in
from kemrp.maths.units import conversion_factors
from kemrp.maths.working.chains import Chain, chains_in
from kemrp.maths.working.equalities import LITERAL, is_calculation
from kemrp.maths.working.mending import numbers_written

_LEADING_SHARE = 0.45
"""A concept with this share of the problem's evidence is its topic."""
_LEAST_SUPPORT = 0.045
"""For a concept's share of the problem's evidence, times the part of a step's terms that are the concept's own."""
_FRACTION = r"\(?(?<![\d.])\d{1,3}/\d{1,3}(?![\d.])\)?"
# The first pattern that a calculation fits names its concept, in English and in Chinese.
_BY_FORM = [
    (r"sqrt", "square root", "算术平方根"),
    (r"/.*\* ?100\b%?$", "finding the percent", "求一个数是另一个数的百分之几"),
    (r"^[\d.]+ ?/ ?[\d.]+%$", "finding the whole from a percent", "已知百分之几求原数"),
    (r"^[\d.]+% ?\* ?[\d.]+$|^[\d.]+ ?\* ?[\d.]+%$", "percent of a number", "求一个数的百分之几"),
    (rf"^{_FRACTION} ?\* ?[\d.]+$|^[\d.]+ ?\* ?{_FRACTION}$", "fraction of a quantity", "求一个数的几分之几"),
    (rf"^{_FRACTION}(?: ?\* ?{_FRACTION})+$", "multiplying fractions", "分数乘法"),
    (rf"^(?:\d+|{_FRACTION}) ?/ ?{_FRACTION}$", "dividing fractions", "分数除法"),
    (rf"^(?:1|{_FRACTION})(?: ?[-+] ?{_FRACTION})+$", "adding and subtracting fractions", "异分母分数加减法"),
    (r"^[\d.%]+(?: ?\+ ?[\d.%]+)+$", "addition", "加法"),
    (r"^[\d.%]+(?: ?- ?[\d.%]+)+$", "subtraction", "减法"),
    (r"^[\d.%]+(?: ?\* ?[\d.%]+)+$", "multiplication", "乘法"),
    (r"^[\d.%]+(?: ?/ ?[\d.%]+)+$", "division", "除法"),
    (r"^[\d.]+ ?\^ ?\(?\d+\)?$", "exponent", "乘方"),
    (r"^[-+*/()\d.% ]+$", "order of operations", "四则混合运算"),
]
_CONVERSION, _EQUATION = ("unit conversion", "单位换算"), ("equation", "方程")
_BASIC = {*_CONVERSION, *_EQUATION, *(name for _, *names in _BY_FORM[8:] for name in names)}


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
    for chain in chains_in(steps, problem):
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
            used[place] = next(
                filter(None, map(retriever.graph.resolve, _by_operation(chain, steps[place], problem))), None
            )
        start, has_equation = place + 1, has_equation or form == {"x"}
    return used


def is_basic(name: str) -> bool:
    """Whether it is a bare operation, which says little about a problem."""
    return name in _BASIC


def _form_of(chain: Chain) -> frozenset[str]:
    """The signs of its first calculation, and `x` if it has a variable. Empty if it calculates nothing."""
    if not chain.signs:
        return frozenset()
    sides = [side for side in chain.sides if re.search(r"[-+*/^]|\d ?[A-Za-z(]", side.text.lstrip("-"))]
    if numeric := next((side for side in sides if not names_in(side.tree) - {"pi"}), None):
        return frozenset(re.findall(r"[-+*/^]|pi|sqrt", numeric.text))
    return frozenset("x" if sides else "")


@lru_cache(1024)
def _forms_in(concept: Concept) -> set[frozenset[str]]:
    worked = read_example(concept.example)
    forms = {_form_of(chain) for chain in chains_in(worked.steps if worked else [])}
    for equation in concept.equations:
        name, _, calculation = equation.partition("=")
        signs = re.findall(r"[-+*/^]|\bpi\b|sqrt", calculation.replace("/100", "").replace("**", "^"))
        forms.add(frozenset(signs if name.strip().isidentifier() else "x"))
    return forms - {frozenset()}


def _by_operation(chain: Chain, step: str, problem: str) -> Iterator[str]:
    side = next((side for side in chain.sides if side.value is not None and is_calculation(side)), None)
    if _form_of(chain) == {"x"} or not side:
        yield from _EQUATION
        return
    text = re.sub(r"\(?([\d.]+) ?/ ?100\b(?!\.)\)?", r"\1%", side.text)
    text = re.sub(r"^\( ?([^()]*?) ?\)$", r"\1", text)
    percents = {calculate(f"{each}%"): f"{each}%" for each in re.findall(r"([\d.]{1,6}) ?(?:%|percent)", problem)}
    text = re.sub(r"(?<![\d.])0?\.\d+(?![\d%])", lambda share: percents.get(calculate(share[0]), share[0]), text)
    if re.fullmatch(r"[\d.]+ ?[*/] ?[\d.]+", text):
        factors = conversion_factors(step) & conversion_factors(problem) - numbers_written(problem) - {2, 3, 4, 5, 8}
        if factors & set(map(calculate, LITERAL.findall(text))):
            yield from _CONVERSION
    yield from concepts_by_form(text)


def concepts_by_form(calculation: str) -> list[str]:
    """Their names in both languages, the most particular first.

    >>> concepts_by_form("1/3 + 2/5")[0]
    'adding and subtracting fractions'
    """
    return [name for pattern, *names in _BY_FORM if re.search(pattern, calculation) for name in names]
