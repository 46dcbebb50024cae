"""A class's answers, from a grid of pupils by questions or from a row for each answer."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kemrp.classroom.columns import AnswerColumn, Questions, role_of
from kemrp.classroom.identities import Author, Authors, is_earlier
from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import NoHeaderError, Row, Table, read_sheets
from kemrp.core.language import Language, detect_language
from kemrp.core.messages import translate
from kemrp.kg.concepts import fold
from kemrp.problems.parts import Item

_BLANK = re.compile(r"[-–—_/.?？\s]*|[(（](?:空|跳过)[)）]|n/?a|blank|未作答|未答", re.IGNORECASE)
_IS_WORKING = re.compile(
    r"\n|[\d)%] ?[-+*/×÷x−] ?[\d($][^=]*= ?[-$]?\d[^=]*=|^[^A-Za-z]*[\d)%] ?[-+*/×÷x−] ?[\d($][^=]*="
)
_NO_PUPIL = re.compile(
    r"(?:(?:overall |group |class )?(?:average|mean)|(?:grand )?totals?|(?:answer )?key|(?:correct |right )?answers?"
    r"|max(?:imum)? (?:points|marks?|score)|out of|points possible"
    r"|满分|分值|合计|总计|总?平均分?|(?:标准|参考|正确)?答案|正确率)[:：]?",
    re.IGNORECASE,
)


class Response(NamedTuple):
    answer: str = ""
    working: str = ""


@dataclass
class Responses:
    by_pupil: dict[str, dict[str, Response]] = field(default_factory=dict)
    """Each pupil's responses by the question's id. The second pupil of one name is `Ann (2)`."""
    ids: dict[str, str] = field(default_factory=dict)
    """For the pupils of `by_pupil` who have one: their ID, or else their email address, as it was written."""
    notes: list[str] = field(default_factory=list)
    """All that was not used."""

    def count(self) -> int:
        return sum(map(len, self.by_pupil.values()))

    def add(self, pupil: str, question: str, answer: str, working: str) -> None:
        self.by_pupil.setdefault(pupil, {})[question] = _response(answer, working)


class _Submission(NamedTuple):
    """One row."""

    author: Author
    row: int
    responses: dict[str, Response]

    @property
    def is_blank(self) -> bool:
        return not any(map(any, self.responses.values()))


def read_responses(path: Path, items: Sequence[Item], language: Language | None = None) -> Responses:
    """The notes are in `language`, or else in the worksheet's."""
    language = language or statistics.mode([detect_language(item.question) for item in items[:50]] or ["en"])
    reader, failures = _Reader(items, language), list[InputError]()
    for sheet in read_sheets(path):
        try:
            if sheet.hidden:
                raise NoHeaderError(translate("{sheet} is hidden.", language, sheet=sheet.source))
            reader.read(sheet.table(reader.questions.headers, max_rows=limits.CLASS_ANSWERS, may_repeat=True))
        except NoHeaderError as error:
            failures.append(error)
            if any(map(any, sheet.content)):
                reader.notes.append(translate("Not marked: {reason}", language, reason=error))
    if not reader.submissions:
        raise failures[0] if failures else InputError(translate("{file} holds no answers.", language, file=path))
    responses = _by_pupil(reader.submissions, language)
    notes = [*reader.notes, *responses.notes]
    responses.notes = [note.replace(str(path), path.name) for note in notes]  # A page may be passed on.
    return responses


