"""Replies written together, against the same replies worked out one token at a time."""

import json
import random
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

from kemrp.models.runtimes import batch as batch_module
from kemrp.models.runtimes import transformer
from kemrp.models.runtimes.batch import Batch
from kemrp.models.runtimes.protocol import Order
from kemrp.models.runtimes.reply import Reply

CONFIG = {"model_type": "llama", "num_hidden_layers": 1, "num_attention_heads": 1, "hidden_size": 2, "vocab_size": 60}
CONFIG |= {"max_position_embeddings": 300, "rms_norm_eps": 0}
VOCABULARY = SimpleNamespace(
    encode=lambda prompt: [int(digit) for digit in prompt],
    end_tokens=[0],
    tokenizer=SimpleNamespace(decode_stream=lambda: SimpleNamespace(step=str)),
)


def next_token(tokens):
    """It depends on every earlier token, and has so few values that guesses are often right."""
    number = zlib.crc32(bytes(map(int, tokens)))
    return 0 if number % 37 == 0 else 1 + number % 2


class Checksums(transformer.Transformer):
    """Keeps each token in the real cache, and answers from what it finds there."""

    tokens_read = steps = 0

    def read(self, first_slot, tokens, scored=1):
        assert len(tokens) == 1 or {len(each) for each in tokens} == {1}
        logits = np.zeros((len(tokens), scored, 60), np.float32)
        self.steps += 1
        for row, new in enumerate(tokens):
            held, cached = self.slots[first_slot + row], self._cache["0.key"][first_slot + row, 0, :, 0]
            assert len(held) + len(new) <= len(cached)
            cached[len(held) : len(held) + len(new)] = new
            held.extend(new)
            self.tokens_read += len(new)
            for place in range(scored):
                logits[row, place, next_token(cached[: len(held) - scored + place + 1])] = 1
        return logits


@pytest.fixture
def model(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_: None)
    return Checksums(tmp_path)


def ask(batch, prompt, max_tokens, timeout=600):
    pieces = []
    order = Order(prompt=prompt, max_tokens=max_tokens, timeout=timeout)
    batch.waiting.append(reply := Reply(order, VOCABULARY, 300, pieces.append))
    return reply, pieces


def finish(batch):
    while not batch.is_idle:
        batch.step()


def written_alone(prompt, max_tokens):
    text = prompt
    while len(text) < min(len(prompt) + max_tokens, 300):
        if not (token := next_token(text)):
            return text[len(prompt) :], "stop"
        text += str(token)
    return text[len(prompt) :], "length"


@pytest.mark.parametrize("seed", range(20))
def test_joining_leaving_guessing_and_a_full_cache_change_no_reply(model, monkeypatch, seed):
    monkeypatch.setattr(transformer, "CACHED_TOKENS", 320)
    monkeypatch.setattr(transformer, "_CAPACITY_STEP", 10)
    monkeypatch.setattr(batch_module, "_USUAL_REPLY", 5)
    monkeypatch.setattr(batch_module, "_PROMPT_TOKENS_PER_STEP", 7)
    chance, batch, asked = random.Random(seed), Batch(model), []
    for _ in range(40):
        prompt = "1212" * chance.choice([0, 1, 1, 3, 70]) + "".join(chance.choices("12", k=chance.randint(1, 9)))
        reply, pieces = ask(batch, prompt, max_tokens := chance.choice([1, 5, 500]))
        for _ in range(chance.choice([0, 0, 1, 9, 40])):
            batch.step()
        if chance.random() < 0.1:
            reply.has_ended = True
        else:
            asked.append((prompt, max_tokens, pieces))
    finish(batch)
    for prompt, max_tokens, pieces in asked:
        assert ("".join(piece.text for piece in pieces), pieces[-1].finish_reason) == written_alone(prompt, max_tokens)
        assert [piece.output_tokens for piece in pieces] == list(range(1, len(pieces) + 1))


def test_sixteen_problems_read_their_instruction_once(model):
    batch = Batch(model)
    for number in range(16):
        ask(batch, "3" * 200 + f"{number:02}", max_tokens=1)
    finish(batch)
    assert model.tokens_read <= 200 + 16 * 2


def test_a_reply_alone_takes_fewer_steps_than_it_has_tokens(model):
    batch, asked = Batch(model), []
    for number in range(1, 9):
        asked.append(ask(batch, f"{number:b}".replace("0", "2"), 200)[1])
        finish(batch)
    assert model.steps < 0.8 * sum(map(len, asked))


def test_only_the_reply_that_is_late_times_out(model):
    batch = Batch(model)
    (_, late), (_, other) = ask(batch, "1" * 200, 9, timeout=-1), ask(batch, "12", 9)
    finish(batch)
    assert (late[-1].finish_reason, other[-1].finish_reason) == ("timeout", written_alone("12", 9)[1])


def test_instructions_that_take_turns_are_each_read_once(model):
    batch = Batch(model)
    for turn in range(4):
        for instruction in "345":
            ask(batch, instruction * 80 + str(turn + 6), 1)
            finish(batch)
    assert model.tokens_read == 3 * 80 + 12
