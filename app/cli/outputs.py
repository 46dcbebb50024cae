"""The files that a command writes. `claim` checks them before the work starts, and `save` writes them after it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from kemrp.core.errors import InputError

TABLES = (".xlsx", ".csv", ".tsv")


class Outputs(NamedTuple):
    """The files that `kemrp solve` was asked to write."""

    out: Path | None
    html: Path | None
    pupils: Path | None
    trace: Path | None

    def without_overwriting(self) -> "Outputs":
        """The paths for a run that failed, which must not replace what a good run wrote."""
        return Outputs(*(path and partial_path(path) for path in self))


def partial_path(path: Path) -> Path:
    """The path if it is free, and otherwise one such as answers.partial.xlsx that is free or that KEMRP wrote."""
    from kemrp.core.io.written import is_ours

    if not path.exists():
        return path
    names = (path.with_suffix(f".partial{number}{path.suffix}") for number in chain([""], count(2)))
    return next(name for name in names if not name.exists() or is_ours(name))


def check_table(out: Path | None) -> None:
    if out and out.suffix.lower() not in TABLES:
        raise InputError(f"--out writes a table as .xlsx, .csv or .tsv, not {out.name!r}. For a page, use --html.")


def files_in_settings(given: Mapping[str, Any]) -> list[Path]:
    """The files that the settings have a command read, whether an option or a variable names them."""
    from kemrp.core.settings import Settings

    settings = Settings.read(**given)
    named = [settings.examples, (settings.model or "").partition("local:")[2], ".env"]
    files = [Path(name).expanduser() for name in named if name]
    if settings.prompts:
        files += Path(settings.prompts).expanduser().rglob("*.jinja")
    return files + files_of_graph(settings.kg)


def files_of_graph(source: str | Path | None) -> list[Path]:
    from kemrp.kg.files.loading import locate
    from kemrp.kg.files.sources import graph_files

    if not source:
        return []
    path = locate(source)
    return graph_files(path) if path.is_dir() else [path]


def claim(
    outputs: Mapping[str, Path | Sequence[Path] | None], inputs: Iterable[Path | None], *, force: bool = False
) -> None:
    """Refuses an output that is an input or another output, and without `force` a file that KEMRP did not write.

    `outputs` gives each option's file, or for a folder the files that are written into it.
    """
    from kemrp.core.io.written import is_ours

    taken = {_identity(path): "the file that is read" for path in inputs if path}
    files = [
        (option, path)
        for option, paths in outputs.items()
        for path in ([paths] if isinstance(paths, Path) else paths or [])
    ]
    for option, path in files:
        if _identity(path) in taken:
            raise InputError(f"{option} {path} would replace {taken[_identity(path)]}: choose another name.")
        taken[_identity(path)] = f"the file of {option}"
        if path.exists() and not path.is_file():
            raise InputError(f"{option} {path} is a folder or a device: name a file.")
        folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"Cannot write {path}: {folder} is not a folder that may be written to.")
    for option, path in files:
        if path.exists() and not (force or is_ours(path)):
            raise InputError(
                f"{option} {path} already exists, and is not a file as KEMRP wrote it: "
                "choose another name, or add --force to replace it."
            )


def claim_graph(out: Path, inputs: Iterable[Path | None], *, reports: Sequence[Path] = (), force: bool) -> None:
    """As `claim`. A graph may have cost many model calls, so even one that KEMRP wrote is replaced only by force."""
    from kemrp.kg.files.exporting import files_written, refuse_overwrite

    claim({"--out": [*files_written(out), *reports]}, inputs, force=True)
    if not force:
        refuse_overwrite(out)
        claim({"--out": reports}, [])


def _identity(path: Path) -> object:
    """The same for every name of a file: a link, or another case of its letters."""
    if not path.exists():
        return os.path.normcase(os.path.realpath(path))
    status = path.stat()
    return status.st_dev, status.st_ino


def save(*outputs: tuple[Path | None, Callable[[Path], object]]) -> None:
    """Calls each writer whose file was asked for. If one fails, the others still run, and then its error is raised."""
    with ExitStack() as saving:
        for path, write in reversed(outputs):
            if path:
                saving.callback(write, path)
