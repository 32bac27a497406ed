"""Build the program for one level of effort. Only what can cancel a monomial of the pool is made."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from certificates.errors import LimitError
from certificates.logic.kernel import Theorem
from certificates.logic.normal import Monomial, Polynomial, merge, multiply
from symbolic.tactics.algebra import atoms_of
from symbolic.tactics.rows import Row
from symbolic.tactics.rules import assume
from symbolic.tactics.squares.degrees import Degree, highest
from symbolic.tactics.squares.families import Instances, Squares, Strict, Weight
from symbolic.tactics.squares.forms import Direction, Form
from symbolic.tactics.squares.indices import Fact, Indices, are_canonical, closed
from symbolic.tactics.squares.pool import Pool
from symbolic.tactics.squares.problem import Problem
from symbolic.tactics.squares.program import Block, Program, Vector, combination, triangle
from symbolic.tactics.squares.rewriting import rational

MAX_WEIGHTS = 1500
MAX_ENTRIES = 6000
MAX_BASIS = 60
MAX_DIRECTIONS = 12
MAX_EQUATIONS = 1500
MAX_HOPES = 2


class TooLarge(LimitError):
    def __init__(self) -> None:
        super().__init__("its semidefinite program would be too large")


class Effort(NamedTuple):
    indices: int = 1
    """How many a sum of squares may run over."""
    factors: int = 1
    """How many facts may be multiplied, besides the signs of atoms."""
    rounds: int = 1
    """How often the pool takes in what the blocks bring."""
    slack: Degree = Degree()
    """By how much a product's degree may pass that of the facts."""


