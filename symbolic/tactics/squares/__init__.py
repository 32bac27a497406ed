"""Sums of squares, with the Gram method for vectors of any dimension. It needs no rule of its own in the kernel.

`gathering` instantiates the facts, and `problem` prepares them. `relaxation` proposes products and squares, `faces`
finds exact weights under which they contradict the goal's denial, and `search` has the kernel add them up.
"""

from certificates.logic.definitions import reach
from certificates.logic.kernel import Theorem
from certificates.logic.terms import VECTOR, Term, function, subterms
from symbolic.tactics.prover import Prover

MAX_EARLIER_STEPS = 1
"""In a longer outline the steps are small, and the basic tactic is quicker."""


def prove(prover: Prover, goal: Term) -> Theorem | None:
    from symbolic.tactics.squares import search

    return search.prove(prover, goal)


def suits(prover: Prover, goal: Term) -> bool:
    """Whether the goal looks like the rate of a method: an inequality, with no hint, about an unknown map's values."""
    if goal.op not in ("le", "lt") or prover.cited or prover.unfold is not None:
        return False
    if sum(fact.rule != "assume" for fact in prover.ambient) > MAX_EARLIER_STEPS:
        return False
    names = reach([goal], [(equation,) for equation in prover.definitions])
    maps = {name for name in names if name.sort == function(VECTOR, VECTOR)}
    maps -= {equation.name for equation in prover.definitions}
    facts = (fact.conclusion for fact in prover.ambient if not maps.isdisjoint(fact.conclusion.free))
    return any(part.op == "sum" for part in subterms(*facts))
