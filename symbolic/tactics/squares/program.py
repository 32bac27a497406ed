"""A semidefinite program with exact data. It knows nothing of terms or of the kernel.

The unknowns are a weight of any sign for each equation, and a positive semidefinite matrix for each block. Under
them all the vectors must add up to zero, and some strict block must not vanish. An inequality is a block of size 1.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from flint import fmpq

Rational = Any
"""FLINT's, which are many times faster than `Fraction`."""
Vector = dict[int, Rational]


def combination(parts: Iterable[tuple[Rational, Vector]]) -> Vector:
    total: Vector = defaultdict(fmpq)
    for weight, vector in parts:
        for key, value in vector.items():
            total[key] += weight * value
    return {key: value for key, value in total.items() if value}


@cache
def triangle(size: int) -> list[tuple[int, int]]:
    """The places of a symmetric matrix, in Clarabel's order."""
    return [(row, column) for column in range(size) for row in range(column + 1)]


@dataclass(frozen=True, eq=False)
class Block:
    tag: Any
    entries: dict[tuple[int, int], Vector]
    directions: Sequence[Vector]
    """What each row of the matrix stands for, in the basis that the block was made with."""
    strict: bool = False

    @property
    def size(self) -> int:
        return len(self.directions)

    def kept(self, rows: Sequence[int]) -> "Block":
        entries = {(a, b): self.entries[rows[a], rows[b]] for a, b in triangle(len(rows))}
        return replace(self, entries=entries, directions=[self.directions[row] for row in rows])

    def restricted(self, span: Sequence[Vector]) -> "Block":
        """To the matrices whose range lies in the span."""
        halfway = [
            [
                combination(
                    (x, self.entries[min(row, column), max(row, column)]) for row, x in vector.items()
                )
                for column in range(self.size)
            ]
            for vector in span
        ]
        entries = {
            (a, b): combination((y, halfway[a][column]) for column, y in span[b].items())
            for a, b in triangle(len(span))
        }
        directions = [combination((x, self.directions[row]) for row, x in vector.items()) for vector in span]
        return replace(self, entries=entries, directions=directions)


@dataclass(frozen=True, eq=False)
class Program:
    equations: dict[Hashable, Vector]
    blocks: Sequence[Block]

    @cached_property
    def unknowns(self) -> int:
        return len(self.equations) + sum(len(block.entries) for block in self.blocks)

    @property
    def has_strict(self) -> bool:
        return any(block.strict for block in self.blocks)

    @property
    def cost(self) -> int:
        """About the microseconds that Clarabel takes."""
        dense = sum(len(block.entries) ** 3 for block in self.blocks) + len(self.constraints) ** 3
        return 3000 + 100 * self.unknowns + dense // 200

    def _columns(self) -> Iterator[Vector]:
        yield from self.equations.values()
        for block in self.blocks:
            for row, column in triangle(block.size):
                entry = block.entries[row, column]
                yield entry if row == column else {key: 2 * value for key, value in entry.items()}

    @cached_property
    def constraints(self) -> dict[int, Vector]:
        """For each coordinate of the vectors, its coefficient under each unknown."""
        rows: dict[int, Vector] = defaultdict(dict)
        for unknown, column in enumerate(self._columns()):
            for key, value in column.items():
                rows[key][unknown] = value
        return dict(rows)

    def pruned(self) -> "Program":
        """Without the equations and diagonal entries that have a coordinate which nothing can cancel."""
        program = self
        while (smaller := program._pruned_once()).unknowns < program.unknowns:
            program = smaller
        ordered = sorted(program.blocks, key=lambda block: block.size > 1)
        return program if ordered == program.blocks else replace(program, blocks=ordered)

    def _pruned_once(self) -> "Program":
        in_equations = Counter(key for vector in self.equations.values() for key in vector)
        crossed: set[int] = set()
        signed: set[tuple[int, bool]] = set()
        for block in self.blocks:
            for (row, column), entry in block.entries.items():
                if row == column:
                    signed.update((key, value > 0) for key, value in entry.items())
                else:
                    crossed.update(entry)

        def cancellable(entry: Vector) -> bool:
            return all(
                k in crossed or k in in_equations or (k, value < 0) in signed for k, value in entry.items()
            )

        elsewhere = crossed | {key for key, _ in signed}
        equations = {
            tag: vector
            for tag, vector in self.equations.items()
            if all(key in elsewhere or in_equations[key] > 1 for key in vector)
        }
        blocks = []
        for block in self.blocks:
            if rows := [row for row in range(block.size) if cancellable(block.entries[row, row])]:
                blocks.append(block if len(rows) == block.size else block.kept(rows))
        return Program(equations, blocks)


@dataclass(frozen=True)
class Solution:
    equations: list[tuple[Any, Rational]]
    """Each tag with its weight."""
    squares: list[tuple[Block, Rational, Vector]]
    """The matrices as sums of d·v·vᵀ, with d > 0 and v in the basis that the block was made with."""
