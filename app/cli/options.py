"""The options that several commands share. None means not given: the `KEMRP_*` variable or the default applies."""

from typing import Annotated

import typer

_MODEL, _METHOD = "Model", "Method"

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        help="deepseek, qwen or openai (each with an optional :NAME), compatible:NAME, local, local:HUB_ID, "
        "local:FOLDER or local:FILE.gguf. Default: the first provider whose key is set, else local.",
        rich_help_panel=_MODEL,
    ),
]
BaseUrl = Annotated[str | None, typer.Option("--base-url", help="The model's server.", rich_help_panel=_MODEL)]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", help="Seconds for one call, retries included. Default: 300.", rich_help_panel=_MODEL),
]
MaxTokens = Annotated[
    int | None, typer.Option("--max-tokens", help="The longest reply. Default: 2048.", rich_help_panel=_MODEL)
]
Think = Annotated[
    bool | None,
    typer.Option(
        "--think/--no-think", help="Let the model think before it solves. Much slower.", rich_help_panel=_MODEL
    ),
]
Mode = Annotated[
    str | None,
    typer.Option(
        "--mode", help="paper, full or fast. Default: full; a local model solves in fast.", rich_help_panel=_METHOD
    ),
]
Graph = Annotated[str | None, typer.Option("--kg", help="en, zh, or the path of a graph.", rich_help_panel=_METHOD)]
Rounds = Annotated[
    int | None, typer.Option("--rounds", help="Rounds of filtering concepts. Default: 3.", rich_help_panel=_METHOD)
]
MaxGrade = Annotated[
    int | None, typer.Option("--max-grade", help="Leave out concepts above this grade.", rich_help_panel=_METHOD)
]
SecondOpinion = Annotated[
    bool | None,
    typer.Option(
        "--second-opinion/--no-second-opinion",
        help="Solve again independently, and say whether the answers agree.",
        rich_help_panel=_METHOD,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Problem = Annotated[str, typer.Argument(help="The problem, in English or Chinese; - reads it from standard input.")]
