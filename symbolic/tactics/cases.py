"""Split on the condition that settles an abs, relu, max, min or indicator, or on the sign of a denominator."""

from collections.abc import Iterator

from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal
from certificates.logic.notation import negation
from certificates.logic.terms import Term, subterms
from symbolic.tactics.problem import Problem, problem_of
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import assume, discharge, logic

MAX_SPLITS = 4


def _conditions(problem: Problem) -> Iterator[Term]:
    parts = [part for part in subterms(normal(problem.form)) if not part.loose]
    for part in sorted(parts, key=lambda part: part.depth):
        if part.op in ("abs", "relu"):
            yield part.args[0] >= 0
        elif part.op in ("max", "min"):
            yield part.args[0] <= part.args[1]
        elif part.op == "indicator":
            yield part.args[0]
    for fact in problem.facts:
        if fact.conclusion.op == "or" and fact.conclusion.args and fact.conclusion.free & problem.goal.free:
            yield from fact.conclusion.args[:-1]
    stated = subterms(*(normal(fact.conclusion) for fact in problem.facts))
    yield from (part.args[0] > 0 for part in (*parts, *stated) if part.op == "inv" and not part.loose)


def by_cases(prover: Prover, goal: Term, splits: int = MAX_SPLITS) -> Theorem | None:
    problem = problem_of(prover, goal)
    for condition in _conditions(problem) if splits else ():
        sides = condition, negation(condition)
        if not any(map(problem.knowledge.quickly, sides)):
            proofs = []
            for side in sides:
                inner = prover.citing(assume(side))
                found = problem_of(inner, goal).decide([], 1) or by_cases(inner, goal, splits - 1)
                if found is None:
                    return None
                proofs.append(discharge(side, found))
            return logic(goal, *proofs)
    return prover.attempt(goal) if splits < MAX_SPLITS else None
