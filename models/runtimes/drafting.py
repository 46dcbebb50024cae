"""Guessing a reply's next tokens from earlier text, since a solution repeats its problem's words and numbers.

The model checks several guesses in one pass over its weights, and keeps only those that it would have written.
"""

import numpy as np

_DRAFTED_BY_MATCH = (0, 1, 1, 3, 3)
"""How many tokens are guessed when the text's last 0, 1, 2, ... tokens have come before."""
MOST_DRAFTED = max(_DRAFTED_BY_MATCH)


def draft(tokens: list[int]) -> list[int]:
    """What followed the longest earlier match of the text's end; the latest, if there are several.

    >>> draft([1, 2, 3, 4, 5, 9, 2, 7, 1, 2]), draft([1, 2, 3])
    ([3], [])
    """
    text, guesses = np.array(tokens), list[int]()
    ends = np.arange(len(text) - 1)
    for back, count in enumerate(_DRAFTED_BY_MATCH[1 : len(text)]):
        ends = ends[(ends >= back) & (text[ends - back] == text[-1 - back])]
        if not len(ends):
            break
        guesses = tokens[ends[-1] + 1 :][:count]
    return guesses
