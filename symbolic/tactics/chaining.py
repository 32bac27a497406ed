"""Put a known bound in the place of one of the goal's terms, and hand what is left to the other tactics."""

import itertools
from collections.abc import Iterator
from functools import partial

from certificates.logic.kernel import Theorem
from certificates.logic.normal import multiply, normal, polynomial, polynomial_term
from certificates.logic.terms import Term, make
from symbolic.tactics.algebra import atoms_of, quotient
from symbolic.tactics.bounds import propagated
from symbolic.tactics.problem import Problem, problem_of
from symbolic.tactics.prover import Prover
from symbolic.tactics.recurrences import unrolled
from symbolic.tactics.retrieval import retrieved
from symbolic.tactics.rows import Row, added, by_combination, product, row_of, scaled
from symbolic.tactics.sampling import plausible
from symbolic.tactics.sides import gap_of

MAX_LINKS = 4


def _bounds(problem: Problem) -> Iterator[Theorem]:
    yield from problem.prepared(propagated(problem)[0])
    yield from unrolled(problem)
    yield from problem.facts
    yield from retrieved(problem, 1)


def _links(problem: Problem, gap: Term) -> Iterator[tuple[Row, Term]]:
    """Multiples of facts that take an atom out of the gap, each with what is left."""
    poly = polynomial(gap)
    for row in (row for row in map(row_of, _bounds(problem)) if row and row.op != "eq"):
        for (part, value), (monomial, wanted) in itertools.product(row.poly.items(), poly.items()):
            factor = quotient(monomial, part)
            bounded = {atom for atom, _ in part if atom.op != "var"}
            if factor is None or not bounded or value * wanted < 0:
                continue
            weight = {factor: wanted / value}
            rest = added(poly, scaled(multiply(row.poly, weight), -1))
            if bounded - set(atoms_of(rest)) and (
                sign := problem.knowledge.quickly(polynomial_term(weight) >= 0)
            ):
                yield product(row, Row("le", weight, partial(list, [sign]))), polynomial_term(rest)


def by_chain(prover: Prover, goal: Term) -> Theorem | None:
    problem = problem_of(prover, goal)
    found = gap_of(normal(problem.form))
    if found is None or found[0] == "eq":
        return None
    (op, gap), tried = found, set[Term]()
    for link, rest in _links(problem, gap):
        claim = make(op, 0, rest)
        if normal(claim) not in tried and plausible(prover, claim):
            tried.add(normal(claim))
            if shown := prover.attempt(claim):
                return problem.concluded(by_combination(make(op, 0, gap), [(shown, 1), (link.theorem, 1)]))
            if len(tried) == MAX_LINKS:
                break
    return None
