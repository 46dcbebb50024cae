"""The calls and tokens to expect of a method, before any is paid for."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from kemrp.core.language import HAN, detect_language
from kemrp.evals.methods.catalogue import Method
from kemrp.evals.running.ledger import Ledger
from kemrp.models.profiles import Profile
from kemrp.problems.reader import Problem

# Rough guesses, used until the folder has enough results to measure.
_SOLUTION_TOKENS = 300
"""A reply that solves the problem."""
_CHOICE_TOKENS = 20
"""A reply of a few words, such as keywords or a verdict."""
_NOTES_TOKENS = 150
"""What the graph adds to a prompt."""
_ENOUGH_RESULTS = 3


class Estimate(NamedTuple):
    method: str
    problems: int
    calls: float
    input_tokens: float
    output_tokens: float
    measured: bool
    """Whether it comes from the results in the folder, and not from the prompts' length and guesses."""


def estimate(method: Method, sample: Sequence[Problem], ledger: Ledger, profile: Profile) -> Estimate:
    """For the problems of the sample that have no result yet."""
    left = [problem for problem in sample if not ledger.is_done(problem.id)]
    done = [entry for entry in ledger.entries.values() if entry.failure != "provider"]
    if len(done) >= _ENOUGH_RESULTS or not left:
        costs = [(entry.calls, entry.input_tokens, entry.output_tokens) for entry in done]
        calls, read, written = (len(left) * fmean(column) for column in zip(*costs, strict=True))
        return Estimate(method.name, len(left), calls, read, written, measured=True)
    language = detect_language(" ".join(problem.text for problem in left[:20]))
    question = fmean(_tokens(problem.question) for problem in left[:200])
    calls = read = written = 0
    for prompt, count in method.calls(profile).items():
        notes = _NOTES_TOKENS if method.uses_graph and not prompt.short else 0
        calls += count
        read += count * (_tokens(prompt.sources(language)[0]) + question + notes)
        written += count * min(_CHOICE_TOKENS if prompt.short else _SOLUTION_TOKENS, method.options.max_tokens)
    return Estimate(method.name, len(left), len(left) * calls, len(left) * read, len(left) * written, measured=False)


def _tokens(text: str) -> float:
    chinese = len(HAN.findall(text))
    return chinese + (len(text) - chinese) / 4
