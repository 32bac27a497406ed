"""The bound on the coarse net in the slides' sketch of Theorem 12: as printed, and repaired."""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Integral,
    Lambda,
    Maps,
    Measures,
    Min,
    Reals,
    Sum,
    all_of,
    ceiling,
    discrete,
    every,
    exact,
    exists,
    exp,
    forall,
    implies,
    indicator,
    lemma,
    log,
    natural,
    probability,
    some,
    sqrt,
)
from symbolic.lemmas.chaining_levels import root_unit
from symbolic.lemmas.samples import (
    FAMILIES,
    LOSSES,
    ONE_TASK,
    POINTS,
    anywhere,
    chance,
    finite_maximum,
    sample,
    sub_gaussian,
)


def _uniform(K: Expr) -> Expr:
    return discrete(2 * K, lambda i: 1 / K / 2, lambda i: Lambda(lambda a: i))


def _spikes(K: Expr, s: Expr) -> Expr:
    """Variable j is s at the point j, −s at j + K, and 0 elsewhere."""
    return Lambda(lambda j, z: s * indicator(z(0) == j) - s * indicator(z(0) == j + K), Reals(), POINTS)


def _conditions(K: Expr, mu: Expr, Y: Expr, B_1: Expr) -> Expr:
    """(b) with B₀ = 1, and (c), on K points at distance 1 from each other."""

    def increment(j: Expr, k: Expr) -> Expr:
        return sub_gaussian(mu, lambda z: Y(j, z) - Y(k, z), B_1 * indicator(j != k))

    light = every(K, lambda j: sub_gaussian(mu, Y(j), 1))
    return all_of(probability(mu, anywhere), light, every(K, lambda j: every(K, lambda k: increment(j, k))))


@lemma
def cosh_is_small(c: Context) -> None:
    """eˣ + e⁻ˣ − 2 ≤ x²·eᵇ wherever |x| ≤ b."""
    x, b = c.parameters("x b")
    c.assume(abs(x) <= b)
    goal = exp(x) + exp(-x) - 2 <= x**2 * exp(b)
    c.claim(goal)
    c.axiom("exp_add", x, -x)
    for y in (x, -x):
        with c.suppose(y >= 0):
            c.axiom("product_nonnegative", y - (1 - exp(-y)), y + (1 - exp(-y)))()
            c.axiom("product_nonnegative", y**2 - (1 - exp(-y)) ** 2, exp(y))()
            c.axiom("product_nonnegative", y**2, exp(b) - exp(y))(by=y**2 >= 0)
            c.have(exp(y) * exp(-y) ** 2 == exp(-y))
            c.have(goal)


@lemma
def rare_spike_is_light(c: Context) -> None:
    """Values ±s, each of chance 1/(2K), are sub-Gaussian with scale 1 once K ≥ 2s²·exp(s²)."""
    K, s, u = c.parameters("K s u")
    c.assume(K > 0, K >= 2 * s**2 * exp(s**2))
    spread, y = exp(u * s) + exp(-u * s) - 2, u**2 / 4
    c.claim(1 + spread / K / 2 <= exp(u**2 / 2))
    c.have(((u / 2 - s) ** 2 >= 0) & ((u / 2 + s) ** 2 >= 0) & (u**2 >= 0))
    c.use(cosh_is_small, x=u * s, b=y + s**2)
    c.have((u * s) ** 2 * exp(y + s**2) == (u * s) ** 2 * exp(y) * exp(s**2), by=c.axiom("exp_add", y, s**2))
    c.axiom("product_nonnegative", y, exp(y))()
    c.axiom("product_nonnegative", y * exp(y), K - 2 * s**2 * exp(s**2))()
    c.axiom("product_nonnegative", 2 * K * y * exp(y) - spread, 1 / K)()
    c.have(K * y * exp(y) / K == y * exp(y))
    c.axiom("product_nonnegative", exp(y), exp(y) - 1 - y)()
    c.axiom("exp_add", y, y)


@lemma
def mean_of_two_spikes(c: Context) -> None:
    """The uniform mean of a function that is at most r, but at most a and b at two points."""
    K, j, (a, b, r) = c.size("K"), c.size("j", min=0), c.parameters("a b r")
    f = c.data("f", Maps(POINTS, Reals()))

    def spiked(i: Expr) -> Expr:
        return r + (a - r) * indicator(i == j) + (b - r) * indicator(i == j + K)

    c.assume(j < K)
    below = c.assume(every(2 * K, lambda i: f(Lambda(lambda _: i)) <= spiked(i)))
    c.claim(Integral(_uniform(K), f) <= r + (a + b - 2 * r) / K / 2)
    total = Sum(2 * K, lambda i: f(Lambda(lambda _: i)))
    c.have(total <= 2 * K * r + a + b - 2 * r, by=c.summed(below))
    c.axiom("product_nonnegative", 2 * K * r + a + b - 2 * r - total, 1 / K)()
    c.have(Integral(_uniform(K), f) == total / K / 2)


