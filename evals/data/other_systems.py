"""Another system's results from a plain file, in the shape of a run, so that they can be set beside ours."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.evals.data.answer_files import COLUMNS, answer_in
from kemrp.evals.records import Manifest, Result, read_manifest, read_results
from kemrp.maths.answers.grading import clean_gold
from kemrp.problems.reader import Record, read_records

_COLUMNS = COLUMNS | {"correct": ["is correct", "score"], "dataset": ["data"]}
_VERDICTS = dict.fromkeys(("1", "1.0", "true", "yes", "right"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "wrong"), False
)
_NO_DATA = Manifest(method="", dataset="results", model="", problems=0)


def read_other_system(file: Path, runs: Sequence[Path]) -> Iterator[tuple[Manifest, list[Result]]]:
    """For each data set in the file. A row finds its problem in our runs by its text, or else by its id."""
    manifests, problems = dict[str, Manifest](), defaultdict[str, dict[str, Result]](dict)
    for folder in runs:
        data = (manifest := read_manifest(folder)).data_hash or manifest.dataset
        manifests[data] = manifest
        for result in read_results(folder):
            problems[result.id][data] = problems[_text_key(result.problem)][data] = result
    found, unmatched = defaultdict[str, dict[str, Result]](dict), []
    for record in read_records(file, _COLUMNS, []):
        fields = record.fields
        if record.fault or not (fields.keys() & {"id", "problem"} and fields.keys() & {"answer", "reply", "correct"}):
            raise InputError(
                f"{record.place}: {record.fault or 'A row needs id or problem, and answer, reply or correct.'}"
            )
        name, text = str(fields.get("id", "")).strip(), _text_key(str(fields.get("problem") or ""))
        named = str(fields.get("dataset") or "").strip().lower()
        ours = (text and problems.get(text)) or problems.get(name, {})
        ours = {data: each for data, each in ours.items() if named in ("", manifests[data].dataset.lower())}
        if len(ours) > 1:
            raise InputError(f"{record.place}: Several data sets have this problem: add a column 'dataset'.")
        if runs and not ours:
            unmatched.append(record.place)
            continue
        data, known = next(iter(ours.items()), ("", Result(id=name or text, gold="", correct=False)))
        if known.id in found[data]:
            raise InputError(f"{record.place}: Problem {known.id[:40]} comes twice.")
        found[data][known.id] = _result(record, known)
    if not found:
        raise InputError(f"{file} has no problem that the runs have. Give each row our id, or the problem's text.")
    if unmatched:
        logging.getLogger("kemrp").warning(
            "%d rows match no run, and are left out. The first: %s.", len(unmatched), unmatched[0]
        )
    for data, results in found.items():
        same = manifests.get(data, _NO_DATA).model_dump(include={"dataset", "split", "data_hash"})
        yield Manifest(method=file.stem, model="", problems=len(results), **same), list(results.values())


def _text_key(problem: str) -> str:
    """Without the options, which other systems write in their own ways."""
    return "".join(problem.partition("\n(a)")[0].lower().split())


def _result(record: Record, known: Result) -> Result:
    """An answer is graded as ours are. The system's own verdict counts only where there is nothing to grade."""
    fields = record.fields
    result = Result(**known.model_dump(include={"id", "topic", "problem", "gold", "options"}), correct=False)
    result.gold = result.gold or (clean_gold(fields["gold"]) if fields.get("gold") not in (None, "") else "")
    result.answer = answer_in(fields, result.problem)
    if result.gold and fields.keys() & {"answer", "reply"}:
        result.grade()
    elif (verdict := _VERDICTS.get(str(fields.get("correct")).strip().lower())) is not None:
        result.correct = verdict
    else:
        raise InputError(f"{record.place}: Give gold and answer, or correct as true or false.")
    return result
