"""The evidence of a run: a construction, and the values of its parameters for a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certificates.fields import Field, Json
from certificates.instance.data import Data, read_data
from certificates.networks.description import read_description
from certificates.networks.instantiation import depth
from certificates.runs.descent import logistic
from certificates.runs.lasso import SIGNS, stationary_point
from certificates.runs.objective import Objective
from certificates.runs.run import check_work, parameter_values
from numeric.problems.constants import data_bounds, ridge_minimiser, weight_bound
from numeric.problems.descent import descent_parameters
from numeric.problems.lasso_signs import minimiser_signs
from symbolic.constructions import (
    fista,
    lasso,
    proximal,
    selection,
)
from symbolic.language.layers import Network

LASSO = (("printed", lasso.PRINTED), ("fista", fista.CONVEX), ("fista", fista.STRONGLY_CONVEX))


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


@dataclass(frozen=True)
class Offer:
    layers: int
    evidence: Json

    def layers_at(self, eps: str) -> int:
        """With another ε, for a construction that counts its own layers."""
        description = read_description(Field(self.evidence["description"]))
        return depth(description, parameter_values(Field(self.evidence["parameters"] | {"eps": eps})))


def _offers(
    problem: str, choices: Iterable[tuple[str, Network, Json]], table: Json, reference: Json = None
) -> dict[str, Offer]:
    """By method, the shallowest first. A method with two constructions offers the better."""
    found = [
        Offer(
            depth(network.description, parameter_values(Field(values))),
            run_evidence(problem, method, network, values, table, reference),
        )
        for method, network, values in choices
    ]
    found.sort(key=lambda offer: offer.layers)
    offers: dict[str, Offer] = {}
    for offer in found:
        offers.setdefault(offer.evidence["method"], offer)
    return offers


def _read(table: Json) -> Data:
    data = read_data(Field(table))
    check_work(data)
    return data


def lasso_offers(table: Json, penalty: str, eps: str) -> dict[str, Offer]:
    data = _read(table)
    signs = minimiser_signs(data.training, Fraction(penalty))
    b_w = weight_bound(stationary_point(data.training, Fraction(penalty), signs))
    shared = data_bounds(data) | {"B_w": b_w, "lambda": penalty, "eps": eps}
    symbols = {value: symbol for symbol, value in SIGNS.items()}
    choices = [
        (method, network, {key: shared[key] for key in network.description.parameters})
        for method, network in LASSO
        if network is not fista.STRONGLY_CONVEX or Fraction(shared["alpha"])
    ]
    return _offers("lasso", choices, table, [symbols[sign] for sign in signs])


def logistic_offers(table: Json, penalty: str, eps: str) -> dict[str, Offer]:
    parameters, near = descent_parameters(_read(table), logistic(Fraction(penalty)), eps)
    choice = "pgd", proximal.PROXIMAL_DESCENT, parameters | {"lambda": penalty}
    return _offers("logistic", [choice], table, near)


def descent_evidence(table: Json, objective: Json, eps: str, steps: int | None) -> Json:
    advice = f"raise eps or {'l2' if steps is None else 'take fewer steps'}"
    parameters, near = descent_parameters(_read(table), Objective.read(Field(objective)), eps, steps, advice)
    return run_evidence("pgd", "pgd", proximal.PROXIMAL_DESCENT, parameters, table, near) | {
        "objective": objective
    }


def selection_offers(table: Json, penalties: Sequence[str], eps: str, gamma: str) -> dict[str, Offer]:
    data = _read(table)
    b_w = weight_bound(*(ridge_minimiser(data.training, Fraction(penalty)) for penalty in penalties))
    parameters = data_bounds(data) | {
        "N_val": len(data.validation),
        "K": len(penalties),
        "B_w": b_w,
        "lambdas": sorted(penalties, key=Fraction),
        "eps": eps,
        "gamma": gamma,
    }
    return _offers("select", [("gd-optimal", selection.RIDGE_SELECTION, parameters)], table)


OFFERS = {"lasso": lasso_offers, "logistic": logistic_offers}
"""The problems that have one λ."""
