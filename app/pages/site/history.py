"""The solves that the site keeps in memory, and the files that each offers."""

import re
import secrets
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.pages.rendering import pupils_page, saved_page, worksheet_page
from kemrp.problems.reader import Reading
from kemrp.traces.spans import Trace
from kemrp.worksheets.table import write_answers

_KEPT = 50


@dataclass
class Solved:
    title: str
    traces: list[Trace]
    reading: Reading | None = None
    """Set for a worksheet that was solved here."""
    name: str = field(default_factory=lambda: secrets.token_urlsafe(6))

    @property
    def problem(self) -> str:
        """What the box is filled with."""
        return self.traces[0].problem if len(self.traces) == 1 and not self.reading else ""

    def page(self, language: Language | None, hidden: bool = False) -> str:
        if self.reading:
            return worksheet_page(self.traces, self.title, self.reading, language, hidden)
        return saved_page(self.traces, self.title, language, hidden)

    def file(self, kind: str, language: Language | None, hidden: bool) -> tuple[str, bytes]:
        """A download's name and content."""
        stem = re.sub(r"\W+", "-", self.title[:40]).strip("-") or "solution"
        if kind == "page":
            return f"{stem}.html", self.page(language, hidden).encode()
        if kind == "pupils":
            suffix = "学生用" if (language or self.traces[0].language) == "zh" else "for-pupils"
            return f"{stem}-{suffix}.html", pupils_page(
                self.traces, "" if self.problem else self.title, language
            ).encode()
        if kind == "trace":
            lines = "".join(f"{trace.model_dump_json()}\n" for trace in self.traces)
            return f"{stem}.{'json' if self.problem else 'jsonl'}", lines.encode()
        with tempfile.TemporaryDirectory() as folder:
            write_answers(path := Path(folder, "answers.xlsx"), self.traces)
            return f"{stem}.xlsx", path.read_bytes()


class History:
    def __init__(self) -> None:
        self._solves: dict[str, Solved] = {}

    def add(self, solved: Solved) -> Solved:
        self._solves = dict([*self._solves.items(), (solved.name, solved)][-_KEPT:])
        return solved

    def named(self, name: str) -> Solved:
        if not (solved := self._solves.get(name)):
            raise InputError("This solve is no longer kept.")
        return solved

    def listed(self) -> list[dict[str, str]]:
        return [{"name": name, "title": solved.title[:80]} for name, solved in reversed(self._solves.items())]
