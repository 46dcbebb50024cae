"""A worked solution, read once: its steps, their claims and results, and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from kemrp.core.limits import WORKING_CHARACTERS
from kemrp.core.verdicts import Step
from kemrp.maths.answers.final_answer import concluded
from kemrp.maths.lexer.layout import steps_in, with_answer_mark
from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.reading.chains import Chain, Passage, read_passage
from kemrp.maths.reading.question import Question, numbers_of, quantities_in
from kemrp.maths.working.claims import Claim, claims_in
from kemrp.maths.working.results import Result, results_of

_MILDEST_FIRST = ("right", "unread", "wrong")


@dataclass(frozen=True, eq=False)
class WorkedSolution:
    question: Question
    texts: list[str]
    """Those of its steps."""
    passage: Passage
    claims: list[Claim]
    results: list[Result]
    failure: EquationError | None = None
    """Set if a limit stopped the reading."""

    @cached_property
    def answer(self) -> str:
        """The one that it announces, or else ends in."""
        return concluded(self.without_checks, self.question)

    @cached_property
    def without_checks(self) -> Passage:
        """Without the calculations that only verify."""
        checks = {result.claims[-1].chain for result in self.results if result.verifies}
        return replace(
            self.passage,
            pieces=[piece for piece in self.passage.pieces if not (isinstance(piece, Chain) and piece in checks)],
        )

    @cached_property
    def false_claim(self) -> Claim | None:
        return next((claim for claim in self.claims if claim.finding == "wrong"), None)

    @cached_property
    def numbers_by_step(self) -> list[frozenset[Fraction]]:
        ends = [token.start for token in self.passage.tokens if token.text == "\n"]
        numbers, bounds = (
            list(quantities_in(self.passage)),
            zip([-1, *ends], [*ends, len(self.passage.text)], strict=True),
        )
        return [numbers_of(each for each in numbers if start < each.span[0] < end) for start, end in bounds]

    def steps(self) -> list[Step]:
        """A step is as good as its worst claim."""
        steps = [Step(text=text, verdict="unread") for text in self.texts]
        for claim in self.claims:  # A line such as `3 * 4`, which the next one finishes, shares that one's credit.
            if claim.verdict == "right":
                steps[claim.left.step].verdict = "right"
        for claim in sorted(self.claims, key=lambda claim: _MILDEST_FIRST.index(claim.verdict)):
            if claim.finding != "loose" or not claim.line:  # An equation that is set up claims nothing yet.
                steps[claim.right.step].verdict, steps[claim.right.step].right_value = claim.verdict, claim.right_value
        return steps


def read_solution(working: str | Sequence[str], question: Question) -> WorkedSolution:
    """A list has one step in each item."""
    return _read(working if isinstance(working, str) else tuple(working), question)


@lru_cache(256)  # The check, the route, the hints and a diagnosis all ask for the same one.
def _read(working: str | tuple[str, ...], question: Question) -> WorkedSolution:
    if sum(map(len, working)) > WORKING_CHARACTERS:
        return WorkedSolution(question, [], read_passage(""), [], [], EquationError("it is too long", "too_long"))
    texts, claims = steps_in(working), list[Claim]()
    passage = read_passage(with_answer_mark("\n".join(texts)), question.variables, question.asks)
    try:
        claims.extend(claims_in(passage, question, Deadline()))
    except EquationError as error:
        return WorkedSolution(question, texts, passage, claims, [], error)
    return WorkedSolution(question, texts, passage, claims, results_of(passage, claims, question))
