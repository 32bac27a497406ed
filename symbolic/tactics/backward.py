"""Apply a lemma whose conclusion is the goal as it is written, and prove its hypotheses: f(a) ≤ f(b) from a ≤ b."""

from dataclasses import replace

from certificates.logic.kernel import Theorem
from certificates.logic.notation import both
from certificates.logic.terms import Term
from symbolic.tactics.index import Law
from symbolic.tactics.problem import informed
from symbolic.tactics.prover import MAX_NESTING, Prover
from symbolic.tactics.rules import conjuncts, logic
from symbolic.tactics.sampling import plausible


def _instances(prover: Prover, goal: Term) -> list[Theorem]:
    laws: list[Law] = prover.library.concluding(goal)
    prover.session.tick(50 * len(laws))
    return [
        law.at(values)
        for law in laws
        for conclusion in conjuncts(law.conclusion)
        for values in replace(law.matcher, regroups=False)(conclusion, goal, {})
        if len(values) == len(law.names)
    ]


def by_rule(prover: Prover, goal: Term) -> Theorem | None:
    inner = replace(prover, nesting=prover.nesting + 1)
    for instance in _instances(prover, goal) if prover.nesting < MAX_NESTING else ():
        hypotheses, proofs = conjuncts(instance.conclusion.args[0]), []
        for hypothesis in hypotheses if plausible(prover, both(*hypotheses)) else ():
            if (found := informed(prover).quickly(hypothesis) or inner.attempt(hypothesis)) is None:
                break
            proofs.append(found)
        if len(proofs) == len(hypotheses):
            return logic(goal, instance, *proofs)
    return None
