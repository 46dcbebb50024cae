"""95% intervals and tests for accuracies, alone and in pairs."""

import math
from collections.abc import Sequence
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The score interval of a share. Unlike the usual ± formula, it holds near 0 and 1 and for few problems."""
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    return max(0.0, (centre - reach) / (total + _Z**2)), min(1.0, (centre + reach) / (total + _Z**2))


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value: how often a fair coin splits the flipped problems at least this unevenly."""
    flips = gained + lost
    if abs(gained - lost) <= 1:
        return 1.0
    log_all = math.lgamma(flips + 1) - flips * math.log(2)
    heads = range(min(gained, lost) + 1)
    return 2 * math.fsum(math.exp(log_all - math.lgamma(each + 1) - math.lgamma(flips - each + 1)) for each in heads)


def paired_interval(gained: int, lost: int, total: int) -> tuple[float, float]:
    """Tango's (1998) score interval for the difference of two accuracies on the same problems.

    It is the paired counterpart of Wilson's, and keeps a width when no problem flipped.
    """
    return -_upper_limit(lost, gained, total), _upper_limit(gained, lost, total)


def _upper_limit(gained: int, lost: int, total: int) -> float:
    inside, outside = (gained - lost) / total, 1.0
    for _ in range(50):
        difference = (inside + outside) / 2
        # The likeliest chance of a loss, given this difference, is the root of a quadratic.
        linear = (2 * total - gained + lost) * difference - gained - lost
        discriminant = linear**2 + 8 * total * lost * difference * (1 - difference)
        loss = (math.sqrt(max(0.0, discriminant)) - linear) / (4 * total)
        variance = total * (2 * loss + difference * (1 - difference))
        if (total * difference - gained + lost) ** 2 <= _Z**2 * variance:
            inside = difference
        else:
            outside = difference
    return inside


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, raised so that the chance of any false finding among them stays at the level asked of one."""
    adjusted, highest = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = max(highest, min(1.0, p_values[place] * (len(p_values) - rank)))
    return adjusted
