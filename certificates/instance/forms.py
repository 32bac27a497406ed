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

MAX_BITS = 2**19
MAX_UNKNOWNS = 250
MAX_ELIMINATION = 100**5 * 600**2
"""The order of a matrix to the fifth, times the square of its entries' bits: a few minutes."""
ROWS_PER_STEP = 32
LONG_BITS = 2048

Monomial = tuple[int, ...]
"""Sorted. A column has a number from 0 up, and an unknown one below 0."""


def _charge(numbers: int, bits: int) -> None:
    """For a product or a division of each."""
    spend(numbers * (1 + (bits // LONG_BITS) ** 2))
    if bits > MAX_BITS:
        raise LimitError(f"a number is past the limit of {MAX_BITS:,} bits")


def charged(value: Fraction) -> Fraction:
    _charge(4, value.numerator.bit_length() + value.denominator.bit_length())
    return value


@dataclass(frozen=True, eq=False)
class Form:
    """Integers over one denominator, so that the long entries of an exact minimiser cost few gcds."""

    terms: dict[Monomial, int]
    denominator: int

    @property
    def bits(self) -> int:
        return max(map(int.bit_length, [self.denominator, *self.terms.values()]))


Exact = Form | Fraction


def _form(value: Exact) -> Form:
    return value if isinstance(value, Form) else Form({(): value.numerator}, value.denominator)


def _collected(parts: Iterable[tuple[Monomial, int]], denominator: int) -> Exact:
    terms: dict[Monomial, int] = {}
    for monomial, coefficient in parts:
        terms[monomial] = terms.get(monomial, 0) + coefficient
    _charge(4 + len(terms), Form(terms, denominator).bits)
    if not any(coefficient for monomial, coefficient in terms.items() if monomial):
        return Fraction(terms.get((), 0), denominator)
    common = math.gcd(denominator, *terms.values())
    return Form({monomial: c // common for monomial, c in terms.items() if c}, denominator // common)


def total(values: Iterable[Exact]) -> Exact:
    parts, common = [*map(_form, values)], 1
    for part in parts:
        common = math.lcm(common, part.denominator)
        _charge(len(part.terms), common.bit_length() + part.bits)
    scaled = ((part.terms, common // part.denominator) for part in parts)
    return _collected(((m, c * scale) for terms, scale in scaled for m, c in terms.items()), common)


def product(first: Exact, second: Exact) -> Exact:
    left, right = _form(first), _form(second)
    _charge(len(left.terms) * len(right.terms), left.bits + right.bits)
    pairs = ((m, a, n, b) for m, a in left.terms.items() for n, b in right.terms.items())
    return _collected(
        ((tuple(sorted(m + n)), a * b) for m, a, n, b in pairs), left.denominator * right.denominator
    )


class Atoms:
    """The atoms of one instance, and what has been worked out about them. All its prompts share them."""

    def __init__(self) -> None:
        self._columns: list[Column] = []
        self._numbers: dict[int, int] = {}
        self._sums: dict[Monomial, int] = {}
        self._signs: dict[tuple[tuple[Fraction, ...], ...], bool] = {}
        self._unknowns = 0

    def column(self, column: Column) -> Form:
        """The atom is the column's counts."""
        if id(column) not in self._numbers:
            self._numbers[id(column)] = len(self._columns)
            self._columns.append(column)
        return Form({(self._numbers[id(column)],): column.unit.numerator}, column.unit.denominator)

    def unknown(self, among: set[int]) -> Form:
        """A new one, which is added to the set."""
        self._unknowns += 1
        among.add(-self._unknowns)
        return Form({(-self._unknowns,): 1}, 1)

    def _product(self, monomial: Monomial, rows: int) -> Iterable[int]:
        bits = sum(self._columns[atom].bits for atom in monomial)
        spend(rows * (1 + len(monomial)) ** 2 // (8 * ROWS_PER_STEP))
        _charge(rows * (bits >= LONG_BITS), bits)
        counts: list[Iterable[int]] = [self._columns[atom].counts for atom in monomial] or [[1] * rows]
        return reduce(lambda a, b: map(mul, a, b), counts)

    def summed(self, value: Exact, rows: int) -> Exact:
        """Over the rows. Every column in the value must have that many."""

        def part(monomial: Monomial, coefficient: int) -> tuple[Monomial, int]:
            unknowns, columns = tuple(a for a in monomial if a < 0), tuple(a for a in monomial if a >= 0)
            if columns and columns not in self._sums:
                self._sums[columns] = sum(self._product(columns, rows))
            return unknowns, coefficient * (self._sums[columns] if columns else rows)

        form = _form(value)
        return _collected((part(*term) for term in form.terms.items()), form.denominator)

    def written_out(self, value: Form, rows: int) -> Column:
        """Its value in each row."""
        if any(atom < 0 for monomial in value.terms for atom in monomial):
            raise Undecided("a quantified vector stands in something that is no polynomial")
        (monomial, weight), *others = value.terms.items()
        if len(monomial) == 1 and not others:
            column = self._columns[monomial[0]]
            if column.unit == Fraction(weight, value.denominator):  # It may have its values at hand.
                return column
        spend(len(value.terms) * rows * (1 + value.bits // 512) // ROWS_PER_STEP)
        result = [0] * rows
        for monomial, weight in value.terms.items():
            result = [*map(add, result, map(weight.__mul__, self._product(monomial, rows)))]
        return Column(result, Fraction(1, value.denominator))

    def is_never_negative(self, value: Exact) -> bool:
        """For all values of its unknowns, in which it is at most quadratic."""
        terms, denominator = _form(value).terms, _form(value).denominator
        atoms = sorted({atom for monomial in terms for atom in monomial})
        if any(len(monomial) > 2 for monomial in terms) or any(atom >= 0 for atom in atoms):
            raise Undecided("a claim about all vectors is not quadratic in them")
        if len(atoms) > MAX_UNKNOWNS:
            raise LimitError(f"a claim about all vectors has more than the limit of {MAX_UNKNOWNS} entries")
        # With 1 as a last entry it is a quadratic form, of this matrix doubled.
        entries = [*((atom,) for atom in atoms), ()]
        _charge(len(entries) ** 2, _form(value).bits)
        matrix = tuple(
            tuple(Fraction(terms.get(tuple(sorted(a + b)), 0) * (1 + (a == b)), denominator) for b in entries)
            for a in entries
        )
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
    spend(len(matrix) ** 3 + cost // (4 * 10**8))
    return is_positive_semidefinite(matrix)
