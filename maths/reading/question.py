"""A question: its quantities, options and constants, what it asks for, and in which form."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from snowballstemmer.english_stemmer import EnglishStemmer

from kemrp.core.language import Language, detect_language
from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Quantity, Span, as_quantity, is_operation, nodes_in
from kemrp.maths.lexer.layout import blanks_in, split_options
from kemrp.maths.lexer.lex import is_letter, lone_letters
from kemrp.maths.lexer.measures import unit_at
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading, Token, at
from kemrp.maths.reading.chains import Passage, read_passage
from kemrp.maths.reading.demands import Demand, Wording, demand_in, named_demand
from kemrp.maths.units import UNITS, Unit, conversion_factors, divided

_FEWEST_OPTIONS, _LONGEST_OPTION = 3, 80
_ASKING = "how|what|which|who|when|find|calculate|work out|give|write|求|多少|几|哪|什么|吗"
_FOR_A_TIME = (
    "when does|when do|when did|when will|when is|when was|when should|when must|what time|clock|am|pm|p m|a m"
    "|几点|几时|时刻|什么时"
)
_FOR_A_RATIO = "ratio|proportion|odds|scale|之比|的比|比是|比例|比值|整数比|最简比|化简比"
_IS_ALGEBRA = "simplify|expand|factorise|factorize|factor|solve|expression|equation|化简|方程|因式|式子|同类项"
_OF_A_TIME = words.MORNING | words.AFTERNOON | {"minute", "minutes"}
_GIVES_PI = ("as", "=", "≈", "取", "to", "is")
_BEFORE_AN_ASKED_UNIT = {"?", "many", "more", "in", "into", "to", "多少", "几", "用", "成", "少"}
# The numbers that a problem gives without writing them.
_IMPLIED = {
    2: "twice|double|doubles|doubled|half|pair|pairs|couple|both|legs|wheels|average|triangle|perimeter|diameter|radius"
    "|round trip|两|双|半|对|倍|腿|脚|周长|直径|平均|三角形|梯形",
    3: "triple|triples|tripled|thrice|third|triangle|tricycle|cone|三角|圆锥",
    4: "quarter|quadruple|fourth|square|legs|wheels|month|season|正方|腿|脚|轮|季",
    5: "weekday|weekdays|fifth|fingers|pentagon|school|work|works",
    6: "legs|cube|hexagon|dozen|dice|die|正方体|腿|脚",
    7: "week|weeks|weekly|星期|周",
    8: "legs|octopus|octagon|腿|脚",
    10: "tenth|decade|digit|digits|折|成|位数",
    12: "dozen|dozens|year|years|annual|annually|month|months|monthly|年|月|打",
    30: "month|months|half|月|半",
    31: "month|january|march|may|july|august|october|december|月",
    180: "angle|angles|角",
    360: "angle|angles|circle|角|圆",
}


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    passage: Passage
    """Without its options."""
    options: Mapping[str, str]
    variables: frozenset[str]
    asks: str
    """`time` or `ratio`, if it asks for one and not for the other."""
    form: str = ""

    @cached_property
    def language(self) -> Language:
        return detect_language(self.text)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.passage.text)

    @cached_property
    def quantities(self) -> list[Quantity]:
        """In their order. A fraction is one, and so are its two numbers."""
        return list(quantities_in(self.passage))

    @cached_property
    def numbers(self) -> frozenset[Fraction]:
        return numbers_of(self.quantities)

    @cached_property
    def implied(self) -> frozenset[Fraction]:
        """The constants that its words call for, such as 7 for a week, and the rates of its units."""
        cued = {Fraction(number) for number, cues in _IMPLIED.items() if self.wording.has(cues)}
        if self.wording.has("percent|percentage|per cent|百分|率") or any(
            each.form == "percent" for each in self.quantities
        ):
            cued.add(Fraction(100))
        return conversion_factors(self.units) | cued | {Fraction(0), Fraction(1)}

    @cached_property
    def pi(self) -> Fraction | None:
        """The value that it gives for π, as in `take pi as 3` and π取3.14."""
        pairs = pairwise(self.passage.tokens)
        start = next((one.end for one, other in pairs if one.text in ("pi", "率") and other.text in _GIVES_PI), None)
        later = (each.value for each in self.quantities if start and each.span[0] >= start)
        return next((value for value in later if 3 <= value < 3.2), None)

    @cached_property
    def blanks(self) -> list[Span]:
        return [] if self.options else blanks_in(self.text)

    @cached_property
    def ask(self) -> list[Token]:
        """The tokens from the sentence that asks, or else the last one, to the end. A Chinese clause counts as one."""
        tokens, stops = self.passage.tokens, (".", "?", "\n", ";", *("," if self.language == "zh" else ""))
        groups = groupby(tokens, lambda token: token.text in stops)
        sentences = [list(group) for is_stop, group in groups if not is_stop]
        texts = [self.passage.text[each[0].start : each[-1].end] for each in sentences]
        asking = (
            each for each, text in zip(sentences, texts, strict=True) if blanks_in(text) or Wording(text).has(_ASKING)
        )
        start = next((each[0].start for each in [*asking, *sentences[-1:]]), 0)
        return [token for token in tokens if token.start >= start]

    @cached_property
    def ask_wording(self) -> Wording:
        return Wording(self.passage.text[self.ask[0].start :] if self.ask else "")

    @cached_property
    def words(self) -> list[str]:
        return stems(self.passage.tokens)

    @cached_property
    def names(self) -> list[str]:
        """The words that it writes only with a capital, and the letters of `Shop A`. 小明 is known by its 明."""
        tokens, text = self.passage.tokens, self.passage.text
        capitals = dict.fromkeys(token for token in tokens if token.kind == "word" and text[token.start].isupper())
        common = {*stems(token for token in tokens if token not in capitals), *words.HARMLESS, "who", "which"}
        letters = {each for before, each in pairwise(tokens) if is_letter(each) and before.kind != "stop"}
        english = stems(token for token in capitals if token in letters or stem(token.text) not in common)
        return list(dict.fromkeys([*english, *stems(each for before, each in pairwise(tokens) if before.text == "小")]))

    @cached_property
    def nouns(self) -> dict[Fraction, set[str]]:
        """The word after each of its numbers."""
        nouns: dict[Fraction, set[str]] = {}
        for token, after in pairwise(self.passage.tokens):
            if token.quantity and after.kind == "word":
                nouns.setdefault(token.quantity.value, set()).add(stem(after.text))
        return nouns

    @cached_property
    def asked_words(self) -> list[str]:
        return stems(self.ask)

    @cached_property
    def units(self) -> frozenset[Unit]:
        """Every unit that it may name."""
        named = (UNITS.get(token.text, ()) for token in self.passage.tokens if not is_letter(token))
        measures = (part.units for each in self.quantities for part in (each, *each.parts) if each.form != "clock")
        return frozenset(unit for units in (*named, *measures, *self.asked_units) for unit in units)

    @cached_property
    def asked_units(self) -> list[tuple[Unit, ...]]:
        """Those in `how many hours`, `in cm`, 多少千米 and `= __ g`."""
        found, tokens = [], self.ask
        per = next((unit_at(tokens, place + 1)[0] for place, token in enumerate(tokens) if token.text == "每"), ())
        for place, token in enumerate(tokens):
            if token.kind in ("unknown", "close", "relation") or token.text in _BEFORE_AN_ASKED_UNIT:
                start = place + 1 + (at(tokens, place + 1).text in words.MULTIPLIERS)
                if (units := unit_at(tokens, start)[0]) and at(tokens, start).text not in ("c", "f", "p", "t", "s"):
                    found.append(units + divided(units, per))
        return found

    @cached_property
    def scales(self) -> frozenset[Fraction]:
        """Those that it counts in, as in `how many tenths` and 多少万元."""
        texts = {token.text for token in self.ask}
        scales = {Fraction(words.MULTIPLIERS[text]) for text in texts & words.MULTIPLIERS.keys()}
        scales |= {Fraction(1, words.DENOMINATORS[text]) for text in texts & words.DENOMINATORS.keys()}
        scales |= {Fraction(1, 10) for _ in texts & words.TENTHS}
        return frozenset(scales | {words.SCALES[text] for text in texts & words.SCALES.keys()})

    @cached_property
    def demand(self) -> Demand:
        if self.form:
            return named_demand(self.form)
        return demand_in(self.wording, self.ask_wording, self.asked_units[-1] if self.asked_units else ())


@lru_cache(512)  # A class sets many answers against one question.
def read_question(text: str, form: str = "") -> Question:
    story, options = split_options(text)
    if len(options) < _FEWEST_OPTIONS or _are_parts(story, options.values()):
        story, options = text, {}
    wording, tokens = Wording(story), scan(story, Reading()).tokens
    variables, asks = _variables(tokens, wording), _time_or_ratio(tokens, wording)
    return Question(text, read_passage(story, variables, asks), options, variables, asks, form)


def _are_parts(story: str, options: Iterable[str]) -> bool:
    """Parts such as `(a) Find the area.` are no options: they are long, they ask, or they follow a word that does."""
    has_a_question = any(
        len(each) > _LONGEST_OPTION or "?" in each or "？" in each or blanks_in(each) for each in options
    )
    follows_a_request = story.lower().rstrip(":： ").endswith(tuple(_ASKING.split("|")))
    return has_a_question or follows_a_request or any(Wording(each[:12]).has(_ASKING) for each in options)


def _variables(tokens: Sequence[Token], wording: Wording) -> frozenset[str]:
    """The letters beside signs, and those that stand among words, as in `a ride of m miles`."""
    variables, is_algebra = lone_letters(tokens), wording.has(_IS_ALGEBRA)
    for place in (place for place, token in enumerate(tokens) if is_letter(token)):
        earlier, before, letter, after = (at(tokens, place + step) for step in (-2, -1, 0, 1))
        is_in_a_term = is_algebra and not letter.spaced and not {earlier.text, after.text}.isdisjoint("+-=^()")
        is_among_words = before.kind == after.kind == "word" and before.text not in _BEFORE_AN_ASKED_UNIT | {"per"}
        is_english = letter.text in ("a", "i") and before.text.isascii()
        if is_in_a_term or (is_among_words and letter.text.islower() and not is_english):
            variables.add(letter.text)
    return frozenset(variables)


def _time_or_ratio(tokens: Sequence[Token], wording: Wording) -> str:
    for_a_ratio = wording.has(_FOR_A_RATIO)
    has_times = any(token.text in _OF_A_TIME for token in tokens)
    for_a_time = wording.has(_FOR_A_TIME) or (has_times and not for_a_ratio)
    return "" if for_a_time == for_a_ratio else "time" if for_a_time else "ratio"


def quantities_in(passage: Passage) -> Iterator[Quantity]:
    """In their order, with each fraction and negative number before its own numbers."""
    for side in passage.sides:
        nodes = (node for node in nodes_in([side.expression]) if not is_operation(node, "()"))
        yield from sorted(filter(None, map(as_quantity, nodes)), key=lambda each: each.span)


def numbers_of(quantities: Iterable[Quantity]) -> frozenset[Fraction]:
    """Each value, with the numbers that it is written with: 25% is also 25, and 3/4 also 3 and 4."""
    numbers = [each for whole in quantities for each in (whole, *whole.parts)]
    return frozenset([*(each.value for each in numbers), *(each.unscaled for each in numbers if each.scale != 1)])


def numbers_written(text: str) -> frozenset[Fraction]:
    return numbers_of(quantities_in(read_passage(text)))


def stems(tokens: Iterable[Token]) -> list[str]:
    """The words, each in the one spelling by which words are compared."""
    return [stem(token.text) for token in tokens if token.kind in ("word", "name") and token.text != "-"]


@lru_cache(8192)
def stem(word: str) -> str:
    word = word.lower()
    if word in words.NEGATES and word != "no":
        return "not"
    if word in words.CHOICES:
        return words.CHOICES[word][1]
    if word in words.PHRASES or len(word) < 4 or not word.isascii():
        return word
    return str(EnglishStemmer().stemWord(word))
