"""With an ℓ₂ penalty the steps contract, so Theorem 10's transformer reaches the minimiser at a linear rate."""

from fractions import Fraction

from symbolic.constructions.parts import B_w, B_x, eps, lam
from symbolic.constructions.proximal import PROXIMAL_DESCENT, R, eta, steps
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Reals,
    all_of,
    every,
    every_natural,
    exp,
    forall,
    implies,
    lemma,
    log,
    norm2,
    zeros,
)
from symbolic.lemmas import proximal_layer
from symbolic.lemmas.convex_steps import (
    BIVARIATE,
    assume_lipschitz,
    declare_examples,
    lipschitz_slope_is_non_expansive,
)
from symbolic.lemmas.inexact_iteration import non_expansive, norms_add, radius_grows, within
from symbolic.lemmas.proximal_layer import SQUARE_LOSS, approximates, declare_weights, mlp, relus
from symbolic.lemmas.ridge import prompt, shares
from symbolic.lemmas.vectors import power_at_most_one, power_of_exp
from symbolic.library.vectors import inner_product_bound

COUNT = log(B_x * B_w / eps) / log(1 + eta * lam)
"""After this many steps, what is left of the first error takes ε/2."""
MISFIT = eps * lam / (2 * B_x**2)
"""An error of this size in the slope takes the other half."""


@lemma
def scaled_error(c: Context) -> None:
    """Scaling by q scales a distance by q."""
    d, (q, p, r) = c.size("d"), c.parameters("q p r")
    u, v, best = (c.data(name, d) for name in ("u", "v", "w_star"))
    c.assume(q >= 0, p >= 0, q * p <= r, within(u - v, p))
    fixed = c.assume(best == q * v)
    c.claim(within(q * u - best, r))
    c.use(radius_grows, p=q * p, q=r)
    c.have(norm2(q * u - best) == q**2 * norm2(u - v), by=fixed)
    c.have(q**2 * norm2(u - v) <= q**2 * p**2)


@lemma
def shrinking_iteration(c: Context) -> None:
    """Steps that shrink by q after a non-expansive map, each off by (1 − q)·drift, end within drift of the limit."""
    d, (q, B_w, drift, delta) = c.size("d"), c.parameters("q B_w drift delta")
    space = Reals(d)
    G, G_hat, best = c.data("G", Maps(space, space)), c.data("G_hat", Maps(space, space)), c.data("w_star", d)
    c.assume(
        q >= 0, q <= 1, B_w >= 0, drift >= 0, delta >= 0, q * delta <= (1 - q) * drift, within(best, B_w / 2)
    )
    c.assume(best == q * G(best))
    steady = c.assume(non_expansive(G, d))
    close = c.assume(forall(lambda u: implies(within(u, B_w + drift), within(G_hat(u) - G(u), delta)), space))
    (v,) = c.sequences(lambda _, v: q * G_hat(v), v=zeros(d))

    def radius(k: Expr) -> Expr:
        return q**k * B_w / 2 + drift

    c.claim(
        every_natural(
            lambda k: all_of(radius(k) >= 0, within(v(k) - best, radius(k)), within(v(k), B_w + drift))
        )
    )

    with c.fix("k", natural=True) as k, c.suppose(within(v(k) - best, radius(k))):
        c.use(power_at_most_one, a=q, n=k)
        c.have((q**k * B_w >= 0) & (q**k * B_w <= 1 * B_w), unfold=[])
        c.use(norms_add, u=v(k) - best, v=best, p=radius(k), q=B_w / 2)
        c.use(radius_grows, p=radius(k) + B_w / 2, q=B_w + drift)
        inside = c.have(all_of(radius(k) >= 0, within(v(k), B_w + drift)), unfold=[])

    def step(k: Expr, _: Fact) -> None:
        inside(k)
        close(v(k))
        steady(v(k), best)
        c.use(norms_add, u=G_hat(v(k)) - G(v(k)), v=G(v(k)) - G(best), p=delta, q=radius(k))
        c.have(radius(k + 1) == q * radius(k) + (1 - q) * drift, unfold=[])
        c.use(scaled_error, u=G_hat(v(k)), v=G(best), p=delta + radius(k), r=radius(k + 1))

    c.use(radius_grows, p=B_w / 2, q=B_w / 2 + drift)
    near = c.induct(lambda k: within(v(k) - best, radius(k)), step, unfold=[v])
    with c.fix("k", natural=True) as k:
        near(k)
        inside(k)
        c.have(all_of(radius(k) >= 0, within(v(k) - best, radius(k)), within(v(k), B_w + drift)), unfold=[])