@lemma
def uniform_law(c: Context) -> None:
    """Equal weights on 2K points make a probability measure."""
    K = c.size("K")
    c.claim(probability(_uniform(K), anywhere))
    with (
        c.fix("f", Maps(POINTS, Reals())) as f,
        c.fix("top") as top,
        c.suppose(forall(lambda z: implies(exact(True), (f(z) >= 0) & (f(z) <= top)), POINTS)),
    ):
        c.summed(every(2 * K, lambda i: f(Lambda(lambda _: i)) >= 0))
        c.have(Integral(_uniform(K), f) >= 0)


@lemma
def spikes_meet_the_conditions(c: Context) -> None:
    """K rare spikes of height s meet conditions (b) and (c)."""
    K, s = c.size("K"), c.parameter("s")
    c.assume(s > 0, K >= 2 * s**2 * exp(s**2))
    mu, Y = _uniform(K), _spikes(K, s)
    c.claim(_conditions(K, mu, Y, 2 * s))
    c.use(uniform_law)
    with c.fix("j", below=K) as j:
        with c.fix("u") as u, c.fix("cap") as cap:
            with c.fix("i", below=2 * K) as i:
                c.use(spike_values, i=i, j=j, u=u, cap=cap)
            truncated = Lambda(lambda z: Min(exp(u * Y(j, z)), cap), POINTS)
            c.use(mean_of_two_spikes, j=j, f=truncated, a=exp(u * s), b=exp(-u * s), r=1)
            c.use(rare_spike_is_light, u=u)
            c.have(Integral(mu, truncated) <= exp(u**2 / 2))
        c.have(sub_gaussian(mu, Y(j), 1))
    with c.fix("j", below=K) as j, c.fix("k", below=K) as k:
        scale = 2 * s * indicator(j != k)
        with c.fix("z", POINTS) as z:
            c.use(spike_differences, i=z(0), j=j, k=k)
        c.cite("hoeffding_lemma", mu, Lambda(lambda z: Y(j, z) - Y(k, z), POINTS), -scale, scale)


@lemma
def spike_values(c: Context) -> None:
    """A spike's truncated exponential, point by point."""
    K, (i, j, s, u, cap) = c.size("K"), c.parameters("i j s u cap")
    value = _spikes(K, s)(j, Lambda(lambda _: i))
    spiked = 1 + (exp(u * s) - 1) * indicator(i == j) + (exp(-u * s) - 1) * indicator(i == j + K)
    c.claim(Min(exp(u * value), cap) <= spiked)
    c.have(exp(u * value) == spiked, cases=[i == j, i == j + K])


@lemma
def spike_differences(c: Context) -> None:
    """Two spikes differ by at most 2s, and not at all if they are the same."""
    K, i, j, k, s = c.parameters("K i j k s")
    c.assume(s > 0)
    Y, z, scale = _spikes(K, s), Lambda(lambda _: i), 2 * s * indicator(j != k)
    goal = (-scale <= Y(j, z) - Y(k, z)) & (Y(j, z) - Y(k, z) <= scale)
    c.claim(goal)
    for at in (j, j + K, k, k + K):
        c.have((s * indicator(i == at) >= 0) & (s * indicator(i == at) <= s), cases=[i == at])
    with c.suppose(j == k):
        c.have(goal, cases=[i == j, i == j + K])
    c.have(goal, cases=[j == k])


@lemma
def some_spike_is_high(c: Context) -> None:
    """At every point, one of the spikes has its full height."""
    K, (s, bar) = c.size("K"), c.parameters("s bar")
    c.assume(s > 0, s > bar)

    def high(z: Expr) -> Expr:
        return some(K, lambda j: abs(_spikes(K, s)(j, z)) > bar)

    c.claim(chance(_uniform(K), high) == 1)
    with c.fix("i", below=2 * K) as i:
        z = Lambda(lambda _: i)
        for side, j in ((i < K, i), (i >= K, i - K)):
            with c.suppose(side):
                c.exhibit(high(z), j)
        each = c.have(indicator(high(z)) == 1)
    c.have(chance(_uniform(K), high) == 1, by=c.summed(each))


