"""From a lower and an upper bound on f(z), for every vector z, to the best fact in which z does not appear.

The two bounds differ by a quadratic in z, which is taken at its minimum. So convexity and the quadratic upper bound
give the interpolation inequality, and a minimiser of a smooth function has gradient 0.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from certificates.logic.kernel import Theorem
from certificates.logic.normal import monomial_term, normal, polynomial, polynomial_term
from certificates.logic.notation import ZERO
from certificates.logic.terms import VECTOR, Term, abstract, substitute
from symbolic.tactics.facts import Clause, clauses
from symbolic.tactics.rows import by_combination
from symbolic.tactics.rules import generalize, specialize
from symbolic.tactics.session import Session
from symbolic.tactics.squares.conditions import Conditions
from symbolic.tactics.squares.indices import Index, views
from symbolic.tactics.squares.stated import gap


class _Bound(NamedTuple):
    """0 ≤ weight·value + Σ (square·z(i)² + linear·z(i))/scale + what has no z."""

    clause: Clause
    names: list[Term]
    """For the clause's variables: z, and others that no other bound has."""
    name: Term
    value: Term
    weight: Fraction
    square: Term
    linear: Term
    scale: Term | None
    """None unless a map's value at z was taken at its worst."""

    def at(self, point: Term) -> Theorem:
        return specialize(self.clause.theorem, *(point if v is self.name else v for v in self.names))

    @property
    def others(self) -> list[Term]:
        return [name for name in self.names if name is not self.name]

    @property
    def is_tight(self) -> bool:
        """Whether it holds with equality where z is its other point."""
        return any(v.sort == VECTOR and normal(gap(self.at(v).conclusion)) is ZERO for v in self.others)


def _bound(clause: Clause, name: Term, z: Term, index: Index, session: Session) -> _Bound | None:
    names = [z if other is name else session.variable(other.sort) for other in clause.variables]
    values, entry = [], z(index.name)
    parts: dict[tuple[Term, ...], Term] = defaultdict(lambda: ZERO)
    for monomial, weight in polynomial(gap(specialize(clause.theorem, *names).conclusion)).items():
        holders = [atom for atom, _ in monomial if z in atom.free]
        if len(holders) == 1 and holders[0].op == "app":
            values.append((monomial, weight))
        elif holders:
            (view, *_) = views(monomial, (index,)) or [monomial]
            moving = [atom for atom, power in view if z in atom.free for _ in range(power)]
            if len(moving) > 2 or any(atom.op != "app" or atom.args[1] is not index.name for atom in moving):
                return None
            key = tuple(sorted(moving, key=lambda atom: atom is not entry))
            parts[key] += weight * monomial_term(factor for factor in view if z not in factor[0].free)
    mapped = {atom for key in parts for atom in key} - {entry}
    if len(values) != 1 or len(mapped) > 1:
        return None
    value, weight = monomial_term(values[0][0]), values[0][1]
    square, linear = parts[entry, entry], parts[entry,]
    if not mapped:
        return _Bound(clause, names, z, value, weight, square, linear, None)
    (p,) = mapped
    scale, cross = 4 * parts[p, p], parts[entry, p]
    square, linear = scale * square - cross**2, scale * linear - 2 * cross * parts[p,]
    return _Bound(clause, names, z, value, weight, square, linear, scale)


def _is_weaker(bound: _Bound, other: _Bound, index: Index, conditions: Conditions) -> bool:
    """Whether the two touch at one point, and differ by a positive multiple of the squared distance from it."""
    if (
        bound.value is not other.value
        or bound.weight * other.weight < 0
        or not (bound.is_tight and other.is_tight)
    ):
        return False
    (own,), (point,) = bound.others, other.others
    square, linear = (
        substitute(a, {own: point}) / abs(bound.weight) - b / abs(other.weight)
        for a, b in ((bound.square, other.square), (bound.linear, other.linear))
    )
    is_distance = normal(linear + 2 * square * point(index.name)) is ZERO
    return is_distance and conditions.quickly(square > 0, frozenset(), rounds=1) is not None


