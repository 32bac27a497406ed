"""Transformers of Theorem 7's kind that run FISTA, with the step counts that its two rates give."""

from fractions import Fraction

from symbolic.constructions import fista
from symbolic.constructions.parts import B_w, alpha, beta, eps
from symbolic.counts import Rate
from symbolic.language import Context, Expr, Fact, Network, exp, lemma, log, norm2, sqrt
from symbolic.language.context import Output
from symbolic.language.expressions import symbol
from symbolic.lemmas.fista_rates import Iterates, fista_iterates, fista_rate, strongly_convex_fista_rate
from symbolic.lemmas.lasso import (
    EXAMPLE,
    OTHER_CONSTANTS,
    bounded_lasso,
    claim_accuracy,
    divided,
    prove_gated,
)
from symbolic.lemmas.lasso_layer import prove_step
from symbolic.lemmas.lasso_problem import Lasso, curved_by
from symbolic.lemmas.ridge import prompt, shares
from symbolic.lemmas.vectors import power_of_exp

_G, _rho = symbol("G"), symbol("rho")
CONVEX_RATE = Rate((lambda n: beta * B_w**2 / (2 * (n + 1) ** 2),), target=eps)
STRONGLY_CONVEX_RATE = Rate((lambda n: _G * _rho**n,), target=eps)
"""G is `fista.first_gap`, and ρ is 1 − 1/q."""


@lemma
def fista_step_count(c: Context, fewer: int = 0) -> None:
    """The step count that SymPy derives from FISTA's rate suffices.

    The weights have it under one root, which keeps it rational wherever it is a whole number.
    """
    n, _ = c.size("n", min=0), c.parameters("beta B_w eps")
    c.assume(beta > 0, B_w > 0, eps > 0, n + fewer >= fista.CONVEX_COUNT)
    c.claim(CONVEX_RATE.solved == fista.CONVEX_COUNT, CONVEX_RATE.bounds[0](n) <= eps)
    c.example(n=1 - fewer, beta=8, B_w=1, eps=1)

    ratio = beta / (2 * eps)
    c.have(ratio > 0)
    c.use(square_monotone, a=B_w * sqrt(ratio), b=n + 1)
    c.have(B_w**2 * ratio <= (n + 1) ** 2)
    c.have(beta * B_w**2 <= 2 * eps * (n + 1) ** 2)
    c.use(divided, weight=2 * (n + 1) ** 2, gap=-eps, bound=-beta * B_w**2)
    c.use(roots_gathered, two=sqrt(2), top=sqrt(beta), bottom=sqrt(eps), whole=sqrt(ratio))


@lemma
def roots_gathered(c: Context) -> None:
    """√2·√β/2√ε is √(β/2ε)."""
    two, top, bottom, whole, *_ = c.parameters("two top bottom whole beta eps B_w")
    c.assume(eps > 0, two >= 0, top >= 0, bottom >= 0, whole >= 0)
    c.assume(two**2 == 2, top**2 == beta, bottom**2 == eps, whole**2 == beta / (2 * eps))
    c.claim(B_w * two * top / (2 * bottom) == B_w * whole)
    c.have((2 * bottom * whole) ** 2 == 2 * beta)
    c.use(equal_roots, a=two * top, b=2 * bottom * whole)
    c.have(bottom > 0)
    c.have(two * top / (2 * bottom) == whole)


@lemma
def square_monotone(c: Context) -> None:
    """Squares keep the order of non-negative numbers."""
    a, b = c.parameters("a b")
    c.assume(a >= 0, a <= b)
    c.claim(a**2 <= b**2)


@lemma
def equal_roots(c: Context) -> None:
    """Non-negative numbers with one square are equal."""
    a, b = c.parameters("a b")
    c.assume(a >= 0, b >= 0, a**2 == b**2)
    c.claim(a == b)


