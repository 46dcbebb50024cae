"""`kemrp kg build`, `kemrp kg enrich` and `kemrp kg learn`."""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import claim, claim_graph, files_in_settings, save
from kemrp.cli.terminal import say
from kemrp.core.errors import InputError

if TYPE_CHECKING:
    from kemrp.kg.building.learning import Solved

commands = typer.Typer()


@commands.command()
@options.with_settings(options.MODEL)
def build(
    given: options.Given,
    problems: Annotated[str, typer.Argument(help="A file of problems, or a data set's name.")],
    out: Annotated[Path, typer.Option(help="The folder to write. A build that was stopped goes on from it.")],
    split: Annotated[str | None, typer.Option(help="A data set's split. Default: train, or else valid.")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="Read the data set here, and download nothing.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Use a sample of this many problems.")] = None,
    seed: Annotated[int, typer.Option(help="Picks the sample.")] = 0,
    partners: Annotated[int, typer.Option(min=1, max=20, help="How many terms each term is paired with.")] = 4,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out keywords of fewer problems than this.")] = 1,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say how many calls it may take.")] = False,
    force: options.ForceOut = False,
    as_json: options.AsJson = False,
) -> None:
    """Build a graph from problems: extract keywords, keep the math terms, propose relations and verify them.

    Example: kemrp kg build gsm8k --limit 30 --out my-graph
    """
    from kemrp.core.settings import Settings
    from kemrp.kg.building import stages
    from kemrp.kg.building.questions import Asker
    from kemrp.models.embedding.embedder import HubEmbedder
    from kemrp.models.loading import load_chat

    settings = Settings.read(**given)
    stages.check_folder(out, overwrite=force or estimate)
    if not estimate:
        claim_graph(out, [Path(problems), *files_in_settings(given)], reports=[out / stages.REPORT], force=force)
    texts = _read_problems(problems, split, data_dir)
    if limit:
        random.Random(seed).shuffle(texts)  # So that a larger sample holds the smaller one, whose replies are saved.
        del texts[limit:]
    most, each = stages.most_calls(len(texts), partners), stages.calls_per_keyword(partners)
    plan = f"Calls: one a problem ({len(texts):,}), then up to {each} for each distinct keyword; at most {most:,}."
    if estimate:
        say(json.dumps({"problems": len(texts), "calls_per_keyword": each, "most_calls": most}) if as_json else plan)
        return
    say(plan, err=True)
    asker = Asker(load_chat(settings), settings, out / stages.JOURNAL)
    embedder = HubEmbedder(settings.embedder)
    counts = stages.build_graph(texts, out, asker, embedder, partners=partners, min_count=min_count)
    if asker.failures:
        advice = "Run it again with --force to repeat only those."
        say(f"warning: {len(asker.failures):,} of the calls failed. {advice} The first: {asker.failures[0]}", err=True)
    counts |= {"reused": asker.reused, "failed": len(asker.failures)}
    if as_json:
        record = {"out": str(out), "model": str(asker.chat.choice), "usage": asker.usage.model_dump()}
        say(json.dumps(counts | record, ensure_ascii=False))
        return
    _list_counts(counts | {"calls": asker.usage.calls})
    say(f"Wrote {out}. {out / stages.REPORT} says what became of each keyword and pair.")


@commands.command()
@options.with_settings(options.MODEL)
def enrich(
    given: options.Given,
    out: Annotated[Path, typer.Option(help="The graph to write and review: a .xlsx file, or a folder.")],
    path: Annotated[str | None, typer.Argument(help="Your graph or list of topics; the same as --kg.")] = None,
    kg: options.Graph = None,
    draft: Annotated[bool, typer.Option(help="Have the model draft what no bundled concept has.")] = True,
    force: options.ForceOut = False,
    as_json: options.AsJson = False,
) -> None:
    """Fill your topics with rules, cues, examples and mistakes. Your own graph is never changed.

    Example: kemrp kg enrich curriculum.csv --out curriculum.xlsx
    """
    from kemrp.core.io.tables import write_table
    from kemrp.core.settings import Settings, cache_folder
    from kemrp.kg.building.enriching import Filled, enriched
    from kemrp.kg.building.questions import Asker, Subject
    from kemrp.kg.files.exporting import save_graph
    from kemrp.kg.files.loading import load_graph
    from kemrp.models.loading import load_chat
    from kemrp.prompts.building import DRAFT, Draft

    settings = Settings.read(**given, kg=path or kg)
    if not settings.kg:
        raise InputError("Name the graph to enrich, as in: kemrp kg enrich curriculum.csv --out curriculum.xlsx")
    if out.suffix.lower() not in ("", ".xlsx", ".json", ".graphml"):
        raise InputError(f"--out must have room for rules and mistakes: name a .xlsx file or a folder, not {out.name}.")
    report_file = out.with_name(f"{out.stem}-report.csv") if out.suffix else out / "enrich-report.csv"
    claim_graph(out, files_in_settings(given | {"kg": settings.kg}), reports=[report_file], force=force)
    graph = load_graph(settings.kg)

    def drafted(names: Sequence[str]) -> list[Draft | None]:
        asker = Asker(load_chat(settings), settings, cache_folder() / "drafts.jsonl")
        return asker.ask_all("Drafting", DRAFT, [Subject(graph.language, {"concept": name}) for name in names])

    filled, report = enriched(graph, load_graph(graph.language), drafted if draft else None)
    save(
        (out, lambda path: save_graph(filled, path, overwrite=True)),
        (report_file, lambda path: write_table(path, Filled._fields, report)),
    )
    if as_json:
        say(json.dumps({"out": str(out), "concepts": [each._asdict() for each in report]}, ensure_ascii=False))
        return
    say("\n".join(f"{each.concept}: " + "; ".join(filter(None, each[1:])) for each in report))
    say(f"Wrote {out}. {report_file} says where each topic's text comes from.")


