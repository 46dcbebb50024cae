"""The solves and classes that the site keeps in memory, and the files that each offers."""

import io
import re
import secrets
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from langchain_core.messages import AnyMessage

from kemrp.classroom.marking import ClassMarks
from kemrp.classroom.workbook import write_marks
from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.pages.classes import class_page, pupil_sheets
from kemrp.pages.labels import Words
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
    messages: list[AnyMessage] = field(default_factory=list)
    """The conversation about its one problem."""

    @property
    def offers(self) -> dict[str, object]:
        """Its downloads, and whether it can be asked about."""
        can_ask = bool(self.problem and self.traces[0].solution)
        said = [message.text for message in self.messages[1:]]
        return {"files": ["page", "pupils", "table", "trace"], "canAsk": can_ask, "said": said}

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
        stem = _stem(self.title)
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


@dataclass
class MarkedClass:
    marks: ClassMarks
    name: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    problem = ""

    @property
    def title(self) -> str:
        return self.marks.title

    @property
    def offers(self) -> dict[str, object]:
        return {"files": ["page", "table", "sheets"]}

    def page(self, language: Language | None) -> str:
        return class_page(self.marks, language, editable=True)

    def file(self, kind: str, language: Language | None, hidden: bool) -> tuple[str, bytes]:
        stem = _stem(self.title)
        if kind == "page":
            return f"{stem}.html", class_page(self.marks, language).encode()
        if kind == "sheets":
            with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for name, sheet in pupil_sheets(self.marks, language):
                    archive.writestr(name, sheet)
            return f"{stem}.zip", content.getvalue()
        with tempfile.TemporaryDirectory() as folder:
            write_marks(path := Path(folder, "marks.xlsx"), self.marks, Words(language or self.marks.language))
            return f"{stem}.xlsx", path.read_bytes()


Kept = Solved | MarkedClass


def _stem(title: str) -> str:
    return re.sub(r"\W+", "-", title[:40]).strip("-") or "solution"


class History:
    def __init__(self) -> None:
        self._solves: dict[str, Kept] = {}

    def add(self, solved: Kept) -> Kept:
        self._solves = dict([*self._solves.items(), (solved.name, solved)][-_KEPT:])
        return solved

    def named(self, name: str) -> Kept:
        if not (solved := self._solves.get(name)):
            raise InputError("This solve is no longer kept.")
        return solved

    def listed(self) -> list[dict[str, str]]:
        return [{"name": name, "title": solved.title[:80]} for name, solved in reversed(self._solves.items())]
