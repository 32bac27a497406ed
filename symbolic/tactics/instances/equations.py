"""Equations are met by solving them, each for one unknown, since no sample would hit them.

An inequality can be met so too, as an equation with a slack. A chain of them is then easily tight throughout.
"""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import zip_longest

import numpy as np

from certificates.logic.evaluation import Value
from certificates.logic.notation import absolute, exp, indicator, log, negation, relu, sqrt
from certificates.logic.terms import Term, fresh, make, substitute
from certificates.logic.work import spend
from symbolic.tactics.instances.floats import Tape
from symbolic.tactics.instances.unrolling import lifted, product, total

TRIED_PIVOTS = 8

Coefficients = list[Value]
"""Of the powers of one unknown, the constant first."""


def required(formula: Term, holds: bool = True) -> Iterator[Term]:
    """The parts that must each hold."""
    if formula.op == "not":
        yield from required(formula.args[0], not holds)
    elif formula.op == ("and" if holds else "or"):
        for part in formula.args:
            yield from required(part, holds)
    else:
        yield formula if holds else negation(formula)


def _residual(left: Term, right: Term) -> Term:
    """What is 0 where the two are equal, with an outermost function taken to the other side."""
    outer, other = (left, right) if left.free else (right, left)
    match outer.op:
        case "sqrt":
            return outer.args[0] - (other.args[0] if other.op == "sqrt" else other**2)
        case "abs":
            return outer.args[0] ** 2 - other**2
        case "exp" | "log" if not other.free:
            return outer.args[0] - (log if outer.op == "exp" else exp)(other)
    return left - right


def _quadratic(residual: Term, x: Term) -> Coefficients | None:
    """None unless it is a polynomial in x of degree 2 at most."""

    def times(first: Coefficients, second: Coefficients) -> Coefficients:
        powers = range(len(first) + len(second) - 1)
        return [
            total(product((a, second[k - i])) for i, a in enumerate(first) if 0 <= k - i < len(second))
            for k in powers
        ]

    @cache
    def expanded(term: Term) -> Coefficients | None:
        spend()
        if x not in term.free or term is x:
            return [Fraction(0), Fraction(1)] if term is x else [term.data if term.op == "num" else term]
        is_square = term.op == "pow" and term.args[1].data == 2
        if not is_square and term.op not in ("add", "mul"):
            return None
        parts = [*map(expanded, term.args[:1] * 2 if is_square else term.args)]
        if len(known := [part for part in parts if part]) < len(parts):
            return None
        if term.op == "add":
            return [*map(total, zip_longest(*known, fillvalue=Fraction(0)))]
        return reduce(times, known) if sum(len(part) - 1 for part in known) <= 2 else None

    return expanded(residual)


class Elimination:
    def __init__(self, unknowns: Sequence[Term], whole: Container[Term]) -> None:
        """The later unknowns are solved for first, and the naturals in `whole` never."""
        self.free, self._pivots = list(unknowns), [x for x in reversed(unknowns) if x not in whole]
        self.solved: dict[Term, Term] = {}

    def meet(self, comparison: Term) -> None:
        left, right = comparison.args
        extra, spare = fresh(), set()
        if comparison.op == "eq":
            residual = _residual(left, right)
        elif left.op == "abs":
            residual = left.args[0] - right * make("max", -1, make("min", extra, 1))
        else:
            residual = left - right + (relu if comparison.op == "le" else absolute)(extra)
        self.free.insert(0, extra)
        if options := [*self._options(substitute(residual, self.solved), 3 if comparison.op == "eq" else 2)]:
            _, x, coefficients = min(options, key=lambda option: option[0])
            root = _root(coefficients, extra)
            self.solved = {y: substitute(value, {x: root}) for y, value in self.solved.items()} | {x: root}
            spare = {x} | ({extra} - root.free)
        self.free = [y for y in self.free if y not in (spare or {extra})]

    def _options(self, residual: Term, longest: int) -> Iterator[tuple[tuple[int, bool], Term, Coefficients]]:
        """A leading coefficient that varies is worse: it may vanish, and the solutions where it does are lost."""
        pivots = [x for x in self._pivots if x in residual.free]
        for x in pivots[:TRIED_PIVOTS]:
            coefficients = _quadratic(residual, x) or []
            if 1 < len(coefficients) <= longest and not self._vanishes(leading := coefficients[-1]):
                yield (len(coefficients), isinstance(leading, Term)), x, coefficients
                if len(coefficients) == 2 and not isinstance(leading, Term):
                    return

    def _vanishes(self, value: Value) -> bool:
        if not isinstance(value, Term):
            return not value
        spend(200)
        point = np.random.default_rng(0).uniform(0.1, 0.4, (len(self.free), 1))
        return not Tape(self.free, [value])(point).any()


def _root(coefficients: Coefficients, side: Term) -> Term:
    """The sign of `side` chooses between two."""
    constant, slope, *square = map(lifted, coefficients)
    if not square:
        return -constant / slope
    return ((2 * indicator(side >= 0) - 1) * sqrt(slope**2 - 4 * square[0] * constant) - slope) / (
        2 * square[0]
    )
