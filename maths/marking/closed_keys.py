"""Keys that are one of a few things: an option, true or false, a sign or a unit, or a blank filled in."""

from collections.abc import Callable
from itertools import pairwise

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.choices import letters_named, picked
from kemrp.maths.answers.pairing import pair_off
from kemrp.maths.answers.wording import bare_text
from kemrp.maths.lexer.lex import lex
from kemrp.maths.lexer.measures import unit_at
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading, at
from kemrp.maths.marking.values import may_be_same
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.question import Question, stem
from kemrp.maths.reasons import Reason, Why, reason_for
from kemrp.maths.units import Unit, are_unlike

Found = Reason | str | None
"""A mark, or else the key in the words to compare with, or None if the key is of another kind."""
_AROUND = " \t\n.,!。，！()（）\ufe0f"
_WITHOUT_BRACKETS = str.maketrans("()（）", "    ")
_SIGNS = ("<", ">", "=")


def mark_closed(text: str, key: str, question: Question) -> Reason | str:
    """The mark, or else the key in the words to compare the answer with."""
    kinds: list[Callable[[str, str, Question], Found]] = [_option, _truth, _filled_in, _sign, _unit]
    return next(filter(None, (kind(text, key, question) for kind in kinds)), key)


def _option(text: str, key: str, question: Question) -> Found:
    if not (options := question.options):
        return None
    if len(right := _letters(key, question)) > 1:  # Several must be chosen.
        named = _letters(text, question)
        return reason_for(named == right if named else None)
    if not (right := right or _by_number(key, question) or picked(key, options)):
        return None
    if numbered := _by_number(text, question):
        is_also_a_value = bare_text(text).isdigit() and picked(text, options) - numbered
        return Why.TWO_READINGS() if is_also_a_value else reason_for(numbered <= right)
    if not (named := _letters(text, question) or options.keys() & letters_named(text)):
        chosen = [letter for letter, option in options.items() if bare_text(option) == bare_text(text)]
        return reason_for(chosen[0] in right) if chosen else options[min(right)]
    answer, option = read_answer(text, question), read_answer(options[min(named)], question)
    is_at_odds = answer.parts and option.parts and not pair_off(option.parts, answer.parts, may_be_same)
    is_taken_back = not {"not", *words.TAKES_BACK}.isdisjoint(bare_text(text).split()) and "not" not in option.remarks
    names_the_right_one = not right.isdisjoint(token.text.lower() for token in answer.tokens if token.text != "a")
    if is_at_odds or is_taken_back or (not named <= right and (named & right or names_the_right_one)):
        return Why.AMONG()
    return reason_for(named <= right)


def _by_number(text: str, question: Question) -> set[str]:
    """The letter for `3`, `option 3` or `(3) 2 m`, where the options are numbered."""
    first, *rest = [each for each in _signs_in(text) if each not in ("option", "选", "第", "个")] or [""]
    are_numbered = any(label in question.text for label in ("(1)", "（1）", "①"))
    numbers = {str(number): letter for number, letter in enumerate(question.options, 1)}
    if not (are_numbered and (letter := numbers.get(str(words.DIGITS.get(first, first))))):
        return set()
    return {letter} if rest in ([], _signs_in(question.options[letter])) else set()


def _letters(text: str, question: Question) -> set[str]:
    """Those of an answer that is nothing but letters, as `AD`, `A and D` and ② are."""
    tokens = [token for token in scan(text, Reading()).tokens if token.kind not in ("stop", "open", "close")]
    letters = "".join(token.text.lower() for token in tokens if token.text not in words.AND | {"选"})
    are_options = set(letters) <= question.options.keys() and len(set(letters)) == len(letters)
    return set(letters) if are_options else set()


def _truth(text: str, key: str, question: Question) -> Found:
    """The key is yes or no, in a word or a sign. If it gives figures too, only the opposite word is decided here."""
    if key.strip() in question.variables or not (right := _yes_or_no(key)):
        return None
    stated = _yes_or_no(text)
    if read_answer(key, question).parts:
        return Why.WRONG() if stated and stated != right else None
    return reason_for(stated == right) if stated else right


def _yes_or_no(text: str) -> str | None:
    """What it begins with, unless it takes that back."""
    if sign := words.TICKS_AND_CROSSES.get(text.strip(_AROUND)):
        return sign
    tokens = scan(text, Reading()).tokens
    first = at(tokens, 0).text.lower()
    meaning = words.ALONE_MEANS.get(first, stem(first)) if at(tokens, 1).kind in ("stop", "end") else stem(first)
    is_a_word = first.isascii() or at(tokens, 1).kind in ("stop", "end")
    later = {stem(token.text) for token in tokens[1:]} & {"yes", "no", *words.TAKES_BACK, *words.OR}
    return meaning if meaning in ("yes", "no") and is_a_word and later <= {meaning} else None


def _filled_in(text: str, key: str, question: Question) -> Reason | None:
    """Right if it copies a stretch of the question, with the key in every blank: `17 + 28 = 45`."""
    blanks, answer = question.blanks, read_answer(key, question)
    fills = [key] if len(blanks) == 1 else [key[slice(*part.span)] for part in answer.parts]
    if not blanks or len(fills) != len(blanks):
        return None
    gaps = [question.text[end:start] for (_, end), (start, _) in pairwise(blanks)]
    middle = _signs_in(" ".join(piece for pair in zip(fills, [*gaps, ""], strict=True) for piece in pair))
    before, after, given = map(_signs_in, (question.text[: blanks[0][0]], question.text[blanks[-1][1] :], text))
    extra = len(given) - len(middle)
    stretches = ([*before[len(before) - count :], *middle, *after[: extra - count]] for count in range(extra + 1))
    return Why.RIGHT() if extra + len(middle) > len(_signs_in(key)) and given in stretches else None


def _signs_in(text: str) -> list[str]:
    tokens = scan(text.translate(_WITHOUT_BRACKETS), Reading()).tokens
    return [token.text.lower() for token in tokens if token.kind != "stop"]


def _sign(text: str, key: str, question: Question) -> Reason | None:
    """The key is signs such as `<`. An answer may name them, or write one between the question's two values."""
    if not (right := _only_signs(key)):
        return None
    answer, compared = read_answer(text, question), [side.value for side in question.passage.sides][-2:]
    is_written_out = len(answer.order) == 1 and [part.expression.value for part in answer.parts] == compared
    signs = [answer.order] if is_written_out else _only_signs(text)
    return reason_for(signs == right if signs else None)


def _only_signs(text: str) -> list[str]:
    names = [name for name in _signs_in(text) if name != "号"]
    signs = [words.BOUNDS.get(name) or words.RELATIONS.get(name) or name for name in names]
    return signs if set(signs) <= set(_SIGNS) else []


def _unit(text: str, key: str, question: Question) -> Reason | None:
    """The key is the units that fit the question's numbers. An answer may repeat those."""
    if not (right := _only_units(key)) or key.strip() in question.variables or key.strip() in words.CHOICES:
        return None
    numbers = read_answer(text, question).quantities
    are_repeated = numbers and all(each.units and each.value in question.numbers for each in numbers)
    units = [each.units for each in numbers] if are_repeated else _only_units(text)
    return reason_for(not any(map(are_unlike, units, right))) if len(units) == len(right) else None


def _only_units(text: str) -> list[tuple[Unit, ...]]:
    tokens, found, place = [token for token in lex(text).tokens if token.kind != "stop"], [], 0
    while place < len(tokens):
        units, place = unit_at(tokens, place)
        if not units:
            return []
        found.append(units)
    return found
