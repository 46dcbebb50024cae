"""A researcher's own method: `function(problem, ask)` returns the answer, and `ask` calls the model."""

import asyncio
import hashlib
import inspect
import runpy
import sys
from collections.abc import Callable, Generator
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import convert_to_messages
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from kemrp.core.errors import InputError, KemrpError, ModelError, ReplyError
from kemrp.core.solution import Usage
from kemrp.evals.methods.attempts import Attempt, Stopped
from kemrp.models.chat import add_usage
from kemrp.prompts.baselines import COT
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.templates import Question


class _Reply(str):
    """Text that an `async` method may also await."""

    def __await__(self) -> Generator[Any, None, str]:
        return asyncio.sleep(0, result=str(self)).__await__()


class _CallCounter(BaseCallbackHandler):
    """Counts the calls that a method makes to LangChain models of its own."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        tokens = getattr(getattr(response.generations[0][0], "message", None), "usage_metadata", None) or {}
        usage = Usage(calls=1, input_tokens=tokens.get("input_tokens", 0), output_tokens=tokens.get("output_tokens", 0))
        add_usage(self._attempt.usage, usage)
        self._attempt.budget.charge(usage, calls=1)


_own_calls: ContextVar[_CallCounter | None] = ContextVar("own_calls", default=None)
register_configure_hook(_own_calls, inheritable=True)


class OwnMethod(NamedTuple):
    source: str
    """As the user wrote it."""
    function: Callable[..., object]

    @property
    def code_hash(self) -> str:
        """The hash of its whole file, which holds its prompts."""
        file = Path(inspect.getsourcefile(inspect.unwrap(self.function)) or "")
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()

    def run(self, attempt: Attempt) -> None:
        def ask(prompt: Any, *, temperature: float | None = None, max_tokens: int | None = None) -> str:
            messages = convert_to_messages([prompt] if isinstance(prompt, str) else prompt)
            given = {"temperature": temperature, "max_tokens": max_tokens}
            fields = {name: value for name, value in given.items() if value is not None}
            counting = _own_calls.set(None)  # The attempt counts this call itself.
            try:
                reply = attempt.complete(Question(COT, messages, None), **fields)
            finally:
                _own_calls.reset(counting)
            return _Reply(read_text(reply.text, reply.cut_off))

        attempt.budget.spend(0)  # Raises if the budget is used up.
        counting = _own_calls.set(_CallCounter(attempt))
        try:
            answer = self.function(attempt.result.problem, ask)
            if inspect.iscoroutine(answer):
                answer = asyncio.run(answer)
        except (ModelError, Stopped):
            raise
        except Exception as error:  # A fault in the method must not pass for a wrong answer.
            raise KemrpError(f"{self.source} failed on problem {attempt.result.id}: {error!r}.") from error
        finally:
            _own_calls.reset(counting)
        if answer is None or not str(answer).strip():
            raise ReplyError(f"{self.source} gave no answer.", "empty")
        attempt.result.answer = attempt.result.stated_answer = str(answer).strip()


def load_method(source: str) -> OwnMethod:
    """From `module:function`, with the module in the current folder or installed, or from `file.py:function`."""
    module, _, name = source.rpartition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        names = runpy.run_path(module) if module.endswith(".py") else vars(import_module(module))
    except Exception as error:
        raise InputError(f"Cannot load the method {source}: {error!r}.") from None
    try:
        inspect.signature(names[name]).bind("problem", "ask")
    except (KeyError, TypeError):
        raise InputError(f"{module} has no function {name}(problem, ask).") from None
    return OwnMethod(source, names[name])
