"""A worksheet's answers as a table."""

import logging
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from kemrp.core.io.tables import write_table
from kemrp.plain_text import mended_steps, rival_lines
from kemrp.traces.spans import Trace

_COLUMNS = (
    "id",
    "problem",
    "answer",
    "confidence",
    "status",
    "expected",
    "matches",
    "concepts",
    "steps",
    "equations",
    "note",
)
_MATCHES: dict[str | None, str] = {"same": "yes", "different": "no", "unsure": "unsure"}
_LONGEST_CELL = 16_000
"""Excel takes 32,767 characters, and some are written as several."""


def write_answers(path: Path, traces: Sequence[Trace]) -> None:
    rows = [_cells(trace) for trace in traces]
    keyed, voted = (any(row.get(name) for row in rows) for name in ("expected", "confidence"))
    wanted = {"expected": keyed, "matches": keyed, "confidence": voted}
    columns = [name for name in _COLUMNS if wanted.get(name, True)]
    if path.suffix.lower() != ".xlsx":
        if any(re.fullmatch(r"\d\d?[/:]\d+", str(row.get("answer"))) for row in rows):
            logging.getLogger("kemrp").warning("Excel reads 3/4 in a CSV file as a date. An .xlsx file keeps it.")
        for row in rows:  # As text, a negative number would get the apostrophe that guards against formulas.
            row |= {
                name: Decimal(str(text)) for name, text in row.items() if re.fullmatch(r"-[0-9]+(\.[0-9]+)?", str(text))
            }
    write_table(path, columns, ([row.get(name) for name in columns] for row in rows))


def _cells(trace: Trace) -> dict[str, object]:
    cells = {
        "id": trace.id,
        "problem": trace.text,
        "expected": trace.expected,
        "status": "failed",
        "note": trace.error,
    }
    if solution := trace.solution:
        cells |= {
            "answer": solution.answer,
            "confidence": solution.confidence,
            "status": solution.status,
            "matches": "not compared" if trace.key_fault else _MATCHES.get(trace.agreement),
            "concepts": " | ".join(solution.key_concepts),
            "steps": "\n".join([solution.working(), *(f"Mended: {step}" for step in mended_steps(solution.steps))]),
            "equations": "\n".join(solution.equations),
            "note": "\n".join(
                filter(None, [solution.confidence_reason, *rival_lines(solution), solution.status_reason])
            ),
        }
    if trace.key_fault:
        cells["note"] = f"{trace.key_fault} {cells['note'] or ''}".strip()
    return {name: _fitted(text or "") for name, text in cells.items()}


def _fitted(text: str) -> str:
    """One runaway reply must not make the whole workbook unwritable."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", text)
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
