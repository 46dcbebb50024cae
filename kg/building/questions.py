"""A build's questions to the model. Each usable reply is saved as it arrives, so that none is paid for twice."""

import hashlib
import json
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.language import Language
from kemrp.core.settings import Options
from kemrp.core.solution import Usage
from kemrp.models.chat import Chat, Request
from kemrp.prompts.reply_parsing import Reply, read_reply
from kemrp.prompts.templates import Prompt

FORMAT = 1
MOST_FAILURES_IN_A_ROW = 10
_log = logging.getLogger("kemrp")


class Question(NamedTuple):
    language: Language
    pattern: str
    values: dict[str, str]


class Asker:
    def __init__(self, chat: Chat, options: Options, journal: Path) -> None:
        self.chat, self._options, self._journal = chat, options, journal
        self.usage = Usage()
        self.reused = 0
        self.failures: list[str] = []
        self._lock = threading.Lock()
        try:
            journal.parent.mkdir(parents=True, exist_ok=True)
            journal.touch()
            self._saved = _read_journal(journal)
        except OSError as error:
            raise InputError(f"Cannot write {journal}: {error.strerror}.") from None

    def ask_all(self, stage: str, prompt: Prompt[Reply], questions: Sequence[Question]) -> list[Reply | None]:
        """The replies in order, with None for a call that failed. Stops when the model keeps failing."""
        saved = sum(self._key(prompt.name, question) in self._saved for question in questions)
        self.reused += saved
        _log.info("%s: %d to ask%s.", stage, len(questions) - saved, f", {saved} already answered" if saved else "")
        replies: list[Reply | None] = []
        in_a_row = 0
        pool = ThreadPoolExecutor(self.chat.parallel_calls)
        try:
            for outcome in [pool.submit(self._ask, prompt, question) for question in questions]:
                try:
                    replies.append(outcome.result())
                    in_a_row = 0
                except ModelError as error:
                    in_a_row += 1
                    if isinstance(error, AccessError) or in_a_row in (MOST_FAILURES_IN_A_ROW, len(questions)):
                        raise type(error)(f"{error} The same command goes on from here.") from None
                    self.failures.append(str(error))
                    replies.append(None)
                if len(replies) > saved:
                    _log.info("%s: %d of %d", stage, len(replies), len(questions), extra={"passing": True})
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return replies

    def _key(self, prompt: str, question: Question) -> str:
        asked = json.dumps([str(self.chat.choice), prompt, question.language, question.values], sort_keys=True)
        return hashlib.sha256(asked.encode()).hexdigest()[:32]

    def _ask(self, prompt: Prompt[Reply], question: Question) -> Reply:
        key = self._key(prompt.name, question)
        with suppress(KeyError, ValueError):
            return prompt.reply.model_validate(self._saved[key])
        request = Request(
            messages=prompt.messages(question.language, **question.values),
            name=f"{prompt.name} call",
            json_only=True,
            pattern=question.pattern,
            temperature=self._options.temperature,
            max_tokens=self._options.max_tokens,
            timeout=self._options.timeout,
        )
        completion = self.chat.complete(request, self.usage)
        reply = read_reply(completion.text, prompt.reply, completion.cut_off)
        entry = json.dumps({"format": FORMAT, "key": key, "reply": reply.model_dump()}, ensure_ascii=False)
        # The line break comes first, to end a line that a kill left unfinished.
        with self._lock, self._journal.open("a", encoding="utf-8") as file:
            file.write(f"\n{entry}")
        return reply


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
