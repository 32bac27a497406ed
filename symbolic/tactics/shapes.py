"""A map takes equal values at arrays that have equal entries."""

from dataclasses import replace

from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal
from certificates.logic.notions import well_shaped
from certificates.logic.terms import Term
from symbolic.tactics.facts import clauses, occurrences
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import axiom, detach, logic, right_side


def by_equal_arguments(prover: Prover, goal: Term) -> Theorem | None:
    members = [fact for fact in prover.knowledge.ground if fact.conclusion.data == well_shaped.name]
    if not members:
        return None
    found = []
    seen = occurrences(normal(goal), *(normal(fact.conclusion) for fact in prover.knowledge.about(goal)))
    for fact in members:
        unfolding = axiom("unfold", fact.conclusion)
        meaning = logic(right_side(unfolding), fact, unfolding)
        for clause in clauses(meaning, prover.session):
            for values in clause.matches(seen) if clause.guard is not None else ():
                instance = clause.instance(values)
                if normal(instance.conclusion.args[1]).args and (
                    alike := prover.attempt(instance.conclusion.args[0])
                ):
                    found.append(detach(instance, alike))
    return replace(prover, ambient=(*found, *prover.ambient)).prove(goal) if found else None
