"""A function is integrable if it is bounded almost everywhere, or dominated by those that are assumed to be."""

from functools import reduce

from certificates.logic.kernel import Theorem
from certificates.logic.normal import factors_of, normal
from certificates.logic.notation import ONE, absolute, lam, times
from certificates.logic.notions import integrable
from certificates.logic.terms import Term, abstract, make
from symbolic.tactics.arithmetic import entail
from symbolic.tactics.integrals.bounds import attempt, ceiling_of, operands, size, size_of
from symbolic.tactics.integrals.leaves import entries
from symbolic.tactics.integrals.points import point_of
from symbolic.tactics.integrals.sites import Site, for_each
from symbolic.tactics.rules import axiom, logic, right_side
from symbolic.tactics.session import Stuck


def is_integrable(site: Site, mu: Term, f: Term) -> Theorem:
    return logic(integrable(mu, f), _Integrals(site, mu).of_function(f))


class _Integrals:
    """Its methods take an integrand's value at one arbitrary point."""

    def __init__(self, site: Site, mu: Term) -> None:
        self._site, self._mu, self._point = site, mu, point_of(site, mu)
        self._one = logic(self._goal(ONE), axiom("unfold", self._goal(ONE)))

    def _function(self, value: Term) -> Term:
        y = self._point.term
        return abstract(y if y.op == "var" else self._site.prover.session.variable(y.sort), value)

    def _goal(self, value: Term) -> Term:
        return integrable(self._mu, self._function(value))

    def _law(self, name: str, *values: Term, given: tuple[Theorem, ...]) -> Theorem:
        return self._site.law(name, self._mu, *values, given=given, sorts=self._mu.sort[1:])

    def _dominated(self, f: Term, larger: Theorem, factor: Term, pointwise: Theorem) -> Theorem:
        """`pointwise` shows that |f| ≤ factor·|g| at the point, where `larger` says that g is integrable."""
        g, z = larger.conclusion.args[1], self._site.prover.session.variable(self._mu.sort[1])
        below = self._point.everywhere(abstract(z, absolute(f(z)) <= factor * absolute(g(z))), pointwise)
        return self._law("dominated", f, g, factor, given=(larger, below))

    def of_function(self, f: Term) -> Theorem:
        point = self._point
        value = f(point.term)
        if point.atom is not None:
            i, count = point.atom
            sized = point.site.law("size_among_finitely_many", count, abstract(i, value), i)
        elif point.term.op == "var" and any(
            clause.body.op == "notion" and clause.body.data == integrable.name
            for clause in self._site.prover.knowledge.clauses
        ):
            return self._of(value)
        else:
            sized = size(point.site, value)
        return self._dominated(f, self._one, ceiling_of(sized), sized)

    def _of(self, value: Term) -> Theorem:
        inside, op = self._point.site, value.op
        if assumed := self._site.facts_like(self._goal(value), places=2):
            return assumed[0]
        if sized := attempt(size, inside, value):
            return self._dominated(self._function(value), self._one, ceiling_of(sized), sized)
        if equation := inside.unfolding(value):
            return self._among(value, [right_side(equation)], equation)
        if found := self._below_assumed(value):
            return found
        if op in ("add", "max", "min", "abs", "relu"):
            return self._among(value, list(value.args))
        if op == "sum" and not inside.varies(value.args[0]):
            return self._of_sum(*value.args)
        factors = operands("mul", value)
        sizes = [attempt(size, inside, factor) for factor in factors]
        rest = [factor for factor, sized in zip(factors, sizes, strict=True) if sized is None]
        if len(rest) < len(factors):
            own = logic(absolute(times(*rest)) <= absolute(times(*rest)))
            bounded = reduce(lambda a, b: size_of(inside, "mul", a, b), filter(None, sizes))
            scaled = size_of(inside, "mul", bounded, own)
            return self._dominated(self._function(value), self._of(times(*rest)), ceiling_of(bounded), scaled)
        if normal(value) is not value:
            return self._of(normal(value))
        rest = factors_of(value)
        total = next((factor for factor in rest if factor.op == "sum"), None)
        if total is not None and len(rest) > 1:
            rest.remove(total)
            return self._of(make("sum", total.args[0], lam(lambda i: times(total.args[1](i), *rest))))
        if len(rest) == 2:
            return self._among(value, [factor**2 for factor in rest], inside.law("size_by_squares", *rest))
        raise Stuck(self._goal(value))

    def _together(self, first: Theorem, second: Theorem) -> Theorem:
        functions = (each.conclusion.args[1] for each in (first, second))
        return self._law("sizes_are_integrable", *functions, given=(first, second))

    def _within(self, value: Term, larger: Theorem, facts: list[Theorem]) -> Theorem | None:
        goal = absolute(value) <= absolute(larger.conclusion.args[1](self._point.term))
        found = entail(goal, facts, self._site.prover.session, rounds=0)
        return found and self._dominated(self._function(value), larger, ONE, found)

    def _among(self, value: Term, parts: list[Term], *facts: Theorem) -> Theorem:
        """Its size is at most the sum of the parts' sizes."""
        if len(parts) > 2:
            parts = [parts[0], make("add", *parts[1:])]
        if (found := self._within(value, reduce(self._together, map(self._of, parts)), [*facts])) is None:
            raise Stuck(self._goal(value))
        return found

    def _below_assumed(self, value: Term) -> Theorem | None:
        """A coordinate, say, where the squared norm is integrable."""
        point = self._point
        for assumed in self._site.facts_like(self._goal(value), places=1) if value.op != "add" else ():
            facts = [*entries(point.site, value, [assumed.conclusion.args[1](point.term)])]
            if facts and (found := self._within(value, self._together(self._one, assumed), facts)):
                return found
        return None

    def _of_sum(self, count: Term, summand: Term) -> Theorem:
        inside, i = self._site.below(count)
        term = self._function(summand(i))
        each = for_each(i, count, is_integrable(inside, self._mu, term))
        return self._law("sum_is_integrable", count, abstract(i, term), given=(each,))
