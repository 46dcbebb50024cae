"""`kemrp grade`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kemrp.cli.terminal import say

commands = typer.Typer()


@commands.command()
def grade(
    file: Annotated[Path, typer.Argument(help="JSON lines or a table, with gold, and answer or a whole reply.")],
) -> None:
    """Grade answers from any system with KEMRP's grader, and print one JSON verdict a line.

    Example: kemrp grade answers.jsonl
    """
    from kemrp.evals.data.answer_files import grade_file

    verdicts = grade_file(file)
    say("\n".join(json.dumps({"id": identifier, "correct": correct}) for identifier, correct in verdicts))
    say(f"{sum(correct for _, correct in verdicts):,} of {len(verdicts):,} are right.", err=True)
