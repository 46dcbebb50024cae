"""A file of JSON lines that only grows. Whenever the process dies, every whole line can be read again."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from kemrp.core.errors import InputError, KemrpError

Line = TypeVar("Line", bound=BaseModel)


def append(path: Path, record: BaseModel) -> None:
    append_lines(path, (record.model_dump_json() + "\n").encode())


def append_lines(path: Path, lines: bytes) -> None:
    with _writing(path), path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            while lines:
                lines = lines[file.write(lines) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)  # Or the next record that finds room would be joined to half of this one.
            raise


def read(path: Path, kind: type[Line]) -> Iterator[Line]:
    """The records, one at a time. A last line that a crash cut short is skipped."""
    if not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield kind.model_validate_json(line)
            except ValidationError as error:
                if not line.endswith("\n"):
                    return
                raise InputError(f"{path}, line {number} is damaged ({fault_of(error)}): delete that line.") from None


def fault_of(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])


def is_torn(path: Path) -> bool:
    """Whether the last line is cut short. If so, the file must be rewritten before anything is appended."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1))
        return file.read() not in (b"", b"\n")


def rewrite(path: Path, lines: Iterable[str]) -> None:
    """Replaces the file in one step, so that a failure leaves the old file whole."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name}.tmp")
    with _writing(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(f"{line}\n" for line in lines)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KemrpError(f"Cannot write {path}: {error.strerror}.") from None
