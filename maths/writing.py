"""Writes values and expressions as text that reads back as itself."""

from collections.abc import Sequence
from fractions import Fraction

from kemrp.maths.arithmetic import PI, close, round_to
from kemrp.maths.expression import Expression, Name, Quantity, as_quantity, bare, is_operation, nodes_in
from kemrp.maths.units import MONEY
from kemrp.maths.values import Value, decimal, magnitude, show

_LEVELS = {"R": 0, ":": 0, "::": 0, "+": 1, "-": 1, "±": 1, "neg": 2, "*": 3, "/": 3, "^": 5}
_FRACTION, _ATOM = 4, 6
_FOR_PEOPLE = {"*": "×", "/": "÷", "-": "−", "::": ":", "pi": "π", "ceil": "roundup", "floor": "rounddown"}


def written(node: Expression, for_people: bool = False) -> str:
    """In keyboard signs, or with × and ÷. Brackets stay, and are added where they are needed.

    >>> from kemrp.maths.reading.chains import read_expression
    >>> written(read_expression(r"\\frac{1 + 2}{3} \\times 15\\%"), for_people=True)
    '(1 + 2) ÷ 3 × 15%'
    """
    return _written(node, for_people)[0]


def _written(node: Expression, for_people: bool) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    if isinstance(node, Name):
        return node.text, _ATOM
    if isinstance(node, Quantity):
        text = number_text(node)
        return text, _LEVELS["neg"] if node.value < 0 else _FRACTION if "/" in text else _ATOM
    sign = _FOR_PEOPLE.get(node.operator, node.operator) if for_people else node.operator.replace("::", ":")
    if node.operator == "()" and node.symbol == "{}":
        return _written(node.operands[0], for_people)
    if (number := as_quantity(node)) and number.form == "fraction" and node.symbol == "bar" and number.value >= 0:
        return "/".join(map(number_text, number.parts)), _FRACTION
    parts = [_written(operand, for_people) for operand in node.operands]
    if (level := _LEVELS.get(node.operator)) is None:
        inside = ", ".join(text for text, _ in parts)
        return (sign if node.operator == "pi" else f"{sign.strip('(),')}({inside})"), _ATOM
    if len(parts) == 1:
        return f"{sign.replace('neg', '-')}{_within(parts[0], level + 1)}", level
    is_slash = sign == "/"
    first = _within(parts[0], _ATOM if sign == "^" or (is_slash and parts[0][1] == _FRACTION) else level)
    rest = [
        _within(part, _ATOM if is_slash and part[1] == _FRACTION else max(level + 1, 3) + (sign == "^"))
        for part in parts[1:]
    ]
    if (
        node.operator == "*"
        and isinstance(node.operands[1], Name)
        and len(rest[0]) == 1
        and first.replace(".", "").isdigit()
    ):
        return first + rest[0], level
    return (sign if sign == "^" else f" {sign} ").join([first, *rest]), level


def _within(part: tuple[str, int], level: int) -> str:
    return part[0] if part[1] >= level else f"({part[0]})"


def number_text(number: Quantity) -> str:
    """Without its unit, in digits."""
    if number.form == "percent" and 10**12 % number.unscaled.denominator == 0:
        return f"{show(number.unscaled)}%"
    if number.form in ("fraction", "mixed") and len(number.parts) == 2 and number.value > 0:
        return "/".join(map(number_text, number.parts))
    if number.form == "decimal" and number.precision and number.precision < 1:
        return _with_places(number.value, len(str(number.precision.denominator)) - 1)
    return show(number.value)


def _with_places(value: Fraction, places: int, groups_thousands: bool = False) -> str:
    digits = str(abs(round_to(value, Fraction(1, 10**places)) * 10**places)).zfill(places + 1)
    whole = format(int(digits[: len(digits) - places]), "," if groups_thousands else "")
    return "-" * (value < 0) + whole + (f".{digits[-places:]}" if places else "")


def in_form_of(model: Expression, value: Value) -> str:
    """The value as a fraction, a percent, a ratio, a multiple of π or a decimal, like the model. It has no unit.

    >>> from kemrp.maths.reading.chains import read_expression
    >>> [in_form_of(read_expression(text), Fraction(7, 4)) for text in ("1,590", "2 1/2", "0.5", "20%", "2:3")]
    ['1.75', '1 3/4', '1.75', '175%', '7:4']
    """
    exact, number = magnitude(value), as_quantity(model)
    if is_operation(bare(model), ":"):
        return f"{exact.numerator}:{exact.denominator}"
    if number:
        return _like(number, value)
    if any(is_operation(node, "pi") for node in nodes_in([model])):
        rough = (exact / PI).limit_denominator(10**4) if exact.denominator > 10**20 else exact / Fraction("3.14")
        if close(rough * PI, exact) or rough.denominator <= 12:
            return f"{show(rough)}π"
    return show(value)


def _like(number: Quantity, value: Value) -> str:
    exact = magnitude(value)
    if number.scale != 1 and number.form != "fraction":
        word = number.text.lstrip("-0123456789., ") if not number.is_spelled and number.text[0] in "-0123456789" else ""
        word = "%" if number.form == "percent" else " " * word.isascii() + word if word else ""
        if word:
            digits = Quantity(
                number.unscaled,
                text=number.text,
                form="decimal",
                precision=number.precision and number.precision / number.scale,
            )
            return _like(digits, exact / number.scale) + word
    if number.form in ("fraction", "mixed") and 1 < exact.denominator < 10**6:
        whole, top = divmod(abs(exact.numerator), exact.denominator)
        if number.form == "mixed" and whole:
            return f"{'-' * (exact < 0)}{whole}{'又' if '又' in number.text else ' '}{top}/{exact.denominator}"
        return str(exact)
    is_money = any(unit.kind in MONEY and unit.size == 1 for unit in number.units)
    places = len(str(number.precision.denominator)) - 1 if number.precision else 0
    places = max(places, 2) if is_money and (exact * 10**places).denominator > 1 else places
    if not is_money and (exact * 10 ** (places + 3)).denominator == 1:  # A few more places keep it exact.
        places = max(places, len(decimal(exact).partition(".")[2]))
    elif not places and exact.denominator > 1:
        return show(value)
    return _with_places(exact, places, groups_thousands="," in number.text and number.value >= 1000)


def with_values(text: str, models: Sequence[Expression], values: Sequence[Value]) -> str:
    """The text with each of these expressions replaced by a value, in its own unit and form."""
    for model, value in sorted(zip(models, values, strict=True), key=lambda pair: pair[0].span, reverse=True):
        start, end = _digits_span(text, model)
        number, before = in_form_of(model, value), text[:start]
        if before[-1:] in tuple("$£€¥￥₹"):  # The sign comes before the currency.
            before, number = (
                before[:-1].removesuffix("-") + "-" * number.startswith("-") + before[-1],
                number.lstrip("-"),
            )
        text = before + number + text[end:]
    return text


def _digits_span(text: str, model: Expression) -> tuple[int, int]:
    """Without its unit."""
    numbers = [node for node in nodes_in([model]) if isinstance(node, Quantity) and node.units]
    start, end = model.span
    for number in numbers:
        place = text.find(number.text, number.span[0], number.span[1])
        if place > number.span[0] and (number.span[0] == start or as_quantity(model)):
            start = place
        if place >= 0 and number.span[1] == end:
            end = place + len(number.text)
    return start, end
