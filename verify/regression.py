"""From a table to a certificate that a transformer solves a problem on it in context."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from certificates.errors import InputError, LimitError, Rejected
from certificates.fields import Json
from certificates.finding import Finding, Progress, Tolerance, no_progress
from certificates.reals import round_down
from certificates.runs.methods import METHODS, PROBLEMS
from certificates.runs.run import Run
from certificates.runs.selection import MAX_CANDIDATES
from numeric.tables.options import Columns, TableOptions, TableSource
from verify.arguments import Number, exact_number
from verify.certificate import Certificate, seal
from verify.claims import Source

if TYPE_CHECKING:
    from numeric.problems.runs import Offer

SOURCES = {
    "ridge": Source("zuo", "Theorem 5"),
    "lasso": Source("zuo", "Theorem 7"),
    "logistic": Source("zuo", "Theorem 11"),
    "select": Source("zuo", "Train-validation split"),
}
MAX_DIGITS = 50
FLOAT_RUN_SECONDS = 16
LIKELY_TO_RUN = 1000
"""Layers. Deeper transformers with momentum are often declined, so no advice leads to one."""


def certify(
    problem: str,
    table: TableSource,
    *,
    target: Any,
    penalty: Number | Iterable[Number],
    eps: Number,
    method: str | None = None,
    standardize: bool = False,
    query: TableSource = None,
    drop: Columns = (),
    decimal: str | None = None,
    above: Number | None = None,
    validation: Number | None = None,
    gamma: Number | None = None,
    progress: Progress = no_progress,
    **reading: Unpack[TableOptions],
) -> Certificate:
    """Build the transformer for `ridge`, `lasso`, `logistic` or `select` on a table, and certify it.

    The options are those of `icl-verify certify`, with `penalty` for λ. Without `method` it takes the shallowest.
    The table and the queries are files, data frames or arrays. The certificate's `note` says what was left out.
    """
    from numeric.problems import dataset, runs
    from numeric.tables.sources import name_of

    _require_choice("problem", problem, SOURCES)
    if method is not None:
        _require_choice(f"method for {problem}", method, {m.name: m for m in METHODS if m.problem == problem})
    for name, value, owner in (
        ("above", above, "logistic"),
        ("validation", validation, "select"),
        ("gamma", gamma, "select"),
    ):
        if value is not None and problem != owner:
            raise InputError(f"--{name} is an option of `certify {owner}` only")
    penalties, tolerance = _penalties(problem, penalty), _positive("eps", eps)
    slack = tolerance if gamma is None else _positive("gamma", gamma)
    notes: list[str] = []
    data = dataset.read_dataset(
        table,
        target=target,
        drop=drop,
        query=query,
        decimal=decimal,
        binary=problem == "logistic" and above is None,
        tell=notes.append,
        **reading,
    )
    if problem == "logistic":
        data = dataset.with_labels(data, None if above is None else Fraction(_number("above", above)))
    if problem == "select":
        data = dataset.with_validation(
            data, Fraction(_number("validation", "0.2" if validation is None else validation))
        )
    if standardize:
        data = dataset.standardized(data, centre_target=problem != "logistic", tell=notes.append)
    if problem == "select":
        offers = runs.selection_offers(data, penalties, tolerance, slack)
    else:
        offers = runs.OFFERS[problem](data, penalties[0], tolerance)
    method = method or next(iter(offers))
    evidence = offers[method].evidence
    if len(offers) > 1:
        listed = "; ".join(f"{name} {offer.layers:,}" for name, offer in offers.items())
        notes.append(f"Layers by method: {listed}.")
    try:
        return seal(
            evidence,
            id=f"{problem}-{method}",
            title=f"{PROBLEMS[problem].title} on {name_of(table)}",
            source=SOURCES[problem],
            note="\n".join(notes),
            float_runs=partial(_float_run, data),
            progress=progress,
        )
    except Rejected as error:
        if not isinstance(error.__context__, LimitError):
            raise
        raise _declined(method, offers, error.reason, standardized=standardize) from None


def _declined(method: str, offers: Mapping[str, "Offer"], reason: str, *, standardized: bool) -> LimitError:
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


def _float_run(data: Json, finding: Finding) -> Sequence[Tolerance]:
    """Nothing, if the run would take long."""
    from verify.models import run_model
    from verify.precision import float_runs

    assert isinstance(finding.built, Run)
    try:
        return float_runs(run_model(finding.built, data), ["float64"], seconds=FLOAT_RUN_SECONDS)
    except LimitError:
        return ()


def _require_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise InputError(f"{given!r} is no {what}; choose from {', '.join(map(repr, choices))}")


def _penalties(problem: str, given: Number | Iterable[Number]) -> list[str]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    penalties = list({Fraction(text): text for text in (_number("lambda", v) for v in listed)}.values())
    if problem != "select" and len(penalties) != 1:
        raise InputError(f"{problem} takes one --lambda; `certify select` chooses among several")
    if problem == "select" and not 2 <= len(penalties) <= MAX_CANDIDATES:
        raise InputError(f"select needs 2 to {MAX_CANDIDATES} different values, like --lambda 0.01,0.1,1")
    if min(map(Fraction, penalties)) < 0:
        raise InputError("--lambda must be 0 or more")
    if problem == "logistic" and not Fraction(penalties[0]):
        raise InputError(
            "logistic regression needs --lambda above 0: with no penalty, separable data have no minimiser, "
            "and on other data the rate of descent has no useful bound"
        )
    return penalties


def _positive(name: str, given: Number) -> str:
    text = _number(name, given)
    if Fraction(text) <= 0:
        raise InputError(
            f"--{name} must be above 0, like 1e-6: a finite depth cannot promise an error of {text}"
        )
    return text


def _number(name: str, given: Number) -> str:
    """In one spelling, whichever was given: a decimal if there is one."""
    value = exact_number(f"--{name}", given)
    decimal = round_down(value, MAX_DIGITS)
    plain = f"{decimal:f}" if -4 < decimal.adjusted() < MAX_DIGITS else f"{decimal:e}"
    if max(map(abs, value.as_integer_ratio())) > 10**MAX_DIGITS:
        raise InputError(f"--{name} is past the limit of {MAX_DIGITS} digits and 1e±{MAX_DIGITS}")
    return plain if decimal == value else str(value)
