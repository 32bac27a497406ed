"""Certify the problems that the checker still knows by name, as evidence of the kind `run`."""

from collections.abc import Callable, Mapping

from certificates.errors import InputError, LimitError, Rejected
from certificates.fields import Json
from certificates.runs.methods import PROBLEMS
from numeric.problems import runs
from numeric.problems.runs import Offer
from verify.certificate import Certificate
from verify.claims import Source

SOURCES = {
    "lasso": Source("zuo", "Theorem 7"),
    "logistic": Source("zuo", "Theorem 11"),
    "select": Source("zuo", "Train-validation split"),
}
LIKELY_TO_RUN = 1000
"""Layers. Deeper transformers with momentum are often declined, so no advice leads to one."""


def certify_run(
    problem: str,
    method: str | None,
    data: Json,
    given: Mapping[str, Json],
    notes: list[str],
    name: str,
    seal: Callable[..., Certificate],
) -> Certificate:
    if problem == "select":
        offers = runs.selection_offers(data, given["lambdas"], given["eps"], given.get("gamma", given["eps"]))
    else:
        offers = runs.OFFERS[problem](data, given["lambda"], given["eps"])
    method = method or next(iter(offers))
    if method not in offers:
        raise InputError(f"{method!r} is no method for {problem}; choose from {', '.join(map(repr, offers))}")
    if len(offers) > 1:
        listed = "; ".join(f"{name} {offer.layers:,}" for name, offer in offers.items())
        notes.append(f"Layers by method: {listed}.")
    title, note = f"{PROBLEMS[problem].title} on {name}", "\n".join(notes)
    try:
        evidence = offers[method].evidence
        return seal(evidence, id=f"{problem}-{method}", title=title, source=SOURCES[problem], note=note)
    except Rejected as error:
        if not isinstance(error.__context__, LimitError):
            raise
        raise _declined(method, offers, error.reason, standardized="scales" in data) from None


def _declined(method: str, offers: Mapping[str, Offer], reason: str, *, standardized: bool) -> LimitError:
    name, best = next(iter(offers.items()))
    ways = ["give fewer queries"] if "queries" in reason else []
    if best.layers < min(offers[method].layers, LIKELY_TO_RUN):
        ways.append(f"take --method {name} ({best.layers:,} layers)")
    ways += [] if standardized else ["use --standardize"]
    enough = ""
    if best.evidence["problem"] == "lasso" and best.layers >= LIKELY_TO_RUN:
        depths = ((eps, best.layers_at(eps)) for eps in (f"1e{power}" for power in range(-9, 1)))
        enough = next(
            (f" ({name} needs {n:,} layers at {eps})" for eps, n in depths if n < LIKELY_TO_RUN), ""
        )
    return LimitError(
        f"{method} needs {offers[method].layers:,} layers here, and is not run: {reason.partition('; ')[0]}. "
        f"You can {', '.join([*ways, 'raise --lambda'])} or raise --eps{enough}"
    )
