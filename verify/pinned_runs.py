"""Certify logistic regression, which the checker knows by name, as evidence of the kind `run`."""

from collections.abc import Callable, Mapping

from certificates.errors import InputError, LimitError, Rejected
from certificates.fields import Field, Json
from certificates.networks.instantiation import depth
from certificates.runs.methods import PROBLEMS
from certificates.runs.run import parameter_values
from numeric.problems import runs
from symbolic.constructions.proximal import PROXIMAL_DESCENT
from verify.certificate import Certificate
from verify.claims import Source

SOURCE = Source("zuo", "Theorem 11")


def certify_run(
    problem: str,
    method: str | None,
    data: Json,
    given: Mapping[str, Json],
    notes: list[str],
    name: str,
    seal: Callable[..., Certificate],
) -> Certificate:
    evidence = runs.logistic_evidence(data, given["lambda"], given["eps"])
    if method not in (None, "pgd"):
        raise InputError(f"{method!r} is no method for {problem}; choose from 'pgd'")
    title, note = f"{PROBLEMS[problem].title} on {name}", "\n".join(notes)
    try:
        return seal(evidence, id=f"{problem}-pgd", title=title, source=SOURCE, note=note)
    except Rejected as error:
        if not isinstance(error.__context__, LimitError):
            raise
        raise _declined(evidence, error.reason) from None


def _declined(evidence: Json, reason: str) -> LimitError:
    layers = depth(PROXIMAL_DESCENT.description, parameter_values(Field(evidence["parameters"])))
    ways = ["give fewer queries"] if "queries" in reason else []
    ways += [] if "scales" in evidence["data"] else ["use --standardize"]
    return LimitError(
        f"pgd needs {layers:,} layers here, and is not run: {reason.partition('; ')[0]}. "
        f"You can {', '.join([*ways, 'raise --lambda'])} or raise --eps"
    )
