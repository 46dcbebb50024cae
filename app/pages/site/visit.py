"""One request: who sent it and what with, and the kinds of reply to it."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar
from urllib.parse import quote, urlsplit

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from kemrp.classroom.book.database import Book
from kemrp.classroom.errors import TranslatableError
from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.core.messages import translatable
from kemrp.kg.concepts import ConceptGraph
from kemrp.pages.rendering import render
from kemrp.pages.site.jobs import Job, Jobs
from kemrp.solver import Solver

Read = TypeVar("Read")
_LANGUAGES: dict[str | None, Language] = {"en": "en", "zh": "zh"}


class Upload(NamedTuple):
    name: str
    content: bytes

    @property
    def title(self) -> str:
        return PurePath(self.name).stem[:150]

    def read(self, reader: Callable[[Path], Read]) -> Read:
        """The readers take a path. Their errors name the file as its owner knows it."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, re.sub(r"[^\w.-]+", "_", PurePath(self.name).name[-60:]).lstrip(".") or "file")
            path.write_bytes(self.content)
            try:
                return reader(path)
            except InputError as error:
                raise InputError(str(error).replace(str(path), self.name)) from None


@dataclass
class Visit:
    request: Request
    form: FormData
    solver: Solver
    book: Book
    jobs: Jobs
    is_teacher: bool
    browser: str
    """A random name in a cookie, which keeps one pupil's solves from another."""
    typed_language: Language | None = None
    """That of the problem or question that the page is about."""

    @property
    def chosen_language(self) -> Language | None:
        """The language that the person picked. Until then, a solution's page follows its problem."""
        return _LANGUAGES.get(self.request.query_params.get("lang") or self.request.cookies.get("kemrp-lang"))

    @property
    def language(self) -> Language:
        usual: Language = "zh" if self.request.headers.get("accept-language", "").startswith("zh") else "en"
        return self.chosen_language or self.typed_language or usual

    @property
    def hidden(self) -> bool:
        """Whether solutions are left out of the pages."""
        return self.request.cookies.get("kemrp-hidden") == "yes"

    @property
    def from_htmx(self) -> bool:
        return "hx-request" in self.request.headers

    def graph(self, language: Language) -> ConceptGraph:
        return self.solver._toolkit().resources.graph(language)

    def text(self, field: str) -> str:
        value = self.form.get(field, "")
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def number(self, field: str) -> float:
        try:
            return float(self.text(field))
        except ValueError:
            raise TranslatableError(translatable("Type a number.")) from None

    def upload(self, field: str) -> Upload | None:
        file = self.form.get(field)
        return Upload(file.filename, file.file.read()) if isinstance(file, UploadFile) and file.filename else None

    def page(self, template: str, job: Job | None = None, /, **values: object) -> Response:
        """When the job that the page was waiting for has made another page, the browser goes there."""
        if job and job.has_ended and job.address and self.from_htmx:
            return self.go(job.address)
        return HTMLResponse(render(f"site/{template}", self.language, visit=self, job=job, **values))

    def go(self, address: str) -> Response:
        return Response(headers={"HX-Redirect": address}) if self.from_htmx else RedirectResponse(address, 303)

    def back(self) -> Response:
        """To the page that sent the form, as it now stands."""
        sender = urlsplit(self.request.headers.get("referer", ""))
        return RedirectResponse("/" + sender.path.lstrip("/\\") + (sender.query and f"?{sender.query}"), 303)


def download(title: str, suffix: str, content: str | bytes) -> Response:
    """A page opens in the browser, to be printed, unless its link says to save it."""
    name = quote((re.sub(r"\W+", "-", title[:40]).strip("-") or "kemrp") + suffix)
    is_page = suffix.endswith(".html")
    headers = {"Content-Disposition": f"{'inline' if is_page else 'attachment'}; filename*=UTF-8''{name}"}
    return Response(content, media_type="text/html" if is_page else "application/octet-stream", headers=headers)


def table_download(title: str, suffix: str, write: Callable[[Path], None]) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, f"table{suffix}"))
        return download(title, suffix, path.read_bytes())
