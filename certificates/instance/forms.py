"""Polynomials whose atoms are whole columns of a table, and entries of a vector that ranges over all values.

A sum over the rows then costs one pass over integers for each distinct product of columns.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul

from certificates.errors import LimitError
from certificates.instance.data import Column
from certificates.linear_algebra import is_positive_semidefinite
from certificates.logic.evaluation import Undecided
from certificates.logic.work import spend

MAX_BITS = 2**17
MAX_UNKNOWNS = 250
MAX_ELIMINATION = 100**5 * 500**2
"""The order of a matrix to the fifth, times the square of its entries' bits: a few minutes."""
ROWS_PER_STEP = 32

Monomial = tuple[int, ...]
"""Sorted. A column has a number from 0 up, and an unknown one below 0."""


def charged(value: Fraction) -> Fraction:
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    spend(1 + (bits // 1024) ** 2)
    if bits > MAX_BITS:
        raise LimitError(f"a number is past the limit of {MAX_BITS:,} bits")
    return value


@dataclass(frozen=True, eq=False)
class Form:
    terms: dict[Monomial, Fraction]


Exact = Form | Fraction


def _terms(value: Exact) -> dict[Monomial, Fraction]:
    return value.terms if isinstance(value, Form) else {(): value}


def _collected(parts: Iterable[tuple[Monomial, Fraction]]) -> Exact:
    terms: dict[Monomial, Fraction] = {}
    for monomial, coefficient in parts:
        terms[monomial] = charged(terms[monomial] + coefficient if monomial in terms else coefficient)
    terms = {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}
    return Form(terms) if terms.keys() - {()} else terms.get((), Fraction(0))


def total(values: Iterable[Exact]) -> Exact:
    return _collected(part for value in values for part in _terms(value).items())


def product(first: Exact, second: Exact) -> Exact:
    pairs = ((m, a, n, b) for m, a in _terms(first).items() for n, b in _terms(second).items())
    return _collected((tuple(sorted(m + n)), a * b) for m, a, n, b in pairs)


class Atoms:
    """The atoms of one instance, and what has been worked out about them. All its prompts share them."""

    def __init__(self) -> None:
        self._columns: list[Column] = []
        self._numbers: dict[int, int] = {}
        self._sums: dict[Monomial, Fraction] = {}
        self._signs: dict[tuple[tuple[Fraction, ...], ...], bool] = {}
        self._unknowns = 0

    def column(self, column: Column) -> Form:
        if id(column) not in self._numbers:
            self._numbers[id(column)] = len(self._columns)
            self._columns.append(column)
        return Form({(self._numbers[id(column)],): Fraction(1)})

    def unknown(self) -> Form:
        self._unknowns += 1
        return Form({(-self._unknowns,): Fraction(1)})

    def _product(self, monomial: Monomial, rows: int) -> tuple[Iterable[int], Fraction]:
        columns = [self._columns[atom] for atom in monomial]
        spend(rows * (1 + len(columns)) ** 2 // (8 * ROWS_PER_STEP))
        counts: list[Iterable[int]] = [column.counts for column in columns] or [[1] * rows]
        return reduce(lambda a, b: map(mul, a, b), counts), math.prod(
            (c.unit for c in columns), start=Fraction(1)
        )

    def summed(self, value: Exact, rows: int) -> Exact:
        """Over the rows. Every column in the value must have that many."""

        def part(monomial: Monomial, coefficient: Fraction) -> tuple[Monomial, Fraction]:
            unknowns, columns = tuple(a for a in monomial if a < 0), tuple(a for a in monomial if a >= 0)
            if columns and columns not in self._sums:
                counts, unit = self._product(columns, rows)
                self._sums[columns] = sum(counts) * unit
            return unknowns, coefficient * (self._sums[columns] if columns else rows)

        return _collected(part(*term) for term in _terms(value).items())

    def written_out(self, value: Form, rows: int) -> Column:
        """Its value in each row."""
        if any(atom < 0 for monomial in value.terms for atom in monomial):
            raise Undecided("a quantified vector stands in something that is no polynomial")
        parts = [(*self._product(monomial, rows), weight) for monomial, weight in value.terms.items()]
        common = math.lcm(*((unit * weight).denominator for _, unit, weight in parts))
        spend(len(parts) * rows * (1 + common.bit_length() // 64) // ROWS_PER_STEP)
        result = [0] * rows
        for counts, unit, weight in parts:
            result = [*map(add, result, map(int(unit * weight * common).__mul__, counts))]
        return Column(result, Fraction(1, common))

    def is_never_negative(self, value: Exact) -> bool:
        """For all values of its unknowns, in which it is at most quadratic."""
        terms = _terms(value)
        atoms = sorted({atom for monomial in terms for atom in monomial})
        if any(len(monomial) > 2 for monomial in terms) or any(atom >= 0 for atom in atoms):
            raise Undecided("a claim about all vectors is not quadratic in them")
        if len(atoms) > MAX_UNKNOWNS:
            raise LimitError(f"a claim about all vectors has more than the limit of {MAX_UNKNOWNS} entries")
        # With 1 as a last entry it is a quadratic form, of this matrix doubled.
        entries = [*((atom,) for atom in atoms), ()]
        zero = Fraction(0)
        matrix = tuple(
            tuple(terms.get(tuple(sorted(a + b)), zero) * (1 + (a == b)) for b in entries) for a in entries
        )
        spend(len(entries) ** 2)
        if matrix not in self._signs:
            self._signs[matrix] = _is_semidefinite(
                matrix if any(matrix[-1]) else [row[:-1] for row in matrix[:-1]]
            )
        return self._signs[matrix]


def _is_semidefinite(matrix: Sequence[Sequence[Fraction]]) -> bool:
    """The last row is left out of the estimate, since no pivot is taken from it."""
    bits = max(
        (x.numerator.bit_length() + x.denominator.bit_length() for row in matrix[:-1] for x in row), default=0
    )
    cost = len(matrix) ** 5 * bits**2
    if cost > MAX_ELIMINATION:
        raise LimitError(
            f"a matrix of order {len(matrix)} with such long entries is past the limit on exact work"
        )
    spend(len(matrix) ** 3 + cost // 10**8)
    return is_positive_semidefinite(matrix)
