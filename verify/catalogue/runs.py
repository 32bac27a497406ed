"""The constructions, run: on the diabetes data of Efron et al., and on three rows that can be followed exactly."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from certificates.fields import Json
from verify.claims import Claim, Source
from verify.construction.table import Table

if TYPE_CHECKING:
    from verify.construction.instances import Instance

DIABETES = Path(__file__).with_name("diabetes.csv")
MEDIAN_PROGRESSION = Fraction(281, 2)
THREE_ROWS = {
    "features": ["x1", "x2"],
    "target": "y",
    "training": [["1", "0", "1"], ["0", "1", "-0.5"], ["0.6", "0.8", "0.5"]],
    "validation": [],
    "queries": [["0.8", "-0.6"]],
}
THREE_ROWS_BOUNDS = {"N": 3, "d": 2, "beta": "2/3", "B_x": "1", "B_y": "1", "B_w": "2"}
THREE_ROWS_RIDGE = THREE_ROWS_BOUNDS | {"alpha": "1/3", "lambda": "1/3"}


def _exact(values: Json) -> dict[str, Fraction]:
    return {key: Fraction(value) for key, value in values.items()}


def instance_evidence(instance: "Instance", problem: str, table: Json) -> Json:
    from verify.construction.proofs import evidence_for

    return instance.evidence(evidence_for(instance.construction.lemma), table, problem=problem)


def _diabetes(problem: str, method: str) -> Json:
    from numeric.problems import dataset, runs

    table = dataset.read_dataset(DIABETES, target="progression")
    if problem == "select":
        table = dataset.with_validation(table, Fraction(1, 5))
    if problem == "logistic":
        table = dataset.with_labels(table, MEDIAN_PROGRESSION)
    table = dataset.standardized(table, centre_target=problem != "logistic")
    if problem == "logistic":
        return runs.logistic_evidence(table, "0.1", "0.01")
    penalty: Json = (
        {"lambdas": [*map(Fraction, ("0.01", "0.1", "1"))]}
        if problem == "select"
        else {"lambda": Fraction("0.1")}
    )
    return _offer(problem, method, table, penalty | _exact({"eps": "1e-6"}))


def _offer(problem: str, method: str, table: Json, given: Json) -> Json:
    from verify import methods
    from verify.regression import offered

    return instance_evidence(
        offered(methods.problem(problem), Table.of(table, given))[method], problem, table
    )


def _small_ridge() -> Json:
    return _offer("ridge", "printed", THREE_ROWS, _exact(THREE_ROWS_RIDGE | {"eps": "1/100"}))


def _two_steps(*, gated: bool) -> Json:
    from verify.construction.instances import Instance
    from verify.methods.gradient_steps import GATED, UNGATED

    # At this ε, the printed count is two steps.
    instance = Instance(GATED if gated else UNGATED, _exact(THREE_ROWS_RIDGE | {"eps": "3/5"}))
    return instance_evidence(instance, "descent", THREE_ROWS)


def _small_lasso() -> Json:
    given = _exact(THREE_ROWS_BOUNDS | {"lambda": "1/10", "eps": "1/10"})
    return _offer("lasso", "printed", THREE_ROWS, given)


def _certified(id: str, title: str, item: str, evidence: Callable[[], Json], note: str = "") -> Claim:
    """The twin understates the curvature β fivefold, which makes every step too long."""

    def understated() -> Json:
        true = evidence()
        beta = Fraction(true["parameters"]["beta"]) / 5
        return true | {"parameters": true["parameters"] | {"beta": str(beta)}}

    return Claim(
        id=id,
        title=title,
        source=Source("zuo", item),
        expect="certified",
        evidence=lambda _: evidence(),
        twin=lambda _: understated(),
        note=note,
    )


def _beyond(problem: str, method: str, title: str, item: str) -> Claim:
    note = "A classical iteration in the architecture of the slides, which do not state it."
    return _certified(f"{problem}-diabetes-{method}", title, item, lambda: _diabetes(problem, method), note)


CLAIMS = [
    _certified(
        "ridge-diabetes",
        "Ridge regression on the diabetes data, at the printed depth",
        "Theorem 5",
        lambda: _diabetes("ridge", "printed"),
    ),
    _certified("ridge-three-rows", "Ridge regression on three rows, in 15 layers", "Theorem 6", _small_ridge),
    Claim(
        id="ridge-two-steps",
        title="Two ridge layers take two gradient steps on three rows",
        source=Source("zuo", "Theorem 5"),
        expect="certified",
        evidence=lambda _: _two_steps(gated=True),
        twin=lambda _: _two_steps(gated=False),
    ),
    Claim(
        id="ridge-gate-left-out",
        title="Without their gate, two ridge layers still take two gradient steps",
        source=Source("icl-verify", "The gate"),
        expect="refuted",
        evidence=lambda _: _two_steps(gated=False),
        note="No error of the slides: it shows why the gate is there. Without it the query counts as an example "
        "with label 0, and the prediction is 11/30 where 22/45 is right.",
    ),
    _beyond(
        "ridge", "gd-optimal", "Ridge regression on the diabetes data, with the best fixed step", "Theorem 5"
    ),
    _beyond(
        "ridge", "chebyshev", "Ridge regression on the diabetes data, by Chebyshev's iteration", "Theorem 5"
    ),
    _beyond("ridge", "newton-schulz", "Ridge regression on the diabetes data, by Newton-Schulz", "Theorem 5"),
    _certified(
        "lasso-three-rows", "The Lasso on three rows, at the printed depth", "Theorem 7", _small_lasso
    ),
    _beyond("lasso", "fista", "The Lasso on the diabetes data, by FISTA", "Theorem 7"),
    _certified(
        "logistic-diabetes",
        "Logistic regression on the diabetes data, for progression above its median",
        "Theorem 11",
        lambda: _diabetes("logistic", "pgd"),
    ),
    _certified(
        "select-diabetes",
        "Ridge regression on the diabetes data, with λ chosen by validation",
        "Train-validation split",
        lambda: _diabetes("select", "gd-optimal"),
    ),
]
