"""Reading and writing whole files."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.written import remember

# What Excel, WPS and Notepad write in English and Chinese. With more candidates, short files are misjudged.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def refuse_oversize(path: Path, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{path} is too large: the limit is {limits.FILE_BYTES // 10**6} MB unpacked.")


def read_bytes(path: Path) -> bytes:
    try:
        refuse_oversize(path, path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand. A bounded read reserves all that it may get, so files avoid it.
            content = file.read(-1 if path.is_file() else limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    refuse_oversize(path, len(content))
    return content


def decode(content: bytes, source: object) -> str:
    """The text, with Unix line ends. `source` names it in an error."""
    # Formulas look like noise to the library and follow no language's letter frequencies, so both tests are off.
    readings = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=1, language_threshold=1, preemptive_behaviour=False
    )
    best = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    if best is None:
        raise InputError(f"{source} is not text in UTF-8, UTF-16, GBK or Windows-1252: save it as UTF-8.")
    return str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path) -> str:
    return decode(read_bytes(Path(path)), path)


def write_file(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole. Text is written as UTF-8.

    A `private` file can be read only by its owner. Any other keeps the permissions of the file that it replaces.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    content = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if private else 0o666)
            draft.write_bytes(content)
            if target.exists() and not private:
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    remember(content)


@contextmanager
def replacing_together(folder: Path) -> Iterator[Path]:
    """Gives an empty folder. The files written there then replace those of `folder`: all of them, or none."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", suffix=".tmp", dir=folder) as scratch, ExitStack() as undo:
            (drafts := Path(scratch, "new")).mkdir()
            yield drafts
            moves = {draft: Path(os.path.realpath(folder / draft.name)) for draft in drafts.iterdir()}
            for draft, target in moves.items():
                if target.exists():
                    shutil.copymode(target, draft)
                    undo.callback(os.replace, shutil.copy2(target, Path(scratch, f"old-{draft.name}")), target)
                else:
                    undo.callback(target.unlink, missing_ok=True)
            for draft, target in moves.items():
                draft.replace(target)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}.") from None
