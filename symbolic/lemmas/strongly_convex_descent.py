"""Gradient descent contracts on a ball where the loss is strongly convex, also with an approximate slope."""

from symbolic.constructions.parts import B_w, B_x, alpha, beta, eps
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
    mean,
    norm2,
    zeros,
)
from symbolic.language.expressions import symbols
from symbolic.lemmas.convex_steps import BIVARIATE, Bivariate, Examples, declare_examples
from symbolic.lemmas.inexact_iteration import norms_add, radius_grows, within
from symbolic.lemmas.proximal_layer import approximates, error_of_a_gradient_step
from symbolic.lemmas.scaling import scale, times
from symbolic.lemmas.vectors import power_at_most_one, power_monotone, power_of_exp
from symbolic.library.vectors import inner_product_bound

eta, mu, K, R = symbols("eta mu K R")
RATE = 1 - eta * mu * alpha


def spectrum(data: Examples) -> Expr:
    """α ⪯ XᵀX/N ⪯ β."""

    def between(v: Expr) -> Expr:
        spread = mean((data.x[: data.y.shape[0]] @ v) ** 2)
        return (alpha * norm2(v) <= spread) & (spread <= beta * norm2(v))

    return forall(between, Reals(data.x.shape[1]))


def rises(slope: Bivariate) -> Expr:
    """For predictions within ±R, the slope rises at a rate from μ to K."""

    def between(s: Expr, t: Expr, label: Expr) -> Expr:
        rise = slope(t, label) - slope(s, label)
        return implies(all_of(-R <= s, s <= t, t <= R), (mu * (t - s) <= rise) & (rise <= K * (t - s)))

    return forall(between)


@lemma
def rise_is_between(c: Context) -> None:
    """The share of one example in a step's contraction, where the slope rises at a rate from μ to K."""
    *_, rise, run, probe = c.parameters("mu K rise run probe")
    c.assume(mu <= K, implies(run >= 0, (mu * run <= rise) & (rise <= K * run)))
    c.assume(implies(run <= 0, (K * run <= rise) & (rise <= mu * run)))
    c.claim(-4 * rise * probe <= K * (probe - run) ** 2 - mu * (probe + run) ** 2)
    gap = K * (probe - run) ** 2 - mu * (probe + run) ** 2 + 4 * rise * probe
    below, above = (K * run - rise) * (probe - run) ** 2, (rise - mu * run) * (probe + run) ** 2
    with c.suppose(run > 0):
        scaled = c.have(run * gap >= 0, only=[c.have(below >= 0), c.have(above >= 0)])
        c.have(gap >= 0, only=[c.have(run > 0), scaled])
    with c.suppose(run < 0):
        scaled = c.have(run * gap <= 0, only=[c.have(below <= 0), c.have(above <= 0)])
        c.have(gap >= 0, only=[c.have(run < 0), scaled])
    with c.suppose(run == 0) as still:
        c.have(gap >= 0, by=[still, c.have(rise == 0, by=still), c.have((K - mu) * probe**2 >= 0)])


@lemma
def probes_bound_the_norm(c: Context) -> None:
    """If 2tm ≤ ρ(t²m + e) for every t, then m ≤ ρ²e."""
    rho, m, e = c.parameters("rho m e")
    c.assume(rho >= 0)
    probed = c.assume(forall(lambda t: 2 * t * m <= rho * (t**2 * m + e)))
    c.claim(m <= rho**2 * e)
    with c.suppose(rho > 0):
        c.have(rho * (2 * m / rho) <= rho * (rho * (m / rho**2 + e)), by=probed(1 / rho))
        c.have(m <= rho**2 * e)
    with c.suppose(rho == 0) as flat:
        c.have(m <= rho**2 * e, by=[flat, probed(1)])


def _conditioned(c: Context) -> tuple[Examples, Expr, Fact, Fact]:
    data, _ = declare_examples(c), c.parameters("eta mu K R alpha beta")
    slope = c.data("slope", BIVARIATE)
    c.assume(eta > 0, mu > 0, mu <= K, alpha > 0, alpha <= beta, eta * K * beta <= 1)
    return data, slope, c.assume(spectrum(data)), c.assume(rises(slope))


