"""The transformer that chooses logistic regression or least squares by the test for binary labels."""

from fractions import Fraction

from certificates.fields import Field
from certificates.instance.data import Data, dot
from certificates.reals import Interval
from certificates.runs import descent, ridge
from certificates.runs.objective import ONE, ZERO, Step, length
from certificates.runs.task import (
    Task,
    constant,
    prediction_goal,
    require_bounds,
    require_small_minimiser,
    short_number,
)

MAX_GATE = 50
LOGISTIC = descent.logistic(ZERO)


def _score(data: Data, width: Field) -> Fraction:
    """Ψ, the mean over the labels of two tents of that half-width, at 0 and at 1."""
    tau = constant(width)
    width.require(2 * tau <= 1, "must be at most 1/2")
    heights = (max(tau - abs(y - centre), ZERO) for y in data.training.y.values for centre in (0, 1))
    return sum(heights, ZERO) / (tau * len(data.training))


def curvature(alpha: Fraction, gate: Fraction) -> Fraction:
    """At most the logistic loss's, in w, wherever the examples' log-odds are within ±R."""
    return alpha / (3 + Interval.of(gate).exp(10).upper)


def pose_adaptive(data: Data, evidence: Field) -> Task:
    """Both branches must meet their theorems on any table, so no answer can hide in the weights."""
    parameters = evidence["parameters"]
    bounds, score = require_bounds(data, parameters), _score(data, parameters["tau"])
    alpha, beta, b_x, b_w, eps, gate = (
        constant(parameters[k]) for k in ("alpha", "beta", "B_x", "B_w", "eps", "R")
    )
    for key, size in (("eta_w", 1), ("eta_u", 4)):
        parameters[key].require(parameters[key].number() * beta == size, f"must be {size}/β")
    fits = max(b_x * b_w + eps / 2, ONE) <= gate <= MAX_GATE
    parameters["R"].require(fits, f"must be from max(B_x·B_w + ε/2, 1) to {MAX_GATE}")
    least = curvature(alpha, gate)
    enough = parameters["steps"].count() * 4 * least >= beta * Interval.of(b_x * b_w / eps).log().upper
    parameters["steps"].require(enough, "is below (3 + exp R)·β/4α·log(B_x·B_w/ε)")
    descent.require_heads(parameters, LOGISTIC, eps * least / (2 * b_x**2))

    if reference := evidence.get("reference"):
        descent.require_labels(data, evidence)
        w = [short_number(entry) for entry in reference.elements(data.dimension)]
        # The curvature holds within this radius of w, since B_w is shown below to cover that ball.
        radius = Step(LOGISTIC, data.training, ONE).stride(w) / least
        small = require_small_minimiser(parameters, (length(w) + radius) ** 2)
        target = "the log-odds ⟨x, w*⟩, where w* minimises Σ(log(1 + exp⟨x, w⟩) − y⟨x, w⟩)/N"
    else:
        evidence["data"]["training"].require(2 * score <= 1, "has Ψ above 1/2, so it needs a `reference`")
        w, radius = ridge.minimiser(data.training, ZERO), ZERO
        small = require_small_minimiser(parameters, dot(w, w))
        target = "⟨x, w*⟩, where w* minimises Σ(⟨x, w⟩ − y)²/2N"

    references = [Interval(-radius, radius) * b_x + dot(query, w) for query in data.queries.rows]
    test = "y ∈ {0, 1}" if reference else f"Ψ ≤ 1/2 at τ = {parameters['tau'].text()}"
    claim = f"Each prediction is within ε = {parameters['eps'].text()} of {target}."
    descending = 1 + gate + (4 + 8 * sum(map(abs, parameters["c"].numbers()))) / beta
    norm_limit = max(2 + 16 / parameters["tau"].number(), descending)
    return Task(
        f"{bounds}, {small}, {test}", claim, references, [prediction_goal(references, eps)], norm_limit, "o"
    )
