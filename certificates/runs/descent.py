"""Proximal gradient descent with a sum of ReLUs for the loss's slope: on any objective, and for logistic regression."""

from fractions import Fraction

from certificates.curves.curve import Curve
from certificates.curves.ramps import MAX_RAMPS, EntrywiseMlp, Ramp, deviation
from certificates.fields import Field
from certificates.instance.data import Data, dot
from certificates.reals import Interval
from certificates.runs.objective import ONE, ZERO, Objective, Step, length
from certificates.runs.task import (
    Task,
    constant,
    prediction_goal,
    require_bounds,
    require_small_minimiser,
    short_number,
)

MAX_STEP_WORK = 60_000_000
"""Steps, times rows, times the length of the slope's text with an allowance: a few minutes."""
LABEL_HEADS = [([ZERO, ONE, ZERO], -ONE), ([ZERO, -ONE, ZERO], ONE)]
"""The rows of a, with their c, that add up to −y."""


def logistic(penalty: Fraction) -> Objective:
    return Objective(Curve("sigmoid(s)", "s"), residual=False, curvature=Fraction(1, 4), l2=penalty)


def require_labels(data: Data, evidence: Field) -> None:
    binary = data.offset == 0 and set(data.training.y.values) <= {0, 1}
    evidence["data"]["training"].require(binary, "the labels must be 0 or 1, and not centred")


def pose_logistic(data: Data, evidence: Field) -> Task:
    penalty = evidence["parameters"]["lambda"]
    require_labels(data, evidence)
    target = (
        "the log-odds ⟨x, w*⟩, where w* minimises "
        f"Σ(log(1 + exp⟨x, w⟩) − y⟨x, w⟩)/N + λ‖w‖²/2 with λ = {penalty.text()}"
    )
    return _pose(data, evidence, logistic(constant(penalty)), target, evidence["reference"])


def pose(data: Data, evidence: Field) -> Task:
    """With a `reference` the run is held against the minimiser, and without against the exact iterate."""
    objective, parameters = Objective.read(evidence["objective"]), evidence["parameters"]
    if reference := evidence.get("reference"):
        evidence["objective"]["l2"].require(objective.l2, "must be above 0 where there is a `reference`")
        target = f"⟨x, w*⟩, where w* minimises, among the w of norm at most {parameters['B_w'].text()}, {objective}"
    else:
        target = (
            f"⟨x, w⟩, where w is {parameters['steps'].count()} exact proximal gradient steps "
            f"of size {parameters['eta'].text()} from 0 on {objective}"
        )
    return _pose(data, evidence, objective, target, reference)


def slope_tolerance(objective: Objective, eps: Fraction, b_x: Fraction, horizon: Fraction | None) -> Fraction:
    """An error δ in the slope moves w by at most δ·B_x times steps·η, the horizon, or else 1/l2. It gets ε/2."""
    return eps / (2 * b_x**2 * (1 / objective.l2 if horizon is None else horizon))


