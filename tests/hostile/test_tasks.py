"""Each hypothesis of a run at its edge, and each goal's measure, on tables small enough to solve on paper."""

import math
from fractions import Fraction as F
from pathlib import Path

import pytest

from certificates import fields
from certificates.checker import replay
from certificates.errors import InputError, Rejected
from certificates.fields import Field
from certificates.instance.data import read_data
from certificates.linear_algebra import solve
from certificates.networks.norm import parameter_norm
from certificates.networks.weights import (
    Attention,
    DeepMlp,
    Head,
    Layer,
    Matrix,
    ResidualMlp,
    Stage,
    Transformer,
)
from certificates.reals import Interval
from certificates.runs.methods import PROBLEMS
from certificates.runs.objective import Objective, Step
from certificates.runs.run import read_run
from certificates.runs.task import absolute

RUN = fields.load(Path(__file__).parents[1] / "data" / "format-1" / "users" / "certify-logistic.json")[
    "evidence"
]
# One row, x = y = 1. So XᵀX/N = 1, and the ridge solution is 1/(1 + λ).
TABLE = {"features": ["x"], "target": "y", "training": [["1", "1"]], "validation": [], "queries": [["1"]]}
BOUNDS = {"N": 1, "d": 1, "beta": "2", "B_x": "2", "eps": "1/2"}
SQUARE = {"form": "residual", "slope": "r", "curvature": "1", "l1": "0", "l2": "0"}
# Two heads add up to s − y exactly, and the proximal map is the identity.
HEADS = {"M": 2, "a": [["1/2", "-1/2", "0"], ["-1/2", "1/2", "0"]], "c": ["2", "-2"]}
DESCENT = BOUNDS | HEADS | {"B_w": "1", "eta": "1/2", "R": "9/4", "steps": 2}
DESCENT |= {"hidden": 0, "W_1": [], "b": [], "W_2": [[]]}
SHRINKING = {"B_w": "5/4", "R": "11/4", "steps": 4, "hidden": 2, "W_1": [["1"], ["-1"]], "b": ["0", "0"]}
SHRINKING |= {"W_2": [["-1/3", "1/3"]]}
ADAPTIVE = {"alpha": "1", "B_w": "2", "B_x": "1", "R": "9/4", "tau": "1/2", "eta_w": "1/2", "eta_u": "2"}
LABELS = {"M": 2, "a": [["0", "1", "0"], ["0", "-1", "0"]], "c": ["-1", "1"]}
POSED = {
    "steps": ("pgd", {"objective": SQUARE, "parameters": DESCENT}),
    "minimiser": (
        "pgd",
        {"objective": SQUARE | {"l2": "1"}, "parameters": DESCENT | SHRINKING, "reference": ["0.4"]},
    ),
    "logistic": ("logistic", {"parameters": DESCENT | SHRINKING | {"lambda": "1"}, "reference": ["0.4"]}),
    "adaptive": ("adaptive", {"parameters": BOUNDS | ADAPTIVE | LABELS | {"steps": 13}}),
}


def merged(base, change):
    return base | {key: base[key] | new if isinstance(new, dict) else new for key, new in change.items()}


def posed(name, parameters=(), **change):
    problem, evidence = POSED[name]
    evidence = Field(merged({"data": TABLE} | evidence, change | {"parameters": dict(parameters)}))
    return PROBLEMS[problem].pose(read_data(evidence["data"]), evidence)


@pytest.mark.parametrize(
    ("name", "allowed", "refused", "field"),
    [
        ("steps", {"R": "9/4"}, {"R": "2.24"}, "R"),
        ("steps", {"eta": "1", "B_w": "1.1", "R": "3"}, {"eta": "1.01", "B_w": "1.1", "R": "3"}, "eta"),
        # The iterates are 1/2 and 3/4, each with a little rounding.
        ("steps", {"B_w": "0.7501"}, {"B_w": "3/4"}, "B_w"),
        # The slope may be off by ε/(2·B_x²·steps·η) = 1/16, and is off by (c − 2)·R.
        ("steps", {"c": ["73/36", "-2"]}, {"c": ["71/35", "-2"]}, "c"),
        ("steps", {"steps": 0, "c": ["37/18", "-2"]}, {"steps": 0, "c": ["35/17", "-2"]}, "c"),
        ("steps", {}, {"a": [["1", "-1", "0"], HEADS["a"][1]], "c": ["1", "-2"]}, "a"),
        # A step moves 0.4 by 1/15, so the minimiser is within 0.2 of it.
        ("minimiser", {"B_w": "1.21"}, {"B_w": "1.19"}, "B_w"),
    ],
)
def test_a_hypothesis_at_its_edge(name, allowed, refused, field):
    assert posed(name, allowed).goals
    with pytest.raises(Rejected) as caught:
        posed(name, refused)
    assert caught.value.field == f"parameters.{field}"


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("minimiser", {"objective": {"l2": "0"}}, "must be above 0"),
        ("steps", {"objective": {"lower": "1"}}, "must allow w = 0"),
        ("steps", {"objective": {"more": "1"}}, "not a field"),
        ("logistic", {}, "two heads for −y"),
        (
            "logistic",
            {"data": {"centres": ["0", "1"], "scales": ["1"], "training": [["1", "1"], ["-1", "1"]]}},
            "0 or 1",
        ),
        ("adaptive", {"parameters": {"eta_u": "1"}}, "must be 4/β"),
        ("adaptive", {"parameters": {"R": "2.24"}}, "must be from"),
        ("adaptive", {"parameters": {"R": "51"}}, "must be from"),
        # (3 + exp 2.25)·log(4)/2 = 8.66.
        ("adaptive", {"parameters": {"steps": 8}}, "steps: is below"),
        ("adaptive", {"parameters": {"steps": 9}}, "not close enough"),
    ],
)
def test_a_task_that_cannot_be_posed(name, change, reason):
    with pytest.raises(Rejected, match=reason):
        posed(name, **change)


