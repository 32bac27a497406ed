"""Runs of the adaptive transformer: against scikit-learn, and with forged fields."""

import copy
from fractions import Fraction as F

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression

from certificates import checker
from certificates.errors import InputError, Rejected
from numeric.problems.task_choice import adaptive_evidence
from verify import catalogue, runner

ROWS = [[1, 0], [0, 1], [1, 0], [0, 1], [1, 0], [0.6, -0.8], [0.6, -0.8]]
LABELS, TARGETS = [1, 0, 0, 1, 1, 0, 1], [0.4, -0.3, 0.7, 0, 0.5, 1, 0.3]


def table(targets, rows=ROWS):
    training = [[*map(str, row), str(y)] for row, y in zip(rows, targets, strict=False)]
    return {
        "features": ["a", "b"],
        "target": "y",
        "training": training,
        "validation": [],
        "queries": [["0.8", "0.6"]],
    }


@pytest.fixture(scope="module")
def evidence():
    labels, targets = adaptive_evidence([table(LABELS), table(TARGETS)], eps="0.01", tau="0.1")
    return {"labels": labels, "targets": targets}


def first(result, key):
    return float(F(result[key][0][0]))


def test_the_same_weights_agree_with_scikit_learn_on_both_tables():
    labels, progression = (
        runner.certify(catalogue.claims()[f"adaptive-diabetes-{name}"]) for name in ("labels", "progression")
    )
    for key in ("description", "parameters"):
        assert labels.document["evidence"][key] == progression.document["evidence"][key]

    x, y = load_diabetes(return_X_y=True, scaled=False)
    x = (x[:, :2] - x[:-1, :2].mean(axis=0)) / x[:-1, :2].std(axis=0)
    logistic = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-14)
    expected = [
        (labels, logistic.fit(x[:-1], y[:-1] > np.median(y)).decision_function(x[-1:])[0]),
        (progression, LinearRegression().fit(x[:-1], y[:-1] / 100).predict(x[-1:])[0]),
    ]
    for certificate, value in expected:
        assert certificate.verdict == "certified"
        assert first(certificate.result, "references") == pytest.approx(value, abs=1e-9)
        assert first(certificate.result, "predictions") == pytest.approx(value, abs=1e-3)


def test_a_rough_reference_still_encloses_the_minimiser(evidence):
    logistic = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-14)
    value = logistic.fit(ROWS, LABELS).decision_function([[0.8, 0.6]])[0]
    rough = [str(round(F(entry), 4)) for entry in evidence["labels"]["reference"]]
    ((lower, upper),) = checker.replay(evidence["labels"] | {"reference": rough}).result["references"]
    assert F(lower) < value < F(upper) < F(lower) + F(1, 100)


def times(factor):
    return lambda value: str(F(value) * F(factor))


WEIGHTS = [
    ("parameters.steps", lambda steps: steps - 1, "parameters.steps"),
    ("parameters.eps", "0.001", "parameters.steps"),
    ("parameters.eta_w", times("1.01"), "parameters.eta_w"),
    ("parameters.eta_u", times("0.99"), "parameters.eta_u"),
    ("parameters.R", times("0.99"), "parameters.R"),
    ("parameters.R", "1e9", "parameters.R"),
    ("parameters.tau", "0.6", "parameters.tau"),
    ("parameters.tau", "0", "parameters.tau"),
    ("parameters.alpha", "0", "parameters.alpha"),
    ("parameters.alpha", times("1.01"), "parameters.alpha"),
    ("parameters.beta", times("0.99"), "parameters.beta"),
    ("parameters.B_x", times("0.99"), "parameters.B_x"),
    ("parameters.B_w", times("0.5"), "parameters.B_w"),
    ("parameters.N", 8, "parameters.N"),
    ("parameters.c.0", "-2", "parameters.c"),
    ("parameters.c.2", times("1.1"), "parameters.c"),
    ("parameters.a.3.1", "0.01", "parameters.a"),
    ("parameters.answer", "1", "parameters.answer"),
    ("description.stages", lambda stages: stages[1:], "description"),
    ("data.validation", [["1", "0", "1"]], "data.validation"),
]


@pytest.mark.parametrize(
    ("name", "path", "value", "field"),
    [
        *((name, *change) for name in ("labels", "targets") for change in WEIGHTS),
        ("labels", "reference.0", lambda entry: str(F(entry) - F(1, 10)), "parameters.B_w"),
        ("labels", "reference", ["0"], "reference"),
        ("labels", "data.training.0.2", "0.99", "data.training"),
        ("targets", "reference", ["0", "0"], "data.training"),
        ("targets", "data", table([0, 1, 0, 1, 0.5, 0.5, 0.5]), "data.training"),
    ],
)
def test_a_forged_field_is_rejected(evidence, name, path, value, field):
    place = forged = copy.deepcopy(evidence[name])
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in parents:
        place = place[key]
    place[last] = value(place[last]) if callable(value) else value
    with pytest.raises(Rejected) as rejection:
        checker.replay(forged)
    assert rejection.value.field == f"evidence.{field}"


@pytest.mark.parametrize("name", ["labels", "targets"])
def test_the_evidence_holds_before_it_is_forged(evidence, name):
    assert checker.replay(evidence[name]).verdict == "certified"


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ([table([1, 0, 1, 0, 1, 1, 1])], "separable"),
        ([table(LABELS), table(TARGETS[:5])], "same numbers of rows"),
        ([table(TARGETS, [[1, 2]] * 7)], "linearly dependent"),
        ([table([100 * y for y in TARGETS])], "may reach"),
        ([table([20 * y for y in TARGETS])], "layers"),
    ],
)
def test_tables_that_no_weights_serve_get_a_reason(tables, cause):
    with pytest.raises(InputError, match=cause):
        adaptive_evidence(tables, eps="0.01", tau="0.1")
