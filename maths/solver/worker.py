"""Hands non-linear and irrational systems to a SymPy process, which is kept for the next one."""

import atexit
import contextlib
import json
import queue
import subprocess
import sys
import time
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from kemrp.maths.limits import TOO_SLOW, Deadline, EquationError
from kemrp.maths.solver.arithmetic import bounded
from kemrp.maths.tree import Name, Node, Number, Relation
from kemrp.maths.values import Irrational, Value

_idle: queue.Queue[subprocess.Popen[bytes]] = queue.Queue(maxsize=2)


def solve_symbolically(equations: Sequence[Relation], deadline: Deadline) -> list[dict[str, Value]]:
    """Candidate real solutions, still to be tested. A name that the equations leave open is absent."""
    trees = [[_encode(equation.left), _encode(equation.right)] for equation in equations]
    seconds, started = deadline.left(), time.monotonic()
    process = _take()
    deadline.extend(time.monotonic() - started)
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps({"equations": trees, "seconds": seconds}).encode() + b"\n")
        process.stdin.flush()
        reply = json.loads(process.stdout.readline())
    except BaseException as error:
        _stop(process)
        if isinstance(error, OSError | ValueError):
            raise EquationError(TOO_SLOW) from None
        raise
    try:
        _idle.put_nowait(process)
    except queue.Full:
        _stop(process)
    if "error" in reply:
        raise EquationError(reply["error"])
    return [{name: _decode(*value) for name, value in solution.items()} for solution in reply["solutions"]]


def _encode(node: Node) -> list[object]:
    if isinstance(node, Number):
        return ["num", *node.value.as_integer_ratio()]
    return ["name", node.text] if isinstance(node, Name) else [node.function, *map(_encode, node.arguments)]


def _decode(text: str, digits: str | None = None) -> Value:
    return bounded(Fraction(text)) if digits is None else Irrational(text, Fraction(digits))


def _take() -> subprocess.Popen[bytes]:
    with contextlib.suppress(queue.Empty):
        while (process := _idle.get_nowait()).poll() is not None:
            _stop(process)
        return process
    # -P keeps this folder off the import path, where its modules could shadow the standard library's.
    command = [sys.executable, "-P", str(Path(__file__).with_name("symbolic.py"))]
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError as error:
        raise EquationError(f"SymPy could not be started: {error.strerror}") from None
    if not (process.stdout and process.stdout.readline()):
        _stop(process)
        raise EquationError("SymPy could not be started")
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


@atexit.register
def _stop_idle() -> None:
    with contextlib.suppress(queue.Empty):
        while True:
            _stop(_idle.get_nowait())
