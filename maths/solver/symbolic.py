"""SymPy's share of the solving, run as a process of its own because nothing else can stop SymPy in time.

It reads a request a line from stdin and writes a reply a line. A tree is a fraction ["num", 2, 3], a name
["name", "x"] or [function, *trees]. It imports nothing from KEMRP, so that it starts quickly.
"""

import faulthandler
import json
import operator
import sys
from collections.abc import Callable
from typing import Any

import sympy

Tree = list[Any]
Equation = tuple[Tree, Tree]


class UnsolvedError(Exception):
    """Carries a reason for the caller to show."""


def _power(base: Any, exponent: Any) -> Any:
    if base.is_Rational and exponent.is_Integer and 4_000 < abs(exponent) < 10**6 and abs(exponent * (base - 1)) < 100:
        return base.evalf(80) ** exponent
    if exponent.is_number and abs(exponent) > 4_000:
        raise UnsolvedError("an exponent is too large")
    if base.is_negative and exponent.is_Rational and exponent.q % 2:
        return (-1) ** exponent.p * (-base) ** exponent
    return base**exponent


def _round(value: Any, places: Any = 0) -> Any:
    scale = _power(sympy.Integer(10), sympy.Integer(places))
    return sympy.sign(value) * sympy.floor(abs(value) * scale + sympy.S.Half) / scale


def _on_whole_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*values: Any) -> Any:
        if not all(value.is_Integer for value in values):
            raise UnsolvedError("gcd and lcm need known whole numbers")
        return sympy.Integer(function(*values, values[0]))

    return guarded


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "()": lambda value: value,
    "neg": operator.neg,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    ":": operator.truediv,
    "^": _power,
    "sqrt": sympy.sqrt,
    "root": lambda value, degree: _power(value, 1 / degree),
    "pi": lambda: sympy.pi,
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "round": _round,
    "min": sympy.Min,
    "max": sympy.Max,
    "gcd": _on_whole_numbers(sympy.igcd),
    "lcm": _on_whole_numbers(sympy.ilcm),
    "mod": sympy.Mod,
    "factorial": sympy.factorial,
    "perm": sympy.ff,
    "comb": lambda n, k: sympy.expand_func(sympy.binomial(n, k)),
    "log": sympy.log,
    "exp": sympy.exp,
    "sin": lambda degrees: sympy.sin(sympy.rad(degrees)),
    "cos": lambda degrees: sympy.cos(sympy.rad(degrees)),
    "tan": lambda degrees: sympy.tan(sympy.rad(degrees)),
    "asin": lambda value: sympy.deg(sympy.asin(value)),
    "acos": lambda value: sympy.deg(sympy.acos(value)),
    "atan": lambda value: sympy.deg(sympy.atan(value)),
}


def _build(tree: Tree, known: dict[str, Any]) -> Any:
    kind, *rest = tree
    if kind == "num":
        return sympy.Rational(*rest)
    if kind == "name":
        return known.get(rest[0], sympy.Symbol(rest[0], real=True))
    return _FUNCTIONS[kind](*(_build(argument, known) for argument in rest))


def _names(tree: Tree) -> set[str]:
    if tree[0] in ("num", "name"):
        return {tree[1]} if tree[0] == "name" else set()
    return {name for argument in tree[1:] for name in _names(argument)}


def _solve(equations: list[Equation]) -> list[dict[str, Any]]:
    """Definitions are calculated before and after the true equations, since `floor` or `gcd` cannot be solved for."""
    known: dict[str, Any] = {}
    afterwards: list[Equation] = []
    while True:
        for index, (left, right) in enumerate(equations):
            if left[0] != "name" or left[1] in known or left[1] in _names(right):
                continue
            others = equations[:index] + equations[index + 1 :]
            if _names(right) <= known.keys():
                known[left[1]] = _build(right, known)
            elif not any(left[1] in _names(side) for other in others for side in other):
                afterwards.insert(0, (left, right))
            else:
                continue
            equations = others
            break
        else:
            break
    zeros = [_build(left, known) - _build(right, known) for left, right in equations]
    solutions = []
    for root in _roots([zero for zero in zeros if zero.free_symbols]):
        values = known | {symbol.name: value for symbol, value in root.items()}
        for left, right in afterwards:
            values[left[1]] = _build(right, values)
        solutions.append(values)
    return solutions


def _roots(zeros: list[Any]) -> list[dict[Any, Any]]:
    if not zeros:
        return [{}]
    symbols = sorted({symbol for zero in zeros for symbol in zero.free_symbols}, key=str)
    if len(symbols) == 1:
        polynomial = sympy.numer(sympy.together(zeros[0])).as_poly(*symbols)
        if polynomial is not None and polynomial.degree() > 0 and (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
            if polynomial.degree() <= 2:
                return [{symbols[0]: root} for root in sympy.roots(polynomial)]
            return [{symbols[0]: root} for root in polynomial.real_roots()]
    # The caller tests every root against the equations, far faster than SymPy would.
    return list(sympy.solve(zeros, symbols, dict=True, check=False, simplify=False))


def _describe(value: Any) -> list[str] | None:
    """[a fraction], [a formula, its digits], or None for what is not a real number."""
    if not value.is_Rational and sympy.count_ops(value) < 40 and not value.has(sympy.CRootOf):
        value = sympy.expand(value) if not value.has(sympy.log) else sympy.simplify(value)
    if value.is_Rational and value.q < 10**100:
        return [str(value)]
    digits = value.evalf(60, chop=True)
    if not (digits.is_Float or digits.is_zero):
        return None
    if digits and not 1e-300 < abs(digits) < 1e300:
        raise UnsolvedError("a number is too large or too small")
    text = str(digits) if value.is_Rational else str(value).replace("**", "^")
    readable = len(text) <= 40 and not value.has(sympy.CRootOf, sympy.I, sympy.Function, sympy.E)
    return [text if readable else str(digits.evalf(12)), str(digits)]


def _reply(equations: list[Equation]) -> dict[str, Any]:
    try:
        solutions = [
            {name: _describe(value) for name, value in values.items() if not value.free_symbols}
            for values in _solve(equations)
        ]
    except UnsolvedError as error:
        return {"error": str(error)}
    except Exception:  # SymPy gives up with many kinds of exception.
        return {"error": "the equations are of a kind that cannot be solved exactly"}
    return {"solutions": [solution for solution in solutions if all(solution.values())]}


def main() -> None:
    _reply([(["^", ["name", "x"], ["num", 2, 1]], ["pi"])])  # SymPy loads more of itself on first use.
    print("ready", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        # This watchdog needs no interpreter lock, so it works during one huge multiplication, and after a kill.
        faulthandler.dump_traceback_later(request["seconds"], exit=True)
        reply = json.dumps(_reply(request["equations"]))
        faulthandler.cancel_dump_traceback_later()
        print(reply, flush=True)


if __name__ == "__main__":
    main()