@lemma
def strongly_convex_fista_step_count(c: Context, fewer: int = 0) -> None:
    """The step count that SymPy derives from FISTA's geometric rate suffices."""
    n, (G, rho, _) = c.size("n", min=0), c.parameters("G rho eps")
    c.assume(G > 0, rho > 0, rho < 1, eps > 0, n + fewer >= STRONGLY_CONVEX_RATE.solved)
    c.claim(STRONGLY_CONVEX_RATE.bounds[0](n) <= eps)
    c.example(n=2 - fewer, G=3, rho=Fraction(1, 2), eps=1)

    c.have((log(rho) < 0) & (eps / G > 0))
    c.have(n * log(rho) <= log(eps / G))
    c.have(exp(n * log(rho)) <= eps / G)
    c.use(power_of_exp, a=log(rho))
    c.have(rho**n <= eps / G)


def _prove_layers(c: Context, p: Lasso, H: Output, net: Network, iterates: Iterates, gated: Fact) -> None:
    """Every token holds the iterate and the one before it, and the last layer reads out."""
    w, previous, u = iterates

    def step(k: Expr, held: Fact) -> None:
        gated(k)
        before = H.after(k)
        c.have(
            shares(H.after(k + 1).p, w(k)), by=held, unfold=[before.p, H.within(k).p, before.one, before.t]
        )
        prove_step(c, H, p.x, p.y, k, start=u(k), result=w(k + 1), by=[held])

    c.have(p.lam / p.beta >= 0, unfold=[])
    held = c.induct(
        lambda k: shares(H.after(k).w, w(k)) & shares(H.after(k).p, previous(k)),
        step,
        unfold=[H, w, previous],
    )
    c.have(H.y[p.N] == p.x[p.N] @ w(net["steps"]), by=held, unfold=[H])


@lemma
def in_context_fista(c: Context, net: Network = fista.CONVEX) -> None:
    """A transformer of ⌈B_w·√(β/2ε)⌉ layers runs FISTA, and does the Lasso to within ε."""
    p = bounded_lasso(c)
    H, steps = prompt(c, net, p.x, p.y), net["steps"]
    w, _, u = iterates = fista_iterates(c, p, fista.rising_momentum)
    claim_accuracy(c, p, H, net, w)
    c.example(**EXAMPLE)
    c.example(**OTHER_CONSTANTS)

    c.have(beta / (2 * eps) > 0, unfold=[])
    c.use(fista_step_count, n=steps)
    c.use(fista_rate, n=steps)
    c.use(quadratic_gap, n=steps, gap=p.gap(w(steps)), size=norm2(p.optimum))
    with c.fix("k", natural=True) as k:
        c.use(fista_rate, n=k)
        gated = prove_gated(c, p, net, u(k), B_w / 2)
    _prove_layers(c, p, H, net, iterates, gated)


@lemma
def quadratic_gap(c: Context) -> None:
    """FISTA's rate in terms of B_w."""
    n, (gap, size, *_) = c.size("n", min=0), c.parameters("gap size beta B_w")
    c.assume(beta > 0, size <= (B_w / 2) ** 2, (n + 1) ** 2 * gap <= 2 * beta * size)
    c.claim(gap <= CONVEX_RATE.bounds[0](n))
    c.have(2 * beta * size <= 2 * beta * (B_w / 2) ** 2)
    c.use(divided, weight=2 * (n + 1) ** 2, bound=beta * B_w**2)


