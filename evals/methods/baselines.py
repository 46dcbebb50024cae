"""The methods that answer in free text: directly, step by step, with retrieved concepts, and by a vote."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from kemrp.core.errors import ReplyError
from kemrp.evals.methods.attempts import Attempt
from kemrp.evals.records import Result
from kemrp.kg.concepts import Concept
from kemrp.maths.answers.grading import final_answer, grade
from kemrp.models.profiles import Profile
from kemrp.nodes.briefing import Briefing
from kemrp.nodes.styles import STYLES
from kemrp.prompts.baselines import COT, IO
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.templates import Calls

RETRIEVED = 3
SAMPLING_TEMPERATURE = 0.7


def answer_directly(attempt: Attempt) -> None:
    attempt.complete(IO.question(attempt.result.language, problem=attempt.result.problem))


def step_by_step(attempt: Attempt, concepts: Sequence[Concept] = (), **fields: Any) -> None:
    briefing = Briefing(concepts, example=next((concept for concept in concepts[:1] if concept.example), None))
    problem, language = attempt.result.problem, attempt.result.language
    if attempt.profile.small:  # It gets the very prompt that the workflow gives it.
        attempt.complete(STYLES["steps"].question(problem, language, briefing), **fields)
    else:
        attempt.complete(COT.question(language, problem=problem, **briefing.as_notes(language)), **fields)


def cot_calls(profile: Profile) -> Calls:
    return {STYLES["steps"].prompt if profile.small else COT: 1}


def with_retrieval(attempt: Attempt) -> None:
    result = attempt.result
    retriever = attempt.resources.retriever(result.language, attempt.options.max_grade)
    nearest = np.argsort(-retriever.index.relevance(result.problem), kind="stable")[:RETRIEVED]
    result.concepts = result.shown = [retriever.index.names[row] for row in nearest]
    step_by_step(attempt, [retriever.graph.concepts[name] for name in result.shown])


def self_consistency(attempt: Attempt) -> None:
    """The first sample is `cot` itself and wins a tie, so that a vote of one or two is no weaker than `cot`."""
    temperature = attempt.options.temperature or SAMPLING_TEMPERATURE
    for number in range(attempt.samples):
        seed = zlib.crc32(f"{attempt.seed} {attempt.result.id} {number}".encode()) >> 1
        varied = {"temperature": temperature, "seed": seed}
        with suppress(ReplyError):  # An empty reply is a lost vote.
            step_by_step(attempt, [], **(varied if number else {}))


def read_answer(result: Result) -> str:
    """The commonest final answer of the usable replies, or a ReplyError if there is none."""
    answers, fault = [], ReplyError("No reply held an answer.", "empty")
    for position, reply in enumerate(result.replies):
        try:
            answers.append(final_answer(read_text(reply, position in result.cut_off), result.problem))
        except ReplyError as error:
            fault = error
    if not (answers := list(filter(None, answers))):
        raise fault
    if len(answers) == 1:
        return answers[0]
    ballots = [_ballot(answer, result.options or {}) for answer in answers]
    votes = [sum(ballot == other or grade(ballot, other) for other in ballots) for ballot in ballots]
    return answers[votes.index(max(votes))]


def _ballot(answer: str, options: Mapping[str, str]) -> str:
    """An option's letter and its value are one vote."""
    return next((f"option {letter}" for letter in options if grade(answer, letter, options)), answer)
