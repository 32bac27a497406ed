"""Theorems 5 and 6 of Zuo's slides: a transformer does in-context ridge regression."""

from fractions import Fraction
from typing import Any

from symbolic.constructions import ridge
from symbolic.constructions.parts import B_w, B_x, B_y, eps
from symbolic.counts import Rate
from symbolic.language import (
    Context,
    Expr,
    Max,
    Min,
    Network,
    array,
    every,
    exp,
    implies,
    indicator,
    lemma,
    log,
    norm2,
    zeros,
)
from symbolic.language.context import Output
from symbolic.language.expressions import symbol
from symbolic.lemmas.ridge_iterates import conclude, near_the_minimiser
from symbolic.lemmas.ridge_problem import (
    SMALL_CASE,
    Ridge,
    gradient_descent_rate,
    ridge_loss,
    ridge_problem,
)
from symbolic.lemmas.vectors import power_at_most_one, power_monotone, power_of_exp


def prompt(c: Context, net: Network, x: Expr, y: Expr, **others: Any) -> Output:
    """Run the network on the examples (x, y) and the query, which is the last row of x."""
    N = y.shape[0]
    is_example = array(N + 1, lambda i: indicator(i < N))
    return c.run(net, x=x, y=array(N + 1, lambda i: is_example[i] * y[i]), one=1, t=is_example, **others)


def shares(slot: Expr, value: Expr) -> Expr:
    """Every token holds this value in the slot."""
    return every(slot.shape[0], lambda i: slot[i] == value)


def _constants(c: Context) -> tuple[Expr, Expr, Expr]:
    """The prompt's x and y, and λ, with every constant of the weights declared."""
    N, d = c.sizes("N d")
    alpha, beta, lam, *_ = c.parameters("alpha beta lambda B_x B_y B_w eps")
    c.assume(lam >= 0, alpha <= beta, alpha + lam > 0, B_x > 0, B_w > 0, eps > 0)
    return c.data("x", N + 1, d), c.data("y", N), lam


@lemma
def gated_heads_take_a_gradient_step(c: Context, net: Network = ridge.PRINTED) -> None:
    """One layer of Theorem 5's transformer is one gradient step on the ridge loss, and changes no other slot."""
    x, y, lam = _constants(c)
    N, w = y.shape[0], c.data("w", x.shape[1])
    H = prompt(c, net, x, y, w=array(N + 1, lambda _: w))
    c.assume(abs(w @ x[N]) <= Max(B_x * B_w, B_y, 1), net["steps"] >= 1)
    gradient = c.grad(lambda v: ridge_loss(x[:N], y, lam, v), w)
    before, after = H.after(0), H.after(1)
    c.claim(shares(after.w, w - net["eta"] * gradient))
    c.claim(after.x == before.x, after.y == before.y, after.one == before.one, after.t == before.t)


@lemma
def read_out_predicts(c: Context, sign: int = 1) -> None:
    """The last layer of Theorem 5's transformer adds ⟨x, w⟩ to each token's y, and changes no other slot."""
    x, y, _ = _constants(c)
    w = c.data("w", x.shape[1])
    H = prompt(c, ridge.PRINTED, x, y)
    before = H.after(0, stage=2)
    c.claim(implies(shares(before.w, w), H.y == before.y + sign * (x @ w)))
    c.claim(H.x == before.x, H.w == before.w, H.one == before.one, H.t == before.t)
    c.example(N=1, d=1, alpha=1, beta=1, lambda_=0, B_x=1, B_y=1, B_w=2, eps=Fraction(1, 2), x=1, y=1, w=1)


def bounded_problem(c: Context) -> Ridge:
    """Theorem 5's hypotheses. Only the query's norm needs a bound."""
    p = ridge_problem(c)
    c.parameters("B_x B_y B_w eps")
    c.assume(B_x > 0, B_w > 0, eps > 0, norm2(p.x[p.N]) <= B_x**2, norm2(p.optimum) <= (B_w / 2) ** 2)
    c.example(**SMALL_CASE, B_x=1, B_y=2, B_w=2, eps=Fraction(1, 2))
    c.example(alpha=0, beta=2, lambda_=3, w_ridge=Fraction(1, 2), B_x=2, B_w=3)
    return p


