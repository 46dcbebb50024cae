"""Whether an answer with the right value is written as the question demands."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import gcd, isqrt

from kemrp.maths.expression import (
    Expression,
    Name,
    Operation,
    Quantity,
    bare,
    is_operation,
    leaves,
    nodes_in,
    numbers_in,
    operators_in,
)
from kemrp.maths.reading.answer import Part
from kemrp.maths.reading.demands import Want
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.units import are_unlike
from kemrp.maths.writing import written

_CHANGES_ITS_FORM = {"rewritten", "simplest", "worked out", "expanded", "factorised", "product", "rounded"}
_EITHER = {"fraction", "decimal", "percent", "mixed", "improper", "ratio"}


def form_fault(part: Part, key: Part, question: Question) -> Reason | None:
    """A form that was read from the question counts only if the key has it too: the cue may mean something else."""
    demand = question.demand
    wanted = [
        want for want in _HAS_FORM if want in demand.wants and (demand.is_the_teachers or _HAS_FORM[want](key, key))
    ]
    if unmet := next((want for want in wanted if not _HAS_FORM[want](part, key)), None):
        # As in `Write it as a fraction or a decimal`.
        has_another = (
            unmet in _EITHER
            and question.wording.has("or|或")
            and any(_HAS_FORM[want](part, key) for want in demand.wants & _EITHER)
        )
        return Why.OTHER_FORM() if has_another else wrong_form(unmet)
    number, right = part.quantity, key.quantity
    if (
        number
        and demand.unit
        and are_unlike(number.units, demand.unit)
        and (demand.is_the_teachers or not (right and are_unlike(right.units, demand.unit)))
    ):
        return Why.WRONG_FORM(form=Why.FORM_UNIT())
    if demand.is_the_teachers:
        return None
    if _is_copied(part, question) and not _is_copied(key, question):
        is_a_conversion = (
            bool(number and right and are_unlike(number.units, right.units)) and len(question.quantities) == 1
        )
        if demand.wants & _CHANGES_ITS_FORM or is_a_conversion or (number and number.form == "calculated"):
            return Why.UNCHANGED()
    return None if _goes_without_saying(part, key, question, wanted) else Why.OTHER_FORM()


def wrong_form(want: Want) -> Reason:
    return Why.WRONG_FORM(form=Why[f"FORM_{want.upper().replace(' ', '_').replace('-', '_')}"]())


def _goes_without_saying(part: Part, key: Part, question: Question, wanted: list[Want]) -> bool:
    """Whether any teacher would accept this form for the key's, where the question asks for neither."""
    number, right, wants = part.quantity, key.quantity, question.demand.wants
    if not (number and right):
        if part.kind == "range":
            return all(isinstance(each.left, Name) or isinstance(each.right, Name) for each in part.relations)
        is_longer = len(list(leaves(part.expression))) > len(list(leaves(key.expression)))
        is_unreduced = (
            part.kind == "ratio"
            and not _is_simplest(part, key)
            and "rewritten" in wants
            and written(part.expression) != written(key.expression)
            and not _is_simplest(key, key)
        )
        return (
            part.kind == key.kind
            and not is_unreduced
            and not (is_longer and wants & {"simplest", "expanded", "worked out"})
        )
    if "calculated" in (number.form, right.form):
        return (
            bool(wanted) or _digits(part) == _digits(key) or (number.form != "calculated" and "rewritten" not in wants)
        )
    if number.form in ("fraction", "mixed") and not _is_simplest(part, key) and _digits(part) != _digits(key):
        # Chinese schools always want lowest terms, and `24/3` is not worked out anywhere.
        return (
            question.language == "en"
            and number.value.denominator > 1
            and not (wants & {"rewritten"} and not wanted)
            and _is_simplest(key, key)
        ) or (question.language == "en" and "rewritten" not in wants and number.value.denominator > 1)
    if number.form == "compound" and any(
        low.value * low.units[0].size >= high.units[0].size
        for high, low in zip(number.parts, number.parts[1:], strict=False)
    ):
        return False
    if (
        "rounded" in wants
        and number.precision
        and right.precision
        and number.precision != right.precision
        and right.form == "decimal"
    ):
        return False
    if right.form == "percent" and number.form != "percent" and number.value == right.value:
        return False
    is_same_form = (number.form, number.scale) == (right.form, right.scale) and (
        number.form != "fraction" or _digits(part) == _digits(key)
    )
    return (
        is_same_form
        or bool(wanted)
        or "rewritten" not in wants
        or ({number.form, right.form} <= {"whole", "decimal"} and number.scale == right.scale)
    )


def _digits(part: Part) -> list[Fraction]:
    return sorted(each.value for number in numbers_in(part.expression) for each in number.parts or [number])


def _is_copied(part: Part, question: Question) -> bool:
    text = written(bare(part.expression))
    units = part.quantity.units if part.quantity else ()
    sides = (bare(side.expression) for side in question.passage.sides)
    return any(
        written(side) == text and not (isinstance(side, Quantity) and are_unlike(side.units, units)) for side in sides
    )


def _form(*forms: str) -> Callable[[Part, Part], bool]:
    return lambda part, _: bool(part.quantity and part.quantity.form in forms)


