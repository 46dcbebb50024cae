"""One name for equal answers to a question, however they were typed, so that a teacher rules on them once."""

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.choices import letters_named
from kemrp.maths.answers.pairing import labels_of, likeliest
from kemrp.maths.answers.wording import bare_text, content
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.units import Unit, rates
from kemrp.maths.writing import written


def group_of(text: str, key: str, question: Question) -> str:
    """A number with no unit is taken to be in the key's. Forms count only where the question asks for one."""
    answer, wanted = read_answer(text, question), read_answer(key, question).parts
    if letters := letters_named(text) & question.options.keys():
        return ", ".join(sorted(letters))
    if answer.unread or not answer.parts:
        return bare_text(text)
    parts = likeliest(answer.parts, max(1, len(wanted)), question)
    units = wanted[0].quantity.units if wanted and wanted[0].quantity else ()
    known = {*question.words, *words.HARMLESS} - words.CHOICES.keys() - words.CHANGES_A_NUMBER
    labels = (
        labels_of(parts) if len(parts) > 1 else [frozenset({*parts[0].words, *answer.remarks} - known - set("xyz"))]
    )
    names = (
        " ".join([*sorted(content(label)), _value(part, units, question)])
        for part, label in zip(parts, labels, strict=True)
    )
    return "; ".join(names)


def _value(part: Part, units: tuple[Unit, ...], question: Question) -> str:
    number = part.quantity
    if not number or number.form == "calculated":
        return " ".join(
            [*(f"{written(each.left)} {each.sign}" for each in part.relations), written(part.expression)]
        ).lower()
    if number.form == "clock":
        return f"{number.value // 60}:{int(number.value % 60):02}"
    has_form = question.demand.wants - {"worked out", "explained", "estimated"} and number.form not in (
        "whole",
        "decimal",
    )
    form = f" as {' '.join(str(each.value) for each in number.parts) or number.form}" if has_form else ""
    factors = rates(number.units, units or question.units)
    if not number.units or 1 in factors:
        return f"{number.value}{form}"
    unit = number.units[0]
    return (
        f"{number.value * min(factors)}{form}" if factors and units else f"{number.value * unit.size} {unit.kind}{form}"
    )