def test_the_references_and_the_limits_on_the_norm():
    assert F(3, 4) in posed("steps").references[0]
    assert F(1, 2) in posed("minimiser").references[0]
    assert posed("minimiser").norm_limit == pytest.approx(3 + 11 / 4 + 4 + math.sqrt(2) * 4 / 3)


def test_the_absolute_value_of_an_interval():
    assert absolute(Interval(F(-3), F(-1))) == absolute(Interval(F(1), F(3))) == Interval(F(1), F(3))


def test_a_step_owns_up_to_an_inexact_slope():
    """The slope is 0, but its enclosure is over 1e-20 wide."""
    objective = Objective.read(Field(SQUARE | {"slope": "1e25*(exp(r) - exp(r))"}))
    (moved,), error = Step(objective, read_data(Field(TABLE)).training, F(1))([F(0)])
    assert 1e-20 < abs(moved) <= error


def test_the_distance_to_the_minimiser_is_sharp_on_a_flat_loss():
    objective = Objective.read(Field(SQUARE | {"slope": "0", "l2": "1/4"}))
    step = Step(objective, read_data(Field(TABLE)).training, F(1, 2))
    assert 3 <= step.distance_to_minimiser([F(3)]) < 3.001


SPREAD = {"training": [["-1e-3", "0"], ["1e-3", "0"]], "centres": ["0"]}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"more": 1}, "more"),
        ({"features": []}, "features"),
        ({"queries": []}, "queries"),
        ({"queries": ["1"]}, "queries[0]"),
        ({"queries": [["1", "1"]]}, "queries[0]"),
        ({"centres": ["1"]}, "scales"),
        (SPREAD | {"centres": [], "scales": ["1e-3"]}, "centres"),
        (SPREAD | {"scales": ["0.0009999999999999"]}, "scales[0]"),
        (SPREAD | {"scales": ["0.0010000000000001"]}, "scales[0]"),
        (SPREAD | {"scales": ["0.001" + "0" * 400]}, "scales[0]"),
    ],
)
def test_what_is_no_table(change, field):
    assert read_data(Field(TABLE | SPREAD | {"scales": ["1e-3"]})).training.rows == [(-1,), (1,)]
    with pytest.raises(Rejected) as caught:
        read_data(Field(TABLE | change))
    assert caught.value.field == field


def test_the_longest_row():
    assert read_data(Field(TABLE | {"training": [["2", "0"], ["-3e1", "0"]]})).longest_squared == 900


def test_a_run_has_its_own_fields_and_no_others():
    with pytest.raises(Rejected, match="objective: is not a field"):
        read_run(Field(RUN | {"objective": []}))
    parameters = {key: value for key, value in RUN["parameters"].items() if key != "B_w"}
    with pytest.raises(Rejected, match="must have B_w"):
        read_run(Field(RUN | {"parameters": parameters}))


@pytest.mark.parametrize(
    "limit",
    [
        "run.MAX_ELIMINATION",
        "run.MAX_QUERIES",
        "run.MAX_TOKENS_IN_ALL",
        "evidence.MAX_WORK_IN_ALL",
    ],
)
def test_a_run_past_a_limit(monkeypatch, limit):
    monkeypatch.setattr(f"certificates.runs.{limit}", 1)
    with pytest.raises(Rejected, match=r"limit|too long"):
        replay(merged(RUN, {"data": {"queries": RUN["data"]["queries"] * 2}}))


def test_a_run_past_its_methods_depth():
    with pytest.raises(Rejected, match="limit"):
        read_run(Field(merged(RUN, {"parameters": {"steps": 200_000}})))


def test_the_parameter_norm_counts_every_matrix():
    def norm(heads, mlp):
        return parameter_norm(Transformer((("x", 1),), (Stage(Layer(Attention("relu", heads), mlp)),)))

    q, k, v, first, second = (Matrix(1, 1, {(0, 0): F(-(10**power))}) for power in range(5))
    assert norm((Head(q, k, v),) * 2, ResidualMlp(first, second)) == 11_210
    for heads, mlp in [((Head(q, k, v), Head(q, k, v, v)), None), ((), DeepMlp(()))]:
        with pytest.raises(InputError, match="Bai et al"):
            norm(heads, mlp)


def test_a_matrix_with_one_short_row_is_not_square():
    with pytest.raises(InputError, match="not square"):
        solve([[F(1), F(0)], [F(1)]], [F(1), F(1)])


def test_the_adaptive_slope_must_be_as_close_as_the_theorem_asks(monkeypatch):
    asked = []
    monkeypatch.setattr(
        "certificates.runs.descent.require_heads", lambda *arguments: asked.append(arguments[2])
    )
    parameters = {"B_x": "3", "R": "25/4", "steps": 700, "tau": "1/4", "c": ["-20", "20"]}
    task = posed("adaptive", parameters, data={"training": [["1", "-1"]]})
    assert asked == [pytest.approx(0.5 / (3 + math.exp(6.25)) / (2 * 3**2))]
    assert task.norm_limit == 1 + F(25, 4) + F(4 + 8 * 40, 2)


def test_an_objective_prints_both_sides_of_its_box():
    text = str(Objective.read(Field(SQUARE | {"lower": "-2", "upper": "3"})))
    assert "at least -2, with entries of at most 3" in text
    assert "/2, with entries of at least -2, where" in str(Objective.read(Field(SQUARE | {"lower": "-2"})))
