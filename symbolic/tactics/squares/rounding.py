"""From a point in floats to an exact solution."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from flint import fmpq

from symbolic.tactics.squares.program import Block, Program, Rational, Solution, Vector, combination, triangle

DENOMINATORS = (1, 12, 120, 5040, 2**20, 2**30, 2**42)


def convergents(value: float) -> Iterator[Fraction]:
    rest, (p, q), (r, s) = Fraction(value), (1, 0), (0, 1)
    while True:
        whole = math.floor(rest)
        (p, q), (r, s) = (whole * p + r, whole * q + s), (p, q)
        yield Fraction(p, q)
        if rest == whole:
            return
        rest = 1 / (rest - whole)


def simplest(value: float, tolerance: float) -> Fraction:
    return next(near for near in convergents(value) if abs(value - near) <= tolerance)


class Echelon:
    """The constraints after sparse exact elimination: each pivot is given by the unknowns that are no earlier pivot."""

    def __init__(self, program: Program, charge: Callable[[int], None]) -> None:
        self.independent: list[Vector] = []
        self._pivots: list[int] = []
        self._rows: list[Vector] = []
        self.weight = 0
        """About the microseconds that it takes to complete a point."""
        self._order: dict[int, int] = {}
        uses = Counter(unknown for row in program.constraints.values() for unknown in row)
        for original in sorted(program.constraints.values(), key=len):
            if row := self._reduced(original, charge):
                # A large pivot keeps rounding errors small, and a rare one keeps the rows sparse.
                least = max(map(abs, row.values())) / 4
                pivot = min(
                    (j for j, value in row.items() if abs(value) >= least), key=lambda j: (uses[j], -j)
                )
                self._order[pivot] = len(self._pivots)
                self._pivots.append(pivot)
                self._rows.append({j: value / row[pivot] for j, value in row.items()})
                self.independent.append(original)
                self.weight += len(row) * (1 + row[pivot].height_bits() // 60)

    def _reduced(self, original: Vector, charge: Callable[[int], None]) -> Vector:
        row = dict(original)
        pending = sorted(self._order[j] for j in row if j in self._order)
        while pending:
            position = heapq.heappop(pending)
            if factor := row.get(self._pivots[position]):
                charge(len(self._rows[position]) * (1 + factor.height_bits() // 60))
                for j, value in self._rows[position].items():
                    if j not in row:
                        row[j] = -factor * value
                        if j in self._order:
                            heapq.heappush(pending, self._order[j])
                    elif left := row[j] - factor * value:
                        row[j] = left
                    else:
                        del row[j]
        return row

    def completed(self, values: list[Rational]) -> list[Rational]:
        """With each pivot changed so that the constraints hold."""
        for pivot, row in zip(reversed(self._pivots), reversed(self._rows), strict=True):
            values[pivot] -= sum(value * values[j] for j, value in row.items())
        return values


def _squares(block: Block, values: Iterable[Rational]) -> list[tuple[Block, Rational, Vector]] | None:
    """The terms of the factorisation LDLᵀ, or None if the matrix is not positive semidefinite."""
    matrix = dict(zip(triangle(block.size), values, strict=False))
    found = []
    for k in range(block.size):
        pivot = matrix[k, k]
        row = {j: matrix[k, j] for j in range(k + 1, block.size) if matrix[k, j]}
        if pivot < 0 or (row and not pivot):
            return None
        if pivot:
            line = {j: value / pivot for j, value in row.items()}
            for i, value in row.items():
                for j in (j for j in line if j >= i):
                    matrix[i, j] -= value * line[j]
            vector = combination((x, block.directions[j]) for j, x in [(k, 1), *line.items()])
            first = next(iter(vector.values()))
            found.append((block, pivot * first**2, {j: value / first for j, value in vector.items()}))
    return found


def rounded(program: Program, echelon: Echelon, point: Sequence[float]) -> Solution | None:
    """Round as coarsely as will do, for a short proof, and solve exactly for the pivots."""
    for denominator in DENOMINATORS:
        values = iter(echelon.completed([fmpq(round(x * denominator), denominator) for x in point]))
        equations = [(tag, weight) for tag in program.equations if (weight := next(values))]
        squares = []
        for block in program.blocks:
            if (found := _squares(block, values)) is None:
                break
            squares += found
        else:
            if any(block.strict for block, _, _ in squares):
                return Solution(equations, squares)
    return None
