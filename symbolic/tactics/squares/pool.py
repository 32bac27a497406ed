"""The monomials that a proof must cancel, and the search for what multiplies a fact into them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from certificates.logic.normal import Monomial, merge
from certificates.logic.terms import Term
from symbolic.tactics.squares.indices import Index, Indices, views
from symbolic.tactics.squares.problem import Problem

Powers = dict[Term, int]
"""A monomial in which an atom that has a reciprocal may have a negative power."""


class Pool:
    def __init__(self, problem: Problem) -> None:
        self._session, self._signs, self._inverses = (
            problem.session,
            problem.atoms.signs,
            problem.atoms.inverses,
        )
        self._bases = {inverse: base for base, inverse in self._inverses.items()}
        self.monomials: dict[Monomial, None] = {}
        self._opened: dict[Indices, int] = defaultdict(int)
        self._holders: dict[Indices, dict[Term | None, list[Powers]]] = defaultdict(lambda: defaultdict(list))
        self._roots: dict[tuple[Indices, Monomial], list[tuple[Monomial, Monomial]]] = {}

    def add(self, monomials: Iterable[Monomial]) -> None:
        known = len(self.monomials)
        self.monomials |= dict.fromkeys(monomials)
        if len(self.monomials) > known:
            self._roots.clear()

    def _powers(self, monomial: Monomial) -> Powers:
        powers: Powers = defaultdict(int)
        for atom, power in monomial:
            powers[self._bases.get(atom, atom)] += -power if atom in self._bases else power
        return powers

    def _monomial(self, powers: Iterable[tuple[Term, int]]) -> Monomial:
        factors = (
            (atom, power) if power > 0 else (self._inverses[atom], -power) for atom, power in powers if power
        )
        return tuple(sorted(factors, key=lambda factor: factor[0].key))

    def _views(self, monomial: Monomial, indices: Indices) -> list[Monomial]:
        """A sum that has a reciprocal can be opened even where it is no factor, as m = Σ·m/Σ."""
        found = views(monomial, indices)
        for atom, inverse in self._inverses.items():
            if atom.op == "sum" and any(index.size is atom.args[0] for index in indices):
                found = found + views(merge(monomial, merge(((atom, 1),), ((inverse, 1),))), indices)
        return found

    def _at(self, indices: Indices) -> dict[Term | None, list[Powers]]:
        """The pool opened at the indices, by each atom. None lists it all."""
        holders = self._holders[indices]
        if self._opened[indices] < len(self.monomials):
            for monomial in list(self.monomials)[self._opened[indices] :]:
                for powers in map(self._powers, self._views(monomial, indices)):
                    self._session.tick(20)
                    for atom in (None, *powers):
                        holders[atom].append(dict(powers))
            self._opened[indices] = len(self.monomials)
        return holders

    def _quotients(self, indices: Indices, part: Monomial) -> Iterator[Powers]:
        holders, divisor = self._at(indices), self._powers(part)
        needed = [(atom, power) for atom, power in divisor.items() if atom not in self._inverses]
        candidates = min((holders[atom] for atom, _ in needed), key=len, default=holders[None])
        self._session.tick(5 + 3 * len(candidates))
        for powers in candidates:
            if all(powers.get(atom, 0) >= power for atom, power in needed):
                yield powers | {atom: powers.get(atom, 0) - power for atom, power in divisor.items()}

    def quotients(self, indices: Indices, part: Monomial) -> list[Monomial]:
        """Each m such that the sum of part·m over the indices is in the pool."""
        return [self._monomial(powers.items()) for powers in self._quotients(indices, part)]

    def roots(self, indices: Indices, part: Monomial) -> list[tuple[Monomial, Monomial]]:
        """The same for m = s·b², as (s, b), where s is a product of different non-negative atoms."""
        if (indices, part) not in self._roots:
            self._roots[indices, part] = [
                (
                    self._monomial((atom, power % 2) for atom, power in powers.items()),
                    self._monomial((atom, power // 2) for atom, power in powers.items()),
                )
                for powers in self._quotients(indices, part)
                if all(power % 2 == 0 or atom in self._signs for atom, power in powers.items())
            ]
        return self._roots[indices, part]

    def factors(self, index: Index) -> list[Monomial]:
        """What stands under the sums and depends on the index."""
        atoms = (atom for powers in self._at((index,))[None] for atom in powers if index.name in atom.free)
        return [((atom, 1),) for atom in sorted(dict.fromkeys(atoms), key=lambda atom: atom.depth)]

    def midpoint(self, first: Monomial, second: Monomial) -> Monomial | None:
        powers = self._powers(merge(first, second))
        if any(power % 2 for power in powers.values()):
            return None
        return self._monomial((atom, power // 2) for atom, power in powers.items())
