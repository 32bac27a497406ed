"""The families of theorems that a program chooses from. Each is quadratic in a vector of coefficients."""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

from certificates.logic.kernel import Theorem
from certificates.logic.normal import UNIT, Monomial, Polynomial, merge, monomial_term, polynomial
from certificates.logic.terms import substitute
from symbolic.tactics.rows import Row, product, square, weak
from symbolic.tactics.squares.atoms import Atoms
from symbolic.tactics.squares.degrees import Degree
from symbolic.tactics.squares.forms import Direction, Form
from symbolic.tactics.squares.indices import Indices, below_sum, closed, total
from symbolic.tactics.squares.program import Rational, Vector
from symbolic.tactics.squares.rewriting import fraction, rational
from symbolic.tactics.squares.stated import Stated, product_of


@dataclass(frozen=True, eq=False)
class Weight:
    """A product of facts, to be summed over the indices."""

    factors: tuple[Row, ...]
    indices: Indices
    degree: Degree
    omitted: Theorem | None
    """That k is in range, if the last index skips the value k."""

    @cached_property
    def poly(self) -> Polynomial:
        return product_of(self.factors).poly

    @cached_property
    def _terms(self) -> list[tuple[Monomial, Rational]]:
        return [(monomial, rational(value)) for monomial, value in self.poly.items()]

    def summed(self, monomial: Monomial) -> list[tuple[Monomial, Rational]]:
        """The terms of the sum of its product with the monomial."""
        parts = [(merge(part, monomial), value) for part, value in self._terms]
        found = [(closed(part, self.indices), value) for part, value in parts]
        if self.omitted is not None:
            skipped = {self.indices[-1].name: self.omitted.conclusion.args[0].args[0]}
            found += [
                (closed(term, self.indices[:-1]), -value * rational(factor))
                for part, value in parts
                for term, factor in polynomial(substitute(monomial_term(part), skipped)).items()
            ]
        return found

    def total(self, row: Row) -> Row:
        if self.omitted is None:
            return total(row, self.indices)
        return total(Stated.of(below_sum(weak(row), self.indices[-1], self.omitted)), self.indices[:-1])


@dataclass(eq=False)
class Squares:
    """0 ≤ Σ weight·signed·b², where `signed` is a product of non-negative atoms and b mixes the basis."""

    weight: Weight
    signed: Monomial
    basis: list[Monomial] = field(default_factory=list)

    def factors(self, atoms: Atoms) -> list[Row]:
        return [*self.weight.factors, *(atoms.signs[atom].row for atom, _ in self.signed)]

    def row(self, atoms: Atoms, vector: Vector) -> Row:
        b = {self.basis[k]: fraction(value) for k, value in vector.items()}
        return self.weight.total(product_of([*self.factors(atoms), *([] if b == UNIT else [square(b)])]))


@dataclass(eq=False)
class Instances:
    """0 ≤ weight·signed·form(b)."""

    form: Form
    weight: Weight
    signed: Monomial
    basis: list[Direction] = field(default_factory=list)

    def row(self, atoms: Atoms, vector: Vector) -> Row:
        instance = self.form.at([(self.basis[k], fraction(value)) for k, value in vector.items()])
        return reduce(product, Squares(self.weight, self.signed).factors(atoms), instance)


class Strict(NamedTuple):
    """Squares with one monomial. They are positive if the `hopes`, which are known to be non-negative, are."""

    squares: Squares
    hopes: list[Row]

    @staticmethod
    def of(squares: Squares, atoms: Atoms) -> "Strict | None":
        nonzero = {*atoms.inverses, *atoms.inverses.values()}
        others = [atom for atom, _ in squares.basis[0] if atom not in nonzero]
        if squares.weight.indices or not all(atom in atoms.signs for atom in others):
            return None
        rows = [*squares.factors(atoms), *(atoms.signs[atom].row for atom in others)]
        return Strict(squares, list(dict.fromkeys(row for row in rows if row.op == "le")))

    def row(self, atoms: Atoms, vector: Vector) -> Row:
        return self.squares.row(atoms, vector)

    def positive(self, atoms: Atoms, fulfilled: dict[Row, Row]) -> Row:
        factors = self.squares.factors(atoms)
        for atom, power in self.squares.basis[0]:
            sign = atoms.signs.get(atom)
            factors += ([sign.row] * 2 if sign else [atoms.positive_square(atom)]) * power
        return product_of([fulfilled.get(row, row) for row in factors])
