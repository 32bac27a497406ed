"""A statement at given values, and the examples which show that its weights do not hide the answer."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certificates.logic import work
from certificates.logic.definitions import Definition, Equation
from certificates.logic.evaluation import Evaluator, Undecided, exactly
from certificates.logic.statement import Statement
from certificates.logic.terms import Term, substitute

ASKS_FOR_PAIRS = False


@dataclass(frozen=True)
class Instance:
    """A statement with a closed term for each of its variables."""

    statement: Statement
    values: dict[Term, Term]

    @property
    def definitions(self) -> list[Definition]:
        return [(Equation(name, value),) for name, value in self.values.items()] + self.statement.definitions

    def at(self, term: Term) -> Term:
        return substitute(term, self.values)

    def value(self, term: Term) -> Fraction | bool | None:
        """None where it cannot be computed."""
        work.spend(len(self.statement.names) // 4)
        try:
            value: Fraction | bool = exactly(term, {}, self.definitions)
        except Undecided:
            return None
        return value


def first_entries(name: Term) -> Iterator[Term]:
    """A number itself, or an array's entries with every index 0 or 1."""
    if name.sort[:2] == ("function", ("real",)):
        yield from itertools.chain(first_entries(name(0)), first_entries(name(1)))
    elif name.sort == ("real",):
        yield name


def _agree(names: set[Term], first: Instance, second: Instance) -> bool:
    return all(value is second.values[name] for name, value in first.values.items() if name in names)


def varies(parameter: Term, first: Instance, second: Instance) -> bool:
    """Whether two instances have the same sizes and input and differ in the parameter, so that those don't fix it."""
    if not _agree(first.statement.input_data | first.statement.size_variables, first, second):
        return False
    pairs = ((first.value(entry), second.value(entry)) for entry in first_entries(parameter))
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def needs_its_input(conclusion: Term, first: Instance, second: Instance) -> bool:
    """Whether two instances have the same sizes and weights, and the first's output breaks the second's conclusion."""
    statement = first.statement
    if not _agree(statement.weight_variables | statement.size_variables, first, second):
        return False
    work.spend(len(statement.names))
    output = Evaluator({}, first.definitions)
    others = [group for group in second.definitions if group[0].name not in statement.outputs]
    try:
        return not Evaluator({name: output(name) for name in statement.outputs}, others)(conclusion)
    except Undecided:
        return False


def unshown_independence(statement: Statement, examples: Sequence[Instance]) -> Iterator[str]:
    """What these examples leave open, where a hypothesis ties a parameter of the weights to the data."""
    for parameter in statement.tied_parameters:
        if not any(varies(parameter, examples[0], other) for other in examples[1:]):
            yield f"two examples with the same sizes and input differ in {parameter.data}"
    for number, conclusion in enumerate(statement.conclusions, 1):
        pairs = itertools.permutations(examples, 2)
        if (
            ASKS_FOR_PAIRS
            and conclusion in statement.answers
            and not any(needs_its_input(conclusion, *pair) for pair in pairs)
        ):
            yield f"of two examples with equal sizes and weights, one's output fails the other's claim {number}"
