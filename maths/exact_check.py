"""The exact check of a list of equations. It proves their arithmetic, not that they fit the story."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from kemrp.core.language import Language, detect_language
from kemrp.core.verdicts import Status, Step
from kemrp.maths.agreement import gives_answer, may_be_replaced, missing_last_step
from kemrp.maths.answers.kinds import Range
from kemrp.maths.answers.ranges import read_range
from kemrp.maths.answers.rewriting import rewritten
from kemrp.maths.answers.typed import numbers_in, read_answer
from kemrp.maths.limits import EQUATIONS, Deadline, EquationError, quote
from kemrp.maths.sentences import sentence
from kemrp.maths.solver.solve import Answers, solve_system
from kemrp.maths.solver.system import build_system
from kemrp.maths.text.notation import plain
from kemrp.maths.text.parser import Doubt, Vocabulary
from kemrp.maths.text.statements import statements_in
from kemrp.maths.units import mixes_units
from kemrp.maths.values import Value, magnitude, show

_AMBIGUOUS = ("unit", "mixed", "percent")
_ADVICE = {"unreadable": "advise_notation", "undetermined": "advise_answer"}
_NO_FAULT = ("none", "restated", "too_hard", "too_large")


@dataclass(frozen=True)
class Check:
    status: Status
    answer: str
    """The right answer if `corrected`, and the stated one otherwise."""
    reason: str
    """One sentence for a person, in the problem's language."""
    computed: str | None = None
    """What the equations give, if they could be solved."""
    fault: str = ""
    """What their author is asked to repair. Empty where the solution may well be sound."""
    steps: Sequence[Step] = ()
    equations: Sequence[str] = ()
    """Those read from the steps."""


def solve_equations(equations: Sequence[str]) -> list[Value]:
    """The values of `answer` (or `answer_1`, `answer_2`, ...), solution after solution if there are several.

    A value is a Fraction or an Irrational. Raises an EquationError that says why there is none.
    """
    deadline = Deadline()
    system = build_system(statements_in(equations), Vocabulary(), deadline)
    return [value for answers in solve_system(system, deadline) for value in answers]


def check_answer(equations: Sequence[str], stated: str, problem: str = "") -> Check:
    """Solves the equations and compares the result with the stated answer. Bad equations give `unchecked`.

    >>> check_answer(["seats = 17 * 23", "answer = seats - 40"], "341 seats").answer
    '351 seats'
    """
    language = detect_language(problem or stated)
    if _solves_inequalities(equations, stated):
        return Check("checked", stated, sentence("checked", language, stated), stated)
    tried: list[tuple[Doubt | None, list[Answers]]] = []
    try:
        for doubt, solutions in _readings(equations):
            roots = [answers[0] for answers in solutions if len(answers) == 1]
            for answers in (*solutions, roots):
                if gives_answer(answers, stated, problem, all_of_them=answers is not roots):
                    return Check("checked", stated, sentence("checked", language, _listed(answers)), _listed(answers))
            tried.append((doubt, solutions))
    except EquationError as error:
        is_fault = error.kind not in _NO_FAULT and numbers_in(stated, problem)
        return Check("unchecked", stated, sentence(error.kind, language), None, _told(error, language) * bool(is_fault))
    solutions = tried[0][1]
    if any(doubt in _AMBIGUOUS and others != solutions for doubt, others in tried):
        reason = sentence("ambiguous", language)
        return Check("unchecked", stated, reason, None, f"{reason} {sentence('advise_notation', language)}")
    return _disagreement(stated, solutions, problem, language, any(map(mixes_units, map(_units_of, equations))))


def _units_of(equation: str) -> str:
    """The words that follow numbers. A quantity's name, such as `minutes`, is no unit."""
    return " ".join(re.findall(r"\d ?[^\W\d]+", equation))


def _solves_inequalities(equations: Sequence[str], stated: str) -> bool:
    if not (ranges := [kind for kind in read_answer(stated)[0].readings if isinstance(kind, Range)]):
        return False
    lines = [plain(line[:500]) for line in equations[:EQUATIONS] if not line.lstrip().lower().startswith("answer")]
    # The stated answer is often among the lines, and proves nothing.
    lines = [line for line in lines if line.replace(" ", "") != plain(stated).replace(" ", "")]
    found = read_range(" and ".join(lines))
    return bool(found and len(read_answer(stated)) == 1 and found.region.equals(ranges[0].region))


def _readings(equations: Sequence[str]) -> Iterator[tuple[Doubt | None, list[Answers]]]:
    """The solutions under the usual reading of the notation, then under each other one. Raises if none has any."""
    deadline, statements, usual = Deadline(), statements_in(equations), Vocabulary()

    def solve(vocabulary: Vocabulary) -> list[Answers]:
        system = build_system(statements, vocabulary, deadline)
        if system.restates:
            raise EquationError("the equations only restate the answer", "restated")
        return solve_system(system, deadline)

    failure = None
    try:
        yield None, solve(usual)
    except EquationError as error:
        failure = error
    for doubt in usual.doubts:
        if failure is None or doubt in _AMBIGUOUS:
            with suppress(EquationError):
                yield doubt, solve(Vocabulary(other_reading=doubt))
                failure = None
    if failure:
        raise failure


def _told(error: EquationError, language: Language) -> str:
    """The fault, for the model that wrote the equations."""
    if language == "en":
        return f"{str(error)[0].upper()}{str(error)[1:]}."
    advice = sentence(_ADVICE[error.kind], language) if error.kind in _ADVICE else ""
    return f"{quote(error.line)}：" * bool(error.line) + sentence(error.kind, language) + advice


def _disagreement(stated: str, solutions: Sequence[Answers], problem: str, language: Language, mixed: bool) -> Check:
    computed, answers = sentence("or", language).join(map(_listed, solutions)), solutions[0]
    numbers = [quantity.number for quantity in numbers_in(stated, problem)]

    def unchecked(key: str, advice: str = "") -> Check:
        reason = sentence(key, language, computed)
        return Check("unchecked", stated, reason, computed, advice and f"{reason} {sentence(advice, language)}")

    if stated.strip() and not numbers:
        return unchecked("not_a_number")
    if len(solutions) > 1:
        return unchecked("several_roots", "advise_condition")
    if numbers and len(numbers) != len(answers):
        return unchecked("count")
    if excuse := "converted" if mixed and numbers else missing_last_step(numbers, answers, stated, problem):
        return unchecked(excuse)
    right = rewritten(stated, numbers, answers) if numbers else computed
    reason = fault = sentence("corrected", language, right, " ".join(stated.split())[:80].rstrip(".。") or "“”")
    if not may_be_replaced(stated, right, problem):
        return Check("unchecked", stated, sentence("corrected", language, computed, stated), computed, fault)
    if any(
        number.step == 1 and magnitude(value) % Fraction(1) for number, value in zip(numbers, answers, strict=False)
    ):
        fault = f"{reason} {sentence('advise_whole', language)}"
    return Check("corrected", right, reason, computed, fault)


def _listed(values: Sequence[Value]) -> str:
    return ", ".join(map(show, values))
