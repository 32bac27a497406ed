"""Classical propositional logic, by case splits. Any other proposition is an atom."""

from collections.abc import Iterable

from certificates.logic.terms import Term
from certificates.logic.work import spend

Signed = tuple[Term, bool]
Assignment = dict[Term, bool]


_CONNECTIVES = frozenset(("and", "or", "implies", "not"))


def _alternatives(formula: Term, wanted: bool) -> tuple[bool, list[Signed]]:
    """Whether all parts of a compound formula are needed or just one, and the parts."""
    spend(len(formula.args))
    if formula.op == "implies":
        return not wanted, [(formula.args[0], not wanted), (formula.args[1], wanted)]
    if formula.op == "not":
        return True, [(formula.args[0], not wanted)]
    return (formula.op == "and") == wanted, [(arg, wanted) for arg in formula.args]


def _open_part(formula: Term, wanted: bool, assignment: Assignment) -> bool | Signed:
    """Whether the formula already is as wanted; while that is open, an atom that would help."""
    if formula.op not in _CONNECTIVES:
        return assignment[formula] == wanted if formula in assignment else (formula, wanted)
    needs_all, parts = _alternatives(formula, wanted)
    outcome: bool | Signed = needs_all
    for part, wanted_of_part in parts:
        found = _open_part(part, wanted_of_part, assignment)
        if found is (not needs_all):
            return found
        if outcome is needs_all:
            outcome = found
    return outcome


def _possible(parts: list[Signed], assignment: Assignment) -> list[Signed] | None:
    """The parts that may still turn out as wanted, or None if one of them already is."""
    possible = []
    for part, wanted in parts:
        state = _open_part(part, wanted, assignment)
        if state is True:
            return None
        if state is not False:
            possible.append((part, wanted))
    return possible


def _propagate(pending: list[Signed], assignment: Assignment) -> list[Signed] | None:
    """Assign all that is forced. Gives the choices that remain, or None at a contradiction."""
    while True:
        spend(len(pending))
        known, choices = len(assignment), []
        while pending:
            formula, wanted = pending.pop()
            if formula.op not in _CONNECTIVES:
                if assignment.setdefault(formula, wanted) != wanted:
                    return None
                continue
            needs_all, parts = _alternatives(formula, wanted)
            if needs_all:
                pending += parts
            elif (possible := _possible(parts, assignment)) is not None:
                if not possible:
                    return None
                if len(possible) == 1:
                    pending += possible
                else:
                    choices.append((formula, wanted))
        pending = choices[::-1]
        if len(assignment) == known:
            return pending


def satisfy(formulas: Iterable[Signed]) -> Assignment | None:
    """Truth values of atoms that give each formula its wanted value, or None if there are none."""
    branches: list[tuple[list[Signed], Assignment]] = [(list(formulas), {})]
    while branches:
        pending, assignment = branches.pop()
        choices = _propagate(pending, assignment)
        if choices is None:
            continue
        if not choices:
            return assignment
        undecided = _open_part(*choices[0], assignment)
        assert not isinstance(undecided, bool)
        atom, value = undecided
        spend(len(assignment) // 8)
        branches += [([*choices], assignment | {atom: guess}) for guess in (not value, value)]
    return None