@lemma
def in_context_strongly_convex_fista(c: Context, net: Network = fista.STRONGLY_CONVEX) -> None:
    """Where XᵀX/N ⪰ α > 0, a transformer of about √(β/α)·log(βB_w²/8ε) layers does the Lasso to within ε."""
    p = bounded_lasso(c)
    c.parameter(alpha)
    c.assume(alpha > 0)
    curved = c.assume(curved_by(p, alpha))
    H, steps, q = prompt(c, net, p.x, p.y), net["steps"], net["q"]
    w, _, u = iterates = fista_iterates(c, p, lambda _: fista.constant_momentum(q))
    claim_accuracy(c, p, H, net, w)
    with c.example(**EXAMPLE, alpha=Fraction(1, 2)), c.fix("v", p.d) as v:
        c.have(p.loss(p.optimum) <= p.loss(v), by=(v[0] - 1) ** 2 >= 0, unfold=[p.loss])
    c.example(**OTHER_CONSTANTS, alpha=Fraction(1, 3))
    c.example(y=0, w_lasso=0)

    c.use(count_is_defined, q=q)
    c.have(beta / alpha > 0, unfold=[])
    c.use(root_of_condition_number, q=q)
    with c.fix("v", p.d) as v:
        c.chain(beta / q**2 * norm2(v) <= alpha * norm2(v), curved(v), unfold=[])
    with c.fix("k", natural=True) as k:
        c.use(strongly_convex_fista_rate, n=k)
        c.use(radius_in_B_w, size=norm2(p.optimum))
        gated = prove_gated(c, p, net, u(k), (q + 1) * B_w / 2)
    _prove_layers(c, p, H, net, iterates, gated)
    c.use(strongly_convex_fista_rate, n=steps)
    c.use(geometric_gap, n=steps, gap=p.gap(w(steps)), size=norm2(p.optimum))


@lemma
def count_is_defined(c: Context) -> None:
    """The signs that the strongly convex schedule's formulas need."""
    q, *_ = c.parameters("q beta B_w eps")
    G, rho = fista.first_gap(q), 1 - 1 / q
    c.assume(q >= 2, beta > 0, B_w > 0, eps > 0)
    c.claim(q >= 2, q**2 > 0, rho > 0, rho < 1, log(rho) < 0, G > 0, eps / G > 0)
    c.have((rho > 0) & (rho < 1) & (G > 0))


@lemma
def root_of_condition_number(c: Context) -> None:
    """A q that is at least √(β/α) has β/q² ≤ α."""
    q, *_ = c.parameters("q alpha beta")
    c.assume(alpha > 0, beta > 0, q >= 2, q >= sqrt(beta / alpha))
    c.claim(beta / q**2 <= alpha)
    c.have(beta / alpha > 0)
    c.use(square_monotone, a=sqrt(beta / alpha), b=q)
    c.have(beta <= alpha * q**2)


@lemma
def radius_in_B_w(c: Context) -> None:
    """The radius in the geometric rate is at most (q + 1)·B_w/2."""
    q, size, _ = c.parameters("q size B_w")
    c.assume(q >= 2, B_w > 0, size <= (B_w / 2) ** 2)
    c.claim((q**2 + 1) * size <= ((q + 1) * B_w / 2) ** 2, (q + 1) * B_w / 2 >= 0)
    c.have((q**2 + 1) * size <= (q**2 + 1) * (B_w / 2) ** 2)


@lemma
def geometric_gap(c: Context) -> None:
    """The geometric rate, after enough steps, leaves a gap of at most ε."""
    n, (q, gap, size, *_) = c.size("n", min=0), c.parameters("q gap size beta B_w eps")
    G, rho = fista.first_gap(q), 1 - 1 / q
    c.assume(q >= 2, beta > 0, B_w > 0, eps > 0, size <= (B_w / 2) ** 2, n >= log(eps / G) / log(rho))
    c.assume(q**2 * gap <= rho**n * (beta / 2 * ((q**2 + 1) * size)))
    c.claim(gap <= eps)
    c.use(count_is_defined)
    c.use(strongly_convex_fista_step_count, G=G, rho=rho)
    c.use(geometric_gap_in_B_w, decay=rho**n)


@lemma
def geometric_gap_in_B_w(c: Context) -> None:
    """The geometric rate in terms of B_w."""
    q, decay, gap, size, *_ = c.parameters("q decay gap size beta B_w")
    factor = decay * beta * (q**2 + 1) / 2
    c.assume(q >= 2, beta > 0, decay >= 0, size <= (B_w / 2) ** 2, q**2 * gap <= factor * size)
    c.claim(gap <= fista.first_gap(q) * decay)
    c.have(factor * size <= factor * (B_w / 2) ** 2)
    c.use(divided, weight=q**2, bound=factor * (B_w / 2) ** 2)