@lemma
def penalised_step_count(c: Context) -> None:
    """After log(B_x·B_w/ε)/log(1 + ηλ) steps, the contraction has taken B_x·B_w down to ε."""
    n, (*_, q) = c.size("n", min=0), c.parameters("eta lambda B_x B_w eps q")
    c.assume(eta * lam > 0, B_x > 0, B_w > 0, eps > 0, n >= COUNT, q * (1 + eta * lam) == 1)
    gain, ratio = log(1 + eta * lam), B_x * B_w / eps
    c.claim(q**n * (B_x * B_w) <= eps, gain > 0, ratio > 0)
    c.have((gain > 0) & (ratio > 0) & (q > 0))
    c.have(log(ratio) <= n * gain)
    c.use(power_of_exp, a=gain)
    c.have(q * exp(gain) == 1)

    def step(k: Expr, _: Fact) -> None:
        c.have(q ** (k + 1) * exp(gain) ** (k + 1) == (q * exp(gain)) * (q**k * exp(gain) ** k))

    c.induct(lambda k: q**k * exp(gain) ** k == 1, step)(n)
    c.have(ratio <= exp(n * gain))
    c.have(q**n * ratio <= q**n * exp(gain) ** n)
    c.have(eps * (q**n * ratio) <= eps * 1)


@lemma
def penalised_constants(c: Context) -> None:
    """The constants of the contraction."""
    *_, q, drift, misfit = c.parameters("eta lambda B_x eps q drift misfit")
    c.assume(
        eta > 0,
        lam > 0,
        B_x > 0,
        eps > 0,
        q == 1 / (1 + eta * lam),
        drift == eps / (2 * B_x),
        misfit == MISFIT,
    )
    c.claim(
        eta * lam > 0,
        q * (1 + eta * lam) == 1,
        q >= 0,
        q <= 1,
        drift >= 0,
        misfit >= 0,
        B_x * drift == eps / 2,
    )
    c.claim(B_x**2 > 0, eta * misfit * B_x >= 0, q * (eta * misfit * B_x) <= (1 - q) * drift)
    c.have(eta * lam > 0)
    c.have((q * (1 + eta * lam) == 1) & (drift >= 0) & (misfit >= 0))
    c.have(misfit * B_x == lam * drift)
    c.have(eta * misfit >= 0)
    c.have(q * eta * (misfit * B_x - lam * drift) == 0)
    c.have(drift * (q * (1 + eta * lam) - 1) == 0)


@lemma
def stationary_is_fixed(c: Context) -> None:
    """Where the penalised gradient vanishes, a gradient step and the shrinking cancel."""
    d, (*_, q) = c.size("d"), c.parameters("eta lambda q")
    g, best = c.data("g", d), c.data("w_star", d)
    c.assume(q * (1 + eta * lam) == 1)
    stationary = c.assume(g + lam * best == 0)
    c.claim(best == q * (best - eta * g))
    with c.fix("e", below=d) as e:
        stationary(e)
        c.have(q * eta * (g + lam * best)[e] == 0)
        c.have(best[e] * (q * (1 + eta * lam) - 1) == 0)
        c.have(best[e] == q * (best - eta * g)[e])


@lemma
def shared_through_equals(c: Context) -> None:
    """Tokens that share u share whatever equals u."""
    N, d = c.sizes("N d")
    tokens, u, v = c.data("tokens", N + 1, d), c.data("u", d), c.data("v", d)
    held, same = c.assume(shares(tokens, u)), c.assume(u == v)
    c.claim(shares(tokens, v))
    c.have(shares(tokens, v), by=[held, same])


