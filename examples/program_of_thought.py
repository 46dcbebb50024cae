"""A method of one's own: the model writes equations, and KEMRP's exact solver works them out.

kemrp eval gsm8k --method cot,examples/program_of_thought.py:solve --limit 20 --out runs/gsm8k
"""

from collections.abc import Callable

import kemrp

PROMPT = """Write equations that solve the problem, one on each line and nothing else. Do no arithmetic yourself.
The last line defines `answer`. For "9 boxes hold 12 pens each, and 30 are given away. How many are left?" write:
pens = 9 * 12
answer = pens - 30

Problem: """


def solve(problem: str, ask: Callable[..., str]) -> str | None:
    equations = [line.strip("` ") for line in ask(PROMPT + problem).splitlines() if "=" in line]
    return kemrp.check(problem, equations=equations).answer if equations else None
