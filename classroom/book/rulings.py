"""Making a ruling, undoing one, and keeping them when a class is marked again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from sqlite3 import Connection

from kemrp.classroom.book.assignments import Assignment, add_rulings, marks_of, rescore
from kemrp.classroom.errors import TranslatableError
from kemrp.classroom.marks import NO_ANSWER, Answer, ClassMarks, Question, Ruling, plain_number
from kemrp.core import limits
from kemrp.core.messages import translatable
from kemrp.kg.concepts import fold
from kemrp.maths.answers.grading import compare_answers

Answers = Mapping[str, Mapping[str, Answer]]
"""By pupil, and then by the question's id."""


def question_in(marks: ClassMarks, name: str) -> Question:
    """`Q2a` finds `2(a)`."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, fold(text))).removeprefix("q")

    found = [each for each in marks.questions if each.id == name]
    found = found or [each for each in marks.questions if bare(each.id) == bare(name)]
    if len(found) != 1:
        message = translatable("“{title}” has no question {name}. It has: {ids}.")
        ids = ", ".join(each.id for each in marks.questions)
        raise TranslatableError(message, title=marks.title, name=name, ids=ids)
    return found[0]


def groups_answering(marks: ClassMarks, question: Question, text: str) -> list[str]:
    """The groups in which someone wrote this; or else the one group whose answer has its value."""
    answers = [given[question.id].answer for given in marks.marks.values()]
    typed = (each for each in answers if fold(text) in map(fold, (each.text, each.response.working or each.text)))
    if groups := list(dict.fromkeys(each.group for each in typed)):
        return groups
    shown = {each.group: each.text for each in answers if each.verdict != "blank"}
    same = [group for group, each in shown.items() if compare_answers(each, text, question.text).verdict == "same"]
    if len(same) != 1:
        message = translatable("“{text}” is not one of the answers to question {id}, which are: {answers}.")
        listed = " | ".join(shown[group][:40] for group in (same or list(shown))[:30])
        raise TranslatableError(message, text=text, id=question.id, answers=listed)
    return same


def rule(
    db: Connection,
    assignment: Assignment,
    question_id: str,
    points: float,
    comment: str = "",
    *,
    group: str = "",
    pupil: str | None = None,
) -> ClassMarks:
    """Gives the points to a group of equal answers, or to one pupil, and returns the marks that follow."""
    question = question_in(marks := marks_of(db, assignment), question_id)
    if not 0 <= points <= question.points:
        message = translatable("Question {id} is worth from 0 to {most} points.")
        raise TranslatableError(message, id=question.id, most=plain_number(question.points))
    if len(comment) > limits.WORKING_CHARACTERS:
        message = translatable("The comment is too long: the limit is {most:,} characters.")
        raise TranslatableError(message, most=limits.WORKING_CHARACTERS)
    answers = ((name, given[question.id].answer) for name, given in marks.marks.items())
    answer = next((each for name, each in answers if (name == pupil if pupil else each.group == group)), None)
    if not answer:
        raise TranslatableError(translatable("“{title}” has no such answer."), title=marks.title)
    comment = comment.strip().encode(errors="replace").decode()
    share = points / question.points if question.points else 1
    ruling = Ruling(question.id, "" if pupil else group, pupil or None, share, comment, answer.verdict)
    add_rulings(db, assignment, [ruling])
    return rescore(db, assignment.id, question.id)


def undo(
    db: Connection, assignment: Assignment, question_id: str, *, group: str = "", pupil: str | None = None
) -> ClassMarks:
    """Takes back the latest ruling for the group or the pupil. The one before it, if any, counts again."""
    undone = db.execute(
        """DELETE FROM rulings WHERE id = (
            SELECT max(rulings.id) FROM rulings LEFT JOIN pupils ON pupils.id = pupil_id
            WHERE assignment_id = ? AND question = ? AND answer_group = ? AND name IS ?)""",
        [assignment.id, question_id, "" if pupil else group, pupil or None],
    )
    if not undone.rowcount:
        raise TranslatableError(translatable("There is no ruling to undo."))
    return rescore(db, assignment.id, question_id)


def carried_over(rulings: list[Ruling], before: Answers, after: Answers) -> Iterator[Ruling]:
    """The rulings for the same answers as before, whose groups a mended key may have split or joined.

    A ruling on an answer that its pupil has since replaced is dropped. Those for groups come first, so that a pupil's
    own ruling stays the later one.
    """
    moves, origins = defaultdict(list), defaultdict(set)
    for question in {ruling.question for ruling in rulings}:
        for pupil, given in before.items():
            old, new = given.get(question, NO_ANSWER), after[pupil].get(question, NO_ANSWER)
            if old.response == new.response:
                moves[question, old.group].append((pupil, new.group))
                origins[question, new.group].add(old.group)
    for ruling in (each for each in rulings if not each.pupil):
        members = moves[ruling.question, ruling.group]
        for group in dict.fromkeys(group for _, group in members):
            if len(origins[ruling.question, group]) == 1:
                yield ruling._replace(group=group)
            else:  # Others have joined the group, and the teacher never ruled on them.
                yield from (ruling._replace(group="", pupil=pupil) for pupil, new in members if new == group)
    unchanged = {(question, pupil) for (question, _), members in moves.items() for pupil, _ in members}
    yield from (each for each in rulings if (each.question, each.pupil) in unchanged)
