"""Getting a model's files from the Hugging Face hub, once."""

import logging
from pathlib import Path

from kemrp.core.errors import AccessError

_FILES = ["*.json", "model*.safetensors", "*.jinja"]
log = logging.getLogger("kemrp")


def cached_snapshot(model_id: str) -> Path | None:
    """The model's folder, if a download has finished. No connection is made."""
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [
            try_to_load_from_cache(model_id, name) for name in ("config.json", "tokenizer.json", "model.safetensors")
        ]
    except ValueError:
        return None
    return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None


def download(model_id: str) -> Path:
    """The model's folder; the hub's client draws the progress bar."""
    if folder := cached_snapshot(model_id):
        return folder
    from huggingface_hub import model_info, snapshot_download

    try:
        model_info(model_id, timeout=20)  # Unlike the download, this has a time limit and says why it failed.
        log.info("Downloading %s; this happens once.", model_id)
        folder = Path(snapshot_download(model_id, allow_patterns=_FILES))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise AccessError(f"Could not download {model_id} ({cause}). Check the name and the connection.") from None
    if not any(folder.glob("*.safetensors")):
        raise AccessError(f"{model_id} has no safetensors weights; name the maker's own repository.")
    return folder
