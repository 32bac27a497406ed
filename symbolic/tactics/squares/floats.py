"""The numerical side: Clarabel, on one thread and for a fixed number of iterations, and the polishing of its answer."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import clarabel
import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from symbolic.tactics.squares.program import Program, Vector, triangle

MAX_ITERATIONS = 60
NEWTON_STEPS = 8
MAX_SPREAD = 10
STALLED = 1e-7

Array = NDArray[np.float64]


@cache
def _threads() -> Any:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """The order of a parallel sum varies, and with it the last digits."""
    limit: AbstractContextManager[object] = _threads().limit(limits=1)
    return limit


@dataclass(frozen=True)
class Point:
    """Weights and matrices, with the dual's matrices. Where those are not zero lie the cases of equality."""

    weights: Array
    primal: list[Array]
    dual: list[Array]

    def flat(self) -> Array:
        return np.concatenate([self.weights, *map(_packed, self.primal)])


@cache
def _places(size: int) -> tuple[Any, Any]:
    return tuple(np.array(triangle(size)).T)


def _packed(matrix: Array) -> Array:
    return np.asarray(matrix[_places(len(matrix))])


def _matrices(program: Program, values: Array) -> Iterator[Array]:
    start = 0
    for block in program.blocks:
        (rows, columns), matrix = _places(block.size), np.empty((block.size, block.size))
        matrix[rows, columns] = matrix[columns, rows] = values[start : start + len(rows)]
        start += len(rows)
        yield matrix


def _diagonal(program: Program) -> Array:
    return np.array(
        [float(row == column) for block in program.blocks for row, column in triangle(block.size)]
    )


def _stretch(program: Program) -> Array:
    """The factors that make packing an isometry."""
    return np.sqrt(2 - _diagonal(program))


def sparse(rows: Sequence[Vector], width: int) -> Any:
    starts = np.cumsum([0, *map(len, rows)])
    values = [float(value) for row in rows for value in row.values()]
    return scipy.sparse.csr_matrix((values, [j for row in rows for j in row], starts), (len(rows), width))


def _balanced(rows: Sequence[Vector], width: int) -> Any:
    matrix = sparse(rows, width)
    if rows:
        largest = np.maximum.reduceat(abs(matrix.data), matrix.indptr[:-1])
        matrix.data /= np.repeat(largest, np.diff(matrix.indptr))
    return matrix


def scales(program: Program) -> list[list[int]] | None:
    """For each block's rows, the powers of two that bring the coefficients nearest to 1. None if they are near."""
    starts = np.cumsum([0, *(block.size for block in program.blocks)])
    coordinates = {key: starts[-1] + number for number, key in enumerate(program.constraints)}
    cells = [
        (
            start + row,
            start + column,
            coordinates[key],
            math.log2(abs(int(value.p))) - math.log2(int(value.q)),
        )
        for start, block in zip(starts, program.blocks, strict=False)
        for (row, column), entry in block.entries.items()
        for key, value in entry.items()
    ]
    if not cells:
        return None
    *unknowns, logs = map(np.array, zip(*cells, strict=True))
    if logs.max() - logs.min() <= MAX_SPREAD:
        return None
    places = np.tile(np.arange(len(logs)), 3), np.concatenate(unknowns)
    powers = scipy.sparse.linalg.lsqr(scipy.sparse.csr_matrix((np.ones(3 * len(logs)), places)), -logs)[0]
    return [np.rint(part).astype(int).tolist() for part in np.split(powers, starts[1:])[:-1]]


def _has_stalled(answer: Any) -> bool:
    error = max(answer.r_prim, answer.r_dual, abs(answer.obj_val - answer.obj_val_dual))
    return "Infeasible" not in str(answer.status) and not error < STALLED


def _minimised(program: Program, equal: Any, target: Array, objective: Array, margin: float) -> Any:
    """Clarabel's answer for the program's unknowns and one more, t: equal·x = target, and each block ⪰ margin·t·I."""
    answer = _clarabel(program, equal, target, objective, margin, cautious=False)
    return (
        _clarabel(program, equal, target, objective, margin, cautious=True)
        if _has_stalled(answer)
        else answer
    )


def _clarabel(
    program: Program, equal: Any, target: Array, objective: Array, margin: float, *, cautious: bool
) -> Any:
    """Without an interior it sometimes stalls early. Shorter steps, more regularised, get further."""
    free, diagonal = len(program.equations), _diagonal(program)
    inside = scipy.sparse.hstack(
        [
            scipy.sparse.csr_matrix((len(diagonal), free)),
            scipy.sparse.diags(-_stretch(program)),
            scipy.sparse.csr_matrix(margin * diagonal[:, None]),
        ]
    )
    sizes = [block.size for block in program.blocks]
    cones = [clarabel.ZeroConeT(len(target)), clarabel.NonnegativeConeT(sizes.count(1))]
    cones += [clarabel.PSDTriangleConeT(size) for size in sizes if size > 1]
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.max_threads, settings.max_iter = 1, MAX_ITERATIONS
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    if cautious:
        settings.max_step_fraction, settings.static_regularization_constant = 0.9, 1e-7
    solver = clarabel.DefaultSolver(
        scipy.sparse.csc_matrix((len(objective), len(objective))),
        objective,
        scipy.sparse.vstack([equal, inside], format="csc"),
        np.concatenate([target, np.zeros(len(diagonal))]),
        cones,
        settings,
    )
    try:
        return solver.solve()
    except BaseException as error:
        # Clarabel panics where an eigenvalue routine fails, with a class that can't be imported.
        if type(error).__name__ == "PanicException":
            raise np.linalg.LinAlgError from error
        raise


