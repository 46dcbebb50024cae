"""A build's questions to the model. Each usable reply is saved as it arrives, so that none is paid for twice."""

import hashlib
import json
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.language import Language
from kemrp.core.settings import Options
from kemrp.core.solution import Usage
from kemrp.core.threads import as_they_end
from kemrp.models.chat import Chat, Request
from kemrp.prompts.reply_parsing import Reply, read_reply
from kemrp.prompts.templates import Prompt

FORMAT = 1
MOST_FAILURES_IN_A_ROW = 10
_FIRST_WORDINGS = {"07f094b3", "193d33a8", "35ee14ba", "9920647d", "aed884c8", "b9e030b1", "d1d4d226", "f702539b"}
"""The prompts of the first release, whose saved replies have no wording in their keys."""
_log = logging.getLogger("kemrp")


class Subject(NamedTuple):
    """What one question is about."""

    language: Language
    values: dict[str, str]
    choices: Sequence[str] = ()


class Asker:
    def __init__(self, chat: Chat, options: Options, journal: Path) -> None:
        self.chat, self._options, self._journal = chat, options, journal
        self.usage = Usage()
        self.reused = 0
        self.failures: list[str] = []
        self._lock, self._wording_of = threading.Lock(), cache(_wording)
        try:
            journal.parent.mkdir(parents=True, exist_ok=True)
            journal.touch()
            self._saved = _read_journal(journal)
        except OSError as error:
            raise InputError(f"Cannot write {journal}: {error.strerror}.") from None

    def ask_all(self, stage: str, prompt: Prompt[Reply], subjects: Sequence[Subject]) -> list[Reply | None]:
        """The replies in order, with None for a call that failed. Stops when the model keeps failing."""
        replies = [self._saved_reply(prompt, subject) for subject in subjects]
        to_ask = [number for number, reply in enumerate(replies) if reply is None]
        self.reused += (saved := len(subjects) - len(to_ask))
        _log.info("%s: %d to ask%s.", stage, len(to_ask), f", {saved} already answered" if saved else "")
        in_a_row = 0
        outcomes = as_they_end(lambda number: self._ask(prompt, subjects[number]), to_ask, self.chat.profile.at_once)
        for done, (number, outcome) in enumerate(outcomes, saved + 1):
            try:
                replies[number], in_a_row = outcome.result(), 0
            except ModelError as error:
                in_a_row += 1
                if isinstance(error, AccessError) or in_a_row in (MOST_FAILURES_IN_A_ROW, len(subjects)):
                    raise type(error)(f"{error} The same command goes on from here.") from None
                self.failures.append(str(error))
            _log.info("%s: %d of %d", stage, done, len(subjects), extra={"passing": True})
        return replies

    def _key(self, prompt: Prompt[Reply], subject: Subject) -> str:
        asked: list[object] = [str(self.chat.choice), prompt.name, subject.language, subject.values]
        if (wording := self._wording_of(prompt, subject.language)) not in _FIRST_WORDINGS:
            asked.append(wording)
        return _digest(asked)

    def _saved_reply(self, prompt: Prompt[Reply], subject: Subject) -> Reply | None:
        with suppress(KeyError, ValueError):
            return prompt.reply.model_validate(self._saved[self._key(prompt, subject)])
        return None

    def _ask(self, prompt: Prompt[Reply], subject: Subject) -> Reply:
        key, question = self._key(prompt, subject), prompt.question(subject.language, subject.choices, **subject.values)
        request = Request.under(self._options, **question.request_fields())
        completion = self.chat.complete(request, self.usage)
        reply = read_reply(completion.text, prompt.reply, completion.cut_off)
        entry = json.dumps({"format": FORMAT, "key": key, "reply": reply.model_dump()}, ensure_ascii=False)
        # The line break comes first, to end a line that a kill left unfinished.
        with self._lock, self._journal.open("a", encoding="utf-8") as file:
            file.write(f"\n{entry}")
        return reply


def _wording(prompt: Prompt[Any], language: Language) -> str:
    """It changes with the template and the pattern, so that an edited prompt is asked again."""
    return _digest([*prompt.sources(language), prompt.pattern_for(language)])[:8]


def _digest(values: list[Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def _read_journal(path: Path) -> dict[str, object]:
    """A damaged line only costs its call again."""
    saved = {}
    with path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                if entry["format"] == FORMAT:
                    saved[entry["key"]] = entry["reply"]
    return saved
