"""`kemrp eval`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli import options
from kemrp.cli.terminal import no_passing_lines, say
from kemrp.core.errors import InputError
from kemrp.core.progress import waiting

if TYPE_CHECKING:
    from kemrp.core.settings import Settings
    from kemrp.evals.running.engines import Engine
    from kemrp.evals.running.runs import Experiment
    from kemrp.problems.reader import Problem

commands = typer.Typer()


@commands.command("eval")
@options.with_settings(options.EVALUATING)
def evaluate(
    given: options.Given,
    dataset: Annotated[str, typer.Argument(help="mawps, mathqa, math23k, ape210k, cm17k, gsm8k, math500, or a file.")],
    out: Annotated[Path, typer.Option(help="The run's folder. Each method gets a folder in it.")],
    method: Annotated[
        str,
        typer.Option(
            help="Separated by commas: io, cot, retrieval, mindmap, paper, full, fast, direct, no-concepts, no-paths, "
            "no-graph, placebo, random-examples, self-consistency; also forms such as fast+placebo, paper+m2 and "
            "self-consistency-5, and module:function for your own."
        ),
    ],
    split: Annotated[str | None, typer.Option(help="test, valid or train. Default: test.")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="Read the data set here, and download nothing.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="A random sample; raise it to extend a run.")] = None,
    seed: Annotated[int, typer.Option(help="Of the sample, the placebo and self-consistency.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, max=512, help="Problems at once. Default: 8; local, 16.")] = None,
    max_calls: Annotated[int | None, typer.Option(min=0, help="Stop after this many model calls.")] = None,
    max_cost: Annotated[float | None, typer.Option(min=0, help="Stop after spending this much money.")] = None,
    price: Annotated[
        str | None, typer.Option(metavar="IN,OUT", help="Of a million tokens. Default: the listed price, in dollars.")
    ] = None,
    column: options.Column = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the calls, tokens and cost to expect.")] = False,
    regrade: Annotated[bool, typer.Option("--regrade", help="Grade the saved replies again, with no call.")] = False,
    reuse_replies: Annotated[
        bool, typer.Option("--reuse-replies", help="Pay once for a request that several methods make alike.")
    ] = False,
    server: Annotated[str | None, typer.Option(help="Send the problems to this LangGraph Server.")] = None,
) -> None:
    """Run methods over a data set, and save each result as it comes. The same command resumes a run.

    Example: kemrp eval gsm8k --method cot,fast --limit 50 --out runs/gsm8k
    """
    if dry_run and regrade:
        raise InputError("Choose --dry-run or --regrade, not both.")
    if server is not None and (
        reuse_replies or any(given[name] for name in ("model", "base_url", "style", "kg", "prompts", "examples"))
    ):
        refused = "--model, --base-url, --style, --kg, --prompts, --examples and --reuse-replies"
        raise InputError(f"A server chooses its own model and graph: leave out {refused}.")
    with waiting("Starting"):
        from kemrp.cli.experiments import eval_display
        from kemrp.core.settings import Settings
        from kemrp.evals.methods.catalogue import parse_methods
        from kemrp.evals.prices import read_price
        from kemrp.evals.running import runs

    settings = Settings.read(**given)
    methods = parse_methods(method, settings)
    name, split, problems = _load(dataset, split, data_dir, column or [])
    experiment = runs.Experiment(
        dataset=name,
        split=split,
        problems=problems,
        methods=methods,
        out=out.expanduser(),
        limit=limit,
        seed=seed,
        price=read_price(price) if price else None,
    )
    if dry_run:
        _dry_run(experiment, settings)
    elif regrade:
        eval_display.show_summary(runs.regrade(experiment), problems)
    else:
        with no_passing_lines(), eval_display.watching(experiment.sample) as watch:
            runs.run(experiment, _engine(settings, server, reuse_replies), jobs, max_calls, watch, max_cost)


def _load(
    dataset: str, split: str | None, data_dir: Path | None, columns: list[str]
) -> "tuple[str, str | None, list[Problem]]":
    from kemrp.evals.data.datasets import DATASETS, load_dataset
    from kemrp.kg.files.dialect import read_pairs
    from kemrp.problems.reader import read_problems

    if (name := dataset.strip().lower().replace("-", "")) in DATASETS:
        if columns:
            raise InputError("--column is for a file of your own.")
        split = (split or "test").strip().lower()
        problems = load_dataset(name, split, data_dir)
        return name, split if split in DATASETS[name].splits else "valid", problems
    if not (path := Path(dataset).expanduser()).exists():
        raise InputError(f"{dataset} is neither a file nor one of the data sets: {', '.join(DATASETS)}.")
    if split:
        raise InputError("--split is for the named data sets; a file is used whole.")
    return (
        os.fsencode(path.name).decode(errors="replace"),
        None,
        read_problems(path, chosen=read_pairs("--column", columns)),
    )


def _engine(settings: "Settings", server: str | None, reuse_replies: bool) -> "Engine":
    from kemrp.evals.running.engines import LocalEngine
    from kemrp.nodes.resources import Resources

    if server is not None:
        from kemrp.evals.running.remote import ServerEngine

        return ServerEngine(server)
    return LocalEngine(Resources(settings), reuse_replies)


def _dry_run(experiment: "Experiment", settings: "Settings") -> None:
    from kemrp.cli.experiments.eval_display import show_estimates
    from kemrp.evals.prices import listed_price
    from kemrp.evals.running.estimates import estimate
    from kemrp.evals.running.ledger import Ledger
    from kemrp.models.profiles import profile_of
    from kemrp.models.providers import PROVIDERS, provider_and_name

    provider, name = provider_and_name(settings)
    profile, model = (
        profile_of(provider, name).overridden(settings),
        name or getattr(PROVIDERS.get(provider), "default_model", ""),
    )
    price = experiment.price or listed_price(f"{provider}:{model}")
    ledgers = [Ledger(experiment.out / method.name) for method in experiment.methods]
    pairs = zip(experiment.methods, ledgers, strict=True)
    show_estimates([estimate(method, experiment.sample, ledger, profile) for method, ledger in pairs], price)
    if not price and provider != "local":
        say(f"The price of {provider}:{model} is not known. For the cost, add --price IN,OUT.", err=True)
    say("No call was made.", err=True)
