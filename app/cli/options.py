"""The options that several commands share. None means not given: the `KEMRP_*` variable or the default applies."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

Given = dict[str, Any]
"""The settings on a command line, as `Solver` and `Settings.read` take them."""


def _option(kind: type, flag: str, panel: str, text: str) -> Any:
    return Annotated[kind | None, typer.Option(flag, help=text, rich_help_panel=panel)]


Graph = Annotated[str | None, typer.Option("--kg", help="en, zh, or the path of a graph.", rich_help_panel="Method")]
MaxGrade = Annotated[
    int | None, typer.Option("--max-grade", help="Leave out concepts above this grade.", rich_help_panel="Method")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that KEMRP did not write. Never an input.")]
ForceOut = Annotated[bool, typer.Option("--force", help="Replace what is already at --out.")]
Accept = Annotated[
    list[str] | None,
    typer.Option("--accept", metavar="ID", help="Take this flagged problem as it was read. Repeat it, or say all."),
]
Suggest = Annotated[bool, typer.Option("--suggest", help="Ask the model for a cause where none is reproduced.")]
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=COLUMN",
        help="The file's column for problem, answer, id, options, topic, form or points.",
    ),
]
Pupils = Annotated[Path | None, typer.Option("--pupils", help="Also write a page for pupils, which holds no answer.")]
Problem = Annotated[str, typer.Argument(help="The problem, in English or Chinese; - reads it from standard input.")]

MODEL = {
    "model": _option(
        str,
        "--model",
        "Model",
        "deepseek, qwen or openai (each with an optional :NAME); azure, openrouter, ollama, vllm, llamacpp, "
        "lmstudio or compatible (each with :NAME); local, local:HUB_ID or local:FOLDER. "
        "Default: the first provider whose key is set, else local.",
    ),
    "base_url": _option(str, "--base-url", "Model", "The model's server."),
    "timeout": _option(float, "--timeout", "Model", "Seconds for one call, retries included. Default: 300."),
    "max_tokens": _option(int, "--max-tokens", "Model", "The longest reply. Default: 2048."),
}
FINDING = MODEL | {
    "style": _option(
        str, "--style", "Model", "json, paper, or steps, which suits a small model. Default: json; local, steps."
    ),
    "mode": _option(str, "--mode", "Method", "paper, full, fast or direct. Default: full; fast in the style steps."),
    "kg": Graph,
    "rounds": _option(int, "--rounds", "Method", "Rounds of filtering concepts. Default: 3."),
    "max_grade": MaxGrade,
    "prompts": _option(str, "--prompts", "Method", "A folder of templates that take the place of ours."),
}
SOLVING = FINDING | {
    "samples": _option(int, "--samples", "Method", "Solve up to this many times, and take a vote. Default: 1."),
    "examples": _option(str, "--examples", "Method", "A file of solved problems. A close one is shown to the model."),
    "think": _option(bool, "--think/--no-think", "Model", "Let the model think before it solves. Much slower."),
}
EVALUATING = SOLVING | {"mode": _option(str, "--mode", "Method", "The mode that the controls are for. Default: full.")}


def with_settings(shared: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. It gets their values together, as its first argument."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**values: Any) -> None:
            given = {name: values.pop(name) for name in shared}
            command(given, **values)

        # Typer reads a command's options from its signature and annotations.
        _, *parameters = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters += [inspect.Parameter(name, keyword, default=None, annotation=shared[name]) for name in shared]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
