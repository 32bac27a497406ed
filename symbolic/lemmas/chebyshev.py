"""Ridge regression by the transformer that runs Chebyshev's iteration."""

from fractions import Fraction

from symbolic.constructions.chebyshev import CHEBYSHEV
from symbolic.constructions.parts import B_w, B_x, eps
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Network,
    every_natural,
    lemma,
    norm2,
)
from symbolic.language.expressions import lift
from symbolic.lemmas.chebyshev_rate import (
    chebyshev_coefficients,
    chebyshev_numbers,
    chebyshev_rate,
    coefficients_are_defined,
    momentum,
)
from symbolic.lemmas.gd_optimal import best_rate_range
from symbolic.lemmas.hyperbolic import chebyshev_step_count, count_is_defined
from symbolic.lemmas.ridge import bounded_problem, claim_accuracy, prompt, shares
from symbolic.lemmas.ridge_iterates import conclude, near_the_minimiser
from symbolic.lemmas.ridge_problem import ridge_gradient
from symbolic.lemmas.scaling import divided_bound


@lemma
def layers_carry_momentum(c: Context) -> None:
    """While the gate shuts the query out, every token holds Chebyshev's iterate, and the output is its prediction."""
    (N, d), (_, _, lam, *_) = c.sizes("N d"), c.parameters("alpha beta lambda B_x B_y B_w eps")
    x, y, net = c.data("x", N + 1, d), c.data("y", N), CHEBYSHEV
    H, a, b = prompt(c, net, x, y), net["a"], net["b"]
    w, v = momentum(c, d, lambda w: ridge_gradient(x[:N], y, lam, w), a, b)
    positive = c.assume(every_natural(lambda k: a(k) > 0))
    gated = c.assume(every_natural(lambda k: abs(x[N] @ w(k)) <= net["R"]))
    c.claim(shares(H.after(net["steps"]).w, w(net["steps"])), H.y[N] == x[N] @ w(net["steps"]))

    def held(k: Expr) -> Expr:
        return shares(H.after(k).w, w(k)) & shares(H.after(k).v, v(k))

    def step(k: Expr, hypothesis: Fact) -> None:
        positive(k), gated(k)
        pushed = v(k) - b(k) / a(k) * ridge_gradient(x[:N], y, lam, w(k))
        attended = c.have(shares(H.within(k).v, pushed), by=hypothesis, unfold=[H])
        before, after, velocity = H.after(k), H.after(k + 1), a(k) * H.within(k).v
        fed = c.have((after.w == before.w + velocity) & (after.v == velocity), unfold=[after.w, after.v])
        c.have(held(k + 1), by=[fed, attended, hypothesis], unfold=[w, v])

    c.have(held(lift(0)), unfold=[H, w, v])
    last = c.induct(held, step, unfold=[])(net["steps"])
    c.have(H.y[N] == x[N] @ w(net["steps"]), by=last, unfold=[H])


@lemma
def in_context_ridge_by_chebyshev(c: Context, net: Network = CHEBYSHEV) -> None:
    """With Chebyshev's momentum, about √κ/2·log(B_x·B_w/ε) layers do ridge regression to within ε.

    The count is the least n with T_n(1/ρ) ≥ B_x·B_w/2ε, and one layer more to read out.
    """
    p = bounded_problem(c)
    H, steps, rho = prompt(c, net, p.x, p.y), net["steps"], net["rho"]
    w, _ = momentum(c, p.d, p.gradient, net["a"], net["b"])
    claim_accuracy(c, p, H, net)
    c.claim(shares(H.after(steps).w, w(steps)))
    c.example(eps=Fraction(1, 2))

    c.use(best_rate_range)
    T = c.let("T", chebyshev_numbers(rho))
    rate, large = c.use(chebyshev_rate), c.use(chebyshev_coefficients)[2]
    with c.fix("k", natural=True) as k:
        c.have((1 / T(k) >= 0) & (1 / T(k) <= 1), only=large(k))
        c.use(divided_bound, factor=T(k), small=norm2(w(k) - p.optimum), large=norm2(p.optimum))
        near = c.use(near_the_minimiser, share=1 / T(k), query=p.x[p.N], w=w(k), by=rate(k))
        c.have(abs(p.x[p.N] @ w(k)) <= net["R"], unfold=[])
    held = c.use(layers_carry_momentum)[0]
    c.use(chebyshev_step_count, n=steps)
    c.have(B_x * B_w / 2 / T(steps) <= eps, unfold=[T])
    conclude(c, p, H, net, near, held)
    count_is_defined(c, rho, net["middle"])
    c.use(coefficients_are_defined)
