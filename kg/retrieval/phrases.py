"""Finding names, aliases and cues in a text."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kemrp.core.language import HAN
from kemrp.kg.concepts import ConceptGraph, fold
from kemrp.kg.retrieval.words import NUMBER, tokens

Kind = Literal["name", "alias", "cue"]
Span = tuple[int, int]


@dataclass(frozen=True)
class Phrase:
    """A wording of a concept. In a cue, `...` stands for a gap and `#` for any number."""

    concept: str
    kind: Kind
    text: str
    pieces: tuple[tuple[str, ...], ...]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(token for piece in self.pieces for token in piece) - {"#"}

    @cached_property
    def length(self) -> float:
        """In words, of which a Chinese character is half."""
        return sum(0.5 if HAN.match(word) else 1 for word in self.words)

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        bodies = (" ".join(NUMBER if token == "#" else re.escape(token) for token in piece) for piece in self.pieces)
        return [re.compile(f"(?<= ){body}(?= )") for body in bodies]

    def is_in(self, spaced_tokens: str) -> bool:
        """Each piece is sought after the one before, so the time stays linear in the text."""
        end = 0
        for pattern in self._patterns:
            if not (found := pattern.search(spaced_tokens, end)):
                return False
            end = found.end()
        return True

    def spans(self, spaced_tokens: str) -> list[Span]:
        """Each place in the text where this name or alias occurs."""
        return [found.span() for found in self._patterns[0].finditer(spaced_tokens)]


class Wordings:
    def __init__(self, graph: ConceptGraph) -> None:
        # Wordings of a concept that read alike are one piece of evidence.
        distinct: dict[tuple[str, tuple[tuple[str, ...], ...]], Phrase] = {}
        for name, concept in graph.concepts.items():
            kinds: dict[Kind, tuple[str, ...]] = {"name": (name,), "alias": concept.aliases, "cue": concept.cues}
            for phrase in (_phrase(name, kind, text) for kind, texts in kinds.items() for text in texts):
                # A cue that repeats the name replaces it, since a cue also matches inside longer names.
                if phrase.words and (phrase.kind == "cue" or (name, phrase.pieces) not in distinct):
                    distinct[name, phrase.pieces] = phrase
        self.phrases = list(distinct.values())
        uses = Counter(word for phrase in self.phrases for word in phrase.words)
        self._by_rarest_word: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in self.phrases:
            self._by_rarest_word[min(phrase.words, key=lambda word: (uses[word], word))].append(phrase)

    def find(self, text: str) -> list[Phrase]:
        """The phrases in the text, except a name that is only part of a longer one (圆 in 圆柱)."""
        words, folded = tokens(text), fold(text)
        present, spaced = set(words), f" {' '.join(words)} "
        candidates = (phrase for word in sorted(present) for phrase in self._by_rarest_word.get(word, ()))
        found = [phrase for phrase in candidates if phrase.words <= present and phrase.is_in(spaced)]
        spans = {phrase: phrase.spans(spaced) for phrase in found if phrase.kind != "cue"}
        outermost = _outermost({span for places in spans.values() for span in places})
        return [
            phrase
            for phrase in found
            if phrase.kind == "cue" or (outermost.intersection(spans[phrase]) and _as_written(phrase, folded))
        ]


def _phrase(concept: str, kind: Kind, text: str) -> Phrase:
    pieces = re.split(r"\.{3,}", fold(text)) if kind == "cue" else [text]
    return Phrase(concept, kind, text, tuple(filter(None, (tuple(tokens(piece)) for piece in pieces))))


def _outermost(spans: set[Span]) -> set[Span]:
    kept, reach = set(), 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reach:
            kept.add((start, end))
            reach = end
    return kept


def _as_written(phrase: Phrase, folded_text: str) -> bool:
    """A name of one English word may be plural but not in another form: `round` is not `rounding`."""
    word = fold(phrase.text)
    if not word.isalpha() or HAN.search(word):
        return True
    return re.search(rf"{word.removesuffix('s').removesuffix('y')}(?:y|ies|e?s)?(?![a-z])", folded_text) is not None
