"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from kemrp.cli import kg, serving, solving, viewing
from kemrp.cli.experiments import comparing, evaluating, grading
from kemrp.cli.teaching import checking, classes, marking, practising
from kemrp.cli.terminal import Progress, say
from kemrp.core.errors import InputError, KemrpError

app = typer.Typer(
    help="Solve math word problems with a concept graph, and check the arithmetic exactly.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # Its tracebacks show local variables, which may hold a key.
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (solving, checking, marking, practising, viewing, comparing, grading, evaluating, serving):
    app.add_typer(module.commands)
app.add_typer(classes.commands, name="class")
app.add_typer(kg.commands, name="kg")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"kemrp {version('kemrp')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    from kemrp.core.environment import load_dotenv

    load_dotenv()


def main() -> None:
    gc.set_threshold(50_000)  # At the default of 700, a tenth of a start goes on looking for garbage.
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # Windows gives a pipe its old code page, which may lack Chinese.
    log = logging.getLogger("kemrp")
    log.handlers, log.propagate = [Progress()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="kemrp")
    except (KemrpError, OSError) as error:
        say(f"error: {' '.join(str(error).splitlines())}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except SystemExit as stop:
        if stop.code == 130:  # After Ctrl-C, do not wait for threads that are still waiting for a model.
            sys.stdout.flush()
            os._exit(130)
        raise
