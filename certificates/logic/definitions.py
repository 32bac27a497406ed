"""Definitions, plain and recursive. Each is checked to have a solution, so it assumes nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from certificates.errors import InputError
from certificates.fields import Field, Json, digest
from certificates.logic.encoding import TermTable, earlier, read_terms
from certificates.logic.marks import unnamed
from certificates.logic.notation import eq, forall, implies, nat
from certificates.logic.terms import REAL, Term, fresh, function, transform, variable

_SHARED = re.compile(r"(.+)__[0-9a-f]{16}")


@dataclass(frozen=True)
class Equation:
    """name = body; or, with a start, name(0) = start and name(k + 1) = body(k) for every natural k."""

    name: Term
    body: Term
    start: Term | None = None

    def __post_init__(self) -> None:
        recursive = self.start is None or self.name.sort == function(REAL, self.start.sort)
        if self.name.op != "var" or self.name.sort != self.body.sort or not recursive:
            raise InputError("a definition needs a variable, and a value of its sort")

    def facts(self) -> list[Term]:
        if self.start is None:
            return [eq(self.name, self.body)]
        step = forall(lambda k: implies(nat(k), eq(self.name(k + 1), self.body(k))))
        return [eq(self.name(0), self.start), step]

    @property
    def is_step(self) -> bool:
        return self.start is not None

    @property
    def parts(self) -> tuple[Term, ...]:
        return (self.body,) if self.start is None else (self.body, self.start)


Definition = tuple[Equation, ...]
"""One plain equation, or sequences defined together: at step k each may use the others' values at k alone."""


def is_plain(definition: Definition) -> bool:
    return len(definition) == 1 and definition[0].start is None


def changed_definition(definition: Definition, change: Callable[[Term], Term]) -> Definition:
    return tuple(Equation(equation.name, *map(change, equation.parts)) for equation in definition)


def check_definitions(definitions: Sequence[Definition]) -> set[Term]:
    """Refuse circles and double definitions. Gives the variables that are used and not defined."""
    names = [equation.name for definition in definitions for equation in definition]
    pending = set(names)
    if len({name.data for name in names}) != len(names):
        raise InputError("a name is defined twice")
    for definition in definitions:
        for equation in definition:
            used = equation.body.free if is_plain(definition) else _used_otherwise(equation, definition)
            if circular := used & pending:
                raise InputError(f"{min(name.data for name in circular)} is used before it is defined")
        pending -= {equation.name for equation in definition}
    parts = [part for definition in definitions for equation in definition for part in equation.parts]
    return {name for part in parts for name in part.free} - set(names)


def _used_otherwise(equation: Equation, group: Definition) -> frozenset[Term]:
    """The variables of the equation, leaving out the group's values at k that are known by then."""
    k, position = fresh(), group.index(equation)
    # A step may use them all. A value in between may use the sequences, and the values before it.
    known = [other for i, other in enumerate(group) if i < position or equation.is_step or other.is_step]
    values = {other.name(k): fresh(other.name(k).sort) for other in known}
    rest = transform(equation.body(k), lambda part, _: values.get(part))
    return rest.free if equation.start is None else rest.free | equation.start.free


def reach(terms: Iterable[Term], definitions: Sequence[Definition]) -> set[Term]:
    """The variables on which the terms depend, through the definitions too."""
    found = {name for term in terms for name in term.free}
    for definition in reversed(definitions):
        if any(equation.name in found for equation in definition):
            found |= {name for equation in definition for part in equation.parts for name in part.free}
    return found


def dependents(names: Iterable[Term], definitions: Sequence[Definition]) -> set[Term]:
    """The names, and the defined ones that depend on them."""
    found = set(names)
    for definition in definitions:
        if any(part.free & found for equation in definition for part in equation.parts):
            found |= {equation.name for equation in definition}
    return found


def read_definition(field: Field, terms: list[Term]) -> Definition:
    """A list of [name, body] or [name, body, start]."""
    field.require(0 < len(field.elements()) <= 100, "must have 1 to 100 equations")
    equations = []
    for row in field.elements():
        row.require(len(row.elements()) in (2, 3), "must be [name, body] or [name, body, start]")
        with row.blamed():
            equations.append(Equation(*(earlier(terms, part) for part in row.elements())))
    return tuple(equations)


def definition_json(definition: Definition, table: TermTable) -> Json:
    return [[table.add(part) for part in (equation.name, *equation.parts)] for equation in definition]


def shared(title: str, body: Term) -> Definition:
    """A closed definition, which any statement may use. Its name ends in a hash, so one name has one meaning."""
    if not all(map(is_shared, body.free)):
        raise InputError(
            f"{title} uses {min(n.data for n in body.free if not is_shared(n))}, which is no argument of it"
        )
    name = f"{title}__{digest(_shared_json(title, unnamed(body)))[:16]}"
    return (Equation(variable(name, body.sort), body),)


def is_shared(name: Term) -> bool:
    return bool(_SHARED.fullmatch(name.data))


def spelling(name: Term) -> str:
    """A name as its author wrote it."""
    return match[1] if (match := _SHARED.fullmatch(name.data)) else str(name.data)


def _shared_json(title: str, body: Term) -> Json:
    table = TermTable()
    return {"name": title, "body": table.add(body), "terms": table.rows}


def shared_json(definition: Definition) -> Json:
    if definition != shared(spelling(definition[0].name), definition[0].body):
        raise InputError(f"the name {definition[0].name.data} is kept for a shared definition")
    return _shared_json(spelling(definition[0].name), definition[0].body)


def read_shared(field: Field) -> Definition:
    field.only("name", "body", "terms")
    return shared(field["name"].text(), earlier(read_terms(field["terms"], marks=True), field["body"]))
