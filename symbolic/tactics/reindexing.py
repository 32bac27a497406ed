"""Sums over a shifted or shortened range."""

from collections.abc import Iterable, Iterator

from certificates.logic.kernel import Theorem
from certificates.logic.normal import factors_of, normal, polynomial
from certificates.logic.notation import times
from certificates.logic.terms import REAL, Term, abstract
from symbolic.tactics.facts import places
from symbolic.tactics.positivity import Informed


def prefix_sum(atom: Term, knowledge: Informed) -> Theorem | None:
    """⊢ conditions → a sum against 𝟙[i ≤ m] or 𝟙[i < m] = the sum over the shorter range; likewise for the rest."""
    size, i = atom.args[0], knowledge.session.variable()
    factors = factors_of(atom.args[1](i))
    for mask in (factor for factor in factors if factor.op == "indicator"):
        condition = normal(mask.args[0])
        negated = condition.op == "not"
        comparison = condition.args[0] if negated else condition
        slope = polynomial(comparison.args[1]).get(((i, 1),)) if comparison.op == "le" else None
        if slope not in (1, -1) or i in (edge := normal(i - slope * comparison.args[1])).free:
            continue
        id = {
            (1, True): "sum-below",
            (-1, False): "sum-up-to",
            (1, False): "sum-from",
            (-1, True): "sum-above",
        }
        rest = abstract(i, times(*(factor for factor in factors if factor is not mask)))
        law = knowledge.library.instance(id[int(slope), negated], size, edge, rest)
        if normal(law.conclusion.args[1].args[0]) is atom:
            return law
    return None


def shifts(atoms: Iterable[Term], knowledge: Informed) -> Iterator[Theorem]:
    """Σ f(i + 1) by Σ f(i) and the two ends, which telescopes; and Σ f(n − 1 − i) by Σ f(i)."""
    i = knowledge.session.variable()
    for atom in (atom for atom in atoms if atom.op == "sum"):
        slopes = {polynomial(a).get(((i, 1),)) for _, a in places(atom.args[1](i)) if a.sort == REAL}
        if -1 in slopes:
            yield from filter(
                None, [knowledge.granted(knowledge.library.instance("sum-reversed", *atom.args))]
            )
        offsets = [
            polynomial(argument).get((), 0)
            for _, argument in places(atom.args[1](i))
            if argument.sort == REAL and polynomial(argument).get(((i, 1),)) == 1
        ]
        if offsets and max(offsets) >= 1:
            earlier = abstract(i, normal(atom.args[1](i - 1)))
            if fact := knowledge.granted(knowledge.library.instance("sum-shift", atom.args[0], earlier)):
                yield fact
