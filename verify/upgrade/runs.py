"""Rewrite a run of format 1 as an instance of its method's theorem."""

from collections.abc import Callable, Iterable
from typing import Any

from certificates.fields import Field, Json
from certificates.instance.data import read_data
from certificates.logic import work
from certificates.networks.description import read_description
from numeric.problems.constants import ridge_minimiser
from verify.construction import Construction
from verify.construction.instances import Instance
from verify.construction.proofs import evidence_for
from verify.construction.values import Values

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


BY_PROBLEM: dict[str, Callable[[Field], Json]] = {"ridge": _ridge, "descent": _gradient_steps}


def upgraded_evidence(run: Field) -> Json:
    with run.blamed():
        rewrite = BY_PROBLEM.get(run["problem"].text())
        return rewrite(run) if rewrite else run.value