def _is_simplest(part: Part, key: Part) -> bool:
    if part.kind == "ratio":
        terms = [
            term.quantity.value if term.quantity and term.quantity.form == "whole" else None for term in part.items
        ]
        return None not in terms and gcd(*(int(term or 0) for term in terms)) == 1
    if not (number := part.quantity):
        return key.kind == part.kind and _is_expanded(part, key) if _is_expanded(key, key) else key.kind == part.kind
    if number.form == "calculated":
        return bool(key.quantity and key.quantity.form == "calculated") and sum(_digits(part)) <= sum(_digits(key))
    if number.form not in ("fraction", "mixed"):
        return key.kind != "ratio" and not (
            key.quantity and key.quantity.form in ("fraction", "mixed") and number.form != "whole"
        )
    top, bottom = (int(each.value) for each in number.parts[-2:])
    return key.kind != "ratio" and gcd(top, bottom) == 1 and bottom > 1 and (number.form == "fraction" or top < bottom)


def _is_expanded(part: Part, key: Part) -> bool:
    """With no sum in brackets, and no more terms than the key."""
    nodes = nodes_in([bare(part.expression)])
    has_brackets = any(is_operation(node, "()") and is_operation(bare(node), "+", "-") for node in nodes)
    terms = [sum(is_operation(node, "+", "-") for node in nodes_in([each.expression])) for each in (part, key)]
    return not has_brackets and terms[0] <= terms[1]


def _factors(node: Expression) -> list[Expression]:
    match bare(node):
        case Operation("*" | "neg", operands):
            return [factor for operand in operands for factor in _factors(operand)]
        case Operation("^", (base, exponent)) if exponent.value in range(1, 65):
            return _factors(base) * int(exponent.value or 0)
    return [bare(node)]


def _is_factorised(part: Part, key: Part) -> bool:
    """Into as many factors as the key, with the same number taken out."""
    ours, theirs = (
        Counter(each.value and abs(each.value) for each in _factors(side.expression) if each.value != 1)
        for side in (part, key)
    )
    return ours.total() > 1 and ours[None] >= theirs[None] and _product(ours) == _product(theirs)


def _product(factors: Counter[Fraction | None]) -> Fraction:
    total = Fraction(1)
    for factor, count in factors.items():
        total *= (factor or 1) ** count
    return total


def _is_product(part: Part, key: Part) -> bool:
    """Of the key's own factors, where those are primes or it is one power."""
    ours, theirs = (sorted(each.value or Fraction(0) for each in _factors(side.expression)) for side in (part, key))
    are_primes = all(
        0 < each < 10**12 and all(each % divisor for divisor in range(2, isqrt(int(each)) + 1)) for each in theirs
    )
    is_power = is_operation(bare(key.expression), "^")
    return (
        _form("calculated", "standard")(part, key)
        and (ours == theirs or not (are_primes or is_power))
        and (not is_power or is_operation(bare(part.expression), "^"))
    )


def _is_standard(part: Part, _: Part) -> bool:
    return bool(part.quantity and part.quantity.form == "standard" and 1 <= abs(part.quantity.parts[0].value) < 10)


def _is_mixed(part: Part, _: Part) -> bool:
    return bool(
        part.quantity and part.quantity.form == "mixed" and part.quantity.parts[1].value < part.quantity.parts[2].value
    )


def _is_worked_out(part: Part, key: Part) -> bool:
    return not _form("calculated")(part, key) if part.quantity else part.kind != "expression" or _is_simplest(part, key)


def _shows_half(*ways: str) -> Callable[[Part, Part], bool]:
    return lambda part, key: bool(
        part.quantity
        and (
            part.quantity.half_of_day in ways
            or (
                not part.quantity.half_of_day
                and "24-hour" in ways
                and key.quantity
                and part.quantity.value == key.quantity.value
            )
        )
    )


_HAS_FORM: dict[Want, Callable[[Part, Part], bool]] = {
    "mixed": _is_mixed,
    "improper": _form("fraction"),
    "fraction": _form("fraction", "mixed"),
    "decimal": _form("decimal", "recurring", "whole"),
    "percent": lambda part, key: (
        _form("percent")(part, key)
        or bool(
            part.quantity
            and key.quantity
            and part.quantity.value == key.quantity.unscaled
            and key.quantity.form == "percent"
        )
    ),
    "standard": _is_standard,
    "ratio": lambda part, _: part.kind == "ratio",
    "exact": lambda part, _: bool({"pi", "sqrt"} & operators_in(part.expression)),
    "product": _is_product,
    "factorised": _is_factorised,
    "expanded": lambda part, key: part.kind == "expression" and _is_expanded(part, key),
    "simplest": _is_simplest,
    "worked out": _is_worked_out,
    "12-hour": _shows_half("named"),
    "24-hour": _shows_half("24-hour"),
    "words": lambda part, _: bool(part.quantity and part.quantity.is_spelled),
    "digits": lambda part, _: bool(part.quantity and not part.quantity.is_spelled and part.quantity.scale <= 1),
    "with unit": lambda part, _: bool(part.quantity and part.quantity.units),
}
