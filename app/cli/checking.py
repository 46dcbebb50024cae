"""`kemrp check`."""

from typing import Annotated

import typer

from kemrp.cli.terminal import read_input, say
from kemrp.core import limits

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
