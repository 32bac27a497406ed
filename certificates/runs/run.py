"""From a run's evidence to its weights, its prompts and the task that they must meet."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certificates.enclosure.limits import length
from certificates.errors import LimitError
from certificates.fields import Field
from certificates.instance.data import Data, read_data
from certificates.logic import work
from certificates.networks.description import Description, read_description
from certificates.networks.instantiation import depth, instantiate
from certificates.networks.weights import Transformer
from certificates.runs.methods import METHODS, PROBLEMS, Method
from certificates.runs.task import Task

MAX_QUERIES = 1000
MAX_TOKENS_IN_ALL = 1_000_000
MAX_ELIMINATION = 100**5 * 500**2
"""d⁵ times the squared bits of an entry of XᵀX/N: a few minutes."""


@dataclass(frozen=True)
class Run:
    """The prediction for query q is `offset` plus the last token's coordinate `output`, on `prompt(q)`."""

    transformer: Transformer
    data: Data
    task: Task

    def prompt(self, query: int) -> list[list[Fraction]]:
        return self.data.prompt(self.transformer.slots, query)

    @property
    def output(self) -> int:
        return self.transformer.coordinates(self.task.output)[0]

    @property
    def offset(self) -> Fraction:
        return self.data.offset

    @property
    def eps(self) -> Fraction:
        return self.task.goals[0].required


def read_run(evidence: Field) -> Run:
    """Tests the hypotheses and builds the weights, but runs nothing."""
    name = evidence["problem"].choice(PROBLEMS)
    keys = ("kind", "problem", "method", "parameters", "description_sha256", "description", "data")
    evidence.only(*keys, *PROBLEMS[name].keys)
    method, description = _pinned(evidence)
    data = read_data(evidence["data"])
    evidence["data"]["validation"].require(not data.validation, "must be empty")
    with evidence["data"].blamed():
        check_work(data)
    parameters = evidence["parameters"]
    with parameters.blamed():
        task = PROBLEMS[name].pose(data, evidence)
        values = parameter_values(parameters)
        if depth(description, values) > method.most_layers:
            raise LimitError(f"the depth is past this method's limit of {method.most_layers:,} layers")
        return Run(instantiate(description, values), data, task)


def check_work(data: Data) -> None:
    bits = max(length(entry) for row in data.training.gram for entry in row)
    if data.dimension**5 * bits**2 > MAX_ELIMINATION:
        raise LimitError(
            f"the exact solution for {data.dimension} features of such long numbers would take too long; "
            "round the table to fewer digits, or leave features out with --drop"
        )
    most = min(MAX_QUERIES, MAX_TOKENS_IN_ALL // (len(data.training) + len(data.validation) + 1))
    if len(data.queries) > max(most, 1):
        raise LimitError(
            f"{len(data.queries):,} queries are past the limit of {max(most, 1):,} for this table, "
            "since each is a prompt of its own; split them over several certificates"
        )


def _pinned(evidence: Field) -> tuple[Method, Description]:
    methods = [method for method in METHODS if method.problem == evidence["problem"].value]
    name = evidence["method"].choice({method.name: method for method in methods})
    pinned = {method.sha256: method for method in methods if method.name == name}
    stated = evidence["description_sha256"]
    stated.require(stated.text() in pinned, f"is not the hash of the construction {name}")
    with work.limited():
        description = read_description(evidence["description"])
        evidence["description"].require(description.sha256 == stated.text(), "does not have the stated hash")
    method = pinned[stated.text()]
    names = (*description.parameters, *method.other_parameters)
    evidence["parameters"].only(*names)
    for key in names:
        evidence["parameters"].require(key in evidence["parameters"].value, f"must have {key}")
    return method, description


def parameter_values(parameters: Field) -> dict[str, Any]:
    def value(field: Field) -> Any:
        if isinstance(field.value, list):
            return [value(element) for element in field.elements()]
        return field.count() if isinstance(field.value, int) else field.number()

    return {key: value(member) for key, member in parameters.members().items()}
