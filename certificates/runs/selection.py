"""Ridge regression with λ chosen on validation rows: the exact candidates, and which of them may be chosen."""

from fractions import Fraction

from certificates.fields import Field
from certificates.instance.data import Data, dot
from certificates.reals import Interval, number_text, round_up
from certificates.runs import ridge
from certificates.runs.task import Goal, Outcome, Task, constant, require_bounds, require_small_minimiser

MAX_CANDIDATES = 16


def pose(data: Data, evidence: Field) -> Task:
    parameters = evidence["parameters"]
    bounds = require_bounds(data, parameters)
    rows = parameters["N_val"]
    rows.require(rows.count() == len(data.validation), f"the data give {len(data.validation)}")
    rows.require(rows.count(), "must be at least 1")
    listed = parameters["lambdas"].elements(parameters["K"].count(MAX_CANDIDATES))
    parameters["lambdas"].require(listed, "must have an entry")
    penalties = [constant(entry, positive=False) for entry in listed]
    parameters["lambdas"].require(penalties == sorted(set(penalties)), "must rise")
    ridge.require_curvature(parameters, penalties[0])
    candidates = [ridge.minimiser(data.training, penalty) for penalty in penalties]
    small = require_small_minimiser(parameters, max(dot(w, w) for w in candidates))
    losses = [data.validation.square_loss(w) for w in candidates]
    eligible = [k for k, loss in enumerate(losses) if loss <= min(losses) + constant(parameters["gamma"])]
    predictions = [[dot(query, candidates[k]) for k in eligible] for query in data.queries.rows]
    mixtures = [Interval(min(values), max(values)) for values in predictions]

    def distance_to_mixtures(run: Outcome) -> Interval:
        above, below = run.prediction - mixtures[run.query].upper, -run.prediction + mixtures[run.query].lower
        zero = Fraction(0)
        return Interval(max(above.lower, below.lower, zero), max(above.upper, below.upper, zero))

    claim = (
        f"Each prediction is within ε = {parameters['eps'].text()} of a convex combination of the ⟨x, w*⟩ "
        f"whose validation loss, the mean of (⟨x, w*⟩ − y)²/2, is within γ = {parameters['gamma'].text()} of "
        "the least. Here w* minimises Σ(⟨x, w⟩ − y)²/2N + λ‖w‖²/2 on the training rows, for each λ of "
        f"{', '.join(entry.text() for entry in listed)}."
    )
    result = {
        "selected": [listed[k].text() for k in eligible],
        "validation_losses": [number_text(round_up(loss, 12)) for loss in losses],
    }
    goal = Goal("prediction error", constant(parameters["eps"]), distance_to_mixtures)
    return Task(f"{bounds}, {small}", claim, mixtures, [goal], output="o", result=result)
