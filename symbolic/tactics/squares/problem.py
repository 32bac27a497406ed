"""The facts of one refutation, prepared: equations solved where they can be, denominators cleared, roots squared."""

from functools import cache

from certificates.logic.kernel import Theorem
from certificates.logic.normal import UNIT, Polynomial, polynomial, polynomial_term
from certificates.logic.notation import is_index
from certificates.logic.terms import REAL, Term, subterms
from symbolic.tactics.algebra import ONE, atoms_of
from symbolic.tactics.rows import Row, added, combined, product, scaled
from symbolic.tactics.session import Session
from symbolic.tactics.squares.atoms import Atoms, branches, signed_atom
from symbolic.tactics.squares.degrees import Degrees, highest
from symbolic.tactics.squares.equations import Equations
from symbolic.tactics.squares.gathering import Gathered
from symbolic.tactics.squares.indices import Fact, Index, at_place
from symbolic.tactics.squares.stated import Stated, gap
from symbolic.tactics.squares.vanishing import vanishing

MAX_SQUARINGS = 3
MAX_SQUARED_TERMS = 40
MAX_PLACES = 3


def _evident(row: Row) -> bool | None:
    """Whether it is true, if it compares constants."""
    if set(row.poly) <= {()}:
        return row.poly[()] > 0 if row.poly else row.op == "le"
    return None


def _has_root(poly: Polynomial) -> bool:
    return any(atom.op == "sqrt" for atom in atoms_of(poly))


class Problem:
    def __init__(self, session: Session, gathered: Gathered) -> None:
        self.session, self.indices, self.forms = session, gathered.indices, gathered.forms
        self.gathered, self.places = gathered, cache(self._places)
        self.atoms = Atoms(session, gathered.conditions, self.indices)
        self.atoms.explore([*gathered.targets, *gathered.facts])
        facts = [*gathered.facts, *self.atoms.facts]
        self._system = Equations(self.atoms)
        self.rewriting = self._system.rewriting
        self._system.add([fact for fact in (*gathered.targets, *facts) if fact.row.op == "eq"])
        self._system.add(self._zeros(facts))

        self.targets = [self._system.cleared(row) for row, _ in gathered.targets if row.op != "eq"]
        """The inequalities that were assumed for the sake of a contradiction."""
        self.target_equations = [row.poly for row, _ in gathered.targets if row.op == "eq"]
        self.equations = [*map(self._cleared, self._system.unsolved)]
        self.inequalities = self._inequalities([*facts, *self._system.released_signs()])

        self.polys = [fact.row.poly for fact in self.inequalities + self.equations]
        bounds = [atoms for atoms in map(atoms_of, self.polys) if all(a.op in ("var", "inv") for a in atoms)]
        bounded = {atom for atoms in bounds for atom in atoms} - {index.size for index in self.indices}
        self.polys += [polynomial(gap(form.clause.body)) for form in self.forms]
        self.degrees = Degrees(self.atoms.inverses, bounded)
        self.degree = highest(map(self.degrees.top, self.polys))

    def _cleared(self, fact: Fact) -> Fact:
        return fact if fact.indices else Fact(self._system.cleared(fact.row))

    def _zeros(self, facts: list[Fact]) -> list[Fact]:
        rows = [self._system.cleared(fact.row) for fact in facts if self.indices and not fact.indices]
        zeros = [zero for row in rows for zero in vanishing(row, self.indices, self.atoms.sign_of)]
        return zeros + [at_place(zero, place) for zero in zeros for place in self.places(*zero.indices)]

    def _inequalities(self, facts: list[Fact]) -> list[Fact]:
        """Each once, without those that are evident or give only a sign that is known."""
        facts = [self._cleared(fact) for fact in facts if fact.row.op != "eq"]
        facts += [Fact(row) for fact in facts if not fact.indices for row in self.rootless(fact.row)[-1:]]
        distinct = {}
        for fact in sorted(facts, key=lambda fact: fact.row.op == "lt"):
            sign = None if (atom := signed_atom(fact.row)) is None else self.atoms.signs.get(atom)
            is_known = sign and fact.row.op in ("le", sign.row.op) and sign.indices <= fact.indices
            if not is_known and not _evident(fact.row):
                distinct[fact.indices, frozenset(fact.row.poly.items())] = fact
        return list(distinct.values())

    def _places(self, index: Index) -> list[Theorem]:
        """For each entry v(k) that the targets name, that k is in the index's range."""
        atoms = (atom for row, _ in self.gathered.targets for atom in atoms_of(row.poly) if atom.op != "sum")
        entries = (
            part for part in subterms(*atoms) if part.op == "app" and part.sort == REAL and not part.loose
        )
        named = list(dict.fromkeys(entry.args[1] for entry in entries if entry.args[1].sort == REAL))
        inside = (
            self.atoms.conditions.quickly(is_index(k, index.size), frozenset()) for k in named[:MAX_PLACES]
        )
        return list(filter(None, inside))

    def _nonnegative(self, poly: Polynomial) -> Row | None:
        signs = [
            (sign, scaled(UNIT, v))
            for monomial, v in poly.items()
            if v > 0 and (sign := self.atoms.sign_of(monomial))
        ]
        if len(signs) == len(poly):
            return combined("le", poly, signs)
        known = self.atoms.conditions.quickly(polynomial_term(poly) >= 0, frozenset(), rounds=1)
        return Stated.of(known) if known else None

    def squared(self, row: Row) -> Row | None:
        """From N ≤ P and 0 ≤ N to N² ≤ P², with the roots on one side if they can be."""
        roots = {m: v for m, v in row.poly.items() if _has_root({m: v})}
        if roots and max(roots.values()) < 0:
            below = roots
        elif roots and min(roots.values()) > 0:
            below = {m: v for m, v in row.poly.items() if m not in roots}
        else:
            below = {m: v for m, v in row.poly.items() if v < 0 and self.atoms.sign_of(m)}
        if (
            not below
            or len(row.poly) > MAX_SQUARED_TERMS
            or not (sign := self._nonnegative(scaled(below, -1)))
        ):
            return None
        self.session.tick(20 * len(row.poly) ** 2)
        other = combined(row.op, added(row.poly, scaled(below, -2)), [(row, UNIT), (sign, {(): 2 * ONE})])
        return self._system.cleared(product(row, other))

    def rootless(self, row: Row) -> list[Row]:
        """Its squares in turn, while it has roots."""
        found: list[Row] = []
        while len(found) < MAX_SQUARINGS and _has_root(row.poly) and (next_row := self.squared(row)):
            found.append(row := next_row)
        return found

    def absurdity(self) -> Row | None:
        rows = [*self.targets, *(fact.row for fact in self.inequalities if not fact.indices)]
        return next((row for row in rows if _evident(row) is False), None)

    def kinks(self) -> list[Term]:
        """The atoms of the targets that call for cases."""
        return [atom for row in self.targets for atom in atoms_of(row.poly) if branches(atom)]
