"""Instances of universal facts: at every point that is named, and at the indices of the sums."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from certificates.errors import LimitError
from certificates.logic.kernel import Theorem
from certificates.logic.normal import monomial_term, normal, polynomial
from certificates.logic.notation import index_bound, nat
from certificates.logic.terms import REAL, VECTOR, Term, as_term, function, subterms
from symbolic.tactics.facts import Clause, Occurrences, Place, occurrences
from symbolic.tactics.rules import conjuncts, specialize
from symbolic.tactics.session import Session
from symbolic.tactics.squares.conditions import Conditions
from symbolic.tactics.squares.indices import Index, views
from symbolic.tactics.theory import CONNECTIVES, is_comparison

MAX_INSTANCES = 1500
MAX_LISTED = 32
MAX_STEPS = 32
ROUNDS = 2


def _bounds(clause: Clause) -> dict[Term, Term]:
    """The size below which each variable runs, for those that do."""
    guards = [] if clause.guard is None else [clause.guard, *clause.guard.args]
    return {
        name: normal(size)
        for name in clause.variables
        for guard in guards
        if (size := index_bound(guard, name)) is not None
    }


def _counts(clause: Clause) -> bool:
    """Whether all its variables are naturals."""
    guards = [] if clause.guard is None else conjuncts(clause.guard)
    return all(nat(name) in guards if name.sort == REAL else False for name in clause.variables)


def _is_ahead(offset: Term | None) -> bool:
    return offset is not None and offset.op == "num" and offset.data > 0


def _gives_vectors(place: Place) -> bool:
    return isinstance(place[0], Term) and place[0].sort == function(VECTOR, VECTOR)


def _atoms(formula: Term) -> Iterator[Term]:
    if formula.op == "lt" or is_comparison(formula):
        yield from (atom for side in formula.args for monomial in polynomial(side) for atom, _ in monomial)
    elif formula.op in CONNECTIVES:
        yield from (atom for part in formula.args for atom in _atoms(part))
    else:
        yield normal(formula)


class Points:
    def __init__(
        self,
        session: Session,
        conditions: Conditions,
        indices: Sequence[Index],
        unfolded: Callable[[Theorem], Theorem],
        is_narrow: bool,
    ) -> None:
        """If it `is_narrow`, no instance applies a map of vectors at a point where the statement doesn't."""
        self._is_narrow = is_narrow
        self._session, self._conditions, self._unfolded = session, conditions, unfolded
        self._indices = {index.name: index for index in indices}
        self._seen: Occurrences = occurrences()
        self._vectors: dict[Term, None] = {}
        self._noted: set[Term] = set()
        self._tried: set[tuple[object, ...]] = set()
        self._found: list[tuple[Theorem, frozenset[Index]]] = []

    def note(self, *formulas: Term, opened: bool = True) -> None:
        """Their arguments become points. With `opened`, so do those under their sums."""
        atoms = (atom for formula in formulas for atom in _atoms(formula))
        new = [atom for atom in dict.fromkeys(atoms) if atom not in self._noted]
        self._noted.update(new)
        first = [index for index in self._indices.values() if opened and not index.rank]
        new += [monomial_term(view) for a in new for index in first for view in views(((a, 1),), (index,))]
        self._session.tick(300 * len(new))
        for place, values in occurrences(*new).items():
            self._seen[place] |= values
        self._vectors |= dict.fromkeys(
            part for part in subterms(*new) if part.sort == VECTOR and part.op != "lam" and not part.loose
        )

    def _options(self, clause: Clause, name: Term, size: Term | None) -> list[Term]:
        sizes = {index.size for index in self._indices.values()}
        if size is not None and size.op == "num" and size.data <= MAX_LISTED and size not in sizes:
            return [as_term(k) for k in range(int(size.data))]
        patterns = [(place, offset) for variable, place, offset in clause.patterns if variable is name]
        # A fact about k and k + 1 is followed downwards only, where it ends.
        ahead = [(place, offset) for place, offset in patterns if _is_ahead(offset)]
        mapped = [(place, offset) for place, offset in patterns if self._is_narrow and _gives_vectors(place)]
        named = [
            value if offset is None else normal(value - offset)
            for place, offset in ahead or mapped or patterns
            for value in self._seen.get(place, ())
            if value.sort == name.sort
        ]
        if size is not None:
            running = [
                index.name
                for index in self._indices.values()
                if index.size.free & size.free or index.size is size
            ]
            return [
                *running,
                *(value for value in dict.fromkeys(named) if value.free.isdisjoint(self._indices)),
            ]
        return list(dict.fromkeys(named if patterns or name.sort != VECTOR else self._vectors))

    def _round(self, clauses: Sequence[Clause]) -> bool:
        """Whether there is a new instance."""
        known = len(self._found)
        for clause in clauses:
            bounds = _bounds(clause)
            options = [self._options(clause, name, bounds.get(name)) for name in clause.variables]
            for values in itertools.product(*options):
                if (clause, *values) not in self._tried:
                    self._tried.add((clause, *values))
                    if len(self._tried) > MAX_INSTANCES:
                        raise LimitError(f"its facts have more than {MAX_INSTANCES:,} instances")
                    self._instantiate(clause, values)
        self.note(*(theorem.conclusion for theorem, _ in self._found[known:]), opened=False)
        return len(self._found) > known

    def _instantiate(self, clause: Clause, values: Sequence[Term]) -> None:
        self._session.tick(1000)
        indices = frozenset(self._indices[v] for value in values for v in value.free if v in self._indices)
        if fact := self._conditions.granted(self._unfolded(specialize(clause.theorem, *values)), indices):
            self._found.append((fact, indices))

    def instances(self, clauses: Sequence[Clause]) -> list[tuple[Theorem, frozenset[Index]]]:
        """A recurrence is followed to its start. Facts about points may name new ones, which are used once."""
        stepping = [clause for clause in clauses if _counts(clause)]
        others = [clause for clause in clauses if clause not in stepping]
        for _ in range(ROUNDS):
            for _ in range(MAX_STEPS):
                if not self._round(stepping):
                    break
            if not self._round(others):
                break
        return self._found
