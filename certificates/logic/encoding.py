"""Terms and proofs as JSON tables, in which a row refers to earlier rows by their numbers."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from certificates.errors import InputError
from certificates.fields import Field, Json
from certificates.logic import kernel
from certificates.logic.kernel import Theorem
from certificates.logic.marks import INDEX, indexed, over, within
from certificates.logic.notions import NOTIONS
from certificates.logic.spaces import space_from
from certificates.logic.terms import PROP, REAL, Sort, Term, abstract, as_term, make, variable
from certificates.logic.work import spend
from certificates.reals import number_text

MAX_ROWS = 400_000
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.']{0,63}")
BOUND_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,31}")
RESERVED = frozenset(("relu", "exp", "log", "max", "min", "first", "second", "counting", "true", "false"))
_SORT_ARITY = {"function": 2, "product": 2, "measure": 1}

Row = TypeVar("Row")


def earlier(rows: Sequence[Row], reference: Field) -> Row:
    reference.require(reference.count() < len(rows), "refers to no earlier row")
    return rows[reference.count()]


def _read_sort(field: Field) -> Sort:
    if isinstance(field.value, str):
        return {"real": REAL, "prop": PROP}[field.choice(("real", "prop"))]
    field.require(0 < len(field.elements()) and len(str(field.value)) < 2000, "is not a sort")
    spend(len(str(field.value)) // 64)
    kind = field.elements()[0].choice(_SORT_ARITY)
    return (kind, *map(_read_sort, field.elements(1 + _SORT_ARITY[kind])[1:]))


def _picked(rows: Sequence[Row], numbers: Json) -> list[Row]:
    if type(numbers) is not list:
        raise InputError("references must stand in a list")
    picked = []
    for number in numbers:
        if type(number) is not int or not 0 <= number < len(rows):
            raise InputError("refers to no earlier row")
        picked.append(rows[number])
    return picked


def _read_term(row: Field, terms: list[Term]) -> Term:
    match row.value:
        case ["num", text]:
            spend(len(str(text)) // 64)
            return as_term(row.elements()[1].number())
        case ["var", str(name), _] if NAME.fullmatch(name):
            return variable(name, _read_sort(row.elements()[2]))
        case ["lam", name, body]:
            return abstract(*_picked(terms, [name, body]))
        case ["notion", _, *arguments]:
            return NOTIONS[row.elements()[1].choice(NOTIONS)](*_picked(terms, arguments))
        case [str(op), *arguments] if op != "var":
            return make(op, *_picked(terms, arguments))
    row.reject("is not a term, or has a name that is not allowed")


def _read_marked(row: Field, terms: list[Term]) -> Term:
    match row.value:
        case ["within", value, index, size]:
            return within(*_picked(terms, [value, index, size]))
        case ["over", str(name), list(), _, *_] if not name or BOUND_NAME.fullmatch(name):
            function, *sizes = _picked(terms, row.value[3:])
            ranks = tuple(rank.count() for rank in row.elements()[2].elements())
            row.require(function.sort[0] == "function", "marks something that is no function")
            if ranks == INDEX and len(sizes) == 1:
                return indexed(function, sizes[0], name)
            return over(function, space_from(function.sort[1], ranks, sizes), name)
    return _read_term(row, terms)


def _read_step(row: Field, terms: list[Term], theorems: list[Theorem]) -> Theorem:
    match row.value:
        case [str(rule), str(name), arguments, premises] if rule in kernel.RULES:
            return kernel.step(rule, _picked(terms, arguments), _picked(theorems, premises), name)
    row.reject(f"must be [rule, name, terms, premises], with a rule among {', '.join(kernel.RULES)}")


def _read_table(
    table: Field, read: Callable[[Field, list[Row]], Row], first: Sequence[Row] = ()
) -> list[Row]:
    table.limit(not isinstance(table.value, list) or len(table.value) <= MAX_ROWS, f"{MAX_ROWS:,} rows")
    rows = list(first)
    for row in table.elements():
        try:
            rows.append(read(row, rows))
        except InputError:
            with row.blamed():
                raise
    return rows


def read_terms(table: Field, *, marks: bool = False) -> list[Term]:
    return _read_table(table, _read_marked if marks else _read_term)


def replay_steps(table: Field, terms: list[Term], first: Sequence[Theorem] = ()) -> list[Theorem]:
    return _read_table(table, lambda row, theorems: _read_step(row, terms, theorems), first)


def _sort_json(sort: Sort) -> Json:
    return sort[0] if len(sort) == 1 else [sort[0], *map(_sort_json, sort[1:])]


class TermTable:
    """Writes what `read_terms` reads. It stands here because a description's hash is of this very table."""

    def __init__(self) -> None:
        self.rows: list[Json] = []
        self._numbers: dict[Term, int] = {}

    def add(self, term: Term) -> int:
        if term not in self._numbers:
            row = self._row(term)
            self._numbers[term] = len(self.rows)
            self.rows.append(row)
        return self._numbers[term]

    def _row(self, term: Term) -> Json:
        if term.op == "num":
            return ["num", number_text(term.data)]
        if term.op == "var":
            return ["var", term.data, _sort_json(term.sort)]
        if term.op == "lam":
            # An inner function is less deep, so it gets another name.
            name = variable(f"_{term.depth}", term.sort[1])
            return ["lam", self.add(name), self.add(term(name))]
        if term.op == "over":
            return ["over", term.data[0], list(term.data[1]), *map(self.add, term.args)]
        return [term.op, *([term.data] if term.op == "notion" else []), *map(self.add, term.args)]
