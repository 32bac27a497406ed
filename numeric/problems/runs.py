"""The evidence of a run: a construction, and the values of its parameters for a table."""

from fractions import Fraction

from certificates.fields import Field, Json
from certificates.instance.data import Data, read_data
from certificates.runs.descent import logistic
from certificates.runs.objective import Objective
from certificates.runs.run import check_work
from numeric.problems.descent import descent_parameters
from symbolic.constructions import proximal
from symbolic.language.layers import Network


def run_evidence(
    problem: str, method: str, network: Network, parameters: Json, table: Json, reference: Json = None
) -> Json:
    description = network.description
    return {
        "kind": "run",
        "problem": problem,
        "method": method,
        "parameters": parameters,
        **({} if reference is None else {"reference": reference}),
        "description_sha256": description.sha256,
        "description": description.to_json(),
        "data": table,
    }


def _read(table: Json) -> Data:
    data = read_data(Field(table))
    check_work(data)
    return data


def logistic_evidence(table: Json, penalty: str, eps: str) -> Json:
    parameters, near = descent_parameters(_read(table), logistic(Fraction(penalty)), eps)
    return run_evidence(
        "logistic", "pgd", proximal.PROXIMAL_DESCENT, parameters | {"lambda": penalty}, table, near
    )


def descent_evidence(table: Json, objective: Json, eps: str, steps: int | None) -> Json:
    advice = f"raise eps or {'l2' if steps is None else 'take fewer steps'}"
    parameters, near = descent_parameters(_read(table), Objective.read(Field(objective)), eps, steps, advice)
    return run_evidence("pgd", "pgd", proximal.PROXIMAL_DESCENT, parameters, table, near) | {
        "objective": objective
    }
