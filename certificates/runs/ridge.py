"""Ridge regression: the exact solution, and what a run must do to match it."""

from fractions import Fraction

from certificates.fields import Field
from certificates.instance.data import Data, Sample, dot
from certificates.linear_algebra import solve
from certificates.reals import Interval
from certificates.runs.task import (
    NEGLIGIBLE,
    Goal,
    Task,
    constant,
    distance,
    gate_radius,
    prediction_goal,
    require_bounds,
    require_small_minimiser,
    shifted,
)

MAX_EXACT_STEPS = 20


def minimiser(training: Sample, penalty: Fraction) -> list[Fraction]:
    return list(solve(shifted(training.gram, penalty), training.moment))


def require_curvature(parameters: Field, penalty: Fraction) -> None:
    alpha = parameters["alpha"]
    alpha.require(alpha.number() + penalty > 0, "must be positive when λ = 0")


def _objective(parameters: Field) -> str:
    return f"Σ(⟨x, w⟩ − y)²/2N + λ‖w‖²/2 with λ = {parameters['lambda'].text()}"


def _hypotheses(data: Data, parameters: Field) -> tuple[str, list[Fraction]]:
    bounds = require_bounds(data, parameters)
    penalty = constant(parameters["lambda"], positive=False)
    require_curvature(parameters, penalty)
    best = minimiser(data.training, penalty)
    return f"{bounds}, {require_small_minimiser(parameters, dot(best, best))}", best


def pose(data: Data, evidence: Field) -> Task:
    parameters, method = evidence["parameters"], evidence["method"].text()
    hypotheses, best = _hypotheses(data, parameters)
    eps, radius = constant(parameters["eps"]), constant(parameters["B_x"])
    references = [Interval.of(dot(query, best)) for query in data.queries.rows]
    goals = [prediction_goal(references, eps)]
    claim = (
        f"Each prediction is within ε = {parameters['eps'].text()} of ⟨x, w*⟩, "
        f"where w* minimises {_objective(parameters)}."
    )
    if method == "newton-schulz":
        _require_schedule(parameters)
    else:
        goals.append(Goal("weight error", eps / radius, lambda run: distance(run.weights, best)))
        claim += " Before the last layer, every token holds w within ε/B_x of w*, "
        claim += f"where B_x = {parameters['B_x'].text()}."
    largest = parameters["beta"].number() + parameters["lambda"].number()
    norm_limit = 4 * gate_radius(parameters) + 8 / largest if method in ("printed", "gd-optimal") else None
    return Task(hypotheses, claim, references, goals, norm_limit)


def _require_schedule(parameters: Field) -> None:
    """Newton-Schulz: under these inequalities, r[k] bounds the relative error after k steps, on any data."""
    alpha, beta, penalty, eps, b_x, b_w = (
        parameters[key].number() for key in ("alpha", "beta", "lambda", "eps", "B_x", "B_w")
    )
    steps = parameters["steps"].count()
    a, e, r = (
        parameters[key].numbers(size) for key, size in (("a", steps), ("e", steps + 1), ("r", steps + 1))
    )
    total = alpha + beta + 2 * penalty
    parameters["e"].require(e[0] == (alpha + beta) / total, "must start at (α + β)/(α + β + 2λ)")
    parameters["r"].require(r[0] >= (beta - alpha) / total, "must start at (β − α)/(α + β + 2λ) or above")
    parameters["r"].require(r[steps] * b_x * b_w <= 2 * eps, "must end at 2ε/(B_x·B_w) or below")
    for k in range(steps):
        follows = a[k] > 0 and e[k] > 0 and 1 - e[k + 1] == a[k] * (1 - e[k] ** 2)
        parameters["e"].require(follows, f"breaks a > 0, e > 0 or 1 − e′ = a(1 − e²) at step {k}")
        bounds = r[k] <= e[k] and r[k + 1] >= max(a[k] - 1, 1 - a[k] * (1 - r[k] ** 2))
        parameters["r"].require(bounds, f"breaks r ≤ e or r′ ≥ max(a − 1, 1 − a(1 − r²)) at step {k}")


def pose_descent(data: Data, evidence: Field) -> Task:
    """The step of Theorem 5's proof: the layers before the read-out are steps of gradient descent."""
    parameters = evidence["parameters"]
    hypotheses, _ = _hypotheses(data, parameters)
    steps, penalty = evidence["reference"].count(MAX_EXACT_STEPS), parameters["lambda"].number()
    hessian, size = shifted(data.training.gram, penalty), 1 / (parameters["beta"].number() + penalty)
    w = [Fraction(0)] * data.dimension
    for _ in range(steps):
        w = [v - size * (dot(row, w) - b) for v, row, b in zip(w, hessian, data.training.moment, strict=True)]
    references = [Interval.of(dot(query, w)) for query in data.queries.rows]
    claim = (
        f"Each prediction is within 1e-25 of ⟨x, w⟩, where w is {steps} gradient steps of size {size} "
        f"from 0 on {_objective(parameters)}, whose minimiser is w*."
    )
    return Task(hypotheses, claim, references, [prediction_goal(references, NEGLIGIBLE)])