class _Reader:
    def __init__(self, items: Sequence[Item], language: Language) -> None:
        self._items, self._language, self._answers = items, language, 0
        self.questions = Questions(items)
        self._with_numbered_options = [item for item in items if item.letters]
        self._with_text, self._named_in = cache(self.questions.by_text), cache(self._question_in)
        self.submissions: list[_Submission] = []
        self.notes: list[str] = []

    def read(self, table: Table) -> None:
        asked = next((name for name in ("question", "id", "ID", "Id", "no", "No") if name in table.columns), "")
        columns = self.questions.in_columns(table.columns)
        has_answers = bool({"answer", "working"} & set(table.columns))
        if has_answers and (asked == "question" or (not columns and (asked or len(self._items) == 1))):
            self._count(len(table.rows))
            self._read_rows(
                table, {asked, "answer", "working"}, lambda row: self._one_answer(row, asked), is_row_each=True
            )
        elif columns:
            self._count(len(table.rows) * len({column.question for column in columns.values()}))
            used = {*columns, *(column.asked_in for column in columns.values())}
            self._read_rows(table, used, lambda row: self._answers_across(row, columns), is_row_each=False)
        else:
            raise NoHeaderError(
                translate(
                    "No column of {sheet} names a question of the worksheet. Head each with its number ({numbers}) "
                    "or its text. It has: {columns}.",
                    self._language,
                    sheet=table.source,
                    numbers=_some([item.id for item in self._items]),
                    columns=_some(table.columns),
                )
            )

    def _read_rows(
        self, table: Table, used: set[str], answers_in: Callable[[Row], dict[str, Response]], *, is_row_each: bool
    ) -> None:
        others = [name for name in table.columns if name not in used]
        authors = Authors(table, others, is_row_each)
        no_pupil, no_question, before = list(table.above), list[tuple[int, str]](), len(self.submissions)
        for author, row in authors.of_rows():
            line = " ".join(filter(None, row.cells.values()))
            if not re.search(r"\w", line):  # A ruled line.
                continue
            if _NO_PUPIL.fullmatch(
                author.name or author.id or next(filter(None, row.cells.values()))
            ) or _repeats_header(row):
                no_pupil.append((row.number, line))
            elif responses := answers_in(row):
                self.submissions.append(_Submission(author, row.number, self._with_letters(responses)))
            else:
                no_question.append((row.number, line))
        language, sheet = self._language, table.source
        if no_question:
            note = translate(
                "{sheet}: these rows name no question of the worksheet, and are not marked: {rows}.",
                language,
                sheet=sheet,
                rows=_rows(no_question),
            )
            if len(self.submissions) == before:
                raise NoHeaderError(note if len(note) < 500 else f"{note[:500]}…")
            self.notes.append(note)
        if unread := [name for name in others if name not in authors.names and not role_of(name)]:
            self.notes.append(
                translate(
                    "{sheet}: these columns match no question, and are not marked: {columns}.",
                    language,
                    sheet=sheet,
                    columns=_some(unread, len(unread)),
                )
            )
        if no_pupil:
            self.notes.append(
                translate(
                    "{sheet}: these rows are not a pupil's, and are not marked: {rows}.",
                    language,
                    sheet=sheet,
                    rows=_rows(no_pupil),
                )
            )

    def _with_letters(self, responses: dict[str, Response]) -> dict[str, Response]:
        for item in self._with_numbered_options:
            if (given := responses.get(item.id)) and given.answer in item.letters:
                responses[item.id] = given._replace(answer=item.letters[given.answer])
        return responses

    def _one_answer(self, row: Row, asked: str) -> dict[str, Response]:
        question = self._named_in(row.cells.get(asked, ""))
        return {question: _response(row.cells.get("answer", ""), row.cells.get("working", ""))} if question else {}

    def _question_in(self, cell: str) -> str | None:
        cell = re.sub(r"^(\d+)\.0+$", r"\1", cell)  # A column with a gap may be saved as decimals.
        only = self._items[0].id if len(self._items) == 1 and not cell else None
        return self.questions.by_text(cell) or self.questions.by_number(cell) or only

    def _answers_across(self, row: Row, columns: dict[str, AnswerColumn]) -> dict[str, Response]:
        texts: dict[str, list[str]] = {column.question: ["", ""] for column in columns.values()}
        for header, (question, is_working, asked_in) in columns.items():
            question = (asked_in and self._with_text(row.cells[asked_in])) or question
            texts.setdefault(question, ["", ""])[is_working] = row.cells[header]
        return {question: _response(*pair) for question, pair in texts.items()}

    def _count(self, answers: int) -> None:
        self._answers += answers
        if self._answers > limits.CLASS_ANSWERS:
            sentence = translate(
                "The class file has too many answers: the limit is {limit:,}.",
                self._language,
                limit=limits.CLASS_ANSWERS,
            )
            raise InputError(sentence)


def _repeats_header(row: Row) -> bool:
    """As where two exports were pasted together."""
    return sum(cell.casefold() == name.casefold() and not cell.isdigit() for name, cell in row.cells.items()) > 1


def _response(answer: str, working: str) -> Response:
    answer, working = ("" if _BLANK.fullmatch(text) else text for text in (answer, working))
    if not working and _IS_WORKING.search(answer[: limits.WORKING_CHARACTERS]):
        return Response("", answer)
    return Response(answer, working)


def _by_pupil(submissions: Iterable[_Submission], language: Language) -> Responses:
    """Rows with the same name, ID and class are one pupil's.

    A question answered twice is a second submission if the file has IDs or times, and otherwise a namesake's answer.
    """
    responses, labels = Responses(), dict[object, str]()
    answered, namesakes = Counter[object](), Counter[str]()
    counted, dropped = dict[tuple[str, str], _Submission](), dict[str, dict[int, None]]()
    for submission in submissions:
        author = submission.author
        name = author.name or author.id or translate("(row {number})", language, number=submission.row)
        pupil: object = (fold(name), author.id.casefold(), author.group)
        if not author.id and author.time is None:
            answered[pupil, first := next(iter(submission.responses))] += 1
            pupil = pupil, answered[pupil, first]
        if pupil not in labels:
            label = name
            while namesakes[fold(label)]:
                namesakes[fold(name)] += 1
                label = f"{name} ({namesakes[fold(name)]})"
            labels[pupil], namesakes[fold(label)] = label, 1
            if author.id:
                responses.ids[label] = author.id
        label = labels[pupil]
        for question in submission.responses:
            kept = submission
            if earlier := counted.get((label, question)):
                kept, lost = (earlier, submission) if _stands(earlier, submission) else (submission, earlier)
                dropped.setdefault(label, {})[lost.row] = None
            counted[label, question] = kept
            responses.by_pupil.setdefault(label, {})[question] = kept.responses[question]
    responses.notes = [
        translate(
            "{pupil} answered more than once. The latest answers count, and these rows do not: {rows}. "
            "If these are two pupils, give them different names or IDs.",
            language,
            pupil=label,
            rows=", ".join(map(str, rows)),
        )
        for label, rows in dropped.items()
    ]
    if shared := [label for label in responses.by_pupil if namesakes[fold(label)] > 1]:
        responses.notes.append(
            translate(
                "These names come more than once, and each is marked as another pupil: {names}.",
                language,
                names=_some(shared, len(shared)),
            )
        )
    for identifier in [identifier for identifier, count in Counter(responses.ids.values()).items() if count > 1]:
        responses.notes.append(
            translate("The ID {id} comes with different names, and each is marked.", language, id=identifier)
        )
    return responses


def _stands(submission: _Submission, below: _Submission) -> bool:
    """Whether it counts in spite of one further down the file. An attempt that was only opened replaces nothing."""
    if submission.is_blank != below.is_blank:
        return below.is_blank
    return is_earlier(below.author.time or "", submission.author.time or "")


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(name[:60] for name in names[:most]) + ", …" * (len(names) > most)


def _rows(rows: Sequence[tuple[int, str]]) -> str:
    return ", ".join(f"{number} ({text[:30]})" for number, text in rows)
