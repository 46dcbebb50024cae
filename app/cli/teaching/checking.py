"""`kemrp check` and `kemrp diagnose`."""

from typing import Annotated

import typer

from kemrp.cli import options
from kemrp.cli.terminal import read_input, read_problem, say
from kemrp.core import limits
from kemrp.core.errors import InputError

commands = typer.Typer()


@commands.command()
def check(
    problem: Annotated[str, typer.Argument(help="The problem that the working is for.")] = "",
    working: Annotated[str, typer.Option("--working", help="A step on each line; - reads standard input.")] = "",
    answer: Annotated[str, typer.Option("--answer", help="The stated answer. Default: the last result.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdicts as JSON.")] = False,
) -> None:
    """Check anyone's working exactly, step by step, with no model.

    Example: kemrp check "47 crates hold 36 each. 92 break." --working "47 * 36 = 1682. 1682 - 92 = 1590."
    """
    from kemrp.core.language import detect_language
    from kemrp.maths.working import checking
    from kemrp.plain_text import checked_text

    working = read_input(working, "working", limits.WORKING_CHARACTERS)
    checked = checking.check(problem, working, answer=answer)
    say(checked.model_dump_json(indent=2) if as_json else checked_text(checked, detect_language(problem or working)))


@commands.command()
@options.with_settings(options.SOLVING)
def diagnose(
    given: options.Given,
    problem: options.Problem,
    working: Annotated[str, typer.Option(help="The pupil's, a step on each line; - reads standard input.")] = "",
    answer: Annotated[str, typer.Option(help="The pupil's answer. Default: the one that the working ends in.")] = "",
    reference: Annotated[str, typer.Option(help="A right solution. With it, no chat model is needed.")] = "",
    key: Annotated[str, typer.Option(help="The right answer, which the solution must agree with.")] = "",
    form: Annotated[str, typer.Option(help="The form that the answer must have, such as simplest or 2 dp.")] = "",
    suggest: options.Suggest = False,
    as_json: options.AsJson = False,
) -> None:
    """Mark a pupil's answer or working, and find the mistake.

    Example: kemrp diagnose 'A coat costs $68 after a 15% discount. What was its price?' --answer 78.20
    """
    problem, working = read_problem(problem), read_input(working, "working", limits.WORKING_CHARACTERS)
    if not (working.strip() or answer.strip()):
        raise InputError("There is nothing to mark: give --working, --answer or both.")
    from kemrp.core.language import detect_language
    from kemrp.plain_text import diagnosis_text
    from kemrp.solver import Solver

    found = Solver(**given).diagnose(problem, working, answer, reference, key=key, form=form, suggest=suggest)
    say(found.model_dump_json(indent=2) if as_json else diagnosis_text(found, detect_language(problem)))
