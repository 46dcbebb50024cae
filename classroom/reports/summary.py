"""What a class made of each question: its groups of equal answers, and its common mistakes."""

from collections import Counter, defaultdict
from typing import NamedTuple

from kemrp.classroom.marks import Answer, ClassMarks, Marked, Outcome, Question, Ruling
from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.maths.answers.grading import compare_answers

FEW = 5
"""A figure that rests on fewer answers than this is marked as weak evidence."""
_MOST_WRONG_ANSWERS = 5
_FEWEST_AGREEING = 3
"""Pupils with one answer against the key, before the key is doubted."""
_ORDER: tuple[Outcome, ...] = ("unsure", "wrong", "right", "blank")


class Group(NamedTuple):
    """Pupils who gave equal answers to a question, with the same verdict."""

    key: str
    members: dict[str, Marked]

    @property
    def verdict(self) -> Outcome:
        return self.example.verdict

    @property
    def example(self) -> Answer:
        """The commonest way of writing it."""
        answers = [each.answer for each in self.members.values()]
        counts = Counter(each.text for each in answers)
        return max(answers, key=lambda each: counts[each.text])

    @property
    def as_written(self) -> dict[str, list[str]]:
        """The pupils by all that they wrote, since equal answers may come with different working or words."""
        pupils = defaultdict(list)
        for pupil, each in self.members.items():
            pupils[" · ".join(filter(None, each.answer.response))].append(pupil)
        return pupils

    @property
    def ruling(self) -> Ruling | None:
        return next((each.ruling for each in self.members.values() if each.ruling and not each.ruling.pupil), None)

    @property
    def is_open(self) -> bool:
        """Whether it still waits for the teacher."""
        return any(each.outcome == "unsure" for each in self.members.values())

    @property
    def is_for_the_teacher(self) -> bool:
        """Whether KEMRP is unsure of it, or has changed its verdict since the teacher ruled."""
        return self.verdict == "unsure" or any(each.is_ruling_stale for each in self.members.values())

    @property
    def cause(self) -> str:
        causes = Counter(each.answer.diagnosis.mistake for each in self.members.values())
        return next((cause for cause, _ in causes.most_common() if cause), "")

    @property
    def suggestion(self) -> str:
        """The model's guess, where no cause was found."""
        guesses = (each.answer.diagnosis.suggestion for each in self.members.values())
        return "" if self.cause else next(filter(None, guesses), "")

    def explanation(self, language: Language) -> str:
        """Why the answer is wrong, as far as that is known."""
        if self.suggestion:
            return translate("The model's suggestion: {guess}", language, guess=self.suggestion)
        found = self.example.diagnosis
        return self.cause or (
            translate("No cause was found.", language) if found.reason_code == "wrong" else found.reason
        )

    def described(self, language: Language) -> str:
        return f"{self.example.text[:100]} ({len(self.members)}): {self.explanation(language)}"


class QuestionSummary(NamedTuple):
    question: Question
    counts: Counter[Outcome]
    groups: list[Group]
    """The unsure ones first, and the larger before the smaller. A ruling does not move one."""
    common_mistakes: list[Group]
    """With only the pupils who are marked wrong."""
    against_key: str
    """What most of those who answered agree on, if that is not the key and the teacher has not ruled on it."""

    def warnings(self, language: Language) -> list[str]:
        against = translate("Most of the class answered {answer}. Check the key.", language, answer=self.against_key)
        return [each for each in (self.question.reference["doubt"], self.against_key and against) if each]


def summarise(marks: ClassMarks, question: Question) -> QuestionSummary:
    members: dict[str, dict[str, Marked]] = defaultdict(dict)
    for pupil, given in marks.marks.items():
        members[given[question.id].answer.group][pupil] = given[question.id]
    groups = sorted(
        map(Group._make, members.items()), key=lambda each: (_ORDER.index(each.verdict), -len(each.members))
    )
    wrong = (
        Group(each.key, {pupil: marked for pupil, marked in each.members.items() if marked.outcome == "wrong"})
        for each in groups
    )
    mistakes = sorted((each for each in wrong if each.members), key=lambda each: -len(each.members))
    counts = Counter(given[question.id].outcome for given in marks.marks.values())
    return QuestionSummary(question, counts, groups, mistakes[:_MOST_WRONG_ANSWERS], _against_key(question, groups))


def summaries(marks: ClassMarks) -> list[QuestionSummary]:
    return [summarise(marks, question) for question in marks.questions]


def _against_key(question: Question, groups: list[Group]) -> str:
    answered = [each for each in groups if each.verdict != "blank"]
    leader = max(answered, key=lambda each: len(each.members), default=None)
    if not leader or leader.ruling or leader.verdict == "right" or len(leader.members) < _FEWEST_AGREEING:
        return ""
    is_most = 2 * len(leader.members) > sum(len(each.members) for each in answered)
    answer, key = leader.example.text, question.reference["answer"]
    return answer if is_most and compare_answers(answer, key, question.text).verdict == "different" else ""
