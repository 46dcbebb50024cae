"""Writing several replies together, which join and leave at any step."""

import time
from collections import deque

from kemrp.models.runtimes.drafting import MOST_DRAFTED, draft
from kemrp.models.runtimes.reply import Reply
from kemrp.models.runtimes.transformer import Transformer

_PROMPT_TOKENS_PER_STEP = 128
"""Enough for full speed, and few enough that a reply can soon be cancelled."""
_USUAL_REPLY = 150
"""Tokens by which replies are expected to grow. Leaving room for them makes it rare that one has to be put back."""
_RECENT_TEXTS = 3


class Batch:
    def __init__(self, model: Transformer) -> None:
        self.waiting: deque[Reply] = deque()
        self._model = model
        self._writing: list[Reply] = []
        """Each is in the model's slot of the same number. The slots after them keep the texts of ended replies."""

    @property
    def is_idle(self) -> bool:
        return not (self.waiting or self._writing)

    def step(self) -> None:
        """Read a part of one prompt, or else write the next token of every reply."""
        self._drop_ended()
        self._fit_the_cache()
        if not self._writing:
            return
        began = time.monotonic()
        served = self._writing
        if (slot := self._slot_with_a_prompt()) is not None:
            served = [self._writing[slot]]
            self._read_prompt(slot)
        elif len(self._writing) > 1:
            self._write_together()
        else:
            self._write_alone()
        for reply in served:
            reply.charge((time.monotonic() - began) / len(served))

    def _drop_ended(self) -> None:
        self.waiting = deque(reply for reply in self.waiting if not reply.has_ended)
        for slot in reversed(range(len(self._writing))):
            if self._writing[slot].has_ended:
                self._model.swap(slot, len(self._writing) - 1)
                self._writing[slot] = self._writing[-1]
                self._writing.pop()

    def _fit_the_cache(self) -> None:
        """Put replies back if the longest has outgrown the slots, or else let the next one in."""
        while len(self._writing) > self._model.slots_for(_longest(self._writing, MOST_DRAFTED)):
            self.waiting.appendleft(self._writing.pop())
        if self.waiting and self._may_join(self.waiting[0]):
            self._join(self.waiting.popleft())
        elif self._writing:
            self._model.make_room(_longest(self._writing, MOST_DRAFTED))

    def _may_join(self, reply: Reply) -> bool:
        """Prompts are read one after another, so that each can take over the start that it shares with the last."""
        has_room = len(self._writing) < self._model.slots_for(_longest([*self._writing, reply], _USUAL_REPLY))
        return has_room and self._slot_with_a_prompt() is None

    def _join(self, reply: Reply) -> None:
        self._writing.append(reply)
        self._model.make_room(_longest(self._writing, MOST_DRAFTED))
        if len(self._writing) == 1:
            self._keep_recent_texts(reply)
        # The last token is always read anew, for its logits.
        shared = [_shared_length(held, reply.tokens[:-1]) for held in self._model.slots]
        self._model.copy(shared.index(max(shared)), len(self._writing) - 1, max(shared))

    def _keep_recent_texts(self, reply: Reply) -> None:
        """Keeps the last few prompts in the cache, since a conversation alternates between a few instructions.

        The reply overwrites the first slot. So a text that it mostly repeats is moved there, or else the oldest.
        """
        recent = self._model.slots[:_RECENT_TEXTS]
        replaced = (slot for slot, held in enumerate(recent) if 2 * _shared_length(held, reply.tokens) >= len(held))
        for slot in reversed(range(next(replaced, len(recent) - 1))):
            self._model.swap(slot, slot + 1)

    def _slot_with_a_prompt(self) -> int | None:
        return next((slot for slot in range(len(self._writing)) if len(self._unread(slot)) > 1), None)

    def _unread(self, slot: int) -> list[int]:
        return self._writing[slot].tokens[len(self._model.slots[slot]) :]

    def _read_prompt(self, slot: int) -> None:
        logits = self._model.read(slot, [self._unread(slot)[:_PROMPT_TOKENS_PER_STEP]])
        if not self._unread(slot):
            self._writing[slot].add_token(logits[0, -1])

    def _write_together(self) -> None:
        logits = self._model.read(0, [reply.tokens[-1:] for reply in self._writing])
        for reply, its_logits in zip(self._writing, logits, strict=True):
            reply.add_token(its_logits[-1])

    def _write_alone(self) -> None:
        """One reply leaves the processor waiting for memory, so there is time to check a guess at the next tokens."""
        (reply,) = self._writing
        guesses = draft(reply.tokens)[: reply.limit - len(reply.tokens) - 1]
        logits = self._model.read(0, [[reply.tokens[-1], *guesses]], scored=1 + len(guesses))
        for its_logits, guess in zip(logits[0], [*guesses, None], strict=True):
            if reply.add_token(its_logits) != guess or reply.has_ended:
                break
        del self._model.slots[0][len(reply.tokens) - 1 :]


def _shared_length(one: list[int], other: list[int]) -> int:
    shortest = min(len(one), len(other))
    return next((place for place in range(shortest) if one[place] != other[place]), shortest)


def _longest(replies: list[Reply], growth: int) -> int:
    return max((min(len(reply.tokens) + growth, reply.limit) for reply in replies), default=0)
