"""Whether an answer with the right value is written as the question demands."""

from collections.abc import Callable, Sequence, Set
from fractions import Fraction
from itertools import pairwise
from math import gcd, isqrt, prod

from kemrp.maths.answers.sameness import as_time
from kemrp.maths.expression import (
    Expression,
    Name,
    Operation,
    Quantity,
    bare,
    is_operation,
    leaves,
    nodes_in,
    operators_in,
    pieces_in,
)
from kemrp.maths.reading.demands import Want
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.units import are_unlike, rates
from kemrp.maths.writing import written

_CHANGES_ITS_FORM = {"rewritten", "simplest", "worked out", "expanded", "factorised", "product", "rounded"}
_IN_DIGITS, _IN_TENTHS = {"whole", "decimal"}, ("decimal", Fraction(1, 10))
_LARGEST_PRIME = 10**9
_EITHER: set[Want] = {"fraction", "decimal", "percent", "mixed", "improper", "ratio"}


def form_fault(part: Part, key: Part, question: Question) -> Reason | None:
    """A form that was read from the question counts only if the key has it too: the cue may mean something else."""
    demand = question.demand
    cued = [want for want in _HAS_FORM if want in demand.wants]
    is_whole = _form("whole")(key, key)  # It shows nothing about decimals.
    in_the_key = [want for want in cued if _HAS_FORM[want](key, key) and not (want == "decimal" and is_whole)]
    wanted = cued if demand.is_the_teachers else in_the_key
    if unmet := next((want for want in wanted if not _HAS_FORM[want](part, key)), None):
        is_one_of_two = unmet in _EITHER and question.wording.has("or|或")  # As in `a fraction or a decimal`.
        has_the_other = is_one_of_two and any(_HAS_FORM[want](part, key) for want in _EITHER.intersection(cued))
        return Why.OTHER_FORM() if has_the_other else wrong_form(unmet)
    if (fault := _unit_fault(part, key, question)) or demand.is_the_teachers:
        return fault
    is_a_calculation = part.quantity and part.quantity.form == "calculated"
    if (
        (demand.wants & _CHANGES_ITS_FORM or is_a_calculation)
        and _is_copied(part, question)
        and not _is_copied(key, question)
    ):
        return Why.UNCHANGED()
    return None if _goes_without_saying(part, key, question, wanted) else Why.OTHER_FORM()


def wrong_form(want: Want) -> Reason:
    return Why.WRONG_FORM(form=Why[f"FORM_{want.upper().replace(' ', '_').replace('-', '_')}"]())


def _unit_fault(part: Part, key: Part, question: Question) -> Reason | None:
    """For the right amount in another unit than the one that is asked for."""
    number, right, demand = part.quantity, key.quantity, question.demand
    if not (number and right and number.units):
        return None
    if demand.is_the_teachers:
        return Why.WRONG_FORM(form=Why.FORM_UNIT()) if are_unlike(number.units, demand.unit) else None
    asked = demand.unit or tuple(unit for units in question.asked_units for unit in units)
    is_only_a_conversion = [bool(side.quantity and side.quantity.units) for side in question.passage.sides] == [True]
    if rates(number.units, asked) and are_unlike(number.units, asked) and not are_unlike(right.units, asked):
        return Why.WRONG_FORM(form=Why.FORM_UNIT()) if demand.unit or is_only_a_conversion else Why.OTHER_FORM()
    is_unconverted = is_only_a_conversion and are_unlike(number.units, right.units) and _is_copied(part, question)
    return Why.UNCHANGED() if is_unconverted else None


def _goes_without_saying(part: Part, key: Part, question: Question, wanted: Sequence[Want]) -> bool:
    """Whether any teacher would accept this form for the key's, where the question does not rule it out."""
    number, right, wants = part.quantity, key.quantity, question.demand.wants
    if not (number and right):
        return _is_as_finished(part, key, wants)
    is_rewriting = "rewritten" in wants and not wanted
    if "words" in wanted:  # Their spelling is what is tested.
        return _spelling(number) == _spelling(right)
    if _digits(part) == _digits(key) and (number.form, number.scale, number.precision) == (
        right.form,
        right.scale,
        right.precision,
    ):
        return True
    if "calculated" in (number.form, right.form):
        return bool(wanted) or _digits(part) == _digits(key) or not (number.form == "calculated" or is_rewriting)
    if number.form in ("fraction", "mixed") and not _is_simplest(part, key):
        # Chinese schools always want lowest terms, and `24/3` is not worked out anywhere.
        return question.language == "en" and number.value.denominator > 1 and not is_rewriting
    has_other_places = number.precision and right.form == "decimal" and number.precision != right.precision
    lacks_its_percent = right.form == "percent" and not _is_percent(part, key)
    if _overflows(number) or ("rounded" in wants and has_other_places) or lacks_its_percent:
        return False
    is_alike = number.scale == right.scale and (
        number.form == right.form != "fraction" or {number.form, right.form} <= _IN_DIGITS
    )
    return is_alike or not is_rewriting


def _is_as_finished(part: Part, key: Part, wants: Set[Want]) -> bool:
    """For what is no number: an inequality or a formula must be solved as the key is, and nothing may be left long."""
    if part.kind == "range":
        return all(isinstance(each.left, Name) or isinstance(each.right, Name) for each in part.relations)
    if key.kind == "equation" and isinstance(subject := key.relations[0].left, Name):
        sides = (side for each in part.relations for side in (each.left, each.right))
        return not part.relations or any(written(side).lower() == subject.text.lower() for side in sides)
    if part.kind == key.kind == "ratio" and "rewritten" in wants and not _is_simplest(key, key):
        return _digits(part) == _digits(key)
    is_longer = len(list(leaves(part.expression))) > len(list(leaves(key.expression)))
    return part.kind == key.kind and not (is_longer and wants & {"simplest", "expanded", "worked out"})


