"""Multiple choice: the options of a problem, and those that an answer picks."""

import re
from collections.abc import Mapping

from kemrp.maths.answers.comparison import same_answer
from kemrp.maths.answers.stated_values import ANSWER_CHARACTERS, bare_text, read_values
from kemrp.maths.answers.words import content_words
from kemrp.maths.text.notation import plain

_LETTER = r"([a-h])(?![a-z\d'])"
# A lone `a` is an article unless punctuation or a verb shows otherwise.
_NOT_ARTICLE = r"(?!a +(?!is\b|or\b|and\b)[a-z\d])"
_NAMED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in [
        rf"(?:answer|option|choice|letter|choose|答案|选项|选择|选)(?:\s|is\b|be\b|[:是为*(\[\"'])*(?<![a-z]){_NOT_ARTICLE}"
        rf"{_LETTER}(?! *[-+/^=] *[a-z])",
        rf"^[\s*(\[\"']*{_LETTER}\s*(?:[).:,、\]*\"'。]|$|(?<= )\(|(?<=[b-h] )(?=\d)|(?<= )(?=or\b|and\b|is\b))(?!m\b)",
        r"(?<![a-z])\( ?([a-e]) ?\)",
        r"(?:(?<=[,:;] )|(?<=\bis ))([a-e]) ?(?:\)|\.?$)",
    ]
]
_FEWEST_OPTIONS, _LONGEST_OPTION = 3, 80
_ASKS = re.compile(r"[?？]|^(?:find|how|what|calculate|work out)\b|^求", re.IGNORECASE)
_ANOTHER = re.compile(rf"[)\s]*(?:,|、|/|or\b|and\b|或|和)[\s(]*(?:option )?{_NOT_ARTICLE}{_LETTER}", re.IGNORECASE)


def parse_options(text: str) -> dict[str, str]:
    """Each option by its letter, from `a ) 38 , b ) 27`, a list literal of the same, or doubled labels.

    >>> parse_options("a ) 38 , b ) 27")
    {'a': '38', 'b': '27'}
    """
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = re.sub(r"""['"], ['"]""", " , ", text[1:-1].strip("'\""))
    labels: list[re.Match[str]] = []
    for letter in "abcdefgh":
        label = rf"\(?{letter} ?\)(?: *[a-h] ?\))?"
        start = labels[-1].end() if labels else 0
        # Look after a comma first, since the `b )` in `( a + b )` is not a label.
        patterns = [rf"(?:^|[,;\n])\s*{label}", rf"(?<![-+*/(])\s{label}"]
        found = next(filter(None, (re.compile(each, re.IGNORECASE).search(text, start) for each in patterns)), None)
        if not found:
            break
        labels.append(found)
    ends = [label.start() for label in labels[1:]] + [len(text)]
    return {
        letter: text[label.end() : end].strip() for letter, label, end in zip("abcdefgh", labels, ends, strict=False)
    }


def options_in(problem: str) -> dict[str, str]:
    """The options that end a problem. Parts such as `(a) Find the area.` are none: they are few, long or questions."""
    options = parse_options(problem)
    are_parts = any(len(text) > _LONGEST_OPTION or _ASKS.search(text) for text in options.values())
    return {} if len(options) < _FEWEST_OPTIONS or are_parts else options


def picked(answer: str, options: Mapping[str, str]) -> set[str]:
    return {letter for letter in options if picks(answer, letter, options)}


def letters_named(answer: str) -> set[str]:
    """The option letters that an answer names: one, unless it hedges or names none.

    >>> letters_named("The answer is (B), 27.")
    {'b'}
    """
    text = plain(answer[:ANSWER_CHARACTERS])
    for pattern in _NAMED:
        if found := pattern.search(text):
            another = _ANOTHER.match(text, found.end(1))
            return {found[1].lower(), *(another[1].lower() if another else "")}
    return set()


def picks(answer: str, letter: str, options: Mapping[str, str]) -> bool:
    """Whether the answer picks that option. A letter outweighs a value, and a value picks the closest options."""
    if named := letters_named(answer) & options.keys():
        return {bare_text(options[each]) for each in named} == {bare_text(options[letter])}
    if bare_text(answer) and bare_text(answer) in map(bare_text, options.values()):
        return bare_text(answer) == bare_text(options[letter])
    fit = _fit(answer, options[letter])
    return fit > (0,) and all(_fit(answer, option) <= fit for option in options.values())


def _fit(answer: str, option: str) -> tuple[int, ...]:
    given, offered = read_values(answer), read_values(option)
    if len(bare_text(option)) > 8 and bare_text(option) in bare_text(answer) and not (given or offered):
        return (1, 0)
    exact = bool(given) and [each.value for each in given] == [each.value for each in offered]
    # With the very numbers of an option, words that are merely unfamiliar do not rule it out.
    if not ((same := same_answer(answer, option)) or (same is None and exact)):
        return (0,)
    return (2 if exact else 1, bool(same), len(content_words(answer) & content_words(option)))
