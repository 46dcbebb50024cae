"""Optional parts of the install. One that is missing is named, with the command that adds it."""

from importlib.metadata import requires
from importlib.util import find_spec
from typing import Literal

from kemrp.core.errors import InputError

Extra = Literal["graph-documents", "ocr", "server"]
MODULES: dict[Extra, tuple[str, ...]] = {
    "graph-documents": ("langchain_community",),
    "ocr": ("rapidocr",),
    "server": ("langgraph_cli", "langgraph_api"),
}


def require_extra(extra: Extra, needed_by: str) -> None:
    if all(map(find_spec, MODULES[extra])):
        return
    # KEMRP is installed from a checkout, so pip is given the extra's packages and not `kemrp[extra]`.
    requirements = (each.partition(";") for each in requires("kemrp") or [])
    packages = " ".join(f'"{package}"' for package, _, marker in requirements if f'"{extra}"' in marker)
    raise InputError(
        f"{needed_by} needs the extra `{extra}`: "
        f"run `uv sync --inexact --extra {extra}` in the checkout, or `pip install {packages}`."
    )