def _pose(data: Data, evidence: Field, objective: Objective, target: str, reference: Field | None) -> Task:
    """The conditions on the parameters make the weights reach ε on any such data, so no answer can hide in them."""
    parameters = evidence["parameters"]
    bounds = require_bounds(data, parameters)
    beta, eps, b_x, b_w, eta, gate = (
        constant(parameters[k]) for k in ("beta", "eps", "B_x", "B_w", "eta", "R")
    )
    steps, step = parameters["steps"].count(), Step(objective, data.training, eta)
    parameters["eta"].require(
        eta * objective.curvature * beta <= 2, "is above 2/Kβ, where K bounds the curvature"
    )
    if reference:
        w = [short_number(entry) for entry in reference.elements(data.dimension)]
        radius = step.distance_to_minimiser(w)
        small = require_small_minimiser(parameters, (length(w) + radius) ** 2)
        gained = Interval.of(1 + eta * objective.l2).log() * steps
        enough = gained.lower >= Interval.of(b_x * b_w / eps).log().upper
        parameters["steps"].require(enough, "is below log(B_x·B_w/ε)/log(1 + ηλ)")
    else:
        w, radius = _iterate(step, parameters)
        small = f"‖w‖ ≤ {parameters['B_w'].text()} at every exact iterate"
    least_gate = max(b_x * b_w + eps / 2, data.largest_target, ONE)
    parameters["R"].require(gate >= least_gate, "is below max(B_x·B_w + ε/2, |y|, 1)")
    mlp = _require_mlp(parameters, EntrywiseMlp.of(objective.proximal_map(eta), data.dimension))
    require_heads(
        parameters,
        objective,
        slope_tolerance(objective, eps, b_x, None if reference else max(steps, 1) * eta),
    )

    references = [Interval(-radius, radius) * b_x + dot(query, w) for query in data.queries.rows]
    claim = f"Each prediction is within ε = {parameters['eps'].text()} of {target}."
    # Theorem 11's 3 + R + 2ηC + C′.
    norm_limit = 3 + gate + 2 * eta * sum(map(abs, parameters["c"].numbers())) + mlp.norm
    return Task(f"{bounds}, {small}", claim, references, [prediction_goal(references, eps)], norm_limit)


def step_work(objective: Objective, rows: int, steps: int) -> int:
    return steps * (rows + 10) * (len(objective.curve.text) + 20)


def _iterate(step: Step, parameters: Field) -> tuple[list[Fraction], Fraction]:
    """The last iterate, and a bound on its error. Within B_w a step expands no distance, so errors only add."""
    steps, w, error = parameters["steps"].count(), [ZERO] * len(step.training.x), ZERO
    affordable = step_work(step.objective, len(step.training), steps) <= MAX_STEP_WORK
    parameters["steps"].require(affordable, "is past the limit for exact steps on this table")
    for _ in range(steps):
        w, rounding = step(w)
        error += rounding
        parameters["B_w"].require(
            length(w) + error <= parameters["B_w"].number(), "is below an iterate's norm"
        )
    return w, error


def _require_mlp(parameters: Field, mlp: EntrywiseMlp) -> EntrywiseMlp:
    first, second = mlp.rows()
    given = [[row.numbers() for row in parameters[key].elements()] for key in ("W_1", "W_2")]
    biases = parameters["b"].numbers(parameters["hidden"].count())
    exact = given == [[row[:-1] for row in first], second] and biases == [row[-1] for row in first]
    parameters["W_2"].require(exact, "with W_1 and b, must be the proximal map")
    return mlp


def curve_range(objective: Objective, gate: Fraction) -> Interval:
    """The curve's arguments, for |s| and |y| up to R."""
    return Interval(-gate, gate) * (2 if objective.residual else 1)


def require_heads(parameters: Field, objective: Objective, tolerance: Fraction) -> None:
    count = parameters["M"].count(MAX_RAMPS)
    a, c = [row.numbers(3) for row in parameters["a"].elements(count)], parameters["c"].numbers(count)
    parameters["a"].require(all(sum(map(abs, row)) <= 1 for row in a), "has a row of ℓ₁ norm above 1")
    heads = list(zip(a, c, strict=True))
    if not objective.residual:
        parameters["c"].require(heads[:2] == LABEL_HEADS, "with a, must begin with the two heads for −y")
        heads = heads[2:]
    fitting = all(per_label == -rate * objective.residual for (rate, per_label, _), _ in heads)
    parameters["a"].require(fitting, "has a row that reads y in another way than the slope does")
    ramps = [Ramp(rate, offset, weight) for (rate, _, offset), weight in heads]
    on, slopes = curve_range(objective, parameters["R"].number()), Interval(ZERO, objective.curvature)
    close = deviation(objective.curve, ramps, on, slopes) <= tolerance
    parameters["c"].require(close, "with a, is not close enough to the slope for |s| and |y| up to R")
