"""Hypotheses that a quadratic form is non-negative at all vectors. The program itself finds where to use them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from certificates.logic.normal import Monomial, Polynomial, merge, normal, polynomial, polynomial_term
from certificates.logic.terms import VECTOR, Term, abstract, substitute
from symbolic.tactics.algebra import ONE
from symbolic.tactics.facts import Clause
from symbolic.tactics.rows import Row, added, scaled
from symbolic.tactics.rules import specialize
from symbolic.tactics.session import Session
from symbolic.tactics.squares.indices import Index, views
from symbolic.tactics.squares.stated import Stated, gap


class Direction(NamedTuple):
    """A value for the form's vectors, in which only one of them is not zero."""

    position: int
    entry: Monomial
    """That vector at its index, apart from the scale."""
    scale: Monomial = ()


@dataclass(frozen=True, eq=False)
class Form:
    session: Session
    clause: Clause
    indices: tuple[Index, ...]
    """Over which each of its vectors runs."""
    _products: dict[frozenset[Direction], Polynomial] = field(default_factory=dict)

    def at(self, mixture: Sequence[tuple[Direction, Fraction]]) -> Row:
        entries: list[Polynomial] = [{} for _ in self.indices]
        for direction, weight in mixture:
            entries[direction.position][merge(direction.entry, direction.scale)] = weight
        vectors = [abstract(i.name, polynomial_term(v)) for i, v in zip(self.indices, entries, strict=True)]
        row = Stated.of(specialize(self.clause.theorem, *vectors))
        self.session.tick(1500 * len(row.poly))
        return row

    def product(self, *pair: Direction) -> Polynomial:
        """The symmetric bilinear form, with the scales left out."""
        bare = list(dict.fromkeys(direction._replace(scale=()) for direction in pair))
        if (key := frozenset(bare)) not in self._products:
            whole = self.at([(direction, ONE) for direction in bare]).poly
            if len(bare) == 2:
                whole = scaled(added(whole, *(scaled(self.product(each), -1) for each in bare)), ONE / 2)
            self._products[key] = whole
        return self._products[key]


def _index(name: Term, poly: Polynomial, indices: Sequence[Index]) -> Index | None:
    for index in indices:
        if any(name(index.name) in dict(view) for monomial in poly for view in views(monomial, (index,))):
            return index
    return None


def quadratic_form(clause: Clause, indices: Sequence[Index], session: Session) -> Form | None:
    if clause.guard is not None or clause.body.op != "le" or not indices:
        return None
    if any(name.sort != VECTOR for name in clause.variables):
        return None
    value, i = gap(clause.body), indices[0].name
    doubled = substitute(value, {name: abstract(i, 2 * name(i)) for name in clause.variables})
    if normal(doubled) is not normal(4 * value):
        return None
    found = [index for name in clause.variables if (index := _index(name, polynomial(value), indices))]
    return Form(session, clause, tuple(found)) if len(found) == len(clause.variables) else None
