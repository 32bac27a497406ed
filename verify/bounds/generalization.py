"""Theorem 15: the excess risk after pretraining on n tasks, and the n that a target needs."""

from fractions import Fraction

from certificates.errors import InputError
from certificates.fields import Json
from certificates.logic.printing import Printer
from certificates.logic.terms import Term
from certificates.reals import number_text, round_up
from numeric.large_formulas import upper_bound
from symbolic import risk_bounds
from symbolic.language.expressions import symbols
from symbolic.lemmas import pretraining
from symbolic.lemmas.clipped_transformers import transformer_is_lipschitz
from symbolic.lemmas.parameter_space import weights_are_a_normed_space
from symbolic.risk_bounds import EXCESS_RISK, LIPSCHITZ, PARAMETERS, ROUTES, TRIVIAL
from verify.bounds.methods import Step, Values, shown, specialised

KEYS = ("L", "M", "D", "D_mlp", "B", "R", "B_y", "xi", "n", "eps")
LEAST = {"L": 1, "M": 1, "D": 1, "D_mlp": 0, "n": 1}
LARGEST = 10**60

PROOFS = {"one-net": pretraining.excess_risk_by_one_net, "chaining": pretraining.excess_risk_by_chaining}
SETTING = (
    "The bounds hold with probability 1 − xi for an exact minimiser of the empirical risk, among transformers "
    "of norm at most B that clip tokens to length R and predictions to ±B_y. The loss is (ŷ − y)²/2."
)


def _check(values: Values) -> None:
    for key, value in values.items():
        if key in LEAST and (value.denominator != 1 or value < LEAST[key]):
            raise InputError(f"{key} must be a whole number, at least {LEAST[key]}")
        if key not in LEAST and value <= 0:
            raise InputError(f"{key} must be positive")
        if value and not Fraction(1, LARGEST) <= value <= LARGEST:
            raise InputError(f"{key} must lie between 1e-60 and 1e60")
    if values.get("xi", 0) >= 1:
        raise InputError("xi is the probability of failure, so it must be below 1")


def _missing(formula: Term, values: Values) -> list[str]:
    return [key for key in KEYS if key not in values and any(name.data == key for name in formula.free)]


def _number(formula: Term, values: Values) -> str:
    """Rounded up, or the whole formula if a key is left out."""
    if _missing(formula, values):
        return Printer(formula.free).text(formula)
    return number_text(round_up(upper_bound(formula, values), 4))


def tasks_needed(bound: Term, values: Values) -> int:
    """The least n at which the bound, which falls with n, is shown to be at most eps."""

    def suffices(n: int) -> bool:
        return upper_bound(bound, {**values, "n": Fraction(n)}) <= values["eps"]

    too_few, enough = 0, 1
    while not suffices(enough):
        too_few, enough = enough, 256 * enough
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if suffices(middle) else (middle, enough)
    return enough


def _steps(route: str) -> list[Step]:
    p, lipschitz = symbols("p Lambda")
    general = ROUTES[route](p, risk_bounds.B, lipschitz, risk_bounds.B_y, risk_bounds.n, risk_bounds.xi)
    return [
        Step("The output is Λ-Lipschitz in the weights, with Λ", LIPSCHITZ, transformer_is_lipschitz),
        Step(
            "The weights are a point of ℝᵖ, normed by Definition 4, with p",
            PARAMETERS,
            weights_are_a_normed_space,
        ),
        Step("The excess risk of such a model is at most", general, PROOFS[route]),
    ]


def _method(route: str, values: Values) -> Json:
    bound = EXCESS_RISK[route].term
    sizes: dict[str, Json] = {}
    if "n" in values or "eps" not in values:
        sizes["excess_risk"] = _number(bound, values)
    if "eps" in values:
        sizes["tasks"] = tasks_needed(bound, values)
    return {
        **sizes,
        "parameters": shown(specialised(PARAMETERS.term, values), count=True),
        "formulas": {"excess_risk": Printer(bound.free).text(bound)},
        "latex": {"excess_risk": Printer(bound.free, latex=True).text(bound)},
        "steps": [step.text() for step in _steps(route)],
    }


def _against_trivial(values: Values) -> list[str]:
    if "B_y" not in values:
        return []
    trivial = specialised(TRIVIAL.term, values).data
    named = f"the trivial bound 2·B_y² = {number_text(round_up(trivial, 4))}"
    remarks = [
        f"The bound by {route} is worse than {named}."
        for route, bound in EXCESS_RISK.items()
        if not _missing(bound.term, values) and upper_bound(bound.term, values) > trivial
    ]
    if values.get("eps", 0) >= trivial:
        remarks.append(f"Any model meets this target with no training, by {named}.")
    return remarks


def derive(values: Values) -> Json:
    _check(values)
    missing = [key for key in _missing(EXCESS_RISK["one-net"].term, values) if key != "n"]
    if "eps" in values and missing:
        raise InputError(f"the tasks for a target eps are found by search, so give {' '.join(missing)} too")
    return {
        "methods": {route: _method(route, values) for route in ROUTES},
        "remarks": [SETTING, *_against_trivial(values)],
    }