@lemma
def step_against_a_probe(c: Context) -> None:
    """Between points whose predictions are within ±R, a step's difference is bounded against any vector z."""
    data, slope, spread, rising = _conditioned(c)
    N, x = c["N"], data.x
    u, v, z = (c.data(name, c["d"]) for name in "uvz")
    inside = c.assume(every(N, lambda j: (abs(x[j] @ u) <= R) & (abs(x[j] @ v) <= R)))
    change, e = data.gradient(slope, u) - data.gradient(slope, v), u - v
    c.claim(4 * (z @ (e - eta * change)) <= RATE * norm2(z + e))

    with c.fix("j", below=N) as j:
        ends, _ = (x[j] @ u, x[j] @ v), inside(j)
        for first, second in (ends, ends[::-1]):
            with c.suppose(first <= second):
                rising(first, second, data.y[j])
        rise = data.at(slope, u)[j] - data.at(slope, v)[j]
        share = c.use(rise_is_between, rise=rise, run=x[j] @ e, probe=x[j] @ z)
    total = c.summed(share)
    below, above = map(Expr, total.formula.term.args)
    spread(z - e), spread(z + e)
    c.have((eta / N >= 0) & (eta * K >= 0) & (eta * mu >= 0))
    scale(c, eta / N, below, above)
    scale(c, eta * K, mean((x[:N] @ (z - e)) ** 2), beta * norm2(z - e))
    scale(c, eta * mu, alpha * norm2(z + e), mean((x[:N] @ (z + e)) ** 2))
    scale(c, norm2(z - e), eta * K * beta, 1)


@lemma
def rate_is_a_share(c: Context) -> None:
    """With a step of at most 1/Kβ, the rate 1 − ημα lies from 0 to 1."""
    c.parameters("eta mu K alpha beta")
    c.assume(eta > 0, mu > 0, mu <= K, alpha > 0, alpha <= beta, eta * K * beta <= 1)
    c.claim(RATE >= 0, RATE < 1)
    c.have((mu * alpha > 0) & (mu * alpha <= K * beta))
    scale(c, eta, mu * alpha, K * beta)


@lemma
def step_contracts(c: Context) -> None:
    """A gradient step brings a point nearer to a stationary one by 1 − ημα, if all predictions are within ±R."""
    data, slope, _, _ = _conditioned(c)
    N, d, x = c["N"], c["d"], data.x
    u, best = c.data("u", d), c.data("w_star", d)
    c.assume(every(N, lambda j: (abs(x[j] @ u) <= R) & (abs(x[j] @ best) <= R)))
    stationary = c.assume(data.gradient(slope, best) == 0)
    moved, e = u - eta * data.gradient(slope, u) - best, u - best
    c.claim(norm2(moved) <= RATE**2 * norm2(e))

    c.use(rate_is_a_share)
    with c.fix("a", below=d) as a:
        each = times(c, eta * moved[a], stationary(a))
    still = c.summed(each)
    with c.fix("t") as t:
        probed = c.use(step_against_a_probe, v=best, z=t * moved)
        apart = scale(c, RATE, 0, norm2(t * moved - e))
        c.have(
            2 * t * norm2(moved) <= RATE * (t**2 * norm2(moved) + norm2(e)),
            only=[probed, apart, times(c, t, still)],
        )
    c.use(probes_bound_the_norm, rho=RATE, m=norm2(moved), e=norm2(e))


@lemma
def contracting_iteration(c: Context) -> None:
    """Steps within (1 − ρ)·drift of a contraction by ρ on a ball stay in it, and end within drift of the limit."""
    d, (rho, _, drift) = c.size("d"), c.parameters("rho B_w drift")
    space = Reals(d)
    T, T_hat, best = c.data("T", Maps(space, space)), c.data("T_hat", Maps(space, space)), c.data("w_star", d)
    c.assume(rho >= 0, rho <= 1, B_w >= 0, drift >= 0, within(best, B_w / 2))

    def behaves(u: Expr) -> Expr:
        nearer = norm2(T(u) - best) <= rho**2 * norm2(u - best)
        return implies(within(u, B_w + drift), nearer & within(T_hat(u) - T(u), (1 - rho) * drift))

    on_ball = c.assume(forall(behaves, space))
    (v,) = c.sequences(lambda _, v: T_hat(v), v=zeros(d))

    def radius(k: Expr) -> Expr:
        return rho**k * B_w / 2 + drift

    def settled(k: Expr) -> Expr:
        return all_of(radius(k) >= 0, within(v(k) - best, radius(k)), within(v(k), B_w + drift))

    c.claim(every_natural(settled))

    with c.fix("k", natural=True) as k, c.suppose(within(v(k) - best, radius(k))):
        c.use(power_at_most_one, a=rho, n=k)
        c.have((rho**k * B_w >= 0) & (rho**k * B_w <= 1 * B_w), unfold=[])
        c.use(norms_add, u=v(k) - best, v=best, p=radius(k), q=B_w / 2)
        c.use(radius_grows, p=radius(k) + B_w / 2, q=B_w + drift)
        inside = c.have(settled(k), unfold=[])

    def step(k: Expr, _: Fact) -> None:
        inside(k), on_ball(v(k))
        scale(c, rho**2, norm2(v(k) - best), radius(k) ** 2)
        scale(c, rho, 0, radius(k)), scale(c, drift, rho, 1)
        added = c.use(
            norms_add, u=T_hat(v(k)) - T(v(k)), v=T(v(k)) - best, p=(1 - rho) * drift, q=rho * radius(k)
        )
        c.have(within(v(k + 1) - best, radius(k + 1)), by=added, unfold=[v])

    c.use(radius_grows, p=B_w / 2, q=B_w / 2 + drift)
    near = c.induct(lambda k: within(v(k) - best, radius(k)), step, unfold=[v])
    with c.fix("k", natural=True) as k:
        near(k), inside(k)
        c.have(settled(k), unfold=[])


