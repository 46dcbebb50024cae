"""School units in English and Chinese, with exact sizes.

A library such as Pint has neither the Chinese names nor money, and takes words such as `in` and `a` for units.
"""

import re
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    kind: str
    """Such as `length`, `length^2` or `length/time`. Only units of one kind can be converted."""
    size: Fraction


# For each kind: a size, then its names. A name in two rows, such as 分 or pound, may mean either.
_TABLE = {
    "length": "0.001 mm millimeter millimetre 毫米; 0.01 cm centimeter centimetre 厘米 公分; "
    "0.1 dm decimeter decimetre 分米; 1 m meter metre 米; 1000 km kilometer kilometre 千米 公里; "
    "0.0254 inch inches 英寸; 0.3048 ft foot feet 英尺; 0.9144 yd yard; 1609.344 mi mile 英里",
    "length^2": "10000 ha hectare 公顷; 4046.8564224 acre; 2000/3 亩",
    "length^3": "0.000001 ml cc milliliter millilitre 毫升; 0.001 l liter litre 升; 0.0002365882365 cup; "
    "0.000473176473 pint; 0.000946352946 quart; 0.003785411784 gal gallon; 0.0000295735295625 oz ounce",
    "mass": "0.001 mg milligram 毫克; 1 g gm gram 克; 1000 kg kilo kilogram 千克 公斤; 500 斤; 1000000 t ton tonne 吨; "
    "907184.74 ton; 28.349523125 oz ounce; 453.59237 lb pound",
    "time": "1 s sec second 秒 秒钟; 60 min minute 分 分钟; 3600 h hr hour 时 小时 个小时; 86400 day 天 日; "
    "604800 week 周 星期 个星期",
    "months": "1 month 月 个月; 12 yr year 年; 120 decade; 1200 century centuries 世纪",
    "dollars": "1 dollar usd 美元; 0.01 cent penny pennies 美分; 0.05 nickel; 0.1 dime; 0.25 quarter",
    "yuan": "1 yuan 元 块钱; 0.1 角 毛; 0.01 分",
    "euros": "1 euro; 0.01 cent",
    "sterling": "1 pound; 0.01 pence penny pennies",
    "rupees": "1 rs rupee; 0.01 paise",
    "angle": "1 degree deg 度",
    "celsius": "1 celsius degree 摄氏度 度",
    "fahrenheit": "1 fahrenheit degree",
    "length/time": "0.44704 mph; 5/18 kph kmph",
}
_UNITS: dict[str, list[Unit]] = defaultdict(list)
for _kind, _rows in _TABLE.items():
    for _size, *_names in map(str.split, _rows.split(";")):
        for _name in _names:
            _UNITS[_name].append(Unit(_kind, Fraction(_size)))

_NAMES = sorted(_UNITS, key=len, reverse=True)
_NAME = (
    rf"(?:{'|'.join(name + 's?' * (len(name) > 1) for name in _NAMES if name.isascii())})(?![a-z'])"
    rf"|{'|'.join(name for name in _NAMES if not name.isascii())}"
)
_POWERS = {"square": 2, "sq": 2, "平方": 2, "squared": 2, "2": 2, "cubic": 3, "cu": 3, "立方": 3, "cubed": 3, "3": 3}
_TERM = (
    rf"(?:(square|sq|cubic|cu|平方|立方)[ .]{{0,3}})?({_NAME})"
    r"(?: ?\^? ?\(?([23])\)?(?![\d./,]?\d| ?[^\W\d])| (squared|cubed))?"
)
_UNIT = re.compile(rf"[ (-]{{0,3}}{_TERM}(?: ?(?:/|per |an? |每) ?{_TERM})?", re.IGNORECASE)
_MENTION = re.compile(rf"(?:(?<![a-z'])(?=[a-z]{{2}})|(?<=[\d/])|(?<=\d )|(?![a-z]))(?:{_NAME})", re.IGNORECASE)
_CURRENCIES = {"$": "dollars", "¥": "yuan", "￥": "yuan", "€": "euros", "£": "pounds", "₹": "rupees", "rs": "rupees"}
_PRICE = re.compile(r"(\$|[¥￥€£₹]|\brs\b)[ .]{0,3}(-?\.?\d[\d,]*+(?:\.\d+)?(?: [mb]illion| thousand)?)", re.IGNORECASE)
_LATEX_DOLLARS = re.compile(r"(?<!\\)\$\$?(?!\d[^$]{0,200} \$\S)((?:[^$\\]|\\.)++)\$\$?(?![\d.]?\d)")


