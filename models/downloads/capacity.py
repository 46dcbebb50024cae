"""Whether this computer has room for a model. It is asked before anything is downloaded."""

import logging
import shutil
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from kemrp.core.errors import AccessError

_OTHER_MEMORY = 1_700_000_000
"""Bytes for the replies in progress, the embedder and Python."""
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
log = logging.getLogger("kemrp")


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def require_disk(model: str, sizes: Mapping[Path, int]) -> None:
    """`sizes` gives the bytes to be written in each folder. Folders on one disk share its space."""
    needed: Counter[int] = Counter()
    for folder, size in sizes.items():
        existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        needed[disk := existing.stat().st_dev] += size
        if needed[disk] > (free := shutil.disk_usage(existing).free):
            raise AccessError(
                f"{model} needs {gigabytes(needed[disk])} of disk, and {existing} has {gigabytes(free)} free. "
                "Make room, or point HF_HOME and KEMRP_CACHE_DIR at another disk."
            )


def require_memory(model: str, weights: int) -> None:
    """Memory that is in use can be freed or swapped, so that only warns."""
    needed, memory = weights + _OTHER_MEMORY, psutil.virtual_memory()
    total = memory.total
    with suppress(OSError, ValueError):  # With no limit, the file is missing or says "max".
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    if needed > total:
        raise AccessError(
            f"{model} needs about {gigabytes(needed)} of memory, and this computer has {gigabytes(total)}. "
            "Choose a smaller model with --model local:NAME, or set a provider's key."
        )
    if needed > memory.available:
        free = gigabytes(memory.available)
        log.warning("%s needs about %s of memory and %s is free: close other programs.", model, gigabytes(needed), free)
