"""Answers in words, and the words around a number."""

from collections.abc import Iterable, Sequence, Set
from difflib import get_close_matches

from kemrp.maths import vocabulary as words
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading
from kemrp.maths.reading.answer import Answer
from kemrp.maths.reading.question import Question

_TYPO = 0.8
"""A word this like one of the question's is taken for it: `pencels` is 0.86 of `pencils`."""
_LETTERS = frozenset("甲乙丙丁abcde")


def bare_text(text: str) -> str:
    """The text without case, spaces, markup and the punctuation around it."""
    tokens = [token for token in scan(text[:2000], Reading()).tokens if token.text not in (".", "!", "?", "\n")]
    return " ".join(token.text.casefold() for token in tokens).strip(",; ")


def content(stems: Iterable[str]) -> frozenset[str]:
    """The words that may tell one answer from another."""
    return frozenset(stems) - words.FILLERS


def conflict(ours: Set[str], theirs: Set[str]) -> bool:
    """Whether they name different choices of one kind, such as profit and loss."""
    rows = [
        {words.CHOICES[word][0] for word in some if word in words.CHOICES} for some in (ours - theirs, theirs - ours)
    ]
    return bool(rows[0] & rows[1])


def words_agree(first: Set[str], second: Set[str]) -> bool | None:
    """For the words around two equal numbers: one side may say less, but not something else."""
    first, second = content(first), content(second)
    if first <= second or second <= first:
        return True
    return False if conflict(first, second) else None


def unknown_word(stems: Iterable[str], known: Set[str], question: Question) -> str:
    """The first word that is neither harmless nor `known`, or that may change a number and was not asked for."""
    for word in stems:
        if word in words.CHANGES_A_NUMBER or word == "not" or word in words.CHOICES:
            is_safe = (
                word in known
                if word in words.CHOICES and word not in words.CHANGES_A_NUMBER
                else word in question.asked_words
            )
            is_safe = is_safe or word == "a"
        else:
            is_safe = (
                word in words.HARMLESS
                or word in known
                or (len(word) > 3 and bool(get_close_matches(word, known, 1, _TYPO)))
            )
        if not is_safe:
            return word
    return ""


def said_in(answer: Answer) -> list[str]:
    """The words that state an answer with no value. What follows `than` only names the rival."""
    said = list(answer.remarks) or [word for part in answer.parts for word in sorted(part.words)]
    said = [words.ALONE_MEANS.get(said[0], said[0])] if len(said) == 1 else said
    return said[: next((place for place, word in enumerate(said) if word in words.THAN and place), len(said))]


def same_words(answer: Answer, key: Answer, question: Question) -> bool | None:
    """For a key with no value. It is definite only where the answer picks one of a few known rivals."""
    ours, theirs = said_in(answer), said_in(key)
    wanted = [word for word in theirs if word not in words.FILLERS or word == "a"]
    if not wanted or answer.is_hedged:
        return None
    given = [word for word in ours if word not in words.FILLERS or word == "a"] or ours
    if given == wanted:
        return True
    if wanted[0] in ("yes", "no") and given[:1] in (["yes"], ["no"], ["not"]):
        return None if given[0] == "not" else given[0] == wanted[0]
    rivals = _rivals(wanted, given, question)
    named = set(given) & set(rivals) or _by_ordinal(answer, rivals)
    picks = set(wanted) & set(rivals)
    rest = [word for word in given if word not in rivals and word not in (*words.ORDINALS, "第", "one")]
    known = {*question.words, *wanted, "cheaper"} - ({"dearer"} if "dearer" not in question.asked_words else set())
    comparisons = {word for word in rest if word in words.CHOICES}
    is_contrary = conflict(comparisons, {*question.asked_words, *wanted}) or not comparisons <= {
        *question.asked_words,
        *wanted,
        "cheaper",
    }
    if (
        not named
        or len(named) != len(picks)
        or is_contrary
        or ("not" in given) != ("not" in wanted)
        or unknown_word(rest, known, question)
    ):
        return None
    return named == picks


def _rivals(wanted: Sequence[str], given: Sequence[str], question: Question) -> list[str]:
    """What the answer is one of, in the question's order: names, 甲 and 乙, or choices such as weekdays."""
    names = [name for name in question.names if name not in words.CHOICES]
    if set(wanted) & set(names) and not any(word in _LETTERS for word in wanted):
        return names
    row = next((words.CHOICES[word][0] for word in wanted if word in words.CHOICES), None)
    listed = question.names if row == words.CHOICES["a"][0] else question.words
    return list(
        dict.fromkeys(
            word for word in (*listed, *wanted, *given) if word in words.CHOICES and words.CHOICES[word][0] == row
        )
    )


def _by_ordinal(answer: Answer, rivals: Sequence[str]) -> set[str]:
    """`the second one` and 第二家."""
    places = [words.ORDINALS[word] for word in answer.remarks if word in words.ORDINALS]
    places += [int(part.expression.value or 0) for part in answer.parts if "第" in part.words]
    return {rivals[place - 1] for place in places if 0 < place <= len(rivals)}
