"""Hands non-linear and irrational systems to a SymPy process, which is kept for the next one."""

import contextlib
import json
import queue
import time
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from kemrp.core.processes import Child
from kemrp.maths.arithmetic import bounded
from kemrp.maths.expression import Expression, Name, Quantity, Relation
from kemrp.maths.limits import TOO_SLOW, Deadline, EquationError
from kemrp.maths.values import Irrational, Value

_idle: queue.Queue[Child] = queue.Queue(maxsize=2)


def solve_symbolically(equations: Sequence[Relation], deadline: Deadline) -> list[dict[str, Value]]:
    """Candidate real solutions, still to be tested. A name that the equations leave open is absent."""
    trees = [[_encode(equation.left), _encode(equation.right)] for equation in equations]
    seconds, started = deadline.left(), time.monotonic()
    child = _take()
    deadline.extend(time.monotonic() - started)
    try:
        child.send({"equations": trees, "seconds": seconds})
        reply = json.loads(child.receive())
    except BaseException as error:
        child.stop()
        if isinstance(error, OSError | ValueError):
            raise EquationError(TOO_SLOW, "too_hard") from None
        raise
    with contextlib.suppress(queue.Full):
        _idle.put_nowait(child)
    if "error" in reply:
        raise EquationError(reply["error"], "too_hard")
    return [{name: _decode(*value) for name, value in solution.items()} for solution in reply["solutions"]]


def _encode(node: Expression) -> list[object]:
    if isinstance(node, Quantity):
        return ["num", *node.value.as_integer_ratio()]
    return ["name", node.text] if isinstance(node, Name) else [node.operator, *map(_encode, node.operands)]


def _decode(text: str, digits: str | None = None) -> Value:
    return bounded(Fraction(text)) if digits is None else Irrational(text, Fraction(digits))


def _take() -> Child:
    with contextlib.suppress(queue.Empty):
        while True:
            if (child := _idle.get_nowait()).is_running:
                return child
    try:
        child = Child(Path(__file__).with_name("symbolic.py"), keep_log=False)
    except OSError as error:
        raise EquationError(f"SymPy could not be started: {error.strerror}", "too_hard") from None
    if not child.receive():
        raise EquationError("SymPy could not be started", "too_hard")
    return child
