"""A hypothesis that is quadratic in its variable says the most at the vertex, so it is tried there."""

from collections.abc import Iterator
from dataclasses import replace

from certificates.logic.kernel import Theorem
from certificates.logic.normal import Monomial, monomial_term, normal, polynomial
from certificates.logic.notation import ZERO, eq, negation, plus
from certificates.logic.terms import REAL, VECTOR, Term, abstract, substitute
from symbolic.tactics.algebra import quotient
from symbolic.tactics.facts import occurrences
from symbolic.tactics.problem import Problem
from symbolic.tactics.summing import openings

MAX_VERTICES = 4


def _opened(monomial: Monomial, z: Term, index: Term, problem: Problem) -> Iterator[Term]:
    """The monomial, with each sum that reads the vector z opened at the index."""
    for atom, _ in monomial:
        if atom.op == "sum" and z in atom.free:
            rest = monomial_term(quotient(monomial, ((atom, 1),)) or ())
            yield from (rest * monomial_term(part) for _, part in openings(atom, index, problem.session))


def _vertex(gap: Term, z: Term, problem: Problem) -> Term | None:
    index = problem.session.variable()
    entry = z if z.sort == REAL else z(index)
    if z.sort == VECTOR:
        gap = plus(*(v * part for m, v in polynomial(gap).items() for part in _opened(m, z, index, problem)))
    coefficients: dict[int, list[Term]] = {1: [], 2: []}
    for monomial, value in polynomial(gap).items():
        rest = monomial_term(factor for factor in monomial if factor[0] is not entry)
        if (power := dict(monomial).get(entry, 0)) in coefficients and z not in rest.free:
            coefficients[power].append(value * rest)
    slope, curvature = (normal(plus(*coefficients[power])) for power in (1, 2))
    if (
        index in curvature.free
        or curvature is ZERO
        or not problem.knowledge.quickly(negation(eq(curvature, 0)))
    ):
        return None
    vertex = normal(-slope / (2 * curvature))
    return vertex if z.sort == REAL else abstract(index, vertex)


def at_vertices(problem: Problem) -> list[Theorem]:
    found: list[Theorem] = []
    seen = occurrences(normal(problem.goal))
    for clause in problem.knowledge.clauses:
        for z in clause.variables if clause.body.op in ("le", "lt") else ():
            others = replace(clause, variables=tuple(name for name in clause.variables if name is not z))
            for values in others.matches(seen) if z.sort in (REAL, VECTOR) else ():
                gap = substitute(clause.body.args[1] - clause.body.args[0], values)
                if len(found) < MAX_VERTICES and (vertex := _vertex(gap, z, problem)) is not None:
                    found.append(
                        clause.instance({name: values.get(name, vertex) for name in clause.variables})
                    )
    return (
        problem.prepared([*found, *problem.knowledge.instances([normal(f.conclusion) for f in found])])
        if found
        else []
    )
