"""Getting a model's files from the Hugging Face hub, once, into the hub client's own cache.

That client begins a file again after a kill, and waits for ever on a silent hub, so it only makes single requests.
"""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from kemrp.core.errors import AccessError, KemrpError
from kemrp.core.progress import Wait, waiting
from kemrp.models.downloads.capacity import gigabytes, require_disk

PATIENCE = 20.0
"""Seconds that the hub may be silent."""

_MODEL_FILE = re.compile(r"(1_Pooling/)?[\w.-]+\.(json|jinja)|model[\w.-]*\.safetensors")
log = logging.getLogger("kemrp")


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    size: int
    sha256: str
    """Empty for a small file, whose hash the hub does not give."""

    @property
    def path(self) -> Path:
        return _home(self.repository) / "snapshots" / self.revision / self.name

    @property
    def partial(self) -> Path:
        return self.path.with_name(f"{self.path.name}.partial")

    @property
    def bytes_here(self) -> int:
        return self.size if self.path.exists() else self.partial.stat().st_size if self.partial.exists() else 0


@dataclass(frozen=True)
class Listing:
    repository: str
    revision: str
    names: list[str]

    def files(self, names: Iterable[str]) -> list[HubFile]:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        files = []
        with _as_download_error(self.repository), waiting(f"Looking up {self.repository}"):
            for name in names:
                found = get_hf_file_metadata(
                    hf_hub_url(self.repository, name, revision=self.revision), timeout=PATIENCE
                )
                sha256 = found.etag if found.etag and len(found.etag) == 64 else ""
                files.append(HubFile(self.repository, self.revision, name, found.size or 0, sha256))
        return files

    def model_files(self) -> list[HubFile]:
        """The weights in safetensors, with their settings and tokenizer."""
        if not any(name.endswith(".safetensors") for name in filter(_MODEL_FILE.fullmatch, self.names)):
            raise AccessError(f"{self.repository} has no safetensors weights; name the maker's own repository.")
        # The weights come last, so that a folder that has them is whole.
        return self.files(
            sorted(filter(_MODEL_FILE.fullmatch, self.names), key=lambda name: "safetensors" in name[-11:])
        )


def look_up(repository: str) -> Listing:
    from huggingface_hub import model_info

    with _as_download_error(repository), waiting(f"Looking up {repository}"):
        found = model_info(repository, timeout=PATIENCE)
    names = [file.rfilename for file in found.siblings or [] if not re.search(r"^/|\.\.|[\\:]", file.rfilename)]
    return Listing(repository, Path(str(found.sha)).name, names)


def _snapshot(repository: str) -> Path | None:
    """The folder of what has been downloaded so far. No connection is made."""
    try:
        return _home(repository) / "snapshots" / (_home(repository) / "refs" / "main").read_text().strip()
    except (OSError, ValueError):
        return None


def cached_model(repository: str) -> Path | None:
    """The folder of a model in safetensors, if its download has finished. No connection is made."""
    if not (folder := _snapshot(repository)):
        return None
    index = folder / "model.safetensors.index.json"
    weights = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    return folder if all((folder / name).exists() for name in {"config.json", "tokenizer.json", *weights}) else None


def model_folder(repository: str) -> Path:
    return cached_model(repository) or download(look_up(repository).model_files())


def disk_needed(files: Sequence[HubFile]) -> dict[Path, int]:
    return {_home(files[0].repository): sum(file.size - file.bytes_here for file in files)}


def download(files: Sequence[HubFile]) -> Path:
    """The folder that holds these files of one revision. A download that was stopped goes on from its last byte."""
    repository, revision, total = files[0].repository, files[0].revision, sum(file.size for file in files)
    home = _home(repository)
    require_disk(repository, disk_needed(files))
    if any(file.name.endswith(".safetensors") for file in files):
        log.info("Downloading %s, %s; this happens once.", repository, gigabytes(total))
    with _as_download_error(repository), waiting(f"Downloading {repository}") as wait:
        (home / "refs").mkdir(parents=True, exist_ok=True)
        with FileLock(home / "kemrp.lock"):
            for number, file in enumerate(files):
                if not file.path.exists():
                    _fetch(file, wait, sum(each.size for each in files[:number]), total)
            (home / "refs" / "main").write_text(revision)
    return home / "snapshots" / revision


def _fetch(file: HubFile, wait: Wait, before: int, total: int) -> None:
    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.partial.touch()
    while (start := file.bytes_here) < file.size or not file.size:
        try:
            for length in _append(file, start):
                wait.done = f"{(before + length) / 1e6:,.0f} of {total / 1e6:,.0f} MB"
            break
        except Exception:  # A connection that dropped is tried again for as long as each try gets further.
            if file.bytes_here <= start:
                raise
    with file.partial.open("rb") as written:
        damaged = file.sha256 and hashlib.file_digest(written, "sha256").hexdigest() != file.sha256
    if damaged or file.size not in (0, file.bytes_here):
        file.partial.unlink()
        raise AccessError(f"{file.name} of {file.repository} arrived damaged. Run the command again.")
    file.partial.replace(file.path)


def _append(file: HubFile, start: int) -> Iterator[int]:
    """Write the file's bytes from `start` on, giving its length as it grows."""
    from huggingface_hub import constants, get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    url = hf_hub_url(file.repository, file.name, revision=file.revision)
    headers = build_hf_headers() | {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    seconds = max(PATIENCE, constants.HF_HUB_DOWNLOAD_TIMEOUT)
    with get_session().stream("GET", url, headers=headers, timeout=seconds, follow_redirects=True) as response:
        hf_raise_for_status(response)
        with file.partial.open("ab" if response.status_code == 206 else "wb") as written:  # A mirror may ignore Range.
            for piece in response.iter_bytes():
                written.write(piece)
                yield written.tell()


def _home(repository: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}"


@contextmanager
def _as_download_error(repository: str) -> Iterator[None]:
    try:
        yield
    except KemrpError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise AccessError(f"Could not download {repository} ({cause}). Check the name and the connection.") from None
