"""Keeping a 4-bit copy of a model's weights, which loads in seconds and in half the memory."""

import hashlib
import importlib.metadata
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from kemrp.core.errors import AccessError
from kemrp.core.settings import cache_folder

log = logging.getLogger("kemrp")


def copy_folder(model: str) -> Path:
    """Where the copy of a hub model, or of a folder as it is now, belongs."""
    weights = sorted(Path(model).resolve().glob("*.safetensors"))
    identity = [(str(file), file.stat().st_mtime_ns) for file in weights] or model
    digest = hashlib.sha256(repr((identity, importlib.metadata.version("mistralrs"))).encode()).hexdigest()
    return cache_folder() / "models" / f"{Path(model).name}-{digest[:12]}"


def quantise(source: Path, target: Path) -> None:
    """Write the copy whole or not at all, in a process of its own, so that its peak of memory is given back."""
    draft = target.with_name(f"{target.name}.partial")
    with FileLock(f"{target}.lock"):
        if target.exists():
            return
        log.info("Quantising the model; this happens once, and takes about a minute.")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__, source, draft],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | {"RUST_LOG": "error"},
        )
        if done.returncode:
            shutil.rmtree(draft)
            cause = done.stderr.strip().rpartition("\n")[2] if done.returncode > 0 else "killed, likely out of memory"
            raise AccessError(f"Could not load the model in {source}: {cause}")
        draft.rename(target)


if __name__ == "__main__":
    from mistralrs import ModelDType, Runner, Which

    # Reading the weights as bfloat16 lowers the peak by a third.
    which = Which.Plain(model_id=sys.argv[1], write_uqff=f"{sys.argv[2]}/model.uqff", dtype=ModelDType.BF16)
    Runner(which=which, in_situ_quant="Q4K", token_source="none")
