"""Answers in words, and the words around a number."""

from collections.abc import Iterable, Sequence, Set
from difflib import get_close_matches
from functools import lru_cache

from kemrp.maths import vocabulary as words
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading
from kemrp.maths.limits import ANSWER_CHARACTERS
from kemrp.maths.reading.answer import Answer
from kemrp.maths.reading.question import Question, stem

_TYPO = 0.8
"""A word this like one of the question's is taken for it: `pencels` is 0.86 of `pencils`."""
_CHOICE_TYPO = 0.72
"""Lower, since the word has lost its ending: `obtuc` is 0.73 of `obtuse`."""
_LETTERS = frozenset("甲乙丙丁abcde")


@lru_cache(1024)
def bare_text(text: str) -> str:
    """The text without case, spaces, markup and the punctuation around it."""
    tokens = [
        token for token in scan(text[:ANSWER_CHARACTERS], Reading()).tokens if token.text not in (".", "!", "?", "\n")
    ]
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
    return next((word for word in stems if not _is_understood(word, known, question)), "")


def _is_understood(word: str, known: Set[str], question: Question) -> bool:
    if word.endswith(" than"):  # As in `28 more than Tom`. Before the number it is an inequality.
        return stem(word.removesuffix(" than")) in question.asked_words
    if word in words.CHANGES_A_NUMBER or word == "not":
        return word in question.asked_words
    if word in known or word == "a" or word in words.CHOICES:
        return word in known or word == "a"
    is_like_one = (
        len(word) > 3
        and not is_misspelt_number(word)
        and (any(word[:-1] in each for each in known) or get_close_matches(word, known, 1, _TYPO))
    )
    return word in words.HARMLESS or bool(is_like_one)


def is_misspelt_number(word: str) -> bool:
    """As `thousend` is."""
    numbers = [*words.DIGITS, *words.MULTIPLIERS, *words.DENOMINATORS]
    return len(word) > 3 and word not in words.PHRASES and bool(get_close_matches(word, numbers, 1, _TYPO))


def _stating_words(answer: Answer) -> list[str]:
    """The words that state an answer with no value. What follows `than` only names the rival."""
    stated = [answer.only_word] if answer.only_word else list(answer.remarks)
    stated = stated or [word for part in answer.parts for word in sorted(part.words)]
    stated = stated[: next((place for place, word in enumerate(stated) if word in words.THAN and place), None)]
    return [word for word in stated if word not in words.FILLERS or word == "a"]


def same_words(answer: Answer, key: Answer, question: Question) -> bool | None:
    """For a key with no value. It is definite only where the answer picks one of a few known rivals."""
    given, wanted = _stating_words(answer), _stating_words(key)
    if not wanted or answer.is_hedged:
        return None
    has_an_article = given == ["a", *wanted] and _LETTERS.isdisjoint(wanted)
    if given == wanted or has_an_article:
        return True
    if wanted[0] in ("yes", "no") and given[:1] in (["yes"], ["no"], ["not"]):
        return None if given[0] == "not" else given[0] == wanted[0]
    given = [_as_choice(word, question) for word in given]
    rivals = _rivals(wanted, given, question)
    named, picks = set(given) & set(rivals) or _by_ordinal(answer, rivals), set(wanted) & set(rivals)
    rest = [word for word in given if word not in (*rivals, *words.ORDINALS, "第", "one")]
    if not named or len(named) != len(picks) or _says_more(rest, wanted, question):
        return None
    return named == picks


def _as_choice(word: str, question: Question) -> str:
    """`firday` as Friday, if no other choice is as like it."""
    if len(word) < 4 or word in words.PHRASES or word in question.words:
        return word
    alike = {stem(each) for each in get_close_matches(word, {*words.CHOICES, *question.names}, 2, _CHOICE_TYPO)}
    return alike.pop() if len(alike) == 1 else word


def _says_more(rest: Sequence[str], wanted: Sequence[str], question: Question) -> bool:
    """Whether the words beside a choice may turn it round, as `not` and `is dearer` do."""
    asked, comparisons = {*question.asked_words, *wanted}, set(rest) & words.CHOICES.keys()
    is_contrary = conflict(comparisons, asked) or not comparisons <= asked | {"cheaper"}
    is_denied = ("not" in rest) != ("not" in wanted)
    return is_contrary or is_denied or bool(unknown_word(rest, {*question.words, *wanted, "cheaper"}, question))


def _rivals(wanted: Sequence[str], given: Sequence[str], question: Question) -> list[str]:
    """What the answer is one of, in the question's order: names, 甲 and 乙, or choices such as weekdays."""
    names = [name for name in question.names if name not in words.CHOICES]
    if set(wanted) & set(names) and _LETTERS.isdisjoint(wanted):
        return names
    row = next((words.CHOICES[word][0] for word in wanted if word in words.CHOICES), None)
    listed = question.names if row == words.CHOICES["a"][0] else question.words
    choices = (word for word in (*listed, *wanted, *given) if word in words.CHOICES)
    return list(dict.fromkeys(word for word in choices if words.CHOICES[word][0] == row))


def _by_ordinal(answer: Answer, rivals: Sequence[str]) -> set[str]:
    """`the second one` and 第二家."""
    places = [words.ORDINALS[word] for word in answer.remarks if word in words.ORDINALS]
    places += [int(part.expression.value or 0) for part in answer.parts if "第" in part.words]
    return {rivals[place - 1] for place in places if 0 < place <= len(rivals)}
