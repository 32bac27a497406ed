"""Equations that are solved for a monomial, and so leave the program before it is built."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from certificates.errors import LimitError
from certificates.logic.normal import UNIT, Monomial, Polynomial, collect, merge
from certificates.logic.terms import Term
from symbolic.tactics.algebra import divide, quotient
from symbolic.tactics.rows import Row, combined, scaled, times_anything
from symbolic.tactics.session import Session
from symbolic.tactics.squares.indices import Fact, Indices, are_canonical, closed, total, views
from symbolic.tactics.squares.program import Rational, Vector, combination

MAX_NESTING = 100

Multiples = dict[Fact, Polynomial]
"""Equations, each to be multiplied by a polynomial and summed over its indices."""


def rational(value: Fraction) -> Rational:
    return fmpq(value.numerator, value.denominator)


def fraction(value: Rational) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def weighted(multiples: Multiples) -> list[tuple[Row, Polynomial]]:
    """As rows without indices."""
    return [
        (total(times_anything(fact.row, factor), fact.ordered), UNIT) if fact.indices else (fact.row, factor)
        for fact, factor in multiples.items()
        if factor
    ]


class Rule(NamedTuple):
    fact: Fact
    lead: Monomial


class _Step(NamedTuple):
    rule: Rule
    factor: Monomial
    result: Polynomial


class Rewriting:
    """Each monomial that no rule rewrites is a coordinate, and has a number."""

    def __init__(self, session: Session, picked: Callable[[Term], Row | None]) -> None:
        self._session, self._picked = session, picked
        self._direct: list[Rule] = []
        self._by_atom: dict[Indices, dict[Term, list[Rule]]] = {}
        self.coordinates: list[Monomial] = []
        self._images: dict[Monomial, Vector] = {}
        self._steps: dict[Monomial, _Step] = {}
        """A monomial comes after all those that it is rewritten to."""

    def add(self, rule: Rule) -> None:
        self._direct.append(rule)
        if are_canonical(rule.fact.indices):
            self._by_atom.setdefault(rule.fact.ordered, defaultdict(list))[rule.lead[0][0]].append(rule)
            self.coordinates, self._images, self._steps = [], {}, {}

    def at_indices(self, fact: Fact) -> Fact:
        """Rewritten where its atoms stand, without a look into its sums."""
        row = fact.row
        for rule in self._direct:
            if rule.fact.indices <= fact.indices:
                whole, rest = divide(row.poly, rule.fact.row.poly, rule.lead)
                if whole:
                    row = combined(row.op, rest, [(row, UNIT), (rule.fact.row, scaled(whole, -1))])
        self._session.tick(len(self._direct) * (2 + len(row.poly)))
        return Fact(row, fact.indices)

    def _matches(self, monomial: Monomial) -> Iterator[tuple[Rule, Monomial]]:
        for indices, rules in self._by_atom.items():
            for view in views(monomial, indices):
                yield from ((rule, view) for atom, _ in view for rule in rules.get(atom, ()))
        for atom, _ in monomial:
            if atom.op == "sum" and (row := self._picked(atom)):
                yield Rule(Fact(row), ((atom, 1),)), monomial

    def _step(self, monomial: Monomial) -> _Step | None:
        for rule, view in self._matches(monomial):
            if (factor := quotient(view, rule.lead)) is not None:
                poly, indices = rule.fact.row.poly, rule.fact.ordered
                result = collect(
                    (closed(merge(part, factor), indices), -value / poly[rule.lead])
                    for part, value in poly.items()
                    if part != rule.lead
                )
                return _Step(rule, factor, result)
        return None

    def image(self, monomial: Monomial, nesting: int = 0) -> Vector:
        if monomial not in self._images:
            if nesting > MAX_NESTING:
                raise LimitError("the equations rewrite in a circle")
            self._session.tick(10 + 30 * len(self._by_atom))
            if (step := self._step(monomial)) is None:
                self._images[monomial] = {len(self.coordinates): fmpq(1)}
                self.coordinates.append(monomial)
            else:
                self._session.tick(100 * len(step.result))
                parts = [(rational(v), self.image(m, nesting + 1)) for m, v in step.result.items()]
                self._images[monomial], self._steps[monomial] = combination(parts), step
        return self._images[monomial]

    def vector(self, poly: Polynomial) -> Vector:
        return combination((rational(value), self.image(monomial)) for monomial, value in poly.items())

    def reduced(self, poly: Polynomial) -> Polynomial:
        if all(self.image(monomial) is not None and monomial not in self._steps for monomial in poly):
            return poly
        return {self.coordinates[key]: fraction(value) for key, value in self.vector(poly).items()}

    def multiples(self, poly: Polynomial) -> Multiples:
        """What must be added to the polynomial to reduce it."""
        self.vector(poly)
        left: Polynomial = defaultdict(Fraction, poly)
        found: dict[Fact, list[tuple[Monomial, Fraction]]] = defaultdict(list)
        for monomial, (rule, factor, result) in reversed(self._steps.items()):
            if weight := left.get(monomial):
                found[rule.fact].append((factor, -weight / rule.fact.row.poly[rule.lead]))
                for part, value in result.items():
                    left[part] += weight * value
        return {fact: collect(parts) for fact, parts in found.items()}

    def row(self, row: Row) -> Row:
        """A row without indices, reduced."""
        if (poly := self.reduced(row.poly)) is row.poly:
            return row
        multiples = self.multiples(row.poly)
        return Row(
            row.op, poly, lambda: [combined(row.op, poly, [(row, UNIT), *weighted(multiples)]).theorem]
        )
