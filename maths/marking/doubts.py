"""The last questions before a mark is given: may a wrong answer have been misread, and may a right one be a hedge?

They rest on the numbers alone, so they also catch a notation that no reader knows.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.pairing import pair_off
from kemrp.maths.answers.sameness import is_exactly, same_part
from kemrp.maths.expression import Expression, Operation, bare, is_arithmetic, pieces_in
from kemrp.maths.marking.values import ValueMarker, may_be_same
from kemrp.maths.reading.answer import Answer
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question


def may_hold_the_key(answer: Answer, given: Sequence[Part], wanted: Sequence[Part], values: ValueMarker) -> bool:
    """Whether the key's numbers are in the answer, other than as the `given` values or as a step towards them."""
    known, parts = values.question.numbers, (*answer.parts, *answer.others)
    # A calculation that arrives at one of the question's own numbers is a check, and does not use its numbers up.
    steps = [part for part in parts if any(map(_is_a_calculation, part.earlier)) and part.expression.value not in known]
    in_checks = [side for part in parts if part not in steps for side in part.earlier]
    needed, shown = (_numbers(part.expression for part in some) for some in (wanted, given))
    has_its_shape = [part.kind for part in given] == [part.kind for part in wanted]
    is_a_longer_list = len(given) > len(wanted) > 1 and pair_off(wanted, given, may_be_same)
    is_as_plain = has_its_shape and (shown.total() <= needed.total() or not any(map(_is_put_together, given)))
    if (is_as_plain or is_a_longer_list) and len(parts) == len(given) and not in_checks:
        return False
    used_up = _numbers(side for part in steps for side in part.earlier).keys()
    left = [part for part in parts if not (part.is_incidental or _numbers([part.expression]).keys() <= used_up)]
    if len(wanted) == 1 and any(values.is_right(part, wanted[0]) for part in left):
        return True
    stated = _numbers([*in_checks, *(part.expression for part in parts)])
    if has_its_shape and (needed.keys() <= known or needed == shown):
        return False  # They come from the question, or are in the wrong places.
    return (needed <= stated and not needed.keys() <= used_up) or _digits(answer.parts) == _digits(wanted)


def _is_put_together(part: Part) -> bool:
    """Whether its value comes from several numbers by our reading, as that of `222 out of 840` does, and 3/4's not."""
    return part.kind == "quantity" and is_arithmetic(node := bare(part.expression)) and node.symbol != "bar"


def _is_a_calculation(side: Expression) -> bool:
    return isinstance(side, Operation)


def _numbers(nodes: Iterable[Expression]) -> Counter[Fraction]:
    return Counter(abs(piece.value) for node in nodes for piece in pieces_in(node))


def _digits(parts: Iterable[Part]) -> str:
    numbers = (piece for part in parts for piece in pieces_in(part.expression))
    return "".join(character for number in numbers for character in number.text if character.isdigit())


def has_a_rival(answer: Answer, given: Sequence[Part], question: Question) -> bool:
    """Whether another value stands beside the given ones with nothing to say what it is, as in `12 (or 13)`."""
    later = [part for part in answer.others if part.span[0] >= given[-1].span[1]]
    beside = [part for part in answer.parts if part not in given and len(answer.parts) > len(given)]
    unexplained = [*filter(_is_bare, beside), *(later if all(map(_is_bare, later)) else [])]
    rivals = (part for part in unexplained if part.expression.value not in question.numbers)
    return not all(any(same_part(part, each, is_exactly) for each in given) for part in rivals)


def _is_bare(part: Part) -> bool:
    return not (part.earlier or part.is_incidental or part.words - words.FILLERS)
