"""The files that a command writes. They are checked before any model call is paid for."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from kemrp.core.errors import InputError

TABLES = (".xlsx", ".csv", ".tsv")


class Outputs(NamedTuple):
    out: Path | None
    html: Path | None
    pupils: Path | None
    trace: Path | None

    def sparing_earlier_files(self) -> "Outputs":
        """For a run that failed: it must not replace what a good one wrote."""
        return Outputs(*(path and beside(path) for path in self))


def beside(path: Path) -> Path:
    """The path if it is free, and otherwise one such as answers.partial.xlsx."""
    return path.with_suffix(f".partial{path.suffix}") if path.exists() else path


def check_table(out: Path | None) -> None:
    if out and out.suffix.lower() not in TABLES:
        raise InputError(f"--out writes a table as .xlsx, .csv or .tsv, not {out.name!r}. For a page, use --html.")


def check_outputs(outputs: Mapping[str, Path | None], source: Path | None = None) -> None:
    """`outputs` gives each option's file. None of them may be another, or the file that is read."""
    taken = {os.path.realpath(source): "the file that is read"} if source else {}
    for option, path in outputs.items():
        if path is None:
            continue
        real = Path(os.path.realpath(path))
        if str(real) in taken or (source and source.exists() and real.exists() and real.samefile(source)):
            raise InputError(f"{option} {path} would replace {taken.get(str(real), source)}: choose another name.")
        taken[str(real)] = f"the file of {option}"
        if path.exists() and not path.is_file():
            raise InputError(f"{option} {path} is a folder or a device: name a file.")
        folder = next(parent for parent in real.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"Cannot write {path}: {folder} is not a folder that may be written to.")
