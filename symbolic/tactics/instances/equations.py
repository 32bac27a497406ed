"""Equations are met by solving them, each for one unknown, since no sample would hit them."""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction

import numpy as np

from certificates.logic.notation import indicator, negation, sqrt
from certificates.logic.terms import Term, fresh, substitute
from certificates.logic.work import spend
from symbolic.tactics.instances.floats import Tape
from symbolic.tactics.instances.unrolling import Unroller, lifted

_HIGH = 3
TRIED_PIVOTS = 6


def required(formula: Term, holds: bool = True) -> Iterator[Term]:
    """The parts that must each hold."""
    if formula.op == "not":
        yield from required(formula.args[0], not holds)
    elif formula.op == ("and" if holds else "or"):
        for part in formula.args:
            yield from required(part, holds)
    else:
        yield formula if holds else negation(formula)


def _residual(equation: Term) -> Term:
    left, right = equation.args
    if {left.op, right.op}.isdisjoint(("sqrt", "abs")):
        return left - right
    left, right = (
        s.args[0] if s.op == "sqrt" else s.args[0] ** 2 if s.op == "abs" else s**2 for s in (left, right)
    )
    return left - right


def _degrees(term: Term, found: dict[Term, dict[Term, int]]) -> dict[Term, int]:
    """At most, in each unknown."""
    if term not in found:
        spend(1 + len(term.free) // 4)
        degrees = dict.fromkeys(
            term.free, 0 if term.op in ("add", "mul") else 1 if term.op == "var" else _HIGH
        )
        if term.op == "pow" and term.args[1].op == "num":
            degrees = {x: k * int(term.args[1].data) for x, k in _degrees(term.args[0], found).items()}
        for arg in term.args if term.op in ("add", "mul") else ():
            for x, k in _degrees(arg, found).items():
                degrees[x] = degrees[x] + k if term.op == "mul" else max(degrees[x], k)
        found[term] = degrees
    return found[term]


class Elimination:
    def __init__(self, unknowns: Sequence[Term], equations: Sequence[Term], whole: Container[Term]) -> None:
        """The unknowns in `whole` are naturals, and are not solved for."""
        self.free = list(unknowns)
        self.solved: dict[Term, Term] = {}
        for equation in equations:
            residual = substitute(_residual(equation), self.solved)
            degrees = _degrees(residual, {})
            pivots = [x for x in reversed(self.free) if x not in whole and 0 < degrees.get(x, 0) < _HIGH]
            self._solve(residual, sorted(pivots, key=degrees.__getitem__)[:TRIED_PIVOTS], degrees)

    def _solve(self, residual: Term, pivots: list[Term], degrees: dict[Term, int]) -> None:
        options = []
        for x in pivots:
            unknowns = {y: y for y in residual.free}
            at_zero, at_one, at_minus_one = (
                lifted(Unroller(unknowns | {x: Fraction(k)})(residual)) for k in (0, 1, -1)
            )
            square, slope = (at_one + at_minus_one) / 2 - at_zero, (at_one - at_minus_one) / 2
            leading = slope if degrees[x] == 1 else square
            values = Tape(self.free, [leading])(
                np.random.default_rng(0).uniform(0.1, 0.4, (len(self.free), 2))
            )[0]
            if values.any():
                # A coefficient that varies may vanish, and the solutions where it does are lost.
                options.append(((degrees[x], not np.isclose(*values)), x, square, slope, at_zero))
        if not options:
            return
        (degree, _), x, square, slope, constant = min(options, key=lambda option: option[0])
        root = -constant / slope
        self.free.remove(x)
        if degree == 2:
            self.free.append(side := fresh())
            sign = 2 * indicator(side >= 0) - 1
            root = (sign * sqrt(slope**2 - 4 * square * constant) - slope) / (2 * square)
        self.solved = {y: substitute(value, {x: root}) for y, value in self.solved.items()} | {x: root}
