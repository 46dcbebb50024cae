"""Our readers of Word and PDF beside other libraries, on the documents of tests/cases/documents.

uv run --with pdfminer.six --with pymupdf4llm python benchmarks/readers.py

It needs pandoc. Each library's text goes through the same step that finds the problems.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import pymupdf4llm
from pdfminer.high_level import extract_text

from kemrp.core.errors import InputError
from kemrp.problems.parts import items_of
from kemrp.problems.reader import read_file

CASES = Path(__file__).parents[1] / "tests/cases/documents"


def pandoc(path: Path) -> str:
    command = ["pandoc", "--to", "commonmark_x-attributes-superscript-subscript", "--wrap", "none", path]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def comparable(text: str) -> str:
    """LaTeX counts as much as keyboard arithmetic, and spaces not at all."""
    text = re.sub(r"\\frac\{(\w+)\}\{(\w+)\}", r"\1/\2", text).replace("−", "-")
    return re.sub(r"\\left|\\right|[{}\s]", "", text)


def is_read(path: Path, case: dict) -> bool:
    try:
        items = [item for row in read_file(path).rows for item in items_of(row)]
    except InputError:
        return False
    if len(items) != len(case["problems"]) or (any(item.error for item in items) and not case.get("or_flagged")):
        return False
    for item, phrases in zip(items, case["problems"], strict=True):
        choices = ([phrase] if isinstance(phrase, str) else phrase for phrase in phrases)
        if not all(any(comparable(each) in comparable(item.question) for each in some) for some in choices):
            return False
    is_leaked = any(text in item.question for item in items for text in case.get("never", []))
    return not is_leaked and all(key in item.gold for item, key in zip(items, case.get("keys", []), strict=False))


def main() -> None:
    expected = json.loads((CASES / "expected.json").read_bytes())
    readers = [
        (".docx", "ours", None),
        (".docx", "pandoc", pandoc),
        (".pdf", "ours", None),
        (".pdf", "pdfminer.six", extract_text),
        (".pdf", "pymupdf4llm", pymupdf4llm.to_markdown),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for suffix, library, to_text in readers:
            names, missed = [name for name in expected if name.endswith(suffix)], []
            for name in names:
                path = CASES / name
                if to_text:
                    (path := Path(folder, "text.md")).write_text(to_text(CASES / name), "utf-8")
                if not is_read(path, expected[name]):
                    missed.append(name)
            print(f"{suffix}, {library}: {len(names) - len(missed)} of {len(names)}", *missed)


if __name__ == "__main__":
    main()
