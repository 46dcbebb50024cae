"""Finding names, aliases and cues in a text."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import snowballstemmer

from kemrp.core.language import HAN
from kemrp.kg.concepts import ConceptGraph, fold

_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|{HAN.pattern}|(?:(?!{HAN.pattern})[^\W\d_])+|[#%+*/=<>^°√π×÷]")
_NUMBER_WORDS = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelv|fifteen|twenti|thirti|forti|fifti|one"
_ANY_NUMBER = rf"(?:\d\S*(?: / \d\S*)?|{_NUMBER_WORDS}|[一二两三四五六七八九十](?: [一二三四五六七八九十百千]){{0,4}})"


@lru_cache(65_536)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word)) if word.isascii() and word.isalpha() else word


def tokens(text: str) -> list[str]:
    """Stemmed words, numbers, signs and single Chinese characters."""
    return [_stem(token) for token in _TOKEN.findall(fold(text))]


@dataclass(frozen=True)
class Phrase:
    """A wording of a concept. In a cue, `...` stands for a gap and `#` for any number."""

    concept: str
    kind: Literal["name", "alias", "cue"]
    text: str
    pieces: tuple[tuple[str, ...], ...]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(token for piece in self.pieces for token in piece) - {"#"}

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        bodies = (" ".join(_ANY_NUMBER if token == "#" else re.escape(token) for token in piece) for piece in self.pieces)
        return [re.compile(f"(?<= ){body}(?= )") for body in bodies]

    def span(self, spaced_tokens: str) -> tuple[int, int] | None:
        """Each piece is sought after the one before, so the time stays linear in the text."""
        spans = [(0, 0)]
        for pattern in self._patterns:
            if not (found := pattern.search(spaced_tokens, spans[-1][1])):
                return None
            spans.append(found.span())
        return spans[1][0], spans[-1][1]


class Wordings:
    def __init__(self, graph: ConceptGraph) -> None:
        phrases = []
        for name, concept in graph.concepts.items():
            phrases.append(_phrase(name, "name", name))
            phrases += (_phrase(name, "alias", alias) for alias in concept.aliases)
            phrases += (_phrase(name, "cue", cue) for cue in concept.cues)
        uses = Counter(word for phrase in phrases for word in phrase.words)
        self._by_rarest_word: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in phrases:
            if phrase.words:
                self._by_rarest_word[min(phrase.words, key=lambda word: (uses[word], word))].append(phrase)

    def find(self, text: str) -> list[Phrase]:
        """The phrases in the text, but for a name that is only part of a longer one (圆 in 圆柱)."""
        words = tokens(text)
        present, spaced = set(words), f" {' '.join(words)} "
        candidates = (phrase for word in sorted(present) for phrase in self._by_rarest_word.get(word, ()))
        spans = {phrase: span for phrase in candidates if phrase.words <= present and (span := phrase.span(spaced))}
        names = {span for phrase, span in spans.items() if phrase.kind != "cue"}
        return [
            phrase
            for phrase, (start, end) in spans.items()
            if phrase.kind == "cue" or not any(a <= start and end <= b and b - a > end - start for a, b in names)
        ]


def _phrase(concept: str, kind: Literal["name", "alias", "cue"], text: str) -> Phrase:
    pieces = fold(text).split("...") if kind == "cue" else [text]
    return Phrase(concept, kind, text, tuple(filter(None, (tuple(tokens(piece)) for piece in pieces))))