@commands.command()
def learn(
    solutions: Annotated[list[Path], typer.Argument(help="Files saved from `solve --json`, or folders from `eval`.")],
    out: Annotated[Path, typer.Option(help="The .csv, .tsv or .xlsx file to write.")],
    kg: options.Graph = None,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out links of fewer problems than this.")] = 1,
    examples: Annotated[
        Path | None, typer.Option(help="A .jsonl library for `solve --examples`, to add the solutions to.")
    ] = None,
    force: options.ForceOut = False,
    as_json: options.AsJson = False,
) -> None:
    """Propose relations from the model's own links in checked solutions. The graph itself is never changed.

    Example: kemrp kg learn solutions.jsonl --out proposals.csv
    """
    from kemrp.core.settings import Settings
    from kemrp.kg.building import learning
    from kemrp.kg.files.loading import load_graph, locate
    from kemrp.problems.solved import add_solved

    solved = [solution for path in solutions for solution in _read_solutions(path)]
    if not solved:
        raise InputError(f"There are no solutions in {', '.join(map(str, solutions))}.")
    source = Settings.read(kg=kg).kg or Counter(solution.language for solution in solved).most_common(1)[0][0]
    learning.check_target(out, locate(source), solutions, overwrite=force)
    if examples and (
        examples.suffix.lower() != ".jsonl" or (examples.exists() and any(map(examples.samefile, solutions)))
    ):
        raise InputError(f"--examples names a .jsonl file other than the solutions, not {examples}.")
    claim({"--out": out}, [*solutions, examples], force=force)
    graph = load_graph(source)
    # One's own graph serves problems in both languages, and a bundled one only its own.
    used, left_out = learning.sort_out(solved, graph.language if source.lower() in ("en", "zh") else None)
    proposals = [one for one in learning.propose_relations(used, graph) if one.problems >= min_count]
    learning.save_proposals(proposals, out)
    counts = {"solutions": len(solved), "used": len(used)}
    if examples:
        counts["new examples"] = add_solved(examples, (solution.model_dump() for solution in used))
    if as_json:
        records = [proposal._asdict() for proposal in proposals]
        record = {"left_out": left_out, "kg": source, "out": str(out), "proposals": records}
        say(json.dumps(counts | record, ensure_ascii=False))
        return
    _list_counts(counts | left_out | {"proposals": len(proposals)})
    say(f"Wrote {out}. The graph {source} is unchanged.")


def _read_problems(source: str, split: str | None, data_dir: Path | None) -> list[str]:
    """The distinct problems, without their options."""
    from kemrp.evals.data.datasets import DATASETS, load_dataset
    from kemrp.problems.reader import read_problems

    if (dataset := DATASETS.get(source.lower())) and not Path(source).is_file():
        if not (split := split or next((name for name in ("train", "valid") if name in dataset.splits), None)):
            raise InputError(
                f"{source} has only test problems, and a graph of them spoils its scores. Add --split test."
            )
        say(f"Problems: {source}, {split}", err=True)
        problems = load_dataset(source, split, data_dir)
    elif not Path(source).exists():
        raise InputError(f"{source!r} is neither a file nor a data set ({', '.join(DATASETS)}).")
    elif split:
        raise InputError(f"--split is for a data set, and {source} is a file.")
    else:
        problems = read_problems(source, need_gold=False)
    return list(dict.fromkeys(problem.text for problem in problems))


def _read_solutions(path: Path) -> Iterator["Solved"]:
    from pydantic import ValidationError

    from kemrp.core.io.files import read_text
    from kemrp.core.io.json_rows import json_rows
    from kemrp.evals.records import MANIFEST, read_run
    from kemrp.kg.building.learning import Solved

    if path.is_dir():
        for folder in sorted(manifest.parent for manifest in path.glob(f"*/{MANIFEST}")) or [path]:
            for result in read_run(folder).results:
                steps = result.replies[0] if len(result.replies) == 1 and not result.votes else ""
                yield Solved.model_validate(result.model_dump() | {"analyze": "" if "{" in steps else steps})
        return
    for place, fields, fault in json_rows(read_text(path), path):
        if fault:
            raise InputError(f"{path}, {place}: {fault} Save solutions with `kemrp solve --json`.")
        try:
            yield Solved.model_validate(fields)
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise InputError(f"{path}, {place}: This is not a saved solution: it has no usable {field!r}.") from None


def _list_counts(counts: dict[str, int]) -> None:
    say("\n".join(f"{name:<20}{count:>7,}" for name, count in counts.items()))
