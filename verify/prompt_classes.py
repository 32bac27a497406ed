"""The prompts for which a certificate's weights hold: those that meet its theorem's hypotheses, at its constants.

An export records the class, and a module tests each prompt against it with the checker's own evaluation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from certificates.errors import InputError, Rejected
from certificates.fields import Field, Json
from certificates.instance.application import Application
from certificates.instance.data import Sample, read_data
from certificates.instance.evidence import MAX_WORK
from certificates.logic import work
from certificates.logic.definitions import reach
from certificates.logic.layout import statement_printer
from certificates.logic.statement import Statement
from certificates.logic.statement_json import read_statement, statement_json
from certificates.logic.store import Objects
from numeric.problems.constants import ridge_minimiser
from verify.construction.values import written

if TYPE_CHECKING:
    from torch import Tensor

Tokens = Sequence[Sequence[float]]
LEAST_ENTRY, LARGEST_ENTRY = 1e-80, 1e80
_WAY_OUT = "Certify a class that holds it, or pass check=False to run the weights with no guarantee"


def class_of(application: Application, evidence: Json) -> Json:
    """None where the table can't be read back from the tokens, as when the input is scaled."""
    data, statement, prompt = application.data, application.statement, application.prompt(0)
    features, targets = (
        _slot_holding(rows, application, prompt) for rows in (data.training.rows, _targets(data.training))
    )
    if features is None or targets is None:
        return None
    solved = _ridge_solutions(statement, evidence["parameters"], data.training, evidence["fitted"])
    refitted = solved == evidence["fitted"]
    unknown = {name for name in statement.data if name.data in evidence["fitted"] and not refitted}
    tested = [not reach([each], statement.definitions) & unknown for each in statement.hypotheses]
    printer, objects = statement_printer(statement), dict[str, Json]()
    hypotheses = [*zip(statement.written.hypotheses, tested, strict=True)]
    narrowed = replace(
        statement.written, hypotheses=tuple(each for each, is_tested in hypotheses if is_tested)
    )
    return {
        "parameters": evidence["parameters"],
        "hypotheses": [printer.text(each) for each, _ in hypotheses],
        "untested": [printer.text(each) for each, is_tested in hypotheses if not is_tested],
        "rows": [len(data.training), len(data.validation)],
        "features": features,
        "target": targets[0],
        "roles": evidence["roles"],
        "fitted": evidence["fitted"] if unknown else None,
        "statement": statement_json(narrowed, objects),
        "objects": objects,
    }


def _targets(sample: Sample) -> list[tuple[Fraction, ...]]:
    return [(value,) for value in sample.y.values]


def _slot_holding(
    rows: Sequence[Sequence[Fraction]], application: Application, prompt: Sequence[Sequence[Fraction]]
) -> list[int] | None:
    """The coordinates of the first slot that takes these rows from the table, and not by chance."""
    start, statement = 0, application.statement
    for size, given in zip(application.run.description.sizes.values(), application.run.inputs, strict=True):
        stop = start + application.count(size)
        holds = all(tuple(token[start:stop]) == tuple(row) for token, row in zip(prompt, rows, strict=False))
        if holds and reach([given], statement.definitions) & statement.data:
            return [*range(start, stop)]
        start = stop
    return None


def _ridge_solutions(statement: Statement, parameters: Json, training: Sample, names: Sequence[str]) -> Json:
    """Each name with the ridge solution, written as a certificate has it."""
    try:
        solution = ridge_minimiser(training, Fraction(parameters.get("lambda", 0))) if names else []
    except InputError:
        return None
    return written(statement, dict.fromkeys(names, solution), names)


def _decimal(entry: float) -> str:
    return "0" if abs(entry) < LEAST_ENTRY else f"{entry:.16e}".replace("e+", "e")


@dataclass(frozen=True)
class PromptClass:
    """Holds plain data only, so that a module with one can be copied and pickled."""

    record: Json

    def __call__(self, tokens: "Tensor") -> None:
        """Raises `InputError` at the first prompt of a batch that lies outside."""
        if tokens.dim() < 2:
            raise InputError("a prompt is a matrix, with a row for each token")
        prompts = tokens.detach().reshape(-1, *tokens.shape[-2:]).cpu().double()
        with work.alone(MAX_WORK):
            statement = self._statement()
        for number, prompt in enumerate(prompts, 1):
            if fault := self._fault(statement, prompt.tolist()):
                which = f"prompt {number} of the batch" if tokens.dim() > 2 else "the prompt"
                raise InputError(
                    f"{which} is outside the class that these weights hold for: {fault}. {_WAY_OUT}"
                )

    def _statement(self) -> Statement:
        record = Field(self.record, "prompts")
        return read_statement(record["statement"], Objects(record["objects"]))

    def _fault(self, statement: Statement, tokens: Tokens) -> str:
        record = Field(self.record, "prompts")
        training, validation = (each.count() for each in record["rows"].elements(2))
        columns = [each.count() for each in (*record["features"].elements(), record["target"])]
        if len(tokens) != training + validation + 1 or max(columns) >= len(tokens[0]):
            return f"it needs {training + validation:,} examples and a query, each a token of the network's width"
        if not all(abs(entry) < LARGEST_ENTRY for token in tokens for entry in token):
            return "an entry is NaN, infinite or vast"
        rows = [[_decimal(token[column]) for column in columns] for token in tokens]
        parts = {"training": rows[:training], "validation": rows[training:-1], "queries": [rows[-1][:-1]]}
        data = {"features": [""] * (len(columns) - 1), "target": "", **parts}
        given = {key: record[key].value for key in ("parameters", "roles", "fitted")}
        if given["fitted"] is None:
            names = sorted(name.data for name in statement.data if name.data not in record["roles"].members())
            given["fitted"] = _ridge_solutions(
                statement, given["parameters"], read_data(Field(data)).training, names
            )
        if given["fitted"] is None:
            return "its features are linearly dependent"
        try:
            with work.alone(MAX_WORK):
                expected = Application(statement, Field(given | {"data": data, "theorem": None})).prompt(0)
        except Rejected as error:
            numbers = ", ".join(f"{k} = {v}" for k, v in given["parameters"].items() if len(str(v)) <= 20)
            return f"{error.reason}, with {numbers}"
        return _misplaced(tokens, expected)


def _misplaced(tokens: Tokens, expected: Sequence[Sequence[Fraction]]) -> str:
    """The other slots must start as the theorem has them, up to the rounding of a float."""
    for number, (token, wanted) in enumerate(zip(tokens, expected, strict=True)):
        if len(token) != len(wanted):
            return f"a token must have {len(wanted)} entries"
        for coordinate, (entry, right) in enumerate(zip(token, map(float, wanted), strict=True)):
            if abs(entry - right) > abs(right) / 128 + LEAST_ENTRY:
                return f"coordinate {coordinate} of token {number} must be {right:g}, and is {entry:g}"
    return ""