def with_unit_words(text: str) -> str:
    r"""The signs for money and degrees as words after their number, since `plain` would drop them.

    >>> with_unit_words("$5 for $x$ at 30°")
    '5 dollars for x at 30 degrees'
    """
    text = _LATEX_DOLLARS.sub(r"\1", text).replace("\\$", "$").replace("{,}", ",").replace("\\!", "")
    text = _PRICE.sub(lambda price: f"{price[2]} {_CURRENCIES[price[1].lower()]}", text)
    text = re.sub(r"\^ ?(?:\{ ?\\circ ?\}|\\circ)", "°", text).replace("¢", " cents")
    text = re.sub(r"(?i)\bdegrees? ([cf])\b(?! ?=)", lambda scale: f"°{scale[1].upper()}", text)
    for sign, word in ((r"° ?C\b|℃", "celsius"), (r"° ?F\b|℉", "fahrenheit"), ("°", "degrees")):
        text = re.sub(sign, f" {word}", text)
    return text


def read_unit(text: str) -> tuple[tuple[Unit, ...], int]:
    """What the unit at the start of the text may mean, and where it ends.

    >>> read_unit(" km/h faster")
    ((Unit(kind='length/time', size=Fraction(5, 18)),), 5)
    """
    if not (found := _UNIT.match(text)):
        return (), 0
    units = _term(*found.groups()[:4])
    if found[6]:
        per = _term(*found.groups()[4:])
        units = [Unit(f"{top.kind}/{bottom.kind}", top.size / bottom.size) for top in units for bottom in per]
    return tuple(units), found.end()


def _term(before: str | None, name: str, *after: str | None) -> list[Unit]:
    power = _POWERS.get((before or after[0] or after[1] or "").lower(), 1)
    return [Unit(f"{unit.kind}^{power}", unit.size**power) if power > 1 else unit for unit in _named(name)]


def _named(name: str) -> list[Unit]:
    return _UNITS.get(name.lower()) or _UNITS.get(name.lower().removesuffix("s"), [])


@lru_cache(256)
def units_in(text: str) -> frozenset[Unit]:
    """Every unit that the text may name. A speed names its length and its time."""
    text = re.sub(r"\bmph\b", "miles hours", re.sub(r"\bkm?ph\b", "km hours", text.lower()))
    names = [*_MENTION.findall(text), *(word for sign, word in _CURRENCIES.items() if len(sign) == 1 and sign in text)]
    return frozenset(unit for name in names for unit in _named(name))


def mixes_units(text: str) -> bool:
    """Whether it has two units of a kind, so that `2 hours + 30 minutes = 150 minutes` is not taken for a slip."""
    kinds = ["time" if unit.kind == "months" else unit.kind for unit in units_in(text)]
    return len(set(kinds)) < len(kinds)


def conversion_factors(text: str) -> set[Fraction]:
    """The numbers that turn a unit in the text into another of its kind, as a length, an area, a volume or a speed."""
    return set(_factors_of(units_in(text)))


@lru_cache(256)
def _factors_of(named: frozenset[Unit]) -> set[Fraction]:
    every = {unit for units in _UNITS.values() for unit in units}
    factors = {
        (unit.size / other.size) ** power
        for unit in named
        for other in every
        if other.kind == unit.kind
        for power in ((1, 2, 3) if unit.kind == "length" else (1,))
    }
    if {"time", "months"} & {unit.kind for unit in named}:
        factors |= set(map(Fraction, ("365", "52", "30", "3.6", "50/3")))
    return (factors | {1 / factor for factor in factors}) - {Fraction(1)}
