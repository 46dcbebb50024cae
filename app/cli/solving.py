"""`kemrp solve` and `kemrp concepts`."""

import typer

from kemrp.cli import options
from kemrp.cli.terminal import read_problem, say

commands = typer.Typer()


@commands.command()
def solve(
    problem: options.Problem,
    as_json: options.AsJson = False,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    max_tokens: options.MaxTokens = None,
    mode: options.Mode = None,
    kg: options.Graph = None,
    rounds: options.Rounds = None,
    max_grade: options.MaxGrade = None,
    second_opinion: options.SecondOpinion = None,
) -> None:
    """Solve a problem, and show the steps and the concepts.

    Example: kemrp solve "Two numbers add up to 30 and differ by 4. What are they?"
    """
    problem = read_problem(problem)
    from kemrp.plain_text import solution_text
    from kemrp.solver import Solver

    solver = Solver(
        model,
        kg=kg,
        base_url=base_url,
        timeout=timeout,
        max_tokens=max_tokens,
        mode=mode,
        rounds=rounds,
        max_grade=max_grade,
        second_opinion=second_opinion,
    )
    solution = solver.solve(problem)
    say(solution.model_dump_json(indent=2) if as_json else solution_text(solution))


@commands.command()
def concepts(
    problem: options.Problem,
    as_json: options.AsJson = False,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    max_tokens: options.MaxTokens = None,
    mode: options.Mode = None,
    kg: options.Graph = None,
    rounds: options.Rounds = None,
    max_grade: options.MaxGrade = None,
) -> None:
    """Find a problem's concepts and paths, with no answer. With --mode fast, no chat model is needed.

    Example: kemrp concepts --mode fast "A coat costs $68 after a 15% discount. What did it cost before?"
    """
    problem = read_problem(problem)
    from kemrp.plain_text import findings_text
    from kemrp.solver import Solver

    solver = Solver(
        model,
        kg=kg,
        base_url=base_url,
        timeout=timeout,
        max_tokens=max_tokens,
        mode=mode,
        rounds=rounds,
        max_grade=max_grade,
    )
    findings = solver.concepts(problem)
    say(findings.model_dump_json(indent=2) if as_json else findings_text(findings))
