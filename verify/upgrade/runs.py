"""Rewrite a run of format 1 as an instance of its method's theorem."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from certificates.fields import Field, Json
from certificates.instance.data import read_data
from certificates.logic import work
from certificates.networks.description import read_description
from certificates.reals import Interval, number_text, round_down
from numeric.problems.constants import ridge_minimiser
from numeric.problems.lasso import stationary_point
from verify.construction import Construction
from verify.construction.instances import Instance
from verify.construction.proofs import evidence_for
from verify.construction.values import Values
from verify.regression import MAX_CANDIDATES

_SIGNS = {"-": -1, "0": 0, "+": 1}
_OF_EVERY_RUN = ("kind", "problem", "method", "parameters", "description_sha256", "description", "data")


def parameter_values(parameters: Field) -> Values:
    def value(field: Field) -> Any:
        if isinstance(field.value, list):
            return [*map(value, field.elements())]
        return field.count() if isinstance(field.value, int) else field.number()

    return {key: value(member) for key, member in parameters.members().items()}


def _method(run: Field, methods: Iterable[Construction]) -> Construction:
    """The one that has the run's name and weights."""
    with work.limited():
        stored = read_description(run["description"]).sha256
    run["description"].require(stored == run["description_sha256"].text(), "does not have the stated hash")
    for method in methods:
        if (method.id, method.description.sha256) == (run["method"].text(), stored):
            return method
    run["description_sha256"].reject(f"is not the hash of the construction {run['method'].text()}")


def _as_instance(run: Field, method: Construction, fitted: Values) -> Json:
    """The parameters keep their spelling, and the checker refuses any that the theorem lacks."""
    instance = Instance(method, parameter_values(run["parameters"]) | fitted)
    evidence = instance.evidence(evidence_for(method.lemma), run["data"].value, problem=run["problem"].text())
    return evidence | {"parameters": run["parameters"].value}


def _ridge(run: Field) -> Json:
    from verify.methods.ridge import PROBLEM

    run.only(*_OF_EVERY_RUN)
    minimiser = ridge_minimiser(read_data(run["data"]).training, run["parameters"]["lambda"].number())
    return _as_instance(run, _method(run, PROBLEM.methods), {"w_ridge": minimiser})


def _gradient_steps(run: Field) -> Json:
    """Its `reference` counted the exact steps. Another count than the layers' shows in the stated references."""
    from verify.methods.gradient_steps import GATED, UNGATED

    run.only(*_OF_EVERY_RUN, "reference")
    return _as_instance(run, _method(run, [GATED, UNGATED]), {})


def _lasso(run: Field) -> Json:
    """Its `reference` gave the signs of a minimiser. The enclosure gives the prediction, so no curvature is needed."""
    from verify.methods.lasso import PROBLEM

    run.only(*_OF_EVERY_RUN, "reference")
    data = read_data(run["data"])
    signs = [_SIGNS[sign.choice(_SIGNS)] for sign in run["reference"].elements(data.dimension)]
    with run["reference"].blamed():
        minimiser = stationary_point(data.training, run["parameters"]["lambda"].number(), signs)
    evidence = _as_instance(run, _method(run, PROBLEM.methods), {"w_lasso": minimiser, "mu": Fraction(0)})
    return evidence | (
        {"norm_limit": _lasso_norm_limit(run["parameters"])} if "norm_limit" in evidence else {}
    )


def _lasso_norm_limit(parameters: Field) -> str:
    """4R + 4/β + 2√2 + 3λ√d/β as format 1 states it, with the roots rounded down to ten digits."""
    beta, penalty, b_x, b_y, b_w = (
        parameters[key].number() for key in ("beta", "lambda", "B_x", "B_y", "B_w")
    )
    root_two, root_d = (Interval.of(n).sqrt(10).lower for n in (2, parameters["d"].count()))
    limit = 4 * max(b_x * b_w, b_y, Fraction(1)) + 4 / beta + 2 * root_two + 3 * penalty * root_d / beta
    return number_text(round_down(limit, 12))


def _select(run: Field) -> Json:
    from verify.methods.select import PROBLEM

    run.only(*_OF_EVERY_RUN)
    penalties, training = run["parameters"]["lambdas"].numbers(), read_data(run["data"]).training
    run["parameters"]["lambdas"].limit(len(penalties) <= MAX_CANDIDATES, f"{MAX_CANDIDATES} penalties")
    minimisers = [ridge_minimiser(training, penalty) for penalty in penalties]
    return _as_instance(run, _method(run, PROBLEM.methods), {"w_ridge": minimisers})


def _binary_test(run: Field) -> Json:
    from verify.methods.binary_test import PRINTED

    run.only(*_OF_EVERY_RUN)
    return _as_instance(run, _method(run, [PRINTED]), {})


BY_PROBLEM: dict[str, Callable[[Field], Json]] = {
    "ridge": _ridge,
    "descent": _gradient_steps,
    "lasso": _lasso,
    "select": _select,
    "binary-test": _binary_test,
}


def upgraded_evidence(run: Field) -> Json:
    with run.blamed():
        rewrite = BY_PROBLEM.get(run["problem"].text())
        return rewrite(run) if rewrite else run.value
