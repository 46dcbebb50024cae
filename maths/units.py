"""School units in English and Chinese, with exact sizes.

A library such as Pint has neither the Chinese names nor money, and takes words such as `in` and `a` for units.
"""

from collections import defaultdict
from collections.abc import Iterable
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
    "0.1 dm decimeter decimetre 分米; 1 m meter metre mtr 米; 1000 km kilometer kilometre 千米 公里; "
    "0.0254 inch inches 英寸; 0.3048 ft foot feet 英尺; 0.9144 yd yard; 1609.344 mi mile 英里",
    "length^2": "10000 ha hectare 公顷; 4046.8564224 acre; 2000/3 亩; 1 sqm 平米 平方",
    "length^3": "0.000001 ml cc milliliter millilitre 毫升; 0.001 l liter litre ltr 升; 0.0002365882365 cup c; "
    "0.000473176473 pint; 0.000946352946 quart; 0.003785411784 gal gallon; 0.0000295735295625 oz ounce; 1 立方",
    "mass": "0.001 mg milligram 毫克; 1 g gm gram gramme 克; 1000 kg kilo kilogram 千克 公斤; 500 斤; "
    "1000000 t ton tonne 吨; 907184.74 ton; 28.349523125 oz ounce; 453.59237 lb pound",
    "time": "1 s sec second 秒 秒钟; 60 min minute 分 分钟; 3600 h hr hour 时 小时 个小时 钟头 个钟头; "
    "86400 day 天 日; 604800 week 周 星期 个星期",
    "months": "1 month 月 个月; 12 yr year 年; 120 decade; 1200 century centuries 世纪",
    "dollars": "1 $ dollar usd buck 美元; 0.01 ¢ c cent penny pennies 美分; 0.05 nickel; 0.1 dime",
    "yuan": "1 ¥ yuan 元 块 块钱 元钱; 0.1 角 毛; 0.01 分",
    "euros": "1 € euro; 0.01 c cent",
    "sterling": "1 £ pound quid; 0.01 p pence penny pennies",
    "rupees": "1 ₹ rs rupee; 0.01 paise",
    "angle": "1 ° degree deg 度",
    "celsius": "1 ° °c c celsius centigrade degree 摄氏度 度",
    "fahrenheit": "1 ° °f f fahrenheit degree",
    "length/time": "0.44704 mph; 5/18 kph kmph kmh",
}
UNITS: dict[str, tuple[Unit, ...]] = defaultdict(tuple)
for _kind, _rows in _TABLE.items():
    for _size, *_names in map(str.split, _rows.split(";")):
        for _name in _names:
            for _spelling in (_name, f"{_name}s") if _name.isascii() and len(_name) > 1 else (_name,):
                UNITS[_spelling] += (Unit(_kind, Fraction(_size)),)
UNITS = dict(UNITS)

MINUTE, HOUR = UNITS["minute"][0], UNITS["hour"][0]
DAY = 24 * 60
"""In minutes."""
MONEY = ("dollars", "yuan", "euros", "sterling", "rupees")
_CALENDAR_FACTORS = ("365", "52", "30", "3.6", "50/3")
"""Days in a year and a month, weeks in a year, and the rates of km/h to m/s and to m/min."""


def powered(units: Iterable[Unit], power: int) -> tuple[Unit, ...]:
    return tuple(Unit(f"length^{power}", unit.size**power) for unit in units if unit.kind == "length")


def divided(tops: Iterable[Unit], bottoms: tuple[Unit, ...]) -> tuple[Unit, ...]:
    return tuple(Unit(f"{top.kind}/{per.kind}", top.size / per.size) for top in tops for per in bottoms)


def rates(sources: Iterable[Unit], targets: Iterable[Unit]) -> set[Fraction]:
    """The factors that turn an amount in one of the sources into one of the targets."""
    return {source.size / target.size for target in targets for source in sources if source.kind == target.kind}


def are_unlike(one: tuple[Unit, ...], other: tuple[Unit, ...]) -> bool:
    """Whether both are units, and cannot be the same one."""
    return bool(one and other) and set(one).isdisjoint(other)


@lru_cache(256)
def conversion_factors(named: frozenset[Unit]) -> frozenset[Fraction]:
    """The numbers that turn one of these units into another of its kind, as a length, an area, a volume or a speed."""
    every = {unit for units in UNITS.values() for unit in units}
    factors = rates(named, every)
    lengths = rates([unit for unit in named if unit.kind == "length"], every)
    factors |= {factor**power for factor in lengths for power in (2, 3)}
    if {"time", "months", "length/time"} & {unit.kind for unit in named}:
        factors |= {Fraction(60), Fraction(3600), *map(Fraction, _CALENDAR_FACTORS)}
    return frozenset(factors | {1 / factor for factor in factors}) - {Fraction(1)}