@lemma
def spikes_beat_any_constant(c: Context) -> None:
    """There are a height s above C·√(2·log 4), and a count K that makes its spikes light."""
    C = c.parameter("C")
    s = 3 * abs(C) + 1

    def fits(s: Expr, K: Expr) -> Expr:
        return all_of(
            s > 0, s > C * sqrt(2 * log(4)), natural(K), K >= 1, K >= 2 * s**2 * exp(s**2), K <= 2**K
        )

    c.claim(exists(fits))
    c.have((log(4) >= 0) & (log(4) <= 3))
    c.have((sqrt(2 * log(4)) >= 0) & (sqrt(2 * log(4)) <= 3))
    c.have(C * sqrt(2 * log(4)) <= 3 * abs(C), cases=[C >= 0])
    K = ceiling(2 * s**2 * exp(s**2)) + 1
    c.induct(lambda k: k + 1 <= 2**k)(K)
    c.exhibit(exists(fits), s, K)


@lemma
def first_chaining_display_as_printed(c: Context) -> None:
    """The bound on the coarse net of the chaining argument, as printed, without the factor d.

    It is taken at n = 1, δ = 1/2, B₀ = D = D₀ = 1 and A = 2, on K ≤ 2ᵈ points at distance 1, so (a) holds.
    """

    def bounded(C: Expr, K: Expr, d: Expr, B_1: Expr, mu: Expr, Y: Expr) -> Expr:
        beyond = chance(mu, lambda z: some(K, lambda j: abs(Y(j, z)) > C * sqrt(log(4) + log(4))))
        return implies(
            natural(K), natural(d), K <= 2**d, _conditions(K, mu, Y, B_1), beyond <= Fraction(1, 4)
        )

    spaces = Reals(), Reals(), Reals(), Measures(POINTS), Maps(Reals(), POINTS, Reals())
    printed = exists(lambda C: forall(lambda *instance: bounded(C, *instance), *spaces))
    c.claim(printed)
    with c.counterexample(), c.suppose(printed) as supposed:
        C, universal = c.obtain(supposed, "C")
        s, sized = c.obtain(c.use(spikes_beat_any_constant, C=C), "s")
        K, _ = c.obtain(sized, "K")
        c.use(spikes_meet_the_conditions, K=K, s=s)
        c.use(some_spike_is_high, K=K, s=s, bar=C * sqrt(2 * log(4)))
        universal(K, K, 2 * s, _uniform(K), _spikes(K, s))
        c.have(False)


@lemma
def first_chaining_display_repaired(c: Context, constant: int = 2) -> None:
    """The bound on the coarse net of the chaining argument, with the factor d and the constant 2."""
    s, (d, K), (B_0, A, D, D_0, delta) = sample(c), c.sizes("d K"), c.parameters("B_0 A D D_0 delta")
    Y, members, H = c.data("Y", LOSSES), c.data("members", FAMILIES), d * log(2 * A * D / D_0)
    c.assume(B_0 > 0, A >= 1, D_0 > 0, D_0 <= D, delta > 0, delta <= 1, K <= exp(H))
    c.assume(every(K, lambda j: sub_gaussian(s.mu, Y(members(j)), B_0)))
    E = H + log(2 / delta)
    t = constant * B_0 * sqrt(E / s.n)
    c.claim(chance(s.P, s.exceeds(Y, K, members, t)) <= delta / 2)
    c.example(**ONE_TASK, d=1, K=1, B_0=1, A=1, D=1, D_0=1, delta=1, Y=0, members=0)
    c.have(D / D_0 >= 1)
    c.have(2 * A * D / D_0 > 0)
    c.use(coarse_budget, H=H)
    c.use(root_unit, B=B_0, E=E)
    c.use(finite_maximum, B=B_0, t=t, E=2 * E)


@lemma
def coarse_budget(c: Context) -> None:
    """With E = H + log(2/δ), at most exp(H) events of chance 2·exp(−2E) add up to δ/2."""
    K, H, delta = c.parameters("K H delta")
    c.assume(K >= 1, K <= exp(H), delta > 0, delta <= 1)
    ell = log(2 / delta)
    c.claim(2 / delta > 1, H + ell > 0, 2 * K * exp(-2 * (H + ell)) <= delta / 2)
    c.have(2 / delta > 1)
    c.have((H >= 0) & (ell > 0))
    c.have(exp(-ell) * (2 / delta) == 1, by=c.axiom("exp_add", ell, -ell))
    c.have(exp(-ell) == delta / 2)
    c.have(exp(-2 * ell) <= delta / 4, by=c.axiom("exp_add", -ell, -ell))
    c.axiom("product_nonnegative", exp(H) - K, exp(-2 * (H + ell)))()
    c.axiom("exp_add", H, -2 * (H + ell))
    c.have(exp(-H - 2 * ell) <= exp(-2 * ell))
