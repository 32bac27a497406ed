"""The Lasso: an exact minimiser, shown by a duality gap of zero, and the objective gap of a run."""

from collections.abc import Sequence
from fractions import Fraction

from certificates.fields import Field
from certificates.instance.data import Data, Sample, Vector, dot
from certificates.linear_algebra import solve
from certificates.reals import Interval
from certificates.runs.task import (
    NEGLIGIBLE,
    Goal,
    Outcome,
    Task,
    absolute,
    constant,
    gate_radius,
    inner,
    require_bounds,
    require_small_minimiser,
)

SIGNS = {"-": -1, "0": 0, "+": 1}


def stationary_point(training: Sample, penalty: Fraction, signs: Sequence[int]) -> list[Fraction]:
    """The point, zero where its sign is, at which the objective with these signs fixed has no slope."""
    active = [k for k, sign in enumerate(signs) if sign]
    block = [[training.gram[i][j] for j in active] for i in active]
    right = [training.moment[k] - penalty * signs[k] for k in active]
    values = dict(zip(active, solve(block, right) if active else (), strict=True))
    return [values.get(k, Fraction(0)) for k in range(len(signs))]


def gradient(training: Sample, w: Vector) -> list[Fraction]:
    return [dot(row, w) - b for row, b in zip(training.gram, training.moment, strict=True)]


def pose(data: Data, evidence: Field) -> Task:
    parameters, training, pattern = evidence["parameters"], data.training, evidence["reference"]
    bounds = require_bounds(data, parameters)
    penalty, eps = constant(parameters["lambda"], positive=False), constant(parameters["eps"])
    signs = [SIGNS[sign.choice(SIGNS)] for sign in pattern.elements(data.dimension)]
    with pattern.blamed():
        best = stationary_point(training, penalty, signs)
    # The dual point (y − Xw*)/N is feasible if ‖slope‖_∞ ≤ λ, and its duality gap is ⟨slope, w*⟩ + λ‖w*‖₁.
    slope = gradient(training, best)
    feasible = all(abs(g) <= penalty for g in slope)
    no_gap = dot(slope, best) + penalty * sum(map(abs, best)) == 0
    pattern.require(feasible and no_gap, "these are not the signs of a minimiser")

    def gap(run: Outcome) -> Interval:
        step = [w - v for w, v in zip(run.weights, best, strict=True)]
        curvature = inner(step, [inner(step, row) for row in training.gram]) * Fraction(1, 2)
        size = sum(map(absolute, run.weights), Interval.of(0))
        return curvature + inner(run.weights, slope) + size * penalty

    def read_out(run: Outcome) -> Interval:
        return absolute(run.prediction - inner(run.weights, data.queries.rows[run.query]))

    claim = (
        f"Before the last layer, every token holds a w at which Σ(⟨x, w⟩ − y)²/2N + λ‖w‖₁, with "
        f"λ = {parameters['lambda'].text()}, is within ε = {parameters['eps'].text()} of its least value, "
        "taken at w*. Each prediction is within 1e-25 of ⟨x, w⟩."
    )
    return Task(
        f"{bounds}, {require_small_minimiser(parameters, dot(best, best))}",
        claim,
        [Interval.of(dot(query, best)) for query in data.queries.rows],
        [Goal("objective gap", eps, gap), Goal("read-out error", NEGLIGIBLE, read_out)],
        _norm_limit(parameters) if evidence["method"].text() == "printed" else None,
    )


def _norm_limit(parameters: Field) -> Fraction:
    """4R + 4/β + 2√2 + 3λ√d/β, rounded down."""
    step = 1 / parameters["beta"].number()
    root_two, root_d = (Interval.of(n).sqrt(10).lower for n in (2, parameters["d"].count()))
    return (
        4 * gate_radius(parameters)
        + 4 * step
        + 2 * root_two
        + 3 * step * parameters["lambda"].number() * root_d
    )