def claim_accuracy(c: Context, p: Ridge, H: Output, net: Network) -> None:
    """Theorem 5's and Theorem 6's conclusions. The slides clip the prediction; it is within ε either way."""
    exact, R = p.x[p.N] @ p.optimum, net["R"]
    c.claim(abs(H.y[p.N] - exact) <= eps, abs(Max(-R, Min(H.y[p.N], R)) - exact) <= eps)
    c.claim(every(p.N + 1, lambda i: norm2(H.after(net["steps"]).w[i] - p.optimum) <= (eps / B_x) ** 2))


def prove_accuracy(c: Context, p: Ridge, H: Output, net: Network, w: Expr, rho: Expr) -> None:
    """For `ridge.descend`'s layers, given that ρ^steps·B_x·B_w/2 ≤ ε."""
    steps, query = net["steps"], p.x[p.N]
    rate = c.use(gradient_descent_rate, eta=net["eta"], rho=rho, w=w)
    with c.fix("k", natural=True) as k:
        c.use(power_at_most_one, a=rho, n=k)
        near = c.use(near_the_minimiser, share=rho**k, query=query, w=w(k), by=rate(k))
        gated = c.have(abs(query @ w(k)) <= net["R"], unfold=[])
    # Every token holds the iterate, since the gate shuts the query out at every step.
    held = c.induct(lambda k: shares(H.after(k).w, w(k)), lambda k, _: gated(k), unfold=[H, w])
    c.have(H.y[p.N] == query @ w(steps), by=held, unfold=[H])
    conclude(c, p, H, net, near, held)


_kappa = symbol("kappa")
RATE = Rate(
    (
        lambda n: B_x * B_w / 2 * (1 - 1 / _kappa) ** n,
        lambda n: B_x * B_w / 2 * exp(-n / _kappa),
        lambda n: B_x * B_w / 2 * exp(-n / (2 * _kappa)),
    ),
    target=eps,
)
"""The second relaxation gives away the factor 2 that the printed count has to spare."""


@lemma
def ridge_step_count(c: Context, fewer: int = 0) -> None:
    """The step count that SymPy derives from the rate of gradient descent suffices."""
    n, (kappa, *_) = c.size("n", min=0), c.parameters("kappa B_x B_w eps")
    c.assume(kappa >= 1, B_x > 0, B_w > 0, eps > 0, n + fewer >= RATE.solved)
    exact, relaxed, printed = (bound(n) for bound in RATE.bounds)
    c.claim(exact <= relaxed, relaxed <= printed, printed <= eps)
    c.example(n=1 - fewer, kappa=1, B_x=1, B_w=1, eps=Fraction(2, 5))

    c.use(power_monotone, a=1 - 1 / kappa, b=exp(-1 / kappa))
    c.use(power_of_exp, a=-1 / kappa)
    c.have(exp(-n / kappa) <= exp(-n / (2 * kappa)), by=-n / kappa <= -n / (2 * kappa))
    ratio = B_x * B_w / (2 * eps)
    c.have(ratio > 0)
    c.have(log(ratio) <= n / (2 * kappa))
    c.have(exp(-n / (2 * kappa)) * exp(n / (2 * kappa)) == 1)
    c.have(ratio <= exp(n / (2 * kappa)))
    c.have(exp(-n / (2 * kappa)) * ratio <= exp(-n / (2 * kappa)) * exp(n / (2 * kappa)))


@lemma
def in_context_ridge(c: Context, net: Network = ridge.PRINTED) -> None:
    """An attention-only transformer of ⌈2κ log(B_x·B_w/2ε)⌉ + 1 layers does ridge regression to within ε.

    The layer before the last holds the ridge weights to within ε/B_x. The count is not tight: see `RATE`.
    """
    p = bounded_problem(c)
    H = prompt(c, net, p.x, p.y)
    claim_accuracy(c, p, H, net)

    w = c.let_sequence("w", zeros(p.d), lambda k, w: w - net["eta"] * p.gradient(w))
    rho = c.let("rho", 1 - 1 / net["kappa"])
    c.have(net["kappa"] >= 1)
    c.have((rho >= 0) & (rho <= 1))
    c.use(ridge_step_count, n=net["steps"], kappa=net["kappa"])
    c.have(B_x * B_w / 2 * rho ** net["steps"] <= eps, unfold=[rho])
    prove_accuracy(c, p, H, net, w, rho)
