"""A model's tokens: reading text into them, and the ones that end a reply or fit a pattern."""

import json
from functools import cached_property
from pathlib import Path

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from tokenizers import Tokenizer


class Vocabulary:
    def __init__(self, folder: Path, size: int) -> None:
        self._file, self._size = folder / "tokenizer.json", size
        tokenizer = Tokenizer.from_file(str(self._file))
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        files = [file for name in ("config.json", "generation_config.json") if (file := folder / name).exists()]
        named = [json.loads(file.read_bytes()).get("eos_token_id") for file in files]
        self.end_tokens = sorted({int(token) for each in named if each is not None for token in np.ravel(each)})

    def encode(self, prompt: str) -> list[int]:
        """The chat template has already put in any token that begins a text."""
        return list(self.tokenizer.encode(prompt, add_special_tokens=False).ids)

    def matcher(self, pattern: str) -> LLMatcher:
        matcher = LLMatcher(self._for_patterns, LLMatcher.grammar_from_regex(pattern), log_level=0)
        if matcher.is_error():
            raise ValueError(f"its pattern cannot be read: {matcher.get_error()}")
        return matcher

    @cached_property
    def _for_patterns(self) -> LLTokenizer:
        """It takes a second to build, and most replies have no pattern."""
        return LLTokenizer(self._file.read_text("utf-8"), self._size, self.end_tokens)
