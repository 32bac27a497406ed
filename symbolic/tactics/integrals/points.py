"""An arbitrary point of a measure. What is proved there holds almost everywhere."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from certificates.logic.kernel import Theorem
from certificates.logic.notation import TRUE, lam
from certificates.logic.notions import almost_everywhere, probability
from certificates.logic.terms import REAL, Term, abstract, function
from symbolic.tactics.integrals.sites import Site, folded, for_each
from symbolic.tactics.rules import axiom, discharge, generalize, right_side


@dataclass(frozen=True)
class Point:
    site: Site
    term: Term
    everywhere: Callable[[Term, Theorem], Theorem]
    """From a predicate and its proof at the point, to the fact that it holds almost everywhere."""
    laws: tuple[Theorem, ...] = ()
    """For a measure that is not built from another, the facts that it is a probability measure."""
    atom: tuple[Term, Term] | None = None
    """For a discrete measure, the point's index and the number of points."""


def point_of(site: Site, mu: Term) -> Point:
    if unfolding := site.unfolding(mu):
        inner = point_of(site, right_side(unfolding))

        def by_definition(holds: Term, proof: Theorem) -> Theorem:
            return folded(inner.everywhere(holds, proof), lambda nu: almost_everywhere(nu, holds), unfolding)

        return replace(inner, everywhere=by_definition, laws=())
    if mu.op == "counting":
        return _index(site, mu.args[0])
    return _carried(site, mu) if mu.op in ("push", "weighted") else _of_support(site, mu)


def _index(site: Site, size: Term) -> Point:
    inside, i = site.below(size, varies=True)

    def everywhere(holds: Term, proof: Theorem) -> Theorem:
        return site.law("at_each_index", size, holds, given=(for_each(i, size, proof),))

    return Point(inside, i, everywhere, atom=(i, size))


def _carried(site: Site, mu: Term) -> Point:
    base, change = mu.args
    inner, sort = point_of(site, base), base.sort[1]
    weight, place = (lam(lambda _: 1, sort), change) if mu.op == "push" else (change, lam(lambda y: y, sort))

    def everywhere(holds: Term, proof: Theorem) -> Theorem:
        f = site.prover.session.variable(function(mu.sort[1], REAL))
        integrals = generalize([f], axiom(f"integral_{mu.op}", base, change, f))
        given = integrals, inner.everywhere(lam(lambda y: holds(place(y)), sort), proof)
        return site.law(
            "carried_along", base, mu, weight, place, holds, given=given, sorts=(sort, mu.sort[1])
        )

    return Point(inner.site, place(inner.term), everywhere, atom=inner.atom)


def _of_support(site: Site, mu: Term) -> Point:
    sort = mu.sort[1]
    laws = site.facts_like(probability(mu, lam(lambda _: TRUE, sort)), places=1)
    inside, y = site.inside(sort, lambda y: [law.conclusion.args[1](y) for law in laws], varies=True)

    def everywhere(holds: Term, proof: Theorem) -> Theorem:
        used = []
        for law in laws:
            if (guard := law.conclusion.args[1](y)) in proof.assumptions:
                used.append((law, holds))
                proof = discharge(guard, proof)
                holds = abstract(y, proof.conclusion)
        found = site.law("at_each_point", mu, holds, given=(generalize([y], proof),), sorts=(sort,))
        for law, holds in reversed(used):
            support = law.conclusion.args[1]
            found = site.law("on_the_support", mu, support, holds, given=(law, found), sorts=(sort,))
        return found

    return Point(inside, y, everywhere, tuple(laws))


def simpler(site: Site, integral: Term) -> Theorem | None:
    """⊢ the integral = one against the measure that its own is built from, or a sum."""
    mu, integrand = integral.args
    if mu.op in ("counting", "weighted", "push"):
        return axiom(f"integral_{mu.op}", *mu.args, integrand)
    return site.unfolding(mu, within=integral)
