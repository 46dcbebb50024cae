"""Cross-checks the grader with Math-Verify on real replies, and lists where they disagree.

python benchmarks/grader_agreement.py METHOD_FOLDER...

Math-Verify judges each result twice: on our answer, which tests how values are compared, and on the last reply, which
also tests how the answer is found. Use methods that answer in free text, such as `cot`.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import Any

from math_verify import parse, verify

from kemrp.core.errors import InputError
from kemrp.evals.records import Result, read_run
from kemrp.maths.answers.grading import grade


def as_latex(text: str) -> list[Any]:
    """Math-Verify needs a bare answer marked as mathematics, and reads `10 2/3` as 10 + 2 over 3."""
    text = re.sub(r"(\d) (\d+)/(\d+)", r"\1\\frac{\2}{\3}", text)
    is_bare = not re.search(r"\$|\\boxed|(?<![\\a-z])[^\W\d]{2}|[一-鿿]", text)
    return parse(f"${text}$" if is_bare else text)


def verdicts(row: Result) -> dict[str, bool]:
    answer, gold, options = row.answer, row.gold, row.options or {}
    # Math-Verify knows nothing of options, so it may match the letter or that option's value.
    golds = [as_latex(text) for text in (gold, options.get(gold)) if text]
    given = {"answer": as_latex(answer), "reply": parse(row.replies[-1])}
    theirs = {name: any(verify(each, parsed) for each in golds) for name, parsed in given.items()}
    return {"ours": grade(answer, gold, options, row.problem), "recorded": row.correct, **theirs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", help="each holds one method's results")
    try:
        report(parser.parse_args().folders)
    except InputError as error:
        parser.exit(2, f"{error}\n")


def report(folders: list[Path]) -> None:
    counts: Counter[str] = Counter()
    for path in folders:
        for row in read_run(path).results:
            if not row.answer:
                counts["unanswered"] += 1
                continue
            found = verdicts(row)
            counts.update(name for name, verdict in found.items() if verdict == found["ours"])
            if len(set(found.values())) > 1:
                summary = ", ".join(f"{name} {'right' if verdict else 'wrong'}" for name, verdict in found.items())
                print(f"{path}, {row.id}: {summary}")
                print(f"  gold {row.gold!r}, answer {row.answer!r}, reply ends {row.replies[-1][-200:]!r}")
    print(f"{counts['ours']} rows compared, {counts['unanswered']} without an answer left out. Our grader agrees with")
    print(f"  Math-Verify on the answer: {counts['answer']}")
    print(f"  Math-Verify on the whole reply: {counts['reply']}")
    print(f"  the recorded verdict: {counts['recorded']}")


if __name__ == "__main__":
    main()
