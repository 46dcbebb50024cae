"""`kemrp grade`."""

import json
from collections import Counter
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

    rows = [{"id": name, "correct": each.verdict == "same", **each.model_dump()} for name, each in grade_file(file)]
    say("\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
    counts = Counter(row["verdict"] for row in rows)
    unsure = f" A person should look at the {counts['unsure']:,} marked unsure." if counts["unsure"] else ""
    say(f"{counts['same']:,} of {len(rows):,} are right.{unsure}", err=True)
