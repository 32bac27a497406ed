"""Degrees, which keep a program small."""

import operator
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from certificates.logic.normal import Monomial, polynomial
from certificates.logic.terms import Term, fresh


class Degree(NamedTuple):
    data: float = 0
    """In arrays and maps."""
    parameters: float = 0
    """In the numbers that have no reciprocal."""
    up: float = 0
    """In the numbers that have a reciprocal and are bounded by some fact."""
    down: float = 0
    """In their reciprocals."""

    def plus(self, other: "Degree", times: float = 1) -> "Degree":
        return Degree(*[own + times * more for own, more in zip(self, other, strict=True)])

    def within(self, limit: "Degree") -> bool:
        return all(map(operator.le, self, limit))


def highest(degrees: Iterable[Degree]) -> Degree:
    return Degree(*map(max, zip(*degrees, strict=True)))


class Degrees:
    """Any other atom that has a reciprocal counts for nothing: it is a scale, which can be divided out."""

    def __init__(self, inverses: dict[Term, Term], bounded: Collection[Term]) -> None:
        self._known: dict[Term, Degree] = {}
        for atom, inverse in inverses.items():
            sign = atom in bounded or inverse in bounded
            self._known |= {atom: Degree(0, 0, sign, -sign), inverse: Degree(0, 0, -sign, sign)}
        self._index = fresh()
        self.of = cache(self._of)

    def _of(self, monomial: Monomial) -> Degree:
        total = Degree()
        for atom, power in monomial:
            if atom not in self._known:
                self._known[atom] = self._of_atom(atom)
            total = total.plus(self._known[atom], power)
        return total

    def top(self, monomials: Iterable[Monomial]) -> Degree:
        return highest(map(self.of, monomials))

    def _of_atom(self, atom: Term) -> Degree:
        if atom.op in ("inv", "indicator"):
            return Degree()
        if atom.op == "sum":
            return self.top(polynomial(atom.args[1](self._index)))
        if atom.op in ("sqrt", "abs", "relu", "max", "min"):
            inside = self.top(monomial for arg in atom.args for monomial in polynomial(arg))
            return Degree().plus(inside, 0.5 if atom.op == "sqrt" else 1)
        return Degree(0, 1) if atom.op == "var" else Degree(1, 0)
