"""Continuity on P(Ω) × Ω, shown by following the way in which a formula is built."""

import itertools
from functools import cache, partial, reduce

from certificates.logic.citations import topology
from certificates.logic.citations.measures import MEASURE
from certificates.logic.kernel import Theorem, step
from certificates.logic.spaces import whole
from certificates.logic.terms import VECTOR, Term, abstract, fresh
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Measures,
    Reals,
    Sum,
    every,
    identical,
    implies,
    lemma,
)
from symbolic.language.expressions import Value, lift
from symbolic.language.functions import Body, use_notion
from symbolic.lemmas.in_context_maps import dimension, token_set, weakly_continuous
from symbolic.tactics import rules

_KERNELS = whole(topology.KERNEL)


def jointly_continuous(f: Value, Omega: Expr) -> Expr:
    return use_notion(topology.jointly_continuous, f, Omega, dimension(Omega))


@lemma
def finite_sums_are_continuous(c: Context) -> None:
    """A finite sum of continuous functions is continuous."""
    n, d = c.size("n", min=0), c.parameter("d")
    Omega, f = token_set(c, d), c.data("f", Maps(Reals(), _KERNELS))
    each = c.assume(every(n, lambda i: jointly_continuous(f(i), Omega)))
    spaces = [whole(sort) for sort in (MEASURE, VECTOR, VECTOR)]

    def first(k: Value, last: Body = lambda *_: 0) -> Expr:
        return Lambda(lambda *at: Sum(k, lambda i: f(i, *at)) + last(*at), *spaces)

    def is_continuous(g: Expr) -> Expr:
        return jointly_continuous(g, Omega)

    c.claim(is_continuous(first(n)))
    zero = c.cite("continuous_coordinates", Omega, d, 0)[0]
    c.carry(zero, is_continuous, c.have(identical(Lambda(lambda *_: 0, *spaces), first(0))))

    def one_more(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= n):
            added = c.cite("continuous_operations", Omega, d, first(k), f(k), by=[hypothesis(), each(k)])[0]
            c.carry(added, is_continuous, c.have(identical(first(k, f(k)), first(k + 1))))

    c.induct(lambda k: implies(k <= n, is_continuous(first(k))), one_more)(n)


def prove_continuous(c: Context, f: Body, Omega: Expr) -> Fact:
    """f(μ, x) is continuous on P(Ω) × Ω.

    It may be built by arithmetic, exp, sums and integrals against μ, from coordinates and from functions whose
    `jointly_continuous` is at hand. That its denominators are not zero must be at hand too.
    """
    d, (mu, x, y) = dimension(Omega), (fresh(sort) for sort in (MEASURE, VECTOR, VECTOR))

    def kernel(body: Term) -> Term:
        return abstract(mu, abstract(x, abstract(y, body)))

    def cited(name: str, *terms: Term) -> Theorem:
        return step("cite", [c.term(Omega), c.term(d), *terms], name=name)

    def granted(conditional: Theorem) -> Theorem:
        return rules.detach(conditional, c.prover(unfold=[]).prove(conditional.conclusion.args[0]))

    def part(conjunction: Theorem, position: int) -> Theorem:
        return rules.logic(conjunction.conclusion.args[position], conjunction)

    def operation(name: str, first: Theorem, second: Theorem) -> Theorem:
        laws = cited("continuous_operations", first.conclusion.args[0], second.conclusion.args[0])
        return part(rules.detach(laws, first, second), ("add", "mul", "exp", "inv").index(name))

    @cache
    def follow(body: Term) -> Theorem:
        if body.free.isdisjoint((mu, x, y)):
            return part(cited("continuous_coordinates", body), 0)
        if body.op == "app" and body.args[0] in (x, y):
            return part(granted(part(cited("continuous_coordinates", body.args[1]), 1)), body.args[0] is y)
        if body.op in ("add", "mul"):
            return reduce(partial(operation, body.op), map(follow, body.args))
        if body.op in ("exp", "inv"):
            result = operation(body.op, follow(body.args[0]), follow(body.args[0]))
            return result if body.op == "exp" else granted(result)
        if body.op == "integral" and body.args[0] is mu and y not in body.free:
            integrand = follow(body.args[1](y))
            law = cited("continuous_integral", integrand.conclusion.args[0])
            return rules.detach(law, c.prover(unfold=[]).prove(law.conclusion.args[0].args[0]), integrand)
        if body.op == "sum":
            with c.fix(f"i{next(indices)}", below=body.args[0]) as i:
                c.record(follow(body.args[1](i.term)))
            terms = Lambda(lambda j: kernel(body.args[1](j.term)))
            return c.use(finite_sums_are_continuous, n=body.args[0], d=d, Omega=Omega, f=terms).theorem
        return c.prover(unfold=[]).prove(jointly_continuous(kernel(body), Omega).term)

    points, indices = Omega.space.parts[0], itertools.count()
    c.record(follow(lift(f(Expr(mu, Measures(points)), Expr(x, points))).term))
    return c.by_definition(weakly_continuous(f, Omega))
