"""Which files KEMRP wrote. They are known by a hash of their content, so a file that was edited no longer counts."""

import hashlib
from contextlib import suppress
from pathlib import Path

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.settings import cache_folder


def remember(content: bytes) -> None:
    _note(hashlib.sha256(content).hexdigest())


def remember_growing(path: Path) -> None:
    """For a file that lines are appended to. It is known by its first line, since the process may die at any other."""
    _note(_first_line_digest(path))


def is_ours(path: Path) -> bool:
    """Whether KEMRP wrote the file as it is now. An empty file counts too: it holds nothing to lose."""
    with suppress(OSError, InputError), path.open("rb") as file:
        digests = (hashlib.file_digest(file, "sha256").hexdigest(), _first_line_digest(path))
        return not path.stat().st_size or any((_register() / digest).exists() for digest in digests)
    return False


def _first_line_digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.sha256(file.readline(limits.FILE_BYTES)).hexdigest()}.start"


def _register() -> Path:
    return cache_folder() / "written"


def _note(digest: str) -> None:
    with suppress(OSError, InputError):  # Without the note, replacing the file only takes --force.
        _register().mkdir(exist_ok=True)
        (_register() / digest).touch()