def _spelling(number: Quantity) -> str:
    return "".join(filter(str.isalpha, number.text.lower().replace(" and ", " ").replace("两", "二")))


def _overflows(number: Quantity) -> bool:
    """As `1 hour 75 minutes` does."""
    measures = number.parts if number.form == "compound" else ()
    return any(low.value * low.units[0].size >= high.units[0].size for high, low in pairwise(measures))


def _digits(part: Part) -> list[Fraction]:
    return sorted(piece.value for piece in pieces_in(part.expression))


def _is_copied(part: Part, question: Question) -> bool:
    def shape(each: Part) -> tuple[object, ...]:
        return written(bare(each.expression)), each.quantity and each.quantity.form

    copies = (copy for side in question.passage.sides if shape(copy := Part(side.expression, side.span)) == shape(part))
    return any(
        not (each.quantity and part.quantity and are_unlike(each.quantity.units, part.quantity.units))
        for each in copies
    )


def _form(*forms: str) -> Callable[[Part, Part], bool]:
    return lambda part, _: bool(part.quantity and part.quantity.form in forms)


def _is_simplest(part: Part, key: Part) -> bool:
    if part.kind == "ratio":
        terms = [int(term.quantity.value) for term in part.items if term.quantity and term.quantity.form == "whole"]
        return len(terms) == len(part.items) and gcd(*terms) == 1
    if not (number := part.quantity) or key.kind == "ratio":
        return part.kind == key.kind and (_is_expanded(part, key) or not _is_expanded(key, key))
    if number.form == "calculated":  # As `6√2` is, and `3√8` is not.
        return _form("calculated")(key, key) and sum(_digits(part)) <= sum(_digits(key))
    if number.form not in ("fraction", "mixed"):
        return number.form == "whole" or not _form("fraction", "mixed")(key, key)
    top, bottom = (int(each.value) for each in number.parts[-2:])
    return gcd(top, bottom) == 1 and bottom > 1 and (number.form == "fraction" or top < bottom)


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
    """Into as many factors with letters as the key has, with the same number taken out."""
    ours, theirs = ([each.value for each in _factors(side.expression) if each.value != 1] for side in (part, key))
    taken_out = [abs(prod(filter(None, factors))) for factors in (ours, theirs)]
    return len(ours) > 1 and ours.count(None) >= theirs.count(None) and taken_out[0] == taken_out[1]


def _is_product(part: Part, key: Part) -> bool:
    """Of the key's own factors, where those are primes or it is one power."""
    ours, theirs = (sorted(each.value or Fraction(0) for each in _factors(side.expression)) for side in (part, key))
    if is_operation(bare(key.expression), "^"):
        return is_operation(bare(part.expression), "^") and ours == theirs
    return _form("calculated", "standard")(part, key) and (ours == theirs or not all(map(_is_prime, theirs)))


def _is_prime(number: Fraction) -> bool:
    return 0 < number < _LARGEST_PRIME and all(number % divisor for divisor in range(2, isqrt(int(number)) + 1))


def _is_standard(part: Part, _: Part) -> bool:
    number = part.quantity
    return bool(number and number.form == "standard" and 1 <= abs(number.parts[0].value) < 10)


def _is_mixed(part: Part, _: Part) -> bool:
    number = part.quantity
    return bool(number and number.form == "mixed" and number.parts[1].value < number.parts[2].value)


def _is_percent(part: Part, key: Part) -> bool:
    """Its sign may go unwritten, and 二成五 is one too."""
    number, right = part.quantity, key.quantity
    lacks_its_sign = number and right and right.form == "percent" and number.scale == 1 and _is_unscaled(number, right)
    return bool(number and (number.form == "percent" or lacks_its_sign or (number.form, number.scale) == _IN_TENTHS))


def _is_unscaled(number: Quantity, percent: Quantity) -> bool:
    """As 67 is for 66.7%, and 0.667 is not."""
    return abs(number.value - percent.unscaled) < abs(number.value - percent.value)


def _is_worked_out(part: Part, key: Part) -> bool:
    return not _form("calculated")(part, key) if part.quantity else part.kind != "expression" or _is_simplest(part, key)


def _is_24_hour(part: Part, key: Part) -> bool:
    """`9:30` is, in the morning."""
    time, right = as_time(part), as_time(key)
    return bool(time and right and time.half_of_day != "named" and time.value == right.value)


_HAS_FORM: dict[Want, Callable[[Part, Part], bool]] = {
    "mixed": _is_mixed,
    "improper": _form("fraction"),
    "fraction": _form("fraction", "mixed"),
    "decimal": _form("decimal", "recurring", "whole"),
    "percent": _is_percent,
    "standard": _is_standard,
    "ratio": lambda part, _: part.kind == "ratio",
    "exact": lambda part, _: bool({"pi", "sqrt"} & operators_in(part.expression)),
    "product": _is_product,
    "factorised": _is_factorised,
    "expanded": lambda part, key: part.kind == "expression" and _is_expanded(part, key),
    "simplest": _is_simplest,
    "worked out": _is_worked_out,
    "12-hour": lambda part, _: bool(part.quantity and part.quantity.half_of_day == "named"),
    "24-hour": _is_24_hour,
    "words": lambda part, _: bool(part.quantity and part.quantity.is_spelled),
    "digits": lambda part, _: bool(part.quantity and not part.quantity.is_spelled and part.quantity.scale <= 1),
    "with unit": lambda part, _: bool(part.quantity and part.quantity.units),
}
