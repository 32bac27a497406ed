"""The parameters of proximal gradient descent for an objective on a table."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial, reduce
from itertools import islice
from typing import Any

import numpy as np

from certificates.curves.ramps import EntrywiseMlp
from certificates.errors import InputError, LimitError
from certificates.fields import Json
from certificates.instance.data import Data
from certificates.programs.expression import Node
from certificates.reals import Interval, number_text
from certificates.runs import descent
from certificates.runs.objective import Objective, Step, length
from numeric.problems.chords import fit
from numeric.problems.constants import at_least, at_most, data_bounds

MAX_STEPS = 99_999
MAX_HEADS_IN_ALL = 3_000_000
MAX_FLOAT_WORK = 10**10
TOO_FINE = "raise --eps or --lambda"
_FUNCTIONS: Mapping[str, Any] = {
    "sum": lambda *parts: sum(parts),
    "product": lambda *parts: reduce(np.multiply, parts),
    "inverse": partial(np.divide, 1),
    "relu": partial(np.maximum, 0),
    "sigmoid": lambda u: (1 + np.tanh(u / 2)) / 2,
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin")},
}


def descent_parameters(
    data: Data, objective: Objective, eps: str, steps: int | None = None, advice: str = TOO_FINE
) -> tuple[Json, list[str] | None]:
    """For that many steps. Without a count, for enough to reach the minimiser, and with a point near it."""
    tolerance, bounds = Fraction(eps), data_bounds(data)
    b_x, near = Fraction(bounds["B_x"]), None
    # At twice 1/Kβ a step may only reflect w, unless the ℓ₂ penalty shrinks it.
    eta = at_most((2 if steps is None else 1) / (objective.curvature * Fraction(bounds["beta"])))
    step = Step(objective, data.training, Fraction(eta))
    try:
        if steps is None:
            near, b_w, steps = _to_minimiser(step, b_x, tolerance)
        elif descent.step_work(objective, len(data.training), steps) > descent.MAX_STEP_WORK:
            raise LimitError(f"{steps:,} exact steps on {len(data.training):,} rows would take too long")
        else:
            b_w = at_least(Fraction(1.001 * max(map(np.linalg.norm, islice(_iterates(step), steps))) + 1e-9))
        if steps > MAX_STEPS:
            raise LimitError(f"the descent needs {steps + 1:,} layers, too many to run")
        gate = math.ceil(max(b_x * Fraction(b_w) + tolerance / 2, data.largest_target))
        error = descent.slope_tolerance(objective, tolerance, b_x, None if near else steps * step.eta)
        heads = slope_heads(objective, gate, error, MAX_HEADS_IN_ALL // max(steps, 1))
    except LimitError as error:
        raise LimitError(
            f"{error}; {advice}{'' if data.standardized else ', or use --standardize'}"
        ) from None
    first, second = EntrywiseMlp.of(objective.proximal_map(step.eta), data.dimension).rows()
    parameters = {key: bounds[key] for key in ("N", "d", "beta", "B_x")} | {
        "B_w": b_w,
        "eps": eps,
        "eta": eta,
        "R": str(gate),
        "steps": steps,
        "hidden": len(first),
        "W_1": [list(map(number_text, row[:-1])) for row in first],
        "b": [number_text(row[-1]) for row in first],
        "W_2": [list(map(number_text, row)) for row in second],
    }
    return parameters | heads, near


def slope_heads(objective: Objective, gate: Fraction | int, error: Fraction, most: int) -> Json:
    """M, a and c of a sum of ReLUs within `error` of the loss's slope, for |s| and |y| up to the gate."""
    on, slopes = descent.curve_range(objective, Fraction(gate)), Interval(Fraction(0), objective.curvature)
    ramps = fit(objective.curve, on, error, slopes=slopes, most=most)
    heads: list[Any] = [] if objective.residual else list(descent.LABEL_HEADS)
    heads += [([rate, -rate * objective.residual, offset], weight) for rate, offset, weight in ramps]
    return {
        "M": len(heads),
        "a": [list(map(number_text, a)) for a, _ in heads],
        "c": [number_text(c) for _, c in heads],
    }


def _to_minimiser(step: Step, b_x: Fraction, tolerance: Fraction) -> tuple[list[str], str, int]:
    """A point near the minimiser, B_w, and the count of steps."""
    gain = Interval.of(1 + step.eta * step.objective.l2).log().lower
    if gain * MAX_STEPS < 1:
        raise LimitError(f"the descent needs over {MAX_STEPS:,} layers, too many to run")
    affordable = min(4 * MAX_STEPS, MAX_FLOAT_WORK // (len(step.training) * (len(step.training.x) + 20)))
    w = np.zeros(len(step.training.x))
    for following in islice(_iterates(step), min(math.ceil(40 / gain), affordable)):
        moved, w = np.linalg.norm(following - w), following
        if moved <= 1e-15 * np.linalg.norm(w):
            break
    near = [repr(float(entry)) if abs(entry) > 1e-200 else "0" for entry in w]
    exact = [Fraction(entry) for entry in near]
    radius = step.distance_to_minimiser(exact)
    if radius * b_x > tolerance / 100:
        raise LimitError("the exact minimiser cannot be located well enough to judge the run")
    b_w = at_least(2 * (length(exact) + radius))
    return near, b_w, max(math.ceil(Interval.of(b_x * Fraction(b_w) / tolerance).log().upper / gain), 0)


def _iterates(step: Step) -> Iterator[np.ndarray]:
    """In float64, from the first on."""
    objective, training = step.objective, step.training
    x, y = np.array(training.rows, dtype=float), np.array(training.y.values, dtype=float)
    rates, offsets, weights = np.array(objective.proximal_map(step.eta), dtype=float).T
    root, w, eta = objective.curve.root, np.zeros(x.shape[1]), float(step.eta)
    while True:
        with np.errstate(all="ignore"):
            slope = _floats(root, x @ w - y) if objective.residual else _floats(root, x @ w) - y
            w = np.maximum(np.outer(w - eta * (slope * x.T).mean(axis=1), rates) + offsets, 0) @ weights
        if not abs(w).max() < 1e100:
            raise InputError(
                "the descent diverges: the loss must be convex, and its curvature at most the one given"
            )
        yield w


def _floats(node: Node, z: np.ndarray) -> Any:
    if node.op in ("number", "variable"):
        return float(node.number) if node.op == "number" else np.pi if node.text == "pi" else z
    parts = [_floats(part, z) for part in node.parts]
    return parts[0] ** int(node.number) if node.op == "power" else _FUNCTIONS[node.op](*parts)
