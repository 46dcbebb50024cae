"""`kemrp compare`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import claim
from kemrp.cli.terminal import say

commands = typer.Typer()


@commands.command()
def compare(
    runs: Annotated[list[Path], typer.Argument(help="Folders of `kemrp eval`, or files of another system's results.")],
    baseline: Annotated[
        list[str] | None,
        typer.Option("--baseline", help="What the others are set against; repeat it for more. Default: cot."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", help="A folder for the report: HTML, Markdown, CSV and SVG.")
    ] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Add the figures that the paper reports.")] = False,
    regrade: Annotated[
        bool, typer.Option("--regrade", help="Check and grade the stored replies by today's rules. No run is changed.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Compare runs: accuracy, cost, and whether a difference is real.

    Example: kemrp compare runs/mawps runs/cm17k --out report
    """
    from kemrp.evals.reports import comparison, report, sections

    # A comma inside brackets belongs to a run's name.
    baselines = [name.strip() for given in baseline or [] for name in re.split(r",(?![^(]*\))", given) if name.strip()]
    compared = comparison.compare(runs, baselines, regrade)
    tables = sections.sections(compared, paper)
    claim({"--out": out and report.report_files(tables, out)}, runs, force=force)
    say(f"{sections.headline(compared)}\n\n{report.as_text(tables)}")
    for note in compared.notes:
        say(f"warning: {note}", err=True)
    if out:
        from kemrp.pages.typesetting import problem_html

        report.write_report(compared, tables, out, problem_html)
        say(f"Wrote {out / 'report.html'}, with Markdown, CSV and SVG beside it.", err=True)
