"""Facts about the entries, summed: each is multiplied so that its sum has a sum of the goal among its terms.

So a hypothesis about a matrix rewrites under any number of sums, and a tangent gives Jensen's inequality.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

from certificates.logic.kernel import Theorem
from certificates.logic.normal import Monomial, monomial_term, normal, polynomial
from certificates.logic.notation import ZERO, both, is_index, nat
from certificates.logic.terms import Term, abstract, make, substitute
from symbolic.tactics.algebra import quotient
from symbolic.tactics.positivity import Informed
from symbolic.tactics.problem import Problem, prepared
from symbolic.tactics.reindexing import shifts
from symbolic.tactics.retrieval import Retrieval, hypotheses_as_laws
from symbolic.tactics.rows import Row, by_combination, product, row_of, times_anything
from symbolic.tactics.rules import assume, axiom, discharge, generalize, logic
from symbolic.tactics.session import Session

MAX_SUMS = 24
MAX_FACTS = 80
MAX_GENERATIONS = 4

Range = tuple[Term, Term]
"""An index and the size below which it runs."""


def sum_over(theorem: Theorem, index: Term, size: Term, knowledge: Informed) -> Theorem:
    """0 ≤ Σ f from 0 ≤ f(index), and likewise for =. A strict inequality stays so if the range isn't empty."""
    op, summand = theorem.conclusion.op, abstract(index, theorem.conclusion.args[1])
    if op == "lt":
        if counted := knowledge.quickly(both(nat(size), size >= 1)):
            each = generalize([index], discharge(is_index(index, size), theorem))
            return knowledge.library.applied("sum-positive", [size, summand], counted, each)
        op, theorem = "le", by_combination(summand(index) >= 0, [(theorem, 1)])
    law = axiom("sum_monotone" if op == "le" else "sum_congruence", size, abstract(index, ZERO), summand)
    each = generalize([index], discharge(is_index(index, size), theorem))
    return logic(make(op, 0, make("sum", size, summand)), law, each)


def openings(atom: Term, index: Term, session: Session) -> list[tuple[Term, Monomial]]:
    """Each way to write a multiple sum as Σ_{index < size} of a monomial, with that size."""
    ranges: list[Range] = []
    body = atom
    while body.op == "sum" and body.args[0].free.isdisjoint(name for name, _ in ranges):
        ranges.append((session.variable(), body.args[0]))
        body = body.args[1](ranges[-1][0])
    found = []
    for name, size in ranges:
        inside = body
        for other, other_size in ranges:
            inside = inside if other is name else make("sum", other_size, abstract(other, inside))
        found += [(size, monomial) for monomial in polynomial(substitute(inside, {name: index}))]
    return list(dict.fromkeys(found))


class _Place:
    """Under the sums over these ranges."""

    def __init__(self, summing: "Summing", ranges: tuple[Range, ...]) -> None:
        self.ranges, self._summing = ranges, summing
        self.indices = [index for index, _ in ranges]
        guards = [assume(is_index(*entry)) for entry in ranges]
        self.knowledge = summing.problem.knowledge.extended(guards, self.indices)
        self._simplifier = summing.problem.simplifier(self.knowledge)
        self._rows: dict[Theorem, list[Row]] = {}

    def _literals(self, fact: Theorem) -> list[Row]:
        if fact not in self._rows:
            about_all = fact.conclusion.free.issuperset(self.indices)
            forms = prepared([fact], self.knowledge, self._simplifier) if about_all else []
            self._rows[fact] = [row for row in map(row_of, forms) if row]
        return self._rows[fact]

    @cached_property
    def library_facts(self) -> list[Theorem]:
        if len(self.ranges) > 1 or not self._summing.with_library:
            return []
        ((index, size),), problem = self.ranges, self._summing.problem
        opened = [
            monomial_term(monomial)
            for atom in self._summing.start
            for opened_size, monomial in openings(atom, index, problem.session)
            if opened_size is size
        ]
        retrieval = Retrieval(self.knowledge, [*opened, problem.form], about=index)
        laws = [*hypotheses_as_laws(self.knowledge), *retrieval.laws()]
        return [*retrieval.instances(laws, 0), *self.knowledge.signs(*(term >= 0 for term in opened))]

    def multiples(self, wanted: Monomial) -> Iterator[Row]:
        """Multiples of facts that have the monomial, up to factors without the indices."""
        term = monomial_term(wanted)
        given = self.knowledge.instances([term, normal(self._summing.problem.form)])
        for row in (row for fact in (*given, *self.library_facts) for row in self._literals(fact)):
            for monomial in row.poly:
                varying = tuple(f for f in monomial if not f[0].free.isdisjoint(self.indices))
                rest = quotient(wanted, varying) if varying else None
                if rest is None:
                    continue
                if not rest:
                    yield row
                elif row.op == "eq":
                    yield times_anything(row, polynomial(monomial_term(rest)))
                elif len(row.poly) > 1 and (sign := self.knowledge.quickly(monomial_term(rest) >= 0)):
                    yield product(row, row_of(sign) or row)