def _curvature(lower: _Bound, upper: _Bound) -> tuple[Term, Term]:
    """The coefficients of z(i)² and of z(i) where the value cancels."""
    scale = abs(upper.weight) * (1 if upper.scale is None else upper.scale)
    return (
        normal(scale * lower.square + abs(lower.weight) * upper.square),
        normal(scale * lower.linear + abs(lower.weight) * upper.linear),
    )


def _combined(lower: _Bound, upper: _Bound, best: Term) -> Theorem:
    weighted = [(lower.at(best), abs(upper.weight)), (upper.at(best), abs(lower.weight))]
    whole = polynomial(sum((weight * gap(fact.conclusion) for fact, weight in weighted), ZERO))
    return generalize(lower.others + upper.others, by_combination(polynomial_term(whole) >= 0, weighted))


class Elimination:
    """Unless it is `sharp`, it does not divide by a difference like L − μ, which makes for large programs."""

    def __init__(
        self, universal: Sequence[Clause], indices: Sequence[Index], conditions: Conditions, sharp: bool
    ):
        self._conditions, self._session, self._sharp = conditions, (session := conditions.session), sharp
        self.derived: list[Clause] = []
        self.implied: list[Clause] = []
        """The given facts that are no longer needed."""
        self.borderline: list[Theorem] = []
        """0 ≤ q, for each curvature q that would give more if it could be divided by."""
        z = session.variable(VECTOR)
        plain = [c for c in universal if c.guard is None and c.body.op == "le" and len(c.variables) <= 2]
        for index in (index for index in indices if not index.rank and len(plain) > 1):
            session.tick(2000 * len(plain))
            names = ((clause, name) for clause in plain for name in clause.variables if name.sort == VECTOR)
            bounds = [bound for clause, name in names if (bound := _bound(clause, name, z, index, session))]
            exact = itertools.permutations([bound for bound in bounds if bound.scale is None], 2)
            self.implied += [
                bound.clause for bound, other in exact if _is_weaker(bound, other, index, conditions)
            ]
            for lower, upper in itertools.permutations(
                [b for b in bounds if b.clause not in self.implied], 2
            ):
                opposed = lower.value is upper.value and lower.weight > 0 > upper.weight
                # With a map's value at z left in it, the new fact is of use only if it is about one point.
                useful = lower.scale is None and (upper.scale is None or not lower.others)
                if opposed and useful and lower.clause is not upper.clause:
                    self._combine(lower, upper, index)

    def _combine(self, lower: _Bound, upper: _Bound, index: Index) -> None:
        self._session.tick(5000)
        square, linear = _curvature(lower, upper)
        if index.name in square.free:
            return
        curved = square > 0 if upper.scale is None else square < 0
        if (self._sharp or len(polynomial(square)) < 2) and self._conditions.quickly(curved, frozenset(), 1):
            best = abstract(index.name, normal(-linear / square / 2))
            self.derived += clauses(_combined(lower, upper, best), self._session)
            self.implied += [lower.clause, upper.clause] * (lower.is_tight and upper.is_tight)
        elif upper.scale is None and lower.is_tight and normal(lower.square) is not ZERO:
            # The point that would be best if the lower bound were flat.
            flat = lower.linear + 2 * lower.square * lower.others[0](index.name)
            if square is not ZERO and (weak := self._conditions.quickly(square >= 0, frozenset(), rounds=1)):
                self.borderline.append(weak)
            square, linear = _curvature(lower._replace(square=ZERO, linear=flat), upper)
            if self._conditions.quickly(square > 0, frozenset(), rounds=1):
                best = abstract(index.name, normal(-linear / square / 2))
                self.derived += clauses(_combined(lower, upper, best), self._session)
