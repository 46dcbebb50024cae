"""A part of the install that is missing is named, with the command that adds it."""

import sys
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from kemrp import InputError
from kemrp.core.extras import MODULES
from kemrp.kg import load_graph, to_graph_document
from kemrp.problems.documents import pictures

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


@pytest.fixture(autouse=True)
def _no_extras(monkeypatch):
    pictures._engine.cache_clear()
    for extra in EXTRAS:
        for module in MODULES[extra]:
            monkeypatch.setitem(sys.modules, module, None)


def advice(extra):
    packages = " ".join(f'"{package}"' for package in EXTRAS[extra])
    return f"run `uv sync --inexact --extra {extra}` in the checkout, or `pip install {packages}`."


@pytest.mark.parametrize(
    ("extra", "command"), [("server", ["serve"]), ("ocr", ["solve", "--file", "photo.png", "--dry-run"])]
)
def test_a_command_says_how_to_install_its_extra(cli, tmp_path, extra, command):
    Image.new("RGB", (200, 200), "white").save(tmp_path / "photo.png")
    done = cli(*command)
    assert done.code == 2
    assert advice(extra) in " ".join(done.err.split())


def test_making_a_graph_document_says_how_to_install_its_extra(small_graph):
    with pytest.raises(InputError) as refusal:
        to_graph_document(load_graph(small_graph))
    assert str(refusal.value).endswith(advice("graph-documents"))
