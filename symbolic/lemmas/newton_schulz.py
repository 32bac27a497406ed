"""Ridge regression by the transformer that runs the scaled Newton-Schulz iteration."""

from collections.abc import Callable
from fractions import Fraction

from symbolic.constructions import newton_schulz
from symbolic.constructions.newton_schulz import NEWTON_SCHULZ
from symbolic.constructions.parts import B_w, B_x, N, alpha, beta, d, eps, lam
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Network,
    all_of,
    every,
    implies,
    lemma,
    norm2,
)
from symbolic.language.context import Output
from symbolic.language.expressions import Value
from symbolic.lemmas.newton_schulz_rate import (
    Iterate,
    newton_schulz_prediction,
    newton_schulz_start,
    newton_schulz_step,
)
from symbolic.lemmas.newton_schulz_schedule import EXACT_SCHEDULE, TOTAL, any_schedule
from symbolic.lemmas.ridge import prompt
from symbolic.lemmas.ridge_problem import SMALL_CASE, ridge_problem
from symbolic.library.vectors import inner_product_bound


def _run(
    c: Context, net: Network, x: Expr, y: Expr, e: Expr, r: Expr
) -> tuple[Output, Callable[[Value], Iterate]]:
    """The pass, and the iterate that its tokens hold after k layers."""
    H, s, m = prompt(c, net, x, y), net["s"], net["m"]
    return H, lambda k: Iterate(x, x + H.after(k).g, x[N] + H.after(k).z[N], e[k], r[k], s(k), m(k))


@lemma
def layer_squares_the_residual(c: Context) -> None:
    """While the gate shuts the query out, a layer is a step of the iteration."""
    c.sizes("N d")
    k, _ = c.sizes("k steps", min=0)
    c.parameters("alpha beta lambda B_x")
    _, e = c.parameter(newton_schulz.a), c.parameter(newton_schulz.e)
    x, y = c.data("x", N + 1, d), c.data("y", N)
    H, at = _run(c, NEWTON_SCHULZ, x, y, e, e)
    old, new = at(k), at(k + 1)
    short = c.assume(every(N, lambda j: norm2(old.G[j]) <= B_x**2))
    c.assume(B_x > 0, norm2(old.z) <= B_x**2, norm2(x[N]) <= B_x**2)
    c.claim(every(N, lambda j: new.G[j] == old.G[j] - old.K @ old.G[j] / (2 * old.e)))
    c.claim(new.z == old.z - old.K @ old.z / (1 + old.e))

    with c.fix("j", below=N) as j:
        c.use(inner_product_bound, u=old.G[j], v=x[N], p=B_x, q=B_x, by=short(j))
        c.have(new.G[j] == old.G[j] - old.K @ old.G[j] / (2 * old.e), unfold=[H])
    c.use(inner_product_bound, u=old.z, v=x[N], p=B_x, q=B_x)
    c.have(new.z == old.z - old.K @ old.z / (1 + old.e), unfold=[H])


@lemma
def first_step_size(c: Context) -> None:
    """A schedule starts at the residual of the best fixed step."""
    e, r, *_ = c.parameters("e r alpha beta lambda")
    eta = c.define("eta", 2 / TOTAL)
    c.assume(TOTAL > 0, e == (alpha + beta) / TOTAL, r >= (beta - alpha) / TOTAL)
    c.claim(eta * TOTAL == 2, beta - alpha <= r * TOTAL, e == 1 - eta * lam)


@lemma
def in_context_ridge_by_newton_schulz(c: Context, net: Network = NEWTON_SCHULZ) -> None:
    """On any schedule that meets its inequalities, Newton-Schulz layers do ridge regression to within ε."""
    p = ridge_problem(c)
    c.parameters("B_x B_y B_w eps")  # Theorem 5's constants. No weight here depends on B_y.
    steps, a, e, r, stepwise = any_schedule(c)
    c.assume(B_x > 0, B_w > 0, norm2(p.optimum) <= (B_w / 2) ** 2)
    short = c.assume(every(N + 1, lambda i: norm2(p.x[i]) <= B_x**2))
    H, at = _run(c, net, p.x, p.y, e, r)
    c.claim(abs(H.y[N] - p.x[N] @ p.optimum) <= eps)
    c.example(**SMALL_CASE, **EXACT_SCHEDULE, B_x=1, B_y=2, B_w=2, eps=Fraction(1, 100))
    rates = [Fraction(1, 4), Fraction(1, 31)]
    c.example(
        alpha=0, beta=2, lambda_=3, w_ridge=Fraction(1, 2), B_x=2, eps=1, a=Fraction(32, 31), e=rates, r=rates
    )

    eta, s, m = net["eta"], net["s"], net["m"]
    short(N)
    c.use(first_step_size, e=e[0], r=r[0])

    def invariant(k: Expr) -> Expr:
        return implies(k <= steps, all_of(*at(k).invariant))

    with c.suppose(steps >= 0):
        first = at(0)
        c.have((first.G == p.x) & (first.z == p.x[N]) & (s(0) == eta) & (m(0) == eta), unfold=[H, s, m])
        c.use(newton_schulz_start, **first.named())

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            hypothesis(), stepwise(k)
            c.use(layer_squares_the_residual, k=k)
            c.have(
                (s(k + 1) == 2 * a[k] * e[k] * s(k)) & (m(k + 1) == a[k] * (1 + e[k]) * m(k)), unfold=[s, m]
            )
            c.use(newton_schulz_step, a=a[k], **at(k).named(), **at(k + 1).named("_next"))

    last = at(steps)
    c.have(H.y[N] == last.m * (p.y @ (p.x[:N] @ last.z)) / N, unfold=[H])
    c.induct(invariant, step, unfold=[])(steps)
    c.use(newton_schulz_prediction, **last.named())
