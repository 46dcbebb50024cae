"""Keeping an answer out of a hint, in any form of it."""

from collections.abc import Iterator
from fractions import Fraction

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.choices import letters_named
from kemrp.maths.answers.comparison import same_number
from kemrp.maths.answers.sameness import is_exactly, same_part
from kemrp.maths.expression import Quantity, Span, as_quantity, nodes_in, numbers_in
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.chains import Passage, read_passage
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question, stem

_BLANK = "□"


def without_answer(text: str, answer: str, question: Question) -> str:
    """With a blank for each form of the answer, except for a number or a word that the question itself writes so."""
    options = (question.options[letter] for letter in letters_named(answer) & question.options.keys())
    answers = [read_answer(each, question) for each in (answer, *options)]
    parts = [part for each in answers for part in each.parts]
    parts += [item for part in parts if part.kind in ("tuple", "remainder") for item in part.items]
    secret_words = (
        {word for each in answers if not each.parts for word in each.remarks} - words.FILLERS - set(question.words)
    )
    passage = read_passage(text, question.variables, question.asks)
    spans = {
        (token.start, token.end)
        for token in passage.tokens
        if token.kind == "word" and stem(token.text) in secret_words
    }
    done = len(text)
    for start, end in sorted(
        spans.union(_telling_spans(passage, parts, question)), key=lambda span: (-span[1], span[0])
    ):
        if end <= done:
            text, done = text[:start] + _BLANK + text[end:], start
    return text


def _telling_spans(passage: Passage, parts: list[Part], question: Question) -> Iterator[Span]:
    given = {(each.value, each.form) for each in question.quantities}
    secrets = [number for part in parts for number in _numbers_of(part)]
    for side in passage.sides:
        for node in nodes_in([side.expression]):
            if not (number := as_quantity(node)):
                if any(not part.quantity and same_part(Part(node, node.span), part, is_exactly) for part in parts):
                    yield node.span
            elif (number.value, number.form) not in given and any(_is_form_of(number, each) for each in secrets):
                yield number.span


def _numbers_of(part: Part) -> list[Quantity]:
    if part.region:
        return numbers_in(part.expression)
    return [part.quantity] if part.quantity else [Quantity(part.expression.value)] if part.expression.value else []


def _is_form_of(number: Quantity, secret: Quantity) -> bool:
    """Also without its sign, its unit or its percent."""
    sizes = [
        {abs(each.value), abs(each.unscaled) if each.form != "fraction" else Fraction(-1)} - {Fraction(-1)}
        for each in (number, secret)
    ]
    return bool(sizes[0] & sizes[1] or same_number(number, secret))
