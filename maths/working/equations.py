"""The exact check of a list of equations. It proves their arithmetic, not that they fit the story."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from kemrp.core.verdicts import Status, Step
from kemrp.maths.expression import Quantity, Relation, rewritten, value_of
from kemrp.maths.limits import EQUATION_CHARACTERS, EQUATIONS, Deadline, EquationError, quote
from kemrp.maths.reading.ambiguities import OTHER_MEANINGS, OTHER_SPELLINGS, Pass
from kemrp.maths.reading.answer import Answer, read_answer
from kemrp.maths.reading.chains import Side
from kemrp.maths.reading.equations import read_equations
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.reasons import Reason, Why, sentences
from kemrp.maths.solver.regions import Region
from kemrp.maths.solver.solve import Answers, solve_system
from kemrp.maths.solver.system import Statement, build_system
from kemrp.maths.values import Value, magnitude, show
from kemrp.maths.working.agreement import corrected_text, gives_answer, missing_last_step, stated_answer
from kemrp.maths.working.equalities import adds_unlike_units, judge
from kemrp.maths.writing import written

_ADVICE = {"unreadable": Why.ADVISE_NOTATION, "undetermined": Why.ADVISE_ANSWER}
_NO_FAULT = ("none", "restated", "too_hard", "too_large")


@dataclass(frozen=True)
class Check:
    status: Status
    answer: str
    """The right answer if `corrected`, and the stated one otherwise."""
    reason: Reason
    computed: str | None = None
    """What the equations give, if they could be solved."""
    fault: str = ""
    """What their author is asked to repair, in the problem's language. Empty where the solution may well be sound."""
    steps: Sequence[Step] = ()
    equations: Sequence[str] = ()


def solve_equations(equations: Sequence[str]) -> list[Value]:
    """The values of `answer` (or `answer_1`, `answer_2`, ...), solution after solution if there are several.

    A value is a Fraction or an Irrational. Raises an EquationError that says why there is none.
    """
    deadline = Deadline()
    system = build_system(next(read_equations(equations)), deadline)
    return [value for answers in solve_system(system, deadline) for value in answers]


def check_answer(equations: Sequence[str], stated: str, problem: str = "") -> Check:
    """Solves the equations and compares the result with the stated answer. Bad equations give `unchecked`.

    >>> check_answer(["seats = 17 * 23", "answer = seats - 40"], "341 seats").answer
    '351 seats'
    """
    question = read_question(problem)
    answer, language = stated_answer(stated, question), question.language
    if _solves_inequalities(equations, answer, question):
        return Check("checked", stated, Why.CHECKED(value=stated), stated)
    meanings: list[list[Answers]] = []
    try:
        for statements, solutions, is_a_meaning in _readings(equations):
            if any(adds_unlike_units(side) for statement in statements for side in statement.sides):
                return Check(
                    "unchecked",
                    stated,
                    Why.UNLIKE_UNITS(),
                    None,
                    sentences(language, Why.UNLIKE_UNITS.text(language), Why.ADVISE_NOTATION.text(language)),
                )
            roots = [answers[0] for answers in solutions if len(answers) == 1]
            for answers in (*solutions, roots):
                if gives_answer(
                    [Quantity(magnitude(each)) for each in answers], answer, question, all_of_them=answers is not roots
                ):
                    return _confirmed(stated, _listed(answers), statements, question)
            meanings += [solutions] if is_a_meaning else []
    except EquationError as error:
        is_fault = error.kind not in _NO_FAULT and answer.quantities
        return Check("unchecked", stated, Why[error.kind.upper()](), None, _told(error, question) if is_fault else "")
    if not meanings or any(each != meanings[0] for each in meanings):
        fault = sentences(language, Why.AMBIGUOUS.text(language), Why.ADVISE_NOTATION.text(language))
        return Check("unchecked", stated, Why.AMBIGUOUS(), None, fault)
    return _disagreement(stated, answer, meanings[0], question)


def _confirmed(stated: str, value: str, statements: Sequence[Statement], question: Question) -> Check:
    """The equations give the answer, but a result that they report on the way may be false."""
    system = build_system(statements, Deadline())
    for relation in system.reported:
        calculated, reported = (value_of(side, system.values) for side in (relation.left, relation.right))
        if (
            calculated is not None
            and reported is not None
            and not _is_reported_rightly(calculated, relation, reported, question)
        ):
            return Check("unchecked", stated, Why.FALSE_EQUATION(line=quote(relation.line)), value)
    return Check("checked", stated, Why.CHECKED(value=value), value)


