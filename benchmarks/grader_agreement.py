"""Cross-checks the grader with Math-Verify on real replies, and lists where they disagree.

python benchmarks/grader_agreement.py RESULTS.jsonl...

A row has `id`, `answer`, `gold`, `reply`, `correct` and, for multiple choice, `options`. Math-Verify judges it twice:
on our `answer`, which tests how values are compared, and on the `reply`, which also tests how the answer is found.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from math_verify import parse, verify

from kemrp.core.errors import InputError
from kemrp.core.files import read_text
from kemrp.evals.grading import clean_gold, grade, parse_options

FIELDS = ("id", "answer", "gold", "reply", "correct")
Row = dict[str, Any]


def rows_in(path: Path) -> Iterator[Row]:
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError:
            raise InputError(f"{path}, line {number}: not JSON.") from None
        if missing := [field for field in FIELDS if not isinstance(row, dict) or field not in row]:
            raise InputError(f"{path}, line {number}: no {', '.join(missing)}.")
        yield row


def as_latex(text: str) -> list[Any]:
    """Math-Verify needs a bare answer marked as mathematics, and reads `10 2/3` as 10 + 2 over 3."""
    text = re.sub(r"(\d) (\d+)/(\d+)", r"\1\\frac{\2}{\3}", text)
    is_bare = not re.search(r"\$|\\boxed|(?<![\\a-z])[^\W\d]{2}|[一-鿿]", text)
    return parse(f"${text}$" if is_bare else text)


def verdicts(row: Row) -> dict[str, bool]:
    answer, gold, options = str(row["answer"]), clean_gold(row["gold"]), row.get("options") or {}
    options = parse_options(options) if isinstance(options, str) else options
    # Math-Verify knows nothing of options, so it may match the letter or that option's value.
    golds = [as_latex(text) for text in (gold, options.get(gold)) if text]
    given = {"answer": as_latex(answer), "reply": parse(str(row["reply"] or ""))}
    theirs = {name: any(verify(each, parsed) for each in golds) for name, parsed in given.items()}
    return {"ours": grade(answer, gold, options), "recorded": bool(row["correct"]), **theirs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help="results as JSON lines")
    try:
        report(parser.parse_args().files)
    except InputError as error:
        parser.exit(2, f"{error}\n")


def report(files: list[Path]) -> None:
    counts: Counter[str] = Counter()
    for path in files:
        for row in rows_in(path):
            if row["answer"] in (None, ""):
                counts["unanswered"] += 1
                continue
            found = verdicts(row)
            counts.update(name for name, verdict in found.items() if verdict == found["ours"])
            if len(set(found.values())) > 1:
                said = ", ".join(f"{name} {'right' if verdict else 'wrong'}" for name, verdict in found.items())
                print(f"{path}, {row['id']}: {said}")
                print(f"  gold {row['gold']!r}, answer {row['answer']!r}, reply ends {str(row['reply'])[-200:]!r}")
    print(f"{counts['ours']} rows compared, {counts['unanswered']} without an answer left out. Our grader agrees with")
    print(f"  Math-Verify on the answer: {counts['answer']}")
    print(f"  Math-Verify on the whole reply: {counts['reply']}")
    print(f"  the recorded verdict: {counts['recorded']}")


if __name__ == "__main__":
    main()
