"""The sizes of a user's construction, read off the network that its theorem is about."""

from contextlib import suppress
from fractions import Fraction

from certificates import checker
from certificates.errors import InputError
from certificates.fields import Field, Json
from certificates.instance.evaluation import TableEvaluator
from certificates.instance.evidence import MAX_WORK
from certificates.instance.forms import Atoms
from certificates.instance.values import given_value
from certificates.logic import work
from certificates.logic.definitions import reach
from certificates.logic.evaluation import Undecided, Value
from certificates.logic.layout import statement_printer
from certificates.logic.statement import Statement
from certificates.logic.terms import Term
from verify.bounds.methods import Method, compare, spectrum
from verify.construction import Construction
from verify.construction.instances import parameters_of, scheduled
from verify.construction.proofs import proof_of
from verify.construction.values import Missing, Values, written


def completed(construction: Construction, given: Values) -> tuple[Values, list[str]]:
    """With `kappa` spelled out and the schedule computed, and held against the theorem. Remarks come with them."""
    description, statement = construction.network.description, construction.theorem and construction.statement
    keys = parameters_of(statement) if statement else [*description.parameters]
    by_spectrum = {"alpha", "beta"} <= set(keys) and "kappa" not in keys
    if unknown := [key for key in given if key not in keys and not (key == "kappa" and by_spectrum)]:
        listed = " ".join([*keys, *["kappa"] * by_spectrum])
        raise InputError(f"{construction.id} has no key {unknown[0]!r}; its keys are {listed}")
    values, remarks = dict(given), list[str]()
    if by_spectrum and "kappa" in given:
        values |= spectrum({key: given[key] for key in given.keys() & {"kappa", "alpha", "beta", "lambda"}})[
            0
        ]
        remarks.append(f"kappa stands for α = 1/κ{', λ = 0' * ('lambda' in keys)} and β = 1.")
    if statement:
        _require_hypotheses(statement, values)  # A schedule may never end on constants that make no sense.
    try:
        values = scheduled(construction, values)
    except Missing as missing:
        remarks.append(f"The schedule needs a value for {missing.name}, so what it computes stays symbolic.")
    if statement:
        _require_hypotheses(statement, values)
    return values, remarks


def _require_hypotheses(statement: Statement, values: Values) -> None:
    """Those that the values close."""
    known: dict[Term, Value] = {}
    with work.alone(MAX_WORK):
        for entry in sorted(statement.variables, key=lambda entry: bool(entry.shape)):
            if (name := entry.name.data) in values and not entry.is_data:
                with suppress(Undecided):
                    shape = [
                        int(TableEvaluator(known, statement.definitions, Atoms(), ())(n)) for n in entry.shape
                    ]
                    known[entry.name] = _value(Field(written(statement, values, [name])[name], name), shape)
        evaluate = TableEvaluator(known, statement.definitions, Atoms(), ())
        unknown = {entry.name for entry in statement.variables} - known.keys()
        for hypothesis, as_written in zip(statement.hypotheses, statement.written.hypotheses, strict=True):
            if unknown.isdisjoint(reach([hypothesis], statement.definitions)):
                text = statement_printer(statement).text(as_written)
                try:
                    holds = evaluate(hypothesis)
                except Undecided as error:
                    raise InputError(f"the hypothesis {text} can't be evaluated, since {error}") from None
                if not holds:
                    raise InputError(f"the hypothesis {text} does not hold at these values")


def _value(field: Field, shape: list[int]) -> Value:
    try:
        return given_value(field, shape)
    except InputError as error:
        raise InputError(str(error)) from None


def derive(construction: Construction, given: Values) -> Json:
    values, remarks = completed(construction, given)
    if construction.theorem:
        verdict = checker.replay(proof_of(construction.theorem)).verdict
        remarks.append(
            f"These are the sizes of the network in {construction.theorem.id}, which is {verdict}."
        )
    numbers = {key: value for key, value in values.items() if isinstance(value, Fraction)}
    return compare({construction.id: Method(construction.network, [])}, numbers, remarks)