class Summing:
    def __init__(self, problem: Problem, known: Sequence[Theorem], with_library: bool) -> None:
        self.problem, self.with_library = problem, with_library
        self.start = [atom for atom in problem.atoms([*known, *problem.facts]) if atom.op == "sum"][:MAX_SUMS]
        self._indices = [problem.session.variable() for _ in range(2)]
        self._places: dict[tuple[Range, ...], _Place] = {}

    def place(self, *ranges: Range) -> _Place:
        if ranges not in self._places:
            self._places[ranges] = _Place(self, ranges)
        return self._places[ranges]

    def pointwise(self) -> list[Theorem]:
        """What the library says of every entry, as universal facts."""
        i = self._indices[0]
        sizes = dict.fromkeys(
            size for atom in self.start for size, _ in openings(atom, i, self.problem.session)
        )
        return [
            generalize([i], discharge(is_index(i, size), fact))
            for size in sizes
            for fact in self.place((i, size)).library_facts
        ]

    def _opened(self, atom: Term) -> Iterator[tuple[_Place, Monomial]]:
        (i, j), session = self._indices, self.problem.session
        has_pairs = any(len(clause.variables) > 1 for clause in self.problem.knowledge.clauses)
        for size, monomial in openings(atom, i, session):
            yield self.place((i, size)), monomial
            for inner in (factor for factor, _ in monomial if factor.op == "sum" and has_pairs):
                rest = monomial_term(quotient(monomial, ((inner, 1),)) or ())
                for second, part in openings(inner, j, session):
                    for whole in polynomial(rest * monomial_term(part)) if i not in second.free else ():
                        yield self.place((i, size), (j, second)), whole

    def _sums(self, atom: Term, seen: set[Term]) -> Iterator[Theorem]:
        yield from shifts([atom], self.problem.knowledge)
        for place, monomial in self._opened(atom):
            for row in place.multiples(monomial):
                self.problem.session.tick(500)
                if row.formula not in seen:
                    seen.add(row.formula)
                    theorem = row.theorem
                    for index, size in reversed(place.ranges):
                        theorem = sum_over(theorem, index, size, self.problem.knowledge)
                    yield theorem

    def generations(self) -> Iterator[list[Theorem]]:
        """Ever more facts: about the goal's sums, then about the sums that these brought, and so on."""
        facts: list[Theorem] = []
        done, seen, pending = set(self.start), set[Term](), self.start
        for _ in range(MAX_GENERATIONS):
            sums = (fact for atom in pending for fact in self._sums(atom, seen))
            new = self.problem.prepared(itertools.islice(sums, max(MAX_FACTS - len(facts), 0)))
            if not new:
                return
            facts = facts + new
            yield facts
            pending = [a for a in self.problem.atoms(new) if a.op == "sum" and a not in done][:MAX_SUMS]
            done.update(pending)
