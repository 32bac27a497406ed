"""Solve the equations that can be solved for an atom, and bring rows to the form that this leaves."""

from collections.abc import Sequence

from certificates.logic.normal import UNIT, Monomial
from certificates.logic.terms import Term, subterms
from symbolic.tactics.algebra import ONE, atoms_of, divide, leading
from symbolic.tactics.rows import Row, combined, product, scaled, square, times_anything
from symbolic.tactics.squares.atoms import Atoms, splits
from symbolic.tactics.squares.indices import Fact, are_canonical
from symbolic.tactics.squares.rewriting import Rewriting, Rule

MAX_TERMS = 400


def _array(atom: Term, names: set[Term]) -> Term:
    """v, from v(i)."""
    return _array(atom.args[0], names) if atom.op == "app" and atom.args[1] in names else atom


def _stands_alone(atom: Term, power: int, fact: Fact) -> bool:
    """Whether the equation has it in that one power, and so gives it in terms of other things."""
    names = {index.name for index in fact.indices}
    if [m for m in fact.row.poly if atom in dict(m)] != [((atom, power),)] or not names <= atom.free:
        return False
    array, others = _array(atom, names), (other for other in atoms_of(fact.row.poly) if other is not atom)
    return not names or not any(
        array in (subterms(other) if other.op == "sum" else [_array(other, names)]) for other in others
    )


def _cancelled(row: Row, unit: Row) -> Row:
    whole, rest = divide(row.poly, unit.poly, leading(unit.poly))
    return combined(row.op, rest, [(row, UNIT), (unit, scaled(whole, -1))])


class Equations:
    def __init__(self, atoms: Atoms) -> None:
        self._atoms = atoms
        self._kept = {name for index in atoms.indices for name in index.size.free} | atoms.inverses.keys()
        self.rewriting = Rewriting(atoms.session, atoms.conditions.picked)
        self.unsolved: list[Fact] = []
        self._released: list[Fact] = []
        for rule in atoms.rules:
            self.rewriting.add(rule)

    def _lead(self, fact: Fact) -> Monomial | None:
        """The atom on the left as it was written comes first. Last is s², from a relation like t² − t = s²."""
        poly = fact.row.poly
        atoms = [a for a in atoms_of(poly) if (a.op in ("var", "app") or splits(a)) and a not in self._kept]
        atoms.sort(key=lambda atom: (not splits(atom), poly.get(((atom, 1),), 0) > 0))
        of_coefficients = self._atoms.indices and all(atom.op in ("var", "inv") for atom in atoms_of(poly))
        powers = (1, 2) if of_coefficients and not fact.indices else (1,)
        return next((((a, power),) for power in powers for a in atoms if _stands_alone(a, power, fact)), None)

    def _named_root(self, fact: Fact) -> Monomial | None:
        """The root that an equation t = q can be solved for, once its square is an equation of its own."""
        atoms = atoms_of(fact.row.poly)
        roots = [atom for atom in atoms if atom.op == "sqrt"]
        is_name = not set(self._atoms.names.values()).isdisjoint(atoms)
        return ((roots[0], 1),) if is_name and len(roots) == 1 and _stands_alone(roots[0], 1, fact) else None

    def add(self, equations: Sequence[Fact]) -> None:
        """Those with indices go first, so that the others see sums which no later rule changes."""
        for fact in sorted(equations, key=lambda fact: -len(fact.indices)):
            if are_canonical(fact.indices):
                fact = self.rewriting.at_indices(fact) if fact.indices else Fact(self.rewriting.row(fact.row))
                if (lead := self._lead(fact)) is not None:
                    self.rewriting.add(Rule(fact, lead))
                    if lead[0][1] == 2:
                        self._atoms.squares.append(fact)
                        self._released.append(Fact(square({((lead[0][0], 1),): ONE})))
                elif root := self._named_root(fact):
                    conjugate = fact.row.poly | {root: -fact.row.poly[root]}
                    self.add([Fact(times_anything(fact.row, conjugate))])
                    self.rewriting.add(Rule(fact, root))
                elif fact.row.poly:
                    self.unsolved.append(fact)

    def released_signs(self) -> list[Fact]:
        """The sign of an atom or square that was solved for is now a fact about others."""
        signs = self._atoms.signs
        moved = {atom: self.rewriting.at_indices(sign) for atom, sign in signs.items() if atom.op != "sum"}
        return self._released + [
            fact for atom, fact in moved.items() if fact.row is not signs[atom].row and signs.pop(atom)
        ]

    def cleared(self, row: Row) -> Row:
        """A row without indices, rewritten, and multiplied by each denominator whose sign is known."""
        row, denominators = self.rewriting.row(row), self._atoms.denominators
        while len(row.poly) < MAX_TERMS and (
            inverses := [a for a in atoms_of(row.poly) if a in denominators]
        ):
            inverse = max(inverses, key=lambda atom: atom.depth)
            unit, sign = denominators[inverse]
            self._atoms.session.tick(100 * len(row.poly) * len(sign.poly))
            row = _cancelled(row, unit)
            if inverse in atoms_of(row.poly):
                row = _cancelled(product(row, sign), unit)
            row = self.rewriting.row(row)
        return row
