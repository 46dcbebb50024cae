"""The terminal: a problem from standard input, results to standard output, progress to standard error."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.problem import clean_problem

_FIRST_LOGGED_SECOND = 2
_SECONDS_BETWEEN_LOGGED = 15
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def read_problem(argument: str) -> str:
    return clean_problem(read_input(argument, "problem", limits.PROBLEM_CHARACTERS))


def read_input(argument: str, name: str, characters: int) -> str:
    """The argument, or standard input if it is `-`."""
    if argument != "-":
        return argument
    from kemrp.core.io.files import decode

    most = 4 * characters + 1024  # Bytes: up to four a character, and room for blank lines around the text.
    if len(content := sys.stdin.buffer.read(most + 1)) > most:
        raise InputError(f"The {name} is too long: the limit is {characters:,} characters.")
    return decode(content, "Standard input")


def say(text: str, *, err: bool = False) -> None:
    """Print text from a model or a file, without the control characters that would command the terminal."""
    Progress.clear()
    typer.echo(_CONTROL.sub("\ufffd", text), err=err)


class Progress(logging.Handler):
    """Prints the package's log. On a terminal, a record marked `passing` is overwritten by the next."""

    passing_lines = True

    def emit(self, record: logging.LogRecord) -> None:
        passing, text = getattr(record, "passing", False), record.getMessage()
        if passing and not (Progress.passing_lines or getattr(record, "always", False)):
            return
        seconds = getattr(record, "seconds", 0)
        is_due = seconds == _FIRST_LOGGED_SECOND or seconds % _SECONDS_BETWEEN_LOGGED == 0
        if not sys.stderr.isatty() and not is_due:  # A log needs no line for every second of a wait.
            return
        if passing and sys.stderr.isatty():
            self.clear()
            typer.echo(f"{_CONTROL.sub('', text)}…\r", nl=False, err=True)
        else:
            say(f"warning: {text}" if record.levelno >= logging.WARNING else text, err=True)

    @staticmethod
    def clear() -> None:
        if sys.stderr.isatty():
            typer.echo("\x1b[K", nl=False, err=True)


@contextmanager
def no_passing_lines() -> Iterator[None]:
    """For a command that solves many problems and has a progress display of its own."""
    Progress.passing_lines = False
    try:
        yield
    finally:
        Progress.passing_lines = True


class StepPrinter:
    """Shows each line of a solution on standard error as the model finishes it."""

    def __init__(self) -> None:
        self._reply, self._shown = "", 0

    def add(self, token: str) -> None:
        """An empty token stands for the start of another stage."""
        self._reply += token
        lines = self._reply.split("\n")[: -1 if token else None]
        for line in filter(str.strip, lines[self._shown :]):
            say(f"  │ {line}", err=True)
        self._reply, self._shown = (self._reply, len(lines)) if token else ("", 0)
