"""Checking a server's address before anything is sent to it."""

from urllib.parse import SplitResult, urlsplit

from kemrp.core.errors import InputError


def read_url(url: str, setting: str, example: str, *, key_variable: str = "", query: bool = False) -> SplitResult:
    """The parts of an HTTP address, or an error that names its `setting`.

    An address appears in messages, so it may hold no password, and no query unless `query` allows one.
    """
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if usable and "@" in parts.netloc and key_variable:
        raise InputError(f"Put the key in {key_variable}, not in {setting}.")
    if not usable or "@" in parts.netloc or (parts.query and not query):
        raise InputError(f"{setting[0].upper()}{setting[1:]} must look like {example}, with no password or key in it.")
    return parts
