"""Compare sums term by term, with the stronger tactics on each term. What stands outside is shared out by weights."""

from collections.abc import Iterator
from dataclasses import replace

from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal
from certificates.logic.notation import ONE, ZERO, is_index, lam, plus, times, total
from certificates.logic.terms import REAL, Term, abstract, make, subterms
from symbolic.tactics.index import landmarks
from symbolic.tactics.problem import Problem, problems
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import assume
from symbolic.tactics.sides import gap_of
from symbolic.tactics.summing import sum_over

MAX_DEPTH = 2
MAX_WEIGHTS = 3


def _spread(term: Term, size: Term, index: Term) -> tuple[list[Term], list[Term]]:
    """(f, c), such that the term is Σ_{index < size} of the f, plus the c."""
    if term.op == "sum" and normal(term.args[0]) is size:
        return [term.args[1](index)], []
    if term.op == "add":
        parts = [_spread(arg, size, index) for arg in term.args]
        return [f for inside, _ in parts for f in inside], [c for _, outside in parts for c in outside]
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].data in (2, 3, 4):
        term = term.args[0] * term.args[0] ** (term.args[1].data - 1)
    for position, factor in reversed(list(enumerate(term.args if term.op == "mul" else ()))):
        inside, outside = _spread(factor, size, index)
        if inside:
            others = [*term.args[:position], *term.args[position + 1 :]]
            return [times(*others, f) for f in inside], [times(*others, c) for c in outside]
    return [], [term]


def _weights(problem: Problem, size: Term) -> Iterator[Term]:
    """Summands whose sum is positive. The constant 1 is the first."""
    formulas = [problem.form, *(normal(fact.conclusion) for fact in problem.facts)]
    sums = (p for p in subterms(*formulas) if p.op == "sum" and not p.loose and p.args[0] is size)
    constant = abstract(problem.session.variable(), ONE)
    if problem.knowledge.quickly(size >= 1):
        yield constant
    others = [atom for atom in sums if atom.args[1] is not constant][: 2 * MAX_WEIGHTS]
    weights = [atom.args[1] for atom in others if problem.knowledge.quickly(atom > 0)]
    if len(weights) > 1:
        yield lam(lambda i: plus(*(weight(i) for weight in weights[:MAX_WEIGHTS])))
    yield from weights


def term_by_term(prover: Prover, goal: Term) -> Theorem | None:
    if prover.depth >= MAX_DEPTH:
        return None
    inner, i = replace(prover, depth=prover.depth + 1).fixing(REAL, "ijm")
    tried = set()
    for problem in problems(prover, goal):
        for op, gap in filter(None, (gap_of(goal), gap_of(normal(problem.form)))):
            for size in dict.fromkeys(normal(part.args[0]) for part in landmarks(gap) if part.op == "sum"):
                inside, outside = (plus(*parts) for parts in _spread(gap, size, i))
                summands = (
                    [inside]
                    if normal(outside) is ZERO
                    else (_mass(size, w) * inside + w(i) * outside for w in _weights(problem, size))
                )
                for claim in (make(op, 0, summand) for summand in summands):
                    if normal(claim) in tried:
                        continue
                    tried.add(normal(claim))
                    if each := inner.citing(assume(is_index(i, size))).attempt(claim):
                        whole = sum_over(each, i, size, problem.knowledge)
                        if found := problem.decide(problem.prepared([whole]), 2):
                            return found
    return None


def _mass(size: Term, weight: Term) -> Term:
    return size if weight(ZERO) is ONE and not weight.free else total(size, weight)