class Relaxation:
    """The `targets` join the problem's facts, and the pool starts with the monomials of the `seeds`."""

    def __init__(self, problem: Problem, targets: Sequence[Row], seeds: Sequence[Polynomial], effort: Effort):
        self._problem, self._targets, self._effort = problem, targets, effort
        self._session, self._rewriting, self._degrees = problem.session, problem.rewriting, problem.degrees
        self._pool = Pool(problem)
        self._pool.add(monomial for seed in seeds for monomial in self._rewriting.reduced(seed))
        sizes = set() if any(effort.slack) else {index.size for index in problem.indices}
        self._facts = [
            *map(Fact, targets),
            *(f for f in problem.inequalities if not sizes.issuperset(atoms_of(f.row.poly))),
        ]
        known = [*self._pool.monomials, *(monomial for row in targets for monomial in row.poly)]
        self._limit = highest([problem.degree, self._degrees.top(known)]).plus(effort.slack)
        self._squares: dict[tuple[Weight, Monomial], Squares] = {}
        self._instances: dict[tuple[Form, Weight, Monomial], Instances] = {}
        self._entries: dict[tuple[Weight, Monomial], Vector] = {}
        self._equations: dict[tuple[Fact, Monomial], Vector] = {}
        self._brought: dict[int, None] = {}

    def _ranges(self) -> Iterator[tuple[Indices, Theorem | None]]:
        """The sets of indices to sum over, each also without one term: a diagonal one, or one that is named."""
        for count in range(self._effort.indices + 1):
            for indices in filter(are_canonical, itertools.combinations(self._problem.indices, count)):
                yield indices, None
                if count == 1:
                    yield from ((indices, place) for place in self._problem.places(indices[0]))
                elif count == 2 and indices[1].rank:
                    yield indices, assume(indices[0].guard)

    def _weights(self) -> list[Weight]:
        found: list[Weight] = []

        def extend(weight: Weight, facts: Sequence[tuple[Row, Degree]]) -> None:
            found.append(weight)
            if len(found) > MAX_WEIGHTS:
                raise TooLarge
            if len(weight.factors) < self._effort.factors:
                self._session.tick(3 * len(facts))
                for position, (row, degree) in enumerate(facts):
                    both = weight.degree.plus(degree)
                    if both.data <= self._limit.data and both.parameters <= self._limit.parameters:
                        extend(
                            Weight((*weight.factors, row), weight.indices, both, weight.omitted),
                            facts[position:],
                        )

        graded = [(fact, self._degrees.top(fact.row.poly)) for fact in self._facts]
        for indices, omitted in self._ranges():
            usable = [
                (fact.row, degree)
                for fact, degree in graded
                if fact.indices.issubset(indices)
                and (fact.indices or not (indices and degree.data) or self._effort.slack.data)
            ]
            extend(Weight((), indices, Degree(), omitted), usable)
        return found

    def _entry(self, weight: Weight, monomial: Monomial) -> Vector:
        if (weight, monomial) not in self._entries:
            if len(self._entries) > MAX_ENTRIES:
                raise TooLarge
            self._session.tick(15 + (8 + 10 * len(weight.indices)) * len(weight.poly))
            entry = combination(
                (value, self._rewriting.image(term)) for term, value in weight.summed(monomial)
            )
            self._entries[weight, monomial] = entry
            self._brought |= dict.fromkeys(entry)
        return self._entries[weight, monomial]

    def _block(self, family: Squares | Instances, tag: Strict | None = None) -> Block:
        def entry(j: int, k: int) -> Vector:
            if isinstance(family, Squares):
                return self._entry(
                    family.weight, merge(family.signed, merge(family.basis[j], family.basis[k]))
                )
            first, second = family.basis[j], family.basis[k]
            scale = merge(family.signed, merge(first.scale, second.scale))
            parts = family.form.product(first, second).items()
            return combination((rational(v), self._entry(family.weight, merge(m, scale))) for m, v in parts)

        size = len(family.basis)
        self._session.tick(3 * size * size)
        entries = {place: entry(*place) for place in triangle(size)}
        return Block(tag or family, entries, [{k: fmpq(1)} for k in range(size)], strict=tag is not None)

    def _multipliers(
        self, poly: Polynomial, weight: Weight, degree: Degree | None
    ) -> Iterator[tuple[Monomial, Monomial]]:
        """The pairs (s, b) for which poly·s·b² meets the pool, and with a degree, stays within the limit."""
        roots = dict.fromkeys(root for part in poly for root in self._pool.roots(weight.indices, part))
        self._session.tick(10 + len(poly) + 8 * len(roots))
        for signed, half in roots:
            more = self._degrees.of(signed).plus(self._degrees.of(half), 2)
            if degree is None or degree.plus(more).within(self._limit):
                yield signed, half

    def _grow(self, weight: Weight) -> bool:
        """Whether any multiple of the weight meets the pool."""
        grown: dict[Squares, None] = {}
        for signed, half in self._multipliers(weight.poly, weight, weight.degree if weight.factors else None):
            family = self._squares.setdefault((weight, signed), Squares(weight, signed))
            self._enlarge(family.basis, half)
            grown[family] = None
        return bool([*map(self._block, grown)])

    def _enlarge(self, basis: list[Monomial], monomial: Monomial) -> None:
        """With each monomial whose square is a product of two others."""
        pending = [monomial]
        while pending:
            if (new := pending.pop()) not in basis:
                self._session.tick(5 * len(basis))
                pending += [middle for old in basis if (middle := self._pool.midpoint(old, new)) is not None]
                basis.append(new)
                if len(basis) > MAX_BASIS:
                    raise TooLarge

    def _absorb(self) -> None:
        self._pool.add(self._rewriting.coordinates[key] for key in self._brought)
        self._brought = {}

    def _multiply(self, fact: Fact) -> list[Monomial]:
        """Gives the monomials of the equation's new multiples, as they are before any rewriting."""
        poly, indices, found = fact.row.poly, fact.ordered, []
        degree = self._degrees.top(poly)
        for factor in dict.fromkeys(m for part in poly for m in self._pool.quotients(indices, part)):
            if (
                degree.plus(self._degrees.of(factor)).within(self._limit)
                and (fact, factor) not in self._equations
            ):
                self._session.tick(30 * len(poly))
                monomials = [closed(merge(part, factor), indices) for part in poly]
                images = zip(map(rational, poly.values()), map(self._rewriting.image, monomials), strict=True)
                self._equations[fact, factor] = combination(images)
                self._brought |= dict.fromkeys(self._equations[fact, factor])
                found += monomials
        if len(self._equations) > MAX_EQUATIONS:
            raise TooLarge
        return found

    def _multiply_equations(self) -> None:
        for fact in self._problem.equations:
            self._multiply(fact)
        self._absorb()
        if self._effort != Effort():
            squares = [fact for fact in self._problem.atoms.squares if are_canonical(fact.indices)]
            self._pool.add([monomial for fact in squares for monomial in self._multiply(fact)])
            self._absorb()

    def _grow_form(self, form: Form, weights: Sequence[Weight]) -> None:
        """It is tried at the factors that stand under the pool's sums."""
        for position, index in enumerate(form.indices):
            for entry in self._pool.factors(index)[:MAX_DIRECTIONS]:
                value = self._rewriting.reduced(form.product(Direction(position, entry)))
                for weight in weights:
                    poly = multiply(weight.poly, value)
                    for signed, half in self._multipliers(poly, weight, self._degrees.top(poly)):
                        key = form, weight, signed
                        basis = self._instances.setdefault(key, Instances(*key)).basis
                        basis += {Direction(position, entry, half)}.difference(basis)
        for family in self._instances.values():
            if len(family.basis) > MAX_DIRECTIONS:
                raise TooLarge
            self._block(family)

    def _follow(self, waiting: list[Weight]) -> None:
        """Grow each once. A chain of facts, in which each brings what the next needs, is followed to its end."""
        tried = -1
        while len(waiting) != tried:
            tried = len(waiting)
            waiting = [weight for weight in waiting if not self._grow(weight)]
            self._absorb()

    def _fill(self) -> None:
        weights = self._weights()
        scalars = [
            w for w in weights if not (w.indices or w.degree.data) and len(w.factors) < self._effort.factors
        ]
        bounds = [weight for weight in weights if weight.factors and not weight.degree.data]
        for _ in range(self._effort.rounds):
            self._multiply_equations()
            self._follow([weight for weight in weights if weight.degree.data])
            for form in self._problem.forms:
                self._follow(bounds)
                self._grow_form(form, scalars)
                self._absorb()
            self._follow(bounds)
            for weight in reversed(weights):
                if not weight.factors:
                    self._grow(weight)
                    if weight.omitted is not None:
                        self._absorb()
            self._absorb()
        self._multiply_equations()
        if any(len(fact.indices) > 1 for fact in self._problem.equations):
            self._multiply_equations()

    def program(self, *, hopeful: bool = False) -> Program:
        """With `hopeful`, the denial may be multiplied by what might be zero. Raises `TooLarge`."""
        self._fill()
        blocks = [*map(self._block, self._instances.values())]
        for family in self._squares.values():
            denies = any(row in self._targets and row.op == "lt" for row in family.weight.factors)
            singles = (
                Strict.of(Squares(family.weight, family.signed, [b]), self._problem.atoms)
                for b in family.basis
            )
            strict = [
                each for each in singles if each and len(each.hopes) <= MAX_HOPES * (hopeful and denies)
            ]
            blocks += [self._block(each.squares, each) for each in strict]
            if len(family.basis) > 1 or not strict:
                blocks.append(self._block(family))
        return Program({key: vector for key, vector in self._equations.items() if vector}, blocks)
