"""Which reading of an answer fits the right one, which of its values are meant, and which stands for which."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.sameness import is_exactly, same_part
from kemrp.maths.reading.answer import Answer
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question

_First = TypeVar("_First")
_Second = TypeVar("_Second")
_NO_LABELS = words.FILLERS - {"a", "剩", "剩下", "left", "个", "只"}
_IN_ANY_SENTENCE = {"a", "an", "the", "is", "了", "的", "有", "是"}


def fitting_readings(answer: Answer, key: Answer, question: Question) -> list[tuple[Answer, Answer]]:
    """The pairs of readings most alike in shape. Their values play no part: `6,5` is 6.5 for any one number."""
    keys = [key, *(each for each in key.alternatives if all(part.kind != "expression" for part in each.parts))]
    pairs = [(ours, theirs) for theirs in keys for ours in answer.readings]
    if len(pairs) == 1:
        return pairs
    fits = [_fit(without_givens(ours.parts, question), theirs.parts) for ours, theirs in pairs]
    best = [pair for pair, fit in zip(pairs, fits, strict=True) if fit == max(fits)]
    is_settled = question.asks or not any(part.kind == "ratio" for part in key.parts)
    return [pair for pair in best if pair[1] is key and is_settled] or best


def _fit(ours: Sequence[Part], theirs: Sequence[Part]) -> list[bool]:
    shapes = _shape(as_several(ours, len(theirs))), _shape(theirs)
    return [one == other for one, other in zip(*shapes, strict=True)]


def _shape(parts: Sequence[Part]) -> list[object]:
    """What matters most comes first: their kinds, their count, whether they are worked out, and whether whole."""
    numbers = [part.quantity for part in parts if part.quantity]
    worked_out, whole = {each.form != "calculated" for each in numbers}, {each.value % 1 == 0 for each in numbers}
    return [{part.kind for part in parts}, len(parts), worked_out, whole]


def without_givens(parts: Sequence[Part], question: Question) -> list[Part]:
    """Without the numbers that a sentence only repeats from the question, as in `120 pages in 8 minutes`."""
    return [part for part in parts if len(parts) == 1 or not _is_repeated(part, question)] or list(parts)


def _is_repeated(part: Part, question: Question) -> bool:
    if not (number := part.quantity) or part.earlier:
        return False
    is_an_article = number.is_spelled and number.value <= 2 and (part.words or number.text == "两")
    if is_an_article or (number.value == 1 and (number.units or part.is_incidental)):
        return True
    has_its_noun = not part.words.isdisjoint(question.nouns.get(number.value, ()))
    has_its_unit = number.units and any(
        (each.value, each.units) == (number.value, number.units) for each in question.quantities
    )
    is_given = number.value in question.numbers or not question.numbers
    return bool(is_given and (part.is_incidental or has_its_noun or has_its_unit))


def likeliest(parts: Sequence[Part], count: int, question: Question, is_hedged: bool = False) -> list[Part]:
    """Down to `count` values, as far as the text shows which are meant. In a hedge, all are."""
    passes: list[Callable[[Sequence[Part]], list[Part]]] = [
        partial(without_givens, question=question),
        _without_repeats,
        partial(_last_results, count=count),
        partial(_most_like_the_question, question=question),
    ]
    for narrowed in [_without_repeats] if is_hedged else passes:
        if len(parts) > count and len(fewer := narrowed(parts)) >= count:
            parts = fewer
    return list(parts)


def _without_repeats(parts: Sequence[Part]) -> list[Part]:
    """Each value once, where it was last given: `3/4, or 75%`."""

    def is_repeat(one: Part, other: Part) -> bool:
        return same_part(one, other, is_exactly) is True

    return [part for place, part in enumerate(parts) if not any(is_repeat(part, each) for each in parts[place + 1 :])]


def _last_results(parts: Sequence[Part], count: int) -> list[Part]:
    """Working with no sentence after it ends in its answer."""
    return list(parts[-count:] if all(part.earlier for part in parts[-count - 1 :]) else parts)


def _most_like_the_question(parts: Sequence[Part], question: Question) -> list[Part]:
    """By the words that tell the values apart, as in `12 walk and 18 don't`."""
    asked = question.asked_words
    denied = {word for before, word in itertools.pairwise(asked) if before == "not"}

    def likeness(part: Part, label: frozenset[str]) -> int:
        wanted = set(asked) - (denied if "not" not in part.words else set()) - _IN_ANY_SENTENCE
        return len(label & wanted) - len(label - wanted - words.FILLERS)

    scores = [likeness(part, label) for part, label in zip(parts, labels_of(parts), strict=True)]
    return [part for part, score in zip(parts, scores, strict=True) if score == max(scores)]


def labels_of(parts: Sequence[Part]) -> list[frozenset[str]]:
    """Of each part's words, those that no other part has."""
    return [part.words.difference(*(other.words for other in parts if other is not part)) for part in parts]


def are_labelled(parts: Sequence[Part]) -> bool:
    return all(label - _NO_LABELS for label in labels_of(parts))


def by_label(ours: Sequence[Part], theirs: Sequence[Part]) -> list[Part] | None:
    """Our parts in the order of theirs, if the labels show it. One may go unlabelled, or all may have initials."""
    own, labels = ([label - _NO_LABELS for label in labels_of(parts)] for parts in (ours, theirs))
    for matches, most_unlabelled in ((_shares_a_word, 1), (_shares_an_initial, 0)):
        partners = [[place for place, label in enumerate(own) if matches(label, wanted)] for wanted in labels]
        taken = [place for each in partners for place in each]
        rest = [place for place in range(len(ours)) if place not in taken]
        is_one_to_one = len(set(taken)) == len(taken) and all(len(each) <= 1 for each in partners)
        is_by_letter = any(len(word) == 1 and word.isascii() for place in taken for word in own[place])
        has_another_label = is_by_letter and any(
            own[place] for place in rest
        )  # In `P = 38, A = 84`, A is not part (a).
        if taken and is_one_to_one and len(rest) <= most_unlabelled and not has_another_label:
            return [ours[(each or rest)[0]] for each in partners]
    return None


def _shares_a_word(one: frozenset[str], other: frozenset[str]) -> bool:
    return not one.isdisjoint(other)


def _shares_an_initial(one: frozenset[str], other: frozenset[str]) -> bool:
    return any(min(first, second, key=len) == max(first, second, key=len)[0] for first in one for second in other)


def pair_off(firsts: Sequence[_First], seconds: Sequence[_Second], matches: Callable[[_First, _Second], bool]) -> bool:
    """Whether each of `firsts` can have a match of its own among `seconds`."""
    candidates = [[index for index, second in enumerate(seconds) if matches(first, second)] for first in firsts]
    owner: dict[int, int] = {}

    def place(first: int, tried: set[int]) -> bool:
        for index in candidates[first]:
            if index not in tried:
                tried.add(index)
                if index not in owner or place(owner[index], tried):
                    owner[index] = first
                    return True
        return False

    return all(place(first, set()) for first in range(len(firsts)))


def as_several(parts: Sequence[Part], count: int) -> Sequence[Part]:
    """`(3, 2)`, `6 R 2` and `2 hours 5 minutes` as their values, where the other side has that many."""
    if len(parts) != 1 or count < 2:
        return parts
    number = parts[0].quantity
    has_items = parts[0].kind in ("tuple", "remainder") or (number and number.form == "compound")
    return parts[0].items if has_items and len(parts[0].items) == count else parts
