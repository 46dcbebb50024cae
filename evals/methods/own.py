"""A researcher's own method: `function(problem, ask)` returns the answer, and `ask` calls the model."""

import hashlib
import inspect
import runpy
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.messages import convert_to_messages

from kemrp.core.errors import InputError, KemrpError, ModelError, ReplyError
from kemrp.evals.methods.attempts import Attempt, Stopped
from kemrp.prompts.baselines import COT
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.templates import Question


class OwnMethod(NamedTuple):
    source: str
    """As the user wrote it."""
    function: Callable[..., object]

    @property
    def code_hash(self) -> str:
        """Of its whole file, which holds its prompts."""
        file = Path(inspect.getsourcefile(inspect.unwrap(self.function)) or "")
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()

    def run(self, attempt: Attempt) -> None:
        def ask(prompt: Any, *, temperature: float | None = None, max_tokens: int | None = None) -> str:
            messages = convert_to_messages([prompt] if isinstance(prompt, str) else prompt)
            given = {"temperature": temperature, "max_tokens": max_tokens}
            fields = {name: value for name, value in given.items() if value is not None}
            reply = attempt.complete(Question(COT, messages, None), **fields)
            return read_text(reply.text, reply.cut_off)

        try:
            answer = self.function(attempt.result.problem, ask)
        except (ModelError, Stopped):
            raise
        except Exception as error:  # A fault in the method must not pass for a wrong answer.
            raise KemrpError(f"{self.source} failed on problem {attempt.result.id}: {error!r}.") from error
        if answer is None or not str(answer).strip():
            raise ReplyError(f"{self.source} gave no answer.", "empty")
        attempt.result.answer = attempt.result.stated_answer = str(answer).strip()


def load_method(source: str) -> OwnMethod:
    """From `module:function`, with the module in the current folder or installed, or from `file.py:function`."""
    module, _, name = source.rpartition(":")
    sys.path += [] if str(Path.cwd()) in sys.path else [str(Path.cwd())]
    try:
        names = runpy.run_path(module) if module.endswith(".py") else vars(import_module(module))
    except Exception as error:
        raise InputError(f"Cannot load the method {source}: {error!r}.") from None
    try:
        inspect.signature(names[name]).bind("problem", "ask")
    except (KeyError, TypeError):
        raise InputError(f"{module} has no function {name}(problem, ask).") from None
    return OwnMethod(source, names[name])
