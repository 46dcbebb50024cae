"""Keeping an answer out of a hint."""

import re

from kemrp.maths.answers.choices import letters_named, options_in
from kemrp.maths.answers.stated_values import Reading, bare_text, read_values, same_value
from kemrp.maths.text.numerals import with_digits

_BLANK = "□"
_NUMBER = re.compile(
    r"\d+(?: \d+)?/\d+|\d*\.\d+%?|\d+(?:,\d{3})*%?|[A-Za-z]+(?:-[A-Za-z]+)?|[零一二两三四五六七八九十百千万半分之]+"
)


def without_answer(text: str, answer: str, problem: str) -> str:
    """With a blank for each form of the answer, unless the problem itself has it."""
    options = options_in(problem)
    question = problem.partition(options["a"])[0] if options else problem
    answers = [answer, *(options.get(letter, "") for letter in letters_named(answer))]
    given = [value for found in _NUMBER.findall(question) for value in _values(found)]
    secrets = [value for each in answers for value in _values(each)]
    secrets = [value for value in secrets if not any(value.value == other.value for other in given)]

    def hidden(found: re.Match[str]) -> str:
        return (
            _BLANK if any(_is_form_of(value, secret) for value in _values(found[0]) for secret in secrets) else found[0]
        )

    for words in (each.strip(" .。") for each in answers if not re.search(r"\d", each)):
        if len(bare_text(words)) > 1 and words.lower() not in question.lower():
            text = re.sub(re.escape(words), _BLANK, text, flags=re.IGNORECASE)
    return _NUMBER.sub(hidden, text)


def _values(text: str) -> list[Reading]:
    return list(read_values(with_digits(text)))


def _is_form_of(value: Reading, secret: Reading) -> bool:
    return same_value(value, secret) or abs(value.written) == abs(secret.written)
