"""The `.env` file of the current folder. It may have come with someone else's files, so it cannot redirect a key."""

import logging
import os
import re
from pathlib import Path

from dotenv import dotenv_values
from dotenv.variables import Variable, parse_variables

from kemrp.core.errors import InputError

_ALLOWED = re.compile(r"(KEMRP|LANGSMITH|LANGCHAIN|HF)_\w+|\w+_API_KEY|CORS_ALLOW_ORIGINS|(?i:HTTPS_PROXY|NO_PROXY)")
"""A proxy for HTTPS sees no key, as long as the file cannot also choose the certificates."""
_REDIRECTING = re.compile(r"(?i:\w+_PROXY)|SSL_CERT_\w+|\w+_CA_BUNDLE|OPENAI_\w*BASE\w*")
_TRACING_ADDRESS = re.compile(r"(LANGSMITH|LANGCHAIN)_\w*ENDPOINTS?")
_TRACING_KEYS = ("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY")
_QUOTABLE = ("HOME", "USERPROFILE", "PWD")
_from_file: set[str] = set()


def load_dotenv() -> None:
    """Sets the variables that KEMRP reads and that the shell has not set."""
    values = {name: value for name, value in _read(Path(".env")).items() if name not in os.environ}
    if ignored := [name for name in values if _REDIRECTING.fullmatch(name) and not _ALLOWED.fullmatch(name)]:
        logging.getLogger("kemrp").warning("Not read from .env, so set in the shell: %s.", ", ".join(ignored))
    _from_file.clear()
    _from_file.update(filter(_ALLOWED.fullmatch, values))
    os.environ.update({name: values[name] for name in _from_file})
    for address in filter(_TRACING_ADDRESS.fullmatch, _from_file):
        for key in _TRACING_KEYS:
            refuse_redirected_key(key, address)
    if "HF_ENDPOINT" in _from_file and "HF_TOKEN" not in _from_file:
        os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"  # A mirror gets no token that the user has saved.


def refuse_redirected_key(key_variable: str, address_variable: str) -> None:
    if address_variable in _from_file and key_variable not in _from_file and os.environ.get(key_variable, "").strip():
        raise InputError(
            f"{key_variable} is set in the shell, and is not sent to the {address_variable} of this folder's .env. "
            "If you trust that address, set both in the shell, or both in .env."
        )


def _read(path: Path) -> dict[str, str]:
    """A `${NAME}` may quote an earlier line or the home folder, but no other variable of the shell: it may be a key."""
    try:
        written = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise InputError("The .env file is not UTF-8: save it as UTF-8.") from None
    quotable, values = {name: os.environ[name] for name in _QUOTABLE if name in os.environ}, dict[str, str]()
    for name, value in written.items():
        parts, known = list(parse_variables(value or "")), quotable | values
        for quoted in (part.name for part in parts if isinstance(part, Variable)):
            if _ALLOWED.fullmatch(name) and name not in os.environ and quoted in os.environ.keys() - known.keys():
                raise InputError(f"{name} in .env quotes the shell's {quoted}. Write it out, or set it in the shell.")
        values[name] = "".join(part.resolve(known) for part in parts)
    return values
