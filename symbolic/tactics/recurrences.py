"""What a hypothesis about every step says of the n-th term: summed up, unrolled, or as monotonicity."""

from collections.abc import Iterator

from certificates.logic.kernel import Theorem
from certificates.logic.normal import polynomial, polynomial_term
from certificates.logic.notation import both, is_index
from certificates.logic.terms import REAL, Term, abstract, substitute, subterms
from symbolic.tactics.algebra import divide, leading
from symbolic.tactics.facts import Clause
from symbolic.tactics.induction import counters
from symbolic.tactics.problem import Problem
from symbolic.tactics.reindexing import shifts
from symbolic.tactics.rows import row_of
from symbolic.tactics.rules import assume, specialize
from symbolic.tactics.summing import sum_over


def _steps(problem: Problem) -> list[Clause]:
    return [
        clause
        for clause in problem.knowledge.clauses
        if [name.sort for name in clause.variables] == [REAL]
        and clause.body.op in ("le", "eq")
        and clause.body.args[0].sort == REAL
        and any(offset is not None for _, _, offset in clause.patterns)
    ]


def _summed(problem: Problem, universal: Theorem, n: Term) -> Iterator[Theorem]:
    k = problem.session.variable()
    each = problem.knowledge.extended([assume(is_index(k, n))], [k]).granted(specialize(universal, k))
    if each and (row := row_of(each)):
        yield sum_over(row.theorem, k, n, problem.knowledge)


def _unrolled(problem: Problem, step: Clause, n: Term) -> Iterator[Theorem]:
    """For a step e(k + 1) ≤ ρ·e(k) + δ, where e may be any expression."""
    (k,), (later, bound) = step.variables, step.body.args
    error = polynomial(substitute(later, {k: k - 1}))
    varying = {monomial: value for monomial, value in error.items() if any(k in a.free for a, _ in monomial)}
    if varying:
        rate, rest = map(polynomial_term, divide(polynomial(bound), error, leading(varying)))
        if k not in rate.free | rest.free:
            sequence = abstract(k, polynomial_term(error))
            law = problem.knowledge.library.instance("linear-recurrence", n, sequence, rate, rest)
            yield from filter(None, [problem.knowledge.granted(law)])


def _monotone(problem: Problem, n: Term) -> Iterator[Theorem]:
    terms = [atom for atom in problem.atoms() if atom.op == "app" and n in atom.free]
    terms += [p for p in subterms(problem.goal) if p.op == "sum" and not p.loose and n in p.args[1].free]
    for sequence in (abstract(n, sign * term) for term in terms[:3] for sign in (1, -1)):
        law = problem.knowledge.library.instance("decreasing-sequence", n, sequence)
        if fact := problem.knowledge.granted(law):
            yield fact


def unrolled(problem: Problem) -> list[Theorem]:
    if not (steps := _steps(problem)):
        return []
    found: list[Theorem] = []
    for n in counters(problem.prover, both(problem.form, *(f.conclusion for f in problem.knowledge.ground)))[
        :1
    ]:
        found += _monotone(problem, n)
        for step in steps:
            found += [*_unrolled(problem, step, n), *_summed(problem, step.theorem, n)]
    return problem.prepared([*found, *shifts(problem.atoms(found), problem.knowledge)])
