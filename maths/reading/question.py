"""A question: its quantities, options and constants, what it asks for, and in which form."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from kemrp.core.language import Language, detect_language
from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Operation, Quantity, as_quantity, nodes_in, numbers_in
from kemrp.maths.lexer.layout import split_options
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
        tokens = self.passage.tokens
        starts = (
            token.end
            for place, token in enumerate(tokens)
            if token.text in ("pi", "率") and at(tokens, place + 1).text in ("as", "=", "≈", "取", "to", "is")
        )
        values = (
            next((each.value for each in self.quantities if each.span[0] >= start and 3 <= each.value < 3.2), None)
            for start in starts
        )
        return next(filter(None, values), None)

    @cached_property
    def ask(self) -> list[Token]:
        """The tokens from the sentence that asks, or else the last one, to the end. A Chinese clause counts as one."""
        tokens, stops = self.passage.tokens, (".", "?", "\n", ";", *("," if self.language == "zh" else ""))
        sentences = [
            list(group) for is_stop, group in groupby(tokens, lambda token: token.text in stops) if not is_stop
        ]
        asking = [each for each in sentences if Wording(self.passage.text[each[0].start : each[-1].end]).has(_ASKING)]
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
        capitals = [token for token in tokens if token.kind == "word" and text[token.start].isupper()]
        common = set(stems(token for token in tokens if token not in capitals)) | words.HARMLESS | {"who", "which"}
        letters = {
            token.text.lower()
            for before, token in pairwise(tokens)
            if token in capitals and is_letter(token) and before.kind != "stop"
        }
        chinese = [
            stem(token.text) for before, token in pairwise(tokens) if before.text == "小" and token.kind == "word"
        ]
        return list(
            dict.fromkeys([*(word for word in stems(capitals) if word not in common or word in letters), *chinese])
        )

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
        for place, token in enumerate(tokens):
            is_blank = token.kind in ("unknown", "close", "relation") or token.text == "?"
            if is_blank or token.text in ("many", "more", "in", "into", "to", "多少", "几", "用", "成", "少"):
                start = place + 1 + (at(tokens, place + 1).text in words.MULTIPLIERS)
                if (units := unit_at(tokens, start)[0]) and at(tokens, start).text not in ("c", "f", "p", "t", "s"):
                    per = next(
                        (unit_at(tokens, at_ + 1)[0] for at_, each in enumerate(tokens[:place]) if each.text == "每"),
                        (),
                    )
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
    stem, options = split_options(text)
    # Parts such as `(a) Find the area.` are no options: they are few, long or questions.
    are_parts = any(
        len(each) > _LONGEST_OPTION or "?" in each or "？" in each or Wording(each[:12]).has(_ASKING)
        for each in options.values()
    )
    if len(options) < _FEWEST_OPTIONS or are_parts:
        stem, options = text, {}
    wording, tokens = Wording(stem), scan(stem, Reading()).tokens
    variables = lone_letters(tokens)
    if wording.has(_IS_ALGEBRA):
        beside_signs = (place for place, token in enumerate(tokens) if is_letter(token) and not token.spaced)
        variables |= {
            tokens[place].text
            for place in beside_signs
            if not {at(tokens, place + 1).text, at(tokens, place - 2).text}.isdisjoint("+-=^()")
        }
    for_time, for_ratio = wording.has(_FOR_A_TIME), wording.has(_FOR_A_RATIO)
    for_time = for_time or (
        not for_ratio
        and any(token.text in words.MORNING | words.AFTERNOON or "minute" in token.text for token in tokens)
    )
    asks = "" if for_time == for_ratio else "time" if for_time else "ratio"
    return Question(text, read_passage(stem, variables, asks), options, frozenset(variables), asks, form)


def quantities_in(passage: Passage) -> Iterator[Quantity]:
    for side in passage.sides:
        fractions = (
            as_quantity(node)
            for node in nodes_in([side.expression])
            if isinstance(node, Operation) and node.operator != "()"
        )
        yield from sorted([*filter(None, fractions), *numbers_in(side.expression)], key=lambda each: each.span)


def numbers_of(quantities: Iterable[Quantity]) -> frozenset[Fraction]:
    """Each value, with the numbers that it is written with: 25% is also 25, and 3/4 also 3 and 4."""
    return frozenset(
        value for whole in quantities for each in (whole, *whole.parts) for value in (each.value, each.unscaled)
    )


def numbers_written(text: str) -> frozenset[Fraction]:
    return numbers_of(quantities_in(read_passage(text)))


def stems(tokens: Iterable[Token]) -> list[str]:
    """The words, each in the one spelling by which words are compared."""
    return [stem(token.text) for token in tokens if token.kind in ("word", "name") and token.text != "-"]


def stem(word: str) -> str:
    word = word.lower()
    if word in words.NEGATES - {"no"}:
        return "not"
    if word in words.CHOICES:
        return words.CHOICES[word][1]
    if word in words.HARMLESS or word in words.CHANGES_A_NUMBER or len(word) < 4:
        return word
    word = word.removesuffix("'s").removesuffix("'")
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word.removesuffix("s").removesuffix("e").removesuffix("s") if not word.endswith("ss") else word[:-1]
