"""From the name after `local:` to 4-bit weights on disk. Weights that are already here need no network."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from kemrp.core.errors import AccessError, InputError
from kemrp.core.progress import waiting
from kemrp.core.settings import cache_folder
from kemrp.models.downloads import hub
from kemrp.models.downloads.capacity import require_disk, require_memory
from kemrp.models.runtimes.architecture import Architecture, UnsupportedModel

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"

_COPY_FORMAT = "onnx 1"
"""The number changes with the code that makes a copy."""
_COPY_SHARE = 0.43
"""The size of a 4-bit copy, as a share of the 16-bit weights."""
_OTHER_SERVERS = "Serve it with llama.cpp, Ollama or vLLM, and pass --model llamacpp:NAME, ollama:NAME or vllm:NAME."


class Weights(NamedTuple):
    name: str
    """What finds these same weights again."""
    path: Path
    """The folder of the 4-bit copy."""


def find_weights(name: str) -> Weights:
    name = name or DEFAULT_MODEL
    path = Path(name).expanduser()
    if name.lower().partition(":")[0].endswith((".gguf", "-gguf")) or path.suffix.lower() == ".gguf":
        raise InputError(f"{name} is GGUF, and local: reads the makers' safetensors. {_OTHER_SERVERS}")
    on_disk = name.startswith((".", "/", "~")) or path.is_absolute() or path.exists()
    if on_disk and not ((path / "config.json").is_file() and any(path.glob("*.safetensors"))):
        raise InputError(f"{name} is not a model's folder: it needs config.json and safetensors weights.")
    copy = _copy_path(path if on_disk else name)
    if not copy.exists():
        _make_copy(name, path if on_disk else hub.cached_model(name) or _download(name), copy)
    return Weights(name, copy)


def _download(repository: str) -> Path:
    files = hub.look_up(repository).model_files()
    copy_size = int(_COPY_SHARE * sum(file.size for file in files))
    require_memory(repository, copy_size)
    require_disk(repository, hub.disk_needed(files) | {cache_folder(): copy_size})
    if config := [file for file in files if file.name == "config.json"]:
        _require_supported(repository, hub.download(config))
    return hub.download(files)


def _require_supported(name: str, folder: Path) -> None:
    try:
        Architecture.read(folder)
    except UnsupportedModel as error:
        raise InputError(f"local: cannot run {name}: {error}. {_OTHER_SERVERS}") from None
    except (ValueError, KeyError, OSError) as error:
        raise InputError(f"Could not read {folder / 'config.json'}: {error!r}") from None


def _make_copy(name: str, source: Path, copy: Path) -> None:
    from kemrp.models.runtimes import conversion  # Slow to load.

    _require_supported(name, source)
    size = int(_COPY_SHARE * sum(file.stat().st_size for file in source.glob("*.safetensors")))
    require_disk(name, {cache_folder(): size})
    try:
        _write_whole(copy, lambda draft: conversion.convert(source, draft))
    except (ValueError, KeyError, OSError) as error:
        raise AccessError(f"Could not make a 4-bit copy of the model in {source}: {error!r}") from None


def _write_whole(target: Path, write: Callable[[Path], None]) -> None:
    draft, lock = target.with_name(f"{target.name}.partial"), FileLock(f"{target}.lock")
    with waiting("Waiting for another process's 4-bit copy"):
        lock.acquire()
    try:
        if not target.exists():
            shutil.rmtree(draft, ignore_errors=True)
            write(draft)
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()


def _copy_path(model: Path | str) -> Path:
    """Where the copy of a hub model, or of a folder as it is now, belongs."""
    identity: object = model
    if isinstance(model, Path):
        identity = [(str(file), file.stat().st_mtime_ns) for file in sorted(model.resolve().glob("*.safetensors"))]
    digest = hashlib.sha256(repr((identity, _COPY_FORMAT)).encode()).hexdigest()
    return cache_folder() / "models" / f"{Path(model).name}-{digest[:12]}"
