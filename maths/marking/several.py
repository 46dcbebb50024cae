"""Answers with several values: which stands for which, and whether any is missing or extra."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.pairing import are_labelled, by_label, labels_of, pair_off
from kemrp.maths.answers.wording import bare_text, content
from kemrp.maths.marking.values import ValueMarker
from kemrp.maths.reading.answer import Answer
from kemrp.maths.reading.demands import Wording
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why

_ASKS_FOR_A_SET = (
    "list|all|factors|multiples|which|solve|roots|solutions|two numbers|the numbers|what are they"
    "|哪些|哪几|所有|因数|倍数|解方程|两个数"
)
_ASKS_FOR_EACH = f"{_ASKS_FOR_A_SET}|each|and|both|numbers|各|分别|和|还剩|a|b"
_NAMES_AN_ORDER = "and|each|next|respectively|和|与|各|分别"
_WORST_FIRST = ("wrong", "unsure", "right")


def mark_several(
    given: Sequence[Part], wanted: Sequence[Part], answer: Answer, key: Answer, values: ValueMarker
) -> Reason:
    """For as many values as the key has. Labels pair them off, and otherwise their order does."""
    question, is_labelled = values.question, all(map(content, labels_of(given)))
    paired = by_label(given, wanted) or (_in_the_questions_order(given, question) if is_labelled else None)
    reasons = map(values.mark, paired or given, wanted)
    worst = min(reasons, key=lambda reason: _WORST_FIRST.index(reason.verdict))
    if worst.why is Why.WRONG_FORM and _count_of_questions(question) > 1 and not question.form:
        return Why.OTHER_FORM()  # The form may be asked of another part.
    if worst.why is Why.RIGHT:
        if not _has_true_signs(answer, given):
            return Why.OTHER_FORM()
        return Why.OTHER_ORDER() if is_labelled and not paired else worst
    if (are_labelled(given) and by_label(given, wanted)) or not pair_off(given, wanted, values.may_be_right):
        return worst
    if not pair_off(given, wanted, values.is_right):
        return Why.OTHER_ORDER() if worst.verdict == "wrong" else worst
    if not (is_labelled or paired) and _has_an_order(key, question):
        return Why.WRONG_ORDER()
    is_a_set = not (is_labelled or any(map(content, labels_of(wanted)))) and _asks_for_a_set(key, question)
    return Why.RIGHT() if is_a_set else Why.OTHER_ORDER()


def _in_the_questions_order(given: Sequence[Part], question: Question) -> list[Part] | None:
    """By where the question names their labels, or by their letters."""
    labels = [label - (words.FILLERS - {"a"}) for label in labels_of(given)]
    for named in (question.asked_words, question.words, list("abcdefgh"), list("xyz")):
        places = [min((named.index(word) for word in label if word in named), default=None) for label in labels]
        if len(order := {place: part for place, part in zip(places, given, strict=True) if place is not None}) == len(
            given
        ):
            return [order[place] for place in sorted(order)]
    return None


def _has_true_signs(answer: Answer, given: Sequence[Part]) -> bool:
    """Not for `1 > 2 > 3`."""
    neighbours = pairwise(part.expression.value or Fraction(0) for part in given)
    return all((sign == "<") == (one < other) for sign, (one, other) in zip(answer.order, neighbours, strict=False))


def _has_an_order(key: Answer, question: Question) -> bool:
    """Blanks have one, unless only a comma or `and` parts them."""
    gaps = (bare_text(question.text[end:start]) for (_, end), (start, _) in pairwise(question.blanks))
    has_own_blanks = any(gap and gap not in words.AND | words.OR and not gap.endswith("=") for gap in gaps)
    is_ordered = "in order" in question.demand.wants or key.order or key.parts[0].kind in ("tuple", "remainder")
    return bool(is_ordered or has_own_blanks)


def _asks_for_a_set(key: Answer, question: Question) -> bool:
    """Or whether it asks for one thing, such as the mode, and the key joins several with `and`."""
    ask = question.ask_wording
    is_one_thing = (
        Wording(key.text).has("and|和") and not ask.has(_NAMES_AN_ORDER) and _count_of_questions(question) < 2
    )
    return key.is_hedged or "±" in key.text or is_one_thing or ask.has(_ASKS_FOR_A_SET)


def mark_other_count(
    given: Sequence[Part], wanted: Sequence[Part], answer: Answer, key: Answer, values: ValueMarker
) -> Reason:
    """For more or fewer values than the key has."""

    def is_met_by(right: Part, part: Part) -> bool:
        return values.may_be_right(part, right)

    if len(given) > len(wanted):
        is_a_list = len(wanted) > 1 and not answer.is_hedged and not any(part.words or part.earlier for part in given)
        if pair_off(wanted, given, is_met_by):
            return Why.WRONG() if is_a_list and _asks_for_a_set(key, values.question) else Why.AMONG()
        # Two numbers for one may be a notation that is not known, such as `3 wholes and 2 fifths`.
        are_apart = len(wanted) > 1 or answer.is_hedged or any(part.earlier for part in given)
        return Why.WRONG() if are_apart else Why.UNDECIDED()
    if pair_off(wanted, [*answer.parts, *answer.others], is_met_by) or any(
        part.kind != wanted[0].kind for part in given
    ):
        return Why.AMONG()
    if not pair_off(given, wanted, values.may_be_right):
        return Why.WRONG()
    return Why.INCOMPLETE() if len(wanted) > 2 or _asks_for_each(key, values.question) else Why.AMONG()


def _asks_for_each(key: Answer, question: Question) -> bool:
    """A key may say more than was asked, as `4 buses, with 30 spare seats` does."""
    is_algebra = bool(question.variables) or "±" in key.text
    return is_algebra or _count_of_questions(question) > 1 or question.ask_wording.has(_ASKS_FOR_EACH)


def _count_of_questions(question: Question) -> int:
    return len(question.blanks) + sum(token.text == "?" or token.kind == "item" for token in question.passage.tokens)
