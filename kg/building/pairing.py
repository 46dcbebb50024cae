"""Which terms a build's keywords are, and which pairs of them are worth a question."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from langchain_core.embeddings import Embeddings

from kemrp.kg.concepts import fold
from kemrp.kg.files.fields import read_name
from kemrp.kg.vectors.store import TextVectors

MOST_KEYWORDS = 8
"""From one problem."""
_LONGEST_TERM = 100


@dataclass(frozen=True)
class Term:
    name: str
    aliases: tuple[str, ...]
    problems: frozenset[int]


def gather_terms(keywords: Iterable[Sequence[str]]) -> list[Term]:
    """Each problem's keywords as terms, commonest first. Letter case and a plural's `s` make no new term."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    problems: dict[str, set[int]] = defaultdict(set)
    for number, words in enumerate(keywords):
        names = (read_name(word.replace("_", " ")) for word in words)
        for name in [name for name in names if 0 < len(name) <= _LONGEST_TERM][:MOST_KEYWORDS]:
            spellings[fold(name)][name] += 1
            problems[fold(name)].add(number)
    forms: dict[str, list[str]] = {}
    for key in sorted(spellings):
        singular = key.removesuffix("s")
        forms.setdefault(singular if singular in forms else key, []).append(key)
    terms = []
    for keys in forms.values():
        name, *aliases = (spellings[key].most_common(1)[0][0] for key in keys)
        terms.append(Term(name, tuple(aliases), frozenset(number for key in keys for number in problems[key])))
    return sorted(terms, key=lambda term: (-len(term.problems), term.name))


def propose_pairs(terms: Sequence[Term], partners: int, embedder: Embeddings) -> list[tuple[Term, Term]]:
    """Each term with a few partners, in turn the one that shares most problems with it and the one nearest in meaning.

    The pairs that share most problems come first, and in a pair the commoner term comes first.
    """
    if len(terms) < 2:
        return []
    rows_in = defaultdict(list)
    for row, term in enumerate(terms):
        for problem in term.problems:
            rows_in[problem].append(row)
    names = TextVectors([term.name for term in terms], embedder)
    pairs: dict[tuple[int, int], int] = {}
    for row, term in enumerate(terms):
        shared = Counter(other for problem in term.problems for other in rows_in[problem] if other != row)
        together = sorted(shared, key=lambda other: (-shared[other], other))
        nearest = names.nearest(names.vectors[row], partners + 20)
        # Rounded, so that a restart breaks ties in the same way and asks about the same pairs.
        near = sorted((-round(cosine, 4), other) for other, cosine in nearest)
        in_turn = itertools.chain(*itertools.zip_longest(together, (other for _, other in near if other != row)))
        for other in list(dict.fromkeys(other for other in in_turn if other is not None))[:partners]:
            pairs[min(row, other), max(row, other)] = shared[other]
    return [(terms[first], terms[second]) for first, second in sorted(pairs, key=lambda pair: (-pairs[pair], pair))]