@lemma
def descent_reaches_the_minimiser(c: Context, share: Fraction | int = 1) -> None:
    """With an ℓ₂ penalty λ, log(B_x·B_w/ε)/log(1 + ηλ) steps and a slope within ελ/2B_x² predict to within ε.

    The loss is convex with a K-Lipschitz slope, as the logistic loss is with K = 1/4. The minimiser is given as
    the point where the objective's gradient vanishes.
    """
    data = declare_examples(c)
    declare_weights(c)
    N, d, x, space = c["N"], c["d"], data.x, Reals(c["d"])
    c.parameters("lambda B_x B_w eps")
    slope, best = c.data("slope", BIVARIATE), c.data("w_star", d)
    c.assume(lam > 0, B_x > 0, B_w > 0, eps > 0, steps >= COUNT, B_x * B_w + eps / 2 <= R)
    c.assume(every(N + 1, lambda i: within(x[i], B_x)), abs(data.y) <= R, within(best, B_w / 2))
    assume_lipschitz(c, data, slope)
    c.assume(data.gradient(slope, best) + lam * best == 0)
    c.assume(approximates(relus, slope, MISFIT))
    shrinks = c.assume(forall(lambda z: mlp(z) == z / (1 + eta * lam), space))
    H = prompt(c, PROXIMAL_DESCENT, x, data.y)
    c.claim(abs(H.y[N] - x[N] @ best) <= share * eps)
    _give_examples(c)

    q, drift = 1 / (1 + eta * lam), eps / (2 * B_x)
    c.use(penalised_constants, q=q, drift=drift, misfit=MISFIT)
    G, G_hat = (Lambda(lambda u, f=f: u - eta * data.gradient(f, u), space) for f in (slope, relus))
    with c.fix("u", d) as u, c.fix("v", d) as v:
        c.use(lipschitz_slope_is_non_expansive, u=u, v=v, z=G(u) - G(v))
        c.have(norm2(G(u) - G(v)) <= norm2(u - v), unfold=[])
    with c.fix("u", d) as u, c.suppose(within(u, B_w + drift)):
        c.use(proximal_layer.error_of_a_gradient_step, u=u, f=Lambda(relus), eps=MISFIT, rho=B_w + drift)
        c.have(within(G_hat(u) - G(u), eta * MISFIT * B_x), unfold=[])
    c.use(stationary_is_fixed, q=q, g=data.gradient(slope, best))
    v = c.let_sequence("v", zeros(d), lambda _, u: q * G_hat(u))
    near = c.use(shrinking_iteration, q=q, drift=drift, G=G, G_hat=G_hat, delta=eta * MISFIT * B_x, v=v)

    def step(k: Expr, so_far: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            so_far()
            near(k)
            c.use(inner_product_bound, u=x[N], v=v(k), p=B_x, q=B_w + drift)
            c.use(proximal_layer.layer_is_an_approximate_step, k=k, w=v(k))[0]()
            stepped = G_hat(v(k))
            shrinks(stepped)
            held = c.use(shared_through_equals, tokens=H.after(k + 1).w, u=mlp(stepped), v=q * stepped)
            c.have(shares(H.after(k + 1).w, v(k + 1)), by=held, unfold=[v])

    c.induct(lambda k: implies(k <= steps, shares(H.after(k).w, v(k))), step, unfold=[H, v])(steps)
    c.use(proximal_layer.proximal_read_out, w=v(steps))
    near(steps)
    c.use(inner_product_bound, u=x[N], v=v(steps) - best, p=B_x, q=q**steps * B_w / 2 + drift)
    c.use(penalised_step_count, q=q, n=steps)


def _give_examples(c: Context) -> None:
    """The square loss on one example. In the first the slope is off by all that it may be."""
    half = Fraction(1, 2)
    problem = {"N": 1, "d": 1, "x": 1, "y": 2, "slope": Lambda(lambda s, label: s - label), "K": 1, "beta": 1}
    shrinking = {"hidden": 2, "W_1": [[1], [-1]], "b": 0, "W_2": [[-half, half]]}
    biased = {"M": 3, "a": [*SQUARE_LOSS["a"], [0, 0, 1]], "c": [2, -2, half]}
    c.example(**problem, **shrinking, **biased, steps=2, eta=1, R=3, lambda_=1, w_star=1, B_x=1, B_w=2, eps=1)
    quarter = half / 2
    others = {"hidden": 3, "W_1": [[-1], [1], [0]], "W_2": [[Fraction(1, 3), -Fraction(1, 3), 0]]}
    c.example(
        M=2, a=[[quarter, -quarter, 0], [-quarter, quarter, 0]], c=[4, -4], steps=3, eta=half, R=4, **others
    )
    c.example(hidden=3, W_1=[[0], [1], [-1]], b=[1, 0, 0], W_2=[[0, -half, half]])
