"""The evidence of the binary test, and one adaptive transformer for several tables of the same size."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from certificates.errors import InputError, LimitError
from certificates.fields import Field, Json
from certificates.instance.data import Data, read_data
from certificates.reals import Interval, number_text
from certificates.runs import ridge
from certificates.runs.task_choice import LOGISTIC, MAX_GATE, curvature
from numeric.problems.constants import at_least, data_bounds, weight_bound
from numeric.problems.descent import MAX_HEADS_IN_ALL, MAX_STEPS, slope_heads
from numeric.problems.runs import run_evidence
from symbolic.constructions.task_choice import ADAPTIVE

NEWTON_STEPS = 30
ROOM = Fraction(1001, 1000)
"""For the distance from a minimiser in floats to the true one."""


def adaptive_evidence(tables: Sequence[Json], *, eps: str, tau: str) -> list[Json]:
    """The evidence for each table, all with the same weights."""
    sets = [read_data(Field(table)) for table in tables]
    bounds = [data_bounds(data) for data in sets]
    if len({(each["N"], each["d"]) for each in bounds}) != 1:
        raise InputError("one transformer serves only tables with the same numbers of rows and features")
    shared = {key: bounds[0][key] for key in ("N", "d")}
    for key, extreme in (("alpha", min), ("beta", max), ("B_x", max)):
        shared[key] = extreme((each[key] for each in bounds), key=Fraction)
    alpha, beta, b_x = (Fraction(shared[key]) for key in ("alpha", "beta", "B_x"))
    if not alpha:
        raise InputError(
            "the features are linearly dependent in the training rows, so no solution is the one"
        )

    references = [_near_logistic_minimiser(data) if _is_binary(data) else None for data in sets]
    minimisers = [
        [Fraction(entry) * ROOM for entry in near] if near else ridge.minimiser(data.training, Fraction(0))
        for data, near in zip(sets, references, strict=True)
    ]
    b_w, tolerance = weight_bound(*minimisers), Fraction(eps)
    reach = b_x * Fraction(b_w)
    gate = Fraction(at_least(max(reach + tolerance / 2, Fraction(1))))
    if gate > MAX_GATE:
        raise LimitError(f"the predictions may reach {float(gate):.4g}, and the depth grows as exp of that")
    least = curvature(alpha, gate)
    steps = max(math.ceil(beta / (4 * least) * Interval.of(reach / tolerance).log().upper), 0)
    if steps > MAX_STEPS:
        raise LimitError(f"the descent needs {steps + 3:,} layers, since the depth grows as exp R")
    heads = slope_heads(LOGISTIC, gate, tolerance * least / (2 * b_x**2), MAX_HEADS_IN_ALL // max(steps, 1))
    sizes = {"eta_w": number_text(1 / beta), "eta_u": number_text(4 / beta), "R": number_text(gate)}
    parameters = shared | sizes | {"B_w": b_w, "eps": eps, "tau": tau, "steps": steps} | heads
    return [
        run_evidence("adaptive", "gd", ADAPTIVE, parameters, table, near)
        for table, near in zip(tables, references, strict=True)
    ]


def _is_binary(data: Data) -> bool:
    return set(data.training.y.values) <= {0, 1}


def _near_logistic_minimiser(data: Data) -> list[str]:
    """By Newton's method in float64."""
    x, y = np.array(data.training.rows, dtype=float), np.array(data.training.y.values, dtype=float)
    w = np.zeros(data.dimension)
    for _ in range(NEWTON_STEPS):
        p = (1 + np.tanh(x @ w / 2)) / 2
        w -= np.linalg.lstsq((x.T * p * (1 - p)) @ x, x.T @ (p - y))[0]
        if abs(x @ w).max() > MAX_GATE / 2:
            raise InputError(
                "the labels are separable, or nearly, so logistic regression has no small minimiser"
            )
    return [f"{entry:.15f}" for entry in w]
