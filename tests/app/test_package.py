import ast
import doctest
import importlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

from kemrp.core.extras import MODULES
from tests.support import PIPES

ROOT = Path(__file__).resolve().parents[2]
LAYERS = [
    ["core"],
    ["prompts", "models", "maths"],
    ["kg", "problems"],
    ["nodes"],
    ["graph"],
    ["evals", "classroom"],
    ["app"],
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
MODES = Path("nodes/modes")


def source_files():
    files = (file.relative_to(ROOT) for folder in LEVELS for file in (ROOT / folder).rglob("*") if file.is_file())
    return [file for file in files if "__pycache__" not in file.parts and not file.name.startswith(".")]


def has_example(file):
    return b"    >>> " in (ROOT / file).read_bytes()


def module_of(file):
    return ".".join(["kemrp", *file.with_suffix("").parts[file.parts[0] == "app" :]]).removesuffix(".__init__")


@pytest.fixture(scope="module")
def imports():
    """Which of our files imports which, inside functions and for type checking too."""
    files = {module_of(file): file for file in source_files() if file.suffix == ".py"}
    found = nx.DiGraph()
    for file in files.values():
        for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
            if isinstance(node, ast.Import):
                found.add_edges_from((file, files[each.name]) for each in node.names if each.name in files)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                targets = (files.get(f"{node.module}.{each.name}", files.get(node.module)) for each in node.names)
                found.add_edges_from((file, target) for target in targets if target)
    # The modes are found by listing their folder.
    found.add_edges_from((MODES / "__init__.py", file) for file in files.values() if file.match(f"{MODES}/[!_]*"))
    return found


def test_each_folder_imports_only_from_those_below_it(imports):
    folders = {(file.parts[0], target.parts[0]) for file, target in imports.edges}
    assert [(one, other) for one, other in folders if one != other and LEVELS[other] >= LEVELS[one]] == []


def test_no_modules_import_each_other(imports):
    assert [sorted(map(str, circle)) for circle in nx.strongly_connected_components(imports) if len(circle) > 1] == []


@pytest.mark.parametrize("top", [folder for folder in LEVELS if folder not in ("maths", "models")])
def test_no_two_folders_side_by_side_import_each_other(imports, top):
    folders = {(file.parent, target.parent) for file, target in imports.edges if file.parts[0] == top}
    beside = nx.DiGraph((one, other) for one, other in folders if one != other and one.parent == other.parent)
    assert list(nx.simple_cycles(beside)) == []


def test_each_folder_has_a_docstring_and_about_a_dozen_files_at_most():
    sizes = Counter(file.parent for file in source_files() if file.suffix == ".py" and file.stem != "__init__")
    assert [folder for folder, size in sizes.items() if size > 14] == []
    packages = {folder: ast.parse((ROOT / folder / "__init__.py").read_bytes()) for folder in sizes}
    assert [folder for folder, package in packages.items() if not ast.get_docstring(package)] == []


def test_every_module_can_be_imported_with_no_extra():
    modules = [module_of(file) for file in source_files() if file.suffix == ".py" and file.stem != "__main__"]
    hidden = [module for modules in MODULES.values() for module in modules]
    code = f"import sys; sys.modules.update(dict.fromkeys({hidden})); print(len(list(map(__import__, {modules}))))"
    assert int(subprocess.check_output([sys.executable, "-P", "-c", code])) == len(modules)


@pytest.mark.parametrize(
    "file", [file for file in source_files() if file.suffix == ".py" and has_example(file)], ids=str
)
def test_the_examples_in_docstrings_are_right(file):
    module = importlib.import_module(module_of(file))
    failed, attempted = doctest.testmod(module)
    assert failed == 0 < attempted


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv to build the wheel")
@pytest.mark.slow
def test_the_wheel_is_whole_and_solves_beside_a_hosts_own_modules(tmp_path, server, small_graph):
    source, site, host = (tmp_path / name for name in ("source", "site", "host"))
    for file in [*source_files(), "pyproject.toml", "README.md"]:
        (source / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, source / file)
    subprocess.run(["uv", "build", "--wheel", "--quiet", "--out-dir", tmp_path], cwd=source, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(site)
    assert packed == {f"kemrp/{file.as_posix().removeprefix('app/')}" for file in source_files()}

    host.mkdir()
    for name in ("graph", "prompts"):
        (host / f"{name}.py").write_text("raise SystemExit('the host module was imported')")
    settings = {"model": "compatible:test", "base_url": server.url, "kg": str(small_graph)}
    code = f"import kemrp; print(kemrp.__file__, kemrp.solve({PIPES!r}, **{settings!r}).answer)"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=host, env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert printed == f"{site / 'kemrp' / '__init__.py'} 4\n"


@pytest.mark.slow
def test_importing_the_package_writes_nothing_and_changes_no_setting(tmp_path):
    code = (
        "import json, logging, os, sys; before = dict(os.environ); import kemrp; kemrp.Solver;"
        "print(json.dumps([dict(os.environ) == before, len(logging.root.handlers), 'onnxruntime' in sys.modules]))"
    )
    environment = os.environ | {"HOME": str(tmp_path), "KEMRP_CACHE_DIR": str(tmp_path / "cache")}
    assert json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)) == [
        True,
        0,
        False,
    ]
    assert list(tmp_path.iterdir()) == []
