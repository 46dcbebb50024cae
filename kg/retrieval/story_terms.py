"""The terms of a graph's solved problems, kept in the cache, since finding them would slow every start."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.core.io.files import write_file
from kemrp.core.settings import cache_folder
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.retrieval.terms import terms
from kemrp.kg.retrieval.words import tokens

_FILES_KEPT = 16
"""Each edit of a table makes another."""
_CODE = ("story_terms.py", "terms.py", "words.py")
"""What decides a file's content, beside the problems."""


def story_terms(graph: ConceptGraph) -> dict[str, list[str]]:
    """For each concept that has solved problems."""
    if not (problems := [(name, story.problem) for name, story in graph.stories]):
        return {}
    code = [Path(__file__).with_name(name).read_text("utf-8") for name in _CODE]
    path = cache_folder() / "terms" / f"{hashlib.sha256(json.dumps([code, problems]).encode()).hexdigest()[:24]}.json"
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    found: dict[str, list[str]] = {}
    for name, problem in problems:
        found.setdefault(name, []).extend(terms(tokens(problem)))
    with suppress(OSError, InputError):  # Without the file, the next start is only slower.
        _save(found, path)
    return found


def _save(found: dict[str, list[str]], path: Path) -> None:
    write_file(path, json.dumps(found, ensure_ascii=False))
    for old in sorted(path.parent.glob("*.json"), key=lambda each: each.stat().st_mtime)[:-_FILES_KEPT]:
        old.unlink()
