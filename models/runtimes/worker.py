"""The model's own process, so that neither a crash nor running out of memory ends the caller's program.

It reads the model's folder and answers `ready`. Then it reads `[number, order]`, or `[number, null]` to cancel, and
writes `[number, piece]`. It ends when its input closes, as when the caller is killed.
"""

import json
import os
import signal
import sys
import threading
from dataclasses import asdict
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any
from weakref import WeakValueDictionary

from kemrp.models.runtimes.batch import Batch
from kemrp.models.runtimes.protocol import Order, Piece
from kemrp.models.runtimes.reply import Reply
from kemrp.models.runtimes.transformer import Transformer
from kemrp.models.runtimes.vocabulary import Vocabulary


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops a reply, and the caller may go on.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # What a library prints must not pass for an answer.

    def send(number: int, piece: Piece) -> None:
        print(json.dumps([number, asdict(piece)]), file=answers)

    model = Transformer(folder := Path(json.loads(sys.stdin.readline())))
    vocabulary, batch = Vocabulary(folder, model.architecture.vocabulary_size), Batch(model)
    replies: WeakValueDictionary[int, Reply] = WeakValueDictionary()
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(messages,), daemon=True).start()
    print("ready", file=answers)
    while True:
        while batch.is_idle or not messages.empty():
            number, order = messages.get()
            if order:
                try:
                    reply = Reply(Order(**order), vocabulary, model.architecture.context, partial(send, number))
                except ValueError as error:
                    send(number, Piece(str(error), 0, 0, "refused"))
                else:
                    replies[number] = reply
                    batch.waiting.append(reply)
            elif cancelled := replies.get(number):
                cancelled.has_ended = True
        batch.step()


def _listen(messages: SimpleQueue[Any]) -> None:
    try:
        for line in sys.stdin:
            messages.put(json.loads(line))
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve()