def _is_reported_rightly(calculated: Fraction, relation: Relation, reported: Fraction, question: Question) -> bool:
    """A model goes on from its own rounded results, so the last places may differ."""
    if calculated == reported or (reported.denominator > 1 and abs(calculated - reported) * 500 < abs(calculated)):
        return True
    left = Side(Quantity(calculated, form="fraction"), (0, 0), 0, True)
    right = Side(relation.right if not relation.right.names else Quantity(reported), (0, 0), 0, True)
    finding = judge(left, "=", right, question)
    return finding == "right" or (finding != "wrong" and calculated >= 1)


def _solves_inequalities(equations: Sequence[str], answer: Answer, question: Question) -> bool:
    if len(answer.parts) != 1 or not (region := answer.parts[0].region):
        return False
    lines = [line for line in equations[:EQUATIONS] if not line.lstrip().lower().startswith("answer")]
    parts = [part for line in lines for part in read_answer(line[:EQUATION_CHARACTERS], question).parts]
    # The stated answer is often among the lines, and proves nothing.
    own = [
        [written(side) for each in part.relations for side in (each.left, each.right)]
        for part in (answer.parts[0], *parts)
    ]
    regions = [part.region for part, sides in zip(parts, own[1:], strict=True) if sides != own[0]]
    return bool(regions) and all(regions) and reduce(Region.__and__, filter(None, regions)).equals(region)


def _readings(equations: Sequence[str]) -> list[tuple[list[Statement], list[Answers], bool]]:
    """The solutions under each reading, and whether that reading may have been meant. Raises if none has any."""
    deadline, failures = Deadline(), list[EquationError]()
    solved: list[tuple[list[Statement], list[Answers], bool]] = []
    is_calculated = False
    for statements, is_a_meaning in _variants(equations):
        try:
            system = build_system(statements, deadline)
            if is_a_meaning or not failures:
                solved.append((statements, solve_system(system, deadline), is_a_meaning))
                is_calculated |= is_a_meaning and not system.restates
        except EquationError as error:
            failures.append(error)
    if not is_calculated:
        raise failures[0] if failures else EquationError("the equations only restate the answer", "restated")
    return solved


def _variants(equations: Sequence[str]) -> Iterator[tuple[list[Statement], bool]]:
    readings = read_equations(equations)
    yield (usual := next(readings)), True
    for rule in (*OTHER_MEANINGS, *OTHER_SPELLINGS):
        other = [_rewritten(statement, rule) for statement in usual]
        if any(one.sides != two.sides for one, two in zip(usual, other, strict=True)):
            yield other, rule in OTHER_MEANINGS
    try:
        yield from ((other, True) for other in readings)
    except EquationError:
        return


def _rewritten(statement: Statement, rule: Pass) -> Statement:
    return replace(statement, sides=[rewritten(side, rule) for side in statement.sides])


def _told(error: EquationError, question: Question) -> str:
    """The fault, for the model that wrote the equations."""
    if question.language == "en":
        return f"{str(error)[0].upper()}{str(error)[1:]}."
    advice = _ADVICE[error.kind].text("zh") if error.kind in _ADVICE else ""
    return f"{quote(error.line)}：" * bool(error.line) + Why[error.kind.upper()].text("zh") + advice


def _disagreement(stated: str, answer: Answer, solutions: Sequence[Answers], question: Question) -> Check:
    language, answers, numbers = question.language, solutions[0], answer.quantities
    computed = reduce(lambda one, other: Why.EITHER.text(language, one=one, other=other), map(_listed, solutions))
    if not stated.strip() and len(solutions) == 1:
        return Check("corrected", computed, Why.CORRECTED(value=computed, stated="“”"), computed)
    if not numbers:
        return Check("unchecked", stated, Why.NOT_A_NUMBER(value=computed), computed)
    if len(solutions) > 1:
        reason = Why.SEVERAL_ROOTS(value=computed)
        return Check(
            "unchecked",
            stated,
            reason,
            computed,
            sentences(language, reason.text(language), Why.ADVISE_CONDITION.text(language)),
        )
    if excuse := Why.COUNT if len(numbers) != len(answers) else missing_last_step(answer, answers, question):
        return Check("unchecked", stated, excuse(value=computed), computed)
    right = corrected_text(answer, answers, question) if answer.text == stated else None
    reason = Why.CORRECTED(value=right or computed, stated=" ".join(stated.split())[:80].rstrip(".。"))
    if not right:
        return Check("unchecked", stated, reason, computed, reason.text(language))
    was_whole = any(
        number.form == "whole" and magnitude(value) % 1 for number, value in zip(numbers, answers, strict=True)
    )
    return Check(
        "corrected",
        right,
        reason,
        computed,
        sentences(language, reason.text(language), Why.ADVISE_WHOLE.text(language) if was_whole else ""),
    )


def _listed(values: Sequence[Value]) -> str:
    return ", ".join(map(show, values))