def centre(program: Program, rows: Sequence[Vector]) -> tuple[float, Point] | None:
    """The largest t with each block ⪰ t·I, among the solutions whose diagonal has mean 1."""
    free, order = len(program.equations), sum(block.size for block in program.blocks)
    trace = np.concatenate([np.zeros(free), _diagonal(program), [0]])
    equal = scipy.sparse.vstack([_balanced(rows, len(trace)), scipy.sparse.csr_matrix(trace)])
    target, objective = np.zeros(len(rows) + 1), np.zeros(len(trace))
    target[-1], objective[-1] = order, -1
    answer = _minimised(program, equal, target, objective, margin=1)
    x, z = np.array(answer.x), np.array(answer.z[len(target) :]) * order / _stretch(program)
    if "Infeasible" in str(answer.status) or not (np.isfinite(x).all() and np.isfinite(z).all()):
        return None
    return float(x[-1]), Point(x[:free], [*_matrices(program, x[free:])], [*_matrices(program, z)])


def extreme(program: Program, independent: Sequence[Vector], direction: int) -> float | None:
    """With the first equation's weight at 1, the least weight of the second; or with direction −1, the largest."""
    rows = [{0: 1}, *independent]
    target, objective = np.zeros(len(rows)), np.zeros(program.unknowns + 1)
    target[0], objective[1] = 1, direction
    with one_thread(), suppress(OverflowError, np.linalg.LinAlgError):
        answer = _minimised(program, _balanced(rows, len(objective)), target, objective, margin=0)
        return float(answer.x[1]) if str(answer.status).endswith("Solved") else None
    return None


def _anticommutator(matrices: Sequence[Array], operand: Array) -> Array:
    """Y ↦ XY + YX in each block, applied to each packed column."""
    result, start = np.empty_like(operand), 0
    for matrix in matrices:
        rows, columns = _places(len(matrix))
        part = slice(start, start := start + len(rows))
        if len(matrix) == 1:
            result[part] = 2 * matrix * operand[part]
            continue
        stretch = np.where(rows == columns, 1, math.sqrt(2))[:, None]
        stack = np.empty((*matrix.shape, operand.shape[1]))
        stack[rows, columns] = stack[columns, rows] = operand[part] / stretch
        product = np.tensordot(matrix, stack, 1)
        result[part] = (product[rows, columns] + product[columns, rows]) * stretch
    return result


def polished(program: Program, rows: Sequence[Vector], point: Point) -> Point:
    """Gauss-Newton on XZ + ZX = 0, since a solver's null vectors are good only to the root of its tolerance."""
    free, stretch = len(program.equations), _stretch(program)
    scale = np.concatenate([np.ones(free), stretch])
    basis = np.linalg.qr((_balanced(rows, len(scale)).toarray() / scale).T, mode="complete")[0]
    duals, primals = basis[:, : len(rows)], basis[:, len(rows) :]
    x = primals @ (primals.T @ (point.flat() * scale))
    z = duals @ (duals.T @ (np.concatenate([np.zeros(free), *map(_packed, point.dual)]) * scale))
    best = math.inf
    for _ in range(NEWTON_STEPS):
        current = Point(x[:free], *([*_matrices(program, v[free:] / stretch)] for v in (x, z)))
        moved = _anticommutator(current.primal, np.column_stack([duals[free:], z[free:]]))
        residual = np.concatenate([z[:free], moved[:, -1]])
        if (error := float(np.linalg.norm(residual))) < best:
            best, point = error, current
        if error < 1e-12:
            break
        jacobian = np.block(
            [
                [duals[:free], np.zeros_like(primals[:free])],
                [moved[:, :-1], _anticommutator(current.dual, primals[free:])],
            ]
        )
        step = scipy.linalg.lstsq(jacobian, -residual, cond=1e-7, lapack_driver="gelsy")[0]
        z, x = z + duals @ step[: len(rows)], x + primals @ step[len(rows) :]
    return point


def null_space(primal: Array, dual: Array) -> Array:
    """As rows, the directions in which the dual is clearly the larger of the two."""
    values, vectors = np.linalg.eigh(dual) if len(dual) > 1 else (dual[0], np.ones((1, 1)))
    along = np.einsum("ki,kl,li->i", vectors, primal, vectors)
    return np.array(vectors[:, (values > 1e3 * abs(along)) & (values > 1e-5)].T)


def echelon_form(rows: Array) -> tuple[list[int], Array]:
    """The leading columns and the reduced rows. These are rational if the span is, which eigenvectors are not."""
    leads = scipy.linalg.qr(rows, pivoting=True)[2][: len(rows)]
    return leads.tolist(), np.linalg.solve(rows[:, leads], rows).astype(float)
