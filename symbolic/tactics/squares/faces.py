"""An exact solution of a program, even where its solutions have no interior, as those of a tight inequality don't.

Every square must then vanish in the cases of equality. The dual shows these, the blocks are restricted to what is
orthogonal to them, and the smaller program is solved in turn.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np
from flint import fmpq

from symbolic.tactics.squares import floats
from symbolic.tactics.squares.floats import Array, Point
from symbolic.tactics.squares.program import Program, Solution, Vector
from symbolic.tactics.squares.rounding import Echelon, rounded, simplest

MAX_SOLVES = 14
MAX_POLISHED = 700
COINCIDENCE = 0.02
TOLERANCES = (1e-6, 1e-10, 1e-4, 1e-8, 1e-3, 1e-12, 1e-2)

Face = dict[int, Vector]
"""A basis in which the vector under each key is 1 at that coordinate, and 0 at the other keys."""


def solve(program: Program, charge: Callable[[int], None]) -> Solution | None:
    """`charge` is told of each piece of work, in about microseconds, and may raise to end the search."""
    for block in program.blocks:
        if block.strict and not block.entries[0, 0]:
            return Solution([], [(block, fmpq(1), block.directions[0])])
    # Numbers past the range of floats, or a factorisation that breaks down, mean only that no solution is found.
    with floats.one_thread(), np.errstate(all="ignore"), suppress(OverflowError, np.linalg.LinAlgError):
        return _balanced(program, charge) or _Descent(charge).solve(program)
    return None


def _balanced(program: Program, charge: Callable[[int], None]) -> Solution | None:
    """A large constant puts the solutions at a scale where their face can't be read."""
    if (powers := floats.scales(program)) is None:
        return None
    charge(100 * program.unknowns)
    blocks = [
        block.restricted([{k: fmpq(2) ** power} for k, power in enumerate(own)])
        for block, own in zip(program.blocks, powers, strict=True)
    ]
    return _Descent(charge).solve(Program(program.equations, blocks))


def _orthogonal(null: Array, tolerance: float) -> Face | None:
    """None if some entry is no closer to a fraction than chance would put it."""
    leads, rows = floats.echelon_form(null)
    face = {j: {j: fmpq(1)} for j in range(null.shape[1]) if j not in leads}
    for (j, vector), (lead, row) in itertools.product(face.items(), zip(leads, rows, strict=True)):
        value = simplest(row[j], tolerance)
        if abs(row[j] - value) * value.denominator**2 > COINCIDENCE:
            return None
        if value:
            vector[lead] = -fmpq(value.numerator, value.denominator)
    return face


class _Descent:
    def __init__(self, charge: Callable[[int], None]) -> None:
        self._charge, self._solves_left = charge, MAX_SOLVES
        self._echelon = cache(partial(Echelon, charge=charge))

    def solve(self, program: Program) -> Solution | None:
        program = program.pruned()
        if not self._solves_left or not program.has_strict:
            return None
        self._solves_left -= 1
        self._charge(program.cost)
        margin, point = floats.centre(program, self._echelon(program).independent) or (-1.0, None)
        if point is None or margin < -1e-6:
            return None
        if margin > 1e-9 and (found := self._rounded(program, point)):
            return found
        for smaller, start in self._restrictions(program, point):
            if found := (start and self._rounded(smaller, start)) or self.solve(smaller):
                return found
        return None

    def _rounded(self, program: Program, point: Point) -> Solution | None:
        strict = [
            matrix[0, 0] for block, matrix in zip(program.blocks, point.primal, strict=True) if block.strict
        ]
        if max(strict, default=0) <= 1e-9:
            return None
        self._charge(30 * program.unknowns + 10 * self._echelon(program).weight)
        return rounded(program, self._echelon(program), (point.flat() / max(strict)).tolist())

    def _restrictions(self, program: Program, point: Point) -> Iterator[tuple[Program, Point | None]]:
        """Guesses at the face on which the solutions lie, each with the point in its coordinates."""
        nulls = [*map(floats.null_space, point.primal, point.dual)]
        alive = [k for k, block in enumerate(program.blocks) if len(nulls[k]) < block.size]
        shrunk = len(alive) < len(program.blocks)
        program = Program(program.equations, [program.blocks[k] for k in alive])
        point = Point(point.weights, [point.primal[k] for k in alive], [point.dual[k] for k in alive])
        if not program.has_strict or not any(map(len, nulls)):
            return
        nulls = [nulls[k] for k in alive]
        if not any(map(len, nulls)):
            yield program, point
            return
        if program.unknowns <= MAX_POLISHED:
            self._charge(program.unknowns**3 // 400)
            point = floats.polished(program, self._echelon(program).independent, point)
            nulls = [*map(floats.null_space, point.primal, point.dual)]
        elif shrunk:
            yield program, None
            return
        tried: list[Sequence[Face | None]] = []
        for tolerance in TOLERANCES if any(map(len, nulls)) else ():
            faces = [_orthogonal(null, tolerance) if len(null) else None for null in nulls]
            if faces not in tried and (shrunk or any(face is not None for face in faces)):
                tried.append(faces)
                yield self._on(faces, program, point)

    def _on(self, faces: Sequence[Face | None], program: Program, point: Point) -> tuple[Program, Point]:
        blocks, matrices = [], []
        for face, block, matrix in zip(faces, program.blocks, point.primal, strict=True):
            if face is None:
                blocks.append(block)
                matrices.append(matrix)
            elif face:
                self._charge(4 * block.size * sum(map(len, face.values())))
                blocks.append(block.restricted(list(face.values())))
                matrices.append(matrix[np.ix_(list(face), list(face))])
        return Program(program.equations, blocks), Point(point.weights, matrices, [])