@lemma
def linear_rate_count(c: Context) -> None:
    """After log(B_x·B_w/ε)/gain steps, the rate 1 − gain has taken B_x·B_w down to ε."""
    n, (gain, *_) = c.size("n", min=0), c.parameters("gain B_x B_w eps")
    ratio = B_x * B_w / eps
    c.assume(gain <= 1, B_x > 0, B_w > 0, eps > 0, n * gain >= log(ratio))
    c.claim((1 - gain) ** n * (B_x * B_w) <= eps, ratio > 0)
    c.have(ratio > 0)
    c.use(power_monotone, a=1 - gain, b=exp(-gain))
    c.use(power_of_exp, a=-gain)
    c.have(exp(-n * gain) * exp(n * gain) == 1)
    c.have(ratio <= exp(n * gain))
    scale(c, ratio, (1 - gain) ** n, exp(-n * gain))
    scale(c, exp(-n * gain), ratio, exp(n * gain))
    scale(c, eps, (1 - gain) ** n * ratio, 1)


MISFIT = eps * mu * alpha / (2 * B_x**2)
"""An error of this size in the slope takes half of ε, however many steps there are."""


@lemma
def drift_constants(c: Context) -> None:
    """The error of one step is the share 1 − ρ of the drift ε/2B_x."""
    *_, drift, misfit = c.parameters("eta mu alpha B_x eps drift misfit")
    c.assume(mu > 0, alpha > 0, B_x > 0, eps > 0, drift == eps / (2 * B_x), misfit == MISFIT)
    c.claim(drift >= 0, misfit >= 0, B_x * drift == eps / 2, B_x**2 > 0)
    c.claim((eta * misfit * B_x) ** 2 == ((1 - RATE) * drift) ** 2)
    c.have(mu * alpha > 0)
    c.have(drift >= 0)
    same = c.have(misfit * B_x == mu * alpha * drift)
    times(c, eta**2 * (misfit * B_x + mu * alpha * drift), same)
    scale(c, mu * alpha, 0, drift)


@lemma
def approximate_descent_converges(c: Context) -> None:
    """With a slope within εμα/2B_x², descent keeps the query's prediction within ±R, and converges up to ε/2."""
    data, slope, _, _ = _conditioned(c)
    N, d, x, space = c["N"], c["d"], data.x, Reals(c["d"])
    c.parameters("B_x B_w eps")
    f, best = c.data("f", BIVARIATE), c.data("w_star", d)
    c.assume(B_x > 0, B_w > 0, eps > 0, B_x * B_w + eps / 2 <= R)
    c.assume(every(N + 1, lambda i: within(x[i], B_x)), abs(data.y) <= R, within(best, B_w / 2))
    c.assume(data.gradient(slope, best) == 0, approximates(f, slope, MISFIT))
    (v,) = c.sequences(lambda _, v: v - eta * data.gradient(f, v), v=zeros(d))

    def accurate(k: Expr) -> Expr:
        return (abs(x[N] @ v(k)) <= R) & (abs(x[N] @ (v(k) - best)) <= (RATE**k * B_x * B_w + eps) / 2)

    c.claim(every_natural(accurate))

    drift = eps / (2 * B_x)
    c.use(drift_constants, drift=drift, misfit=MISFIT)
    c.use(rate_is_a_share)
    c.use(radius_grows, p=B_w / 2, q=B_w + drift)
    T, T_hat = (Lambda(lambda u, g=g: u - eta * data.gradient(g, u), space) for g in (slope, f))
    with c.fix("u", d) as u, c.suppose(within(u, B_w + drift)):
        with c.fix("j", below=N) as j:
            for point in (u, best):
                c.use(inner_product_bound, u=x[j], v=point, p=B_x, q=B_w + drift)
            c.have((abs(x[j] @ u) <= R) & (abs(x[j] @ best) <= R), unfold=[])
        nearer = c.use(step_contracts, u=u)
        c.use(error_of_a_gradient_step, u=u, eps=MISFIT, rho=B_w + drift)
        c.have(nearer.formula & within(T_hat(u) - T(u), (1 - RATE) * drift), unfold=[])
    near = c.use(contracting_iteration, rho=RATE, drift=drift, T=T, T_hat=T_hat)
    with c.fix("k", natural=True) as k:
        near(k)
        c.use(inner_product_bound, u=x[N], v=v(k), p=B_x, q=B_w + drift)
        c.use(inner_product_bound, u=x[N], v=v(k) - best, p=B_x, q=RATE**k * B_w / 2 + drift)
        c.have(accurate(k), unfold=[])
