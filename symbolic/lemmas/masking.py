"""Space-time measures and their masks μ_t (Furuya, de Hoop and Peyré, Definition 2)."""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Measures,
    Pairs,
    Propositions,
    Reals,
    all_of,
    definition,
    discrete,
    exists,
    forall,
    implies,
    indicator,
    lemma,
    pair,
    probability,
    push_forward,
    weighted,
)
from symbolic.language.expressions import Value, lift
from symbolic.language.functions import Body
from symbolic.lemmas.images import compared, reduces, same_integral

TOKEN = Maps(Reals(), Reals())
"""A vector of any length."""
EVENT = Pairs(TOKEN, Reals())
"""A token and its time."""
SPACE_TIME = Measures(EVENT)
HALF = Fraction(1, 2)


def constant(value: Value) -> Expr:
    """The token with this value in every coordinate."""
    return Lambda(lambda _: value)


def is_time(t: Value) -> Expr:
    return (lift(t) >= 0) & (lift(t) <= 1)


def timed(z: Expr) -> Expr:
    return is_time(z.second)


def continuous_in_time(f: Body, t: Value) -> Expr:
    """The number f(s) is continuous at t, within [0, 1]."""

    def close(eps: Expr, delta: Expr) -> Expr:
        return forall(lambda s: implies(is_time(s), abs(s - t) < delta, abs(f(s) - f(t)) <= eps))

    return forall(lambda eps: implies(eps > 0, exists(lambda delta: (delta > 0) & close(eps, delta))))


def mean_time(mu: Expr) -> Expr:
    return Integral(mu, lambda z: z.second)


def tokens_of(mu: Expr) -> Expr:
    """The token marginal."""
    return push_forward(lambda z: z.first, mu)


def mass_until(mu: Expr, t: Value) -> Expr:
    return Integral(mu, lambda z: indicator(z.second <= t))


def two_times(t: Value) -> Expr:
    """Equal masses at the times 0 and t."""
    return discrete(2, lambda _: HALF, lambda i: i * t)


def along(path: Body, times: Expr) -> Expr:
    """The context whose token at time s is path(s)."""
    return push_forward(lambda s: pair(path(s), s), times)


def two_tokens(t: Value) -> Expr:
    """The token 0, at the times 0 and t."""
    return along(lambda _: constant(0), two_times(t))


RISING = along(constant, two_times(1))
"""The token 0 at time 0, and the token 1 at time 1."""
CONTEXTS = Lambda(lambda mu: probability(mu, timed) & (mass_until(mu, 0) > 0), SPACE_TIME)
"""The probability measures with times in [0, 1] and mass at time 0. Every Lip_C^σ is a part of this class."""


@definition(mu=SPACE_TIME)
def mass(mu: Expr, t: Expr) -> Expr:
    """μ̄([0, t])"""
    return mass_until(mu, t)


@definition(mu=SPACE_TIME)
def mask(mu: Expr, t: Expr) -> Expr:
    """μ_t"""
    return weighted(lambda z: indicator(z.second <= t) / mass(mu, t), mu)


def masked_integral(c: Context, mu: Expr, t: Value, f: Body) -> Fact:
    """An integral against μ_t as one against μ, whatever μ is built from."""
    with c.fix("nu", SPACE_TIME) as nu:
        seen = Integral(nu, lambda z: indicator(z.second <= t) * f(z))
        formula = c.have(Integral(mask(nu, t), f) == seen / mass(nu, t), unfold=[mask])
    return formula(mu)


def told_apart(c: Context, first: Expr, second: Expr, f: Body = lambda z: z.second) -> None:
    """Two explicit measures differ, since the integrals of f do."""
    c.have(Integral(first, f) != Integral(second, f))
    with c.suppose(first == second) as same:
        reduces(c, Integral(first, f) == Integral(second, f), same)


@lemma
def masks_nest(c: Context, outer_only: bool = False) -> None:
    """Masking at t and then at an earlier time s is masking at s."""
    mu, (s, t) = c.data("mu", SPACE_TIME), c.parameters("s t")
    c.assume(s <= t, mass(mu, s) != 0, mass(mu, t) != 0)
    sides = mask(mu, t) if outer_only else mask(mask(mu, t), s), mask(mu, s)
    c.claim(sides[0] == sides[1])
    c.example(mu=two_tokens(HALF), s=0, t=HALF)
    if outer_only:
        with c.counterexample(mu=two_tokens(HALF), s=0, t=HALF):
            told_apart(c, *sides)
        return

    rescaled = c.use(masked_mass)
    c.have(mass(mask(mu, t), s) != 0, by=rescaled, unfold=[])
    with c.fix("f", Maps(EVENT, Reals())) as f:
        twice = _masked_twice(c, mu, s, t, f)
        outer = masked_integral(c, mask(mu, t), s, f)
        c.have(Integral(sides[0], f) == Integral(sides[1], f), by=[outer, rescaled, twice], unfold=[mask])
    c.axiom("measure_extensionality", *sides)()


def _masked_twice(c: Context, mu: Expr, s: Expr, t: Expr, f: Body) -> Fact:
    return same_integral(
        c,
        mu,
        lambda z: indicator(z.second <= t) * indicator(z.second <= s) * f(z),
        lambda z: indicator(z.second <= s) * f(z),
        lambda z: [z.second <= s],
    )


@lemma
def masked_mass(c: Context) -> None:
    """Masking rescales the mass up to each earlier time."""
    mu, (s, t) = c.data("mu", SPACE_TIME), c.parameters("s t")
    c.assume(s <= t, mass(mu, t) != 0)
    rescaled = mass(mask(mu, t), s) == mass(mu, s) / mass(mu, t)
    c.claim(rescaled)
    c.have(rescaled, by=_masked_twice(c, mu, s, t, lambda _: 1), unfold=[mass, mask])


@lemma
def masked_is_probability(c: Context) -> None:
    """The mask of a probability measure is one, on the events up to its time."""
    mu, t = c.data("mu", SPACE_TIME), c.parameter("t")
    S, T = (c.parameter(name, Maps(EVENT, Propositions)) for name in "ST")
    law = c.assume(probability(mu, S))
    c.assume(mass(mu, t) > 0)
    into = c.assume(forall(lambda z: implies(S(z), z.second <= t, T(z)), EVENT))
    c.claim(probability(mask(mu, t), T))
    c.example(mu=two_tokens(1), t=0, S=Lambda(timed, EVENT), T=Lambda(timed, EVENT))
    c.have(Integral(mask(mu, t), lambda _: 1) == 1, unfold=[mass, mask])
    with (
        c.fix("f", Maps(EVENT, Reals())) as f,
        c.fix("top") as top,
        c.suppose(forall(lambda z: implies(T(z), (f(z) >= 0) & (f(z) <= top)), EVENT)) as inside,
    ):
        seen = Lambda(lambda z: indicator(z.second <= t) * f(z), EVENT)
        with c.fix("z", EVENT) as z, c.suppose(S(z)):
            bounds = (seen(z) >= 0) & (seen(z) <= abs(top))
            c.have(bounds, by=[into, inside], cases=[z.second <= t], unfold=[])
        c.meaning(law)[1](seen, abs(top))
        c.have(Integral(mask(mu, t), f) >= 0, unfold=[mask])
    c.by_definition(probability(mask(mu, t), T))


@lemma
def masks_are_contexts(c: Context) -> None:
    """A context has positive mass up to every time, and its masks are contexts."""
    mu, t = c.data("mu", SPACE_TIME), c.parameter("t")
    c.assume(CONTEXTS(mu), t >= 0)
    c.claim(mass(mu, t) > 0, CONTEXTS(mask(mu, t)))
    c.example(mu=two_tokens(1), t=0)
    compared(c, mu, timed, lambda z: indicator(z.second <= 0) <= indicator(z.second <= t), within=1)
    c.have(all_of(mass(mu, 0) > 0, mass(mu, t) > 0), unfold=[mass])
    c.use(masked_is_probability, S=Lambda(timed, EVENT), T=Lambda(timed, EVENT))
    c.have(mass(mask(mu, t), 0) > 0, by=c.use(masked_mass, s=0), unfold=[])
    c.have(mass_until(mask(mu, t), 0) == mass(mask(mu, t), 0), unfold=[mass])


@lemma
def late_mask_changes_nothing(c: Context) -> None:
    """A mask after the last token changes nothing."""
    mu, t = c.data("mu", SPACE_TIME), c.parameter("t")

    def early(z: Expr) -> Expr:
        return z.second <= t

    c.assume(probability(mu, early))
    c.claim(mass(mu, t) == 1, mask(mu, t) == mu)
    c.example(mu=two_tokens(1), t=1)
    whole = c.have(mass(mu, t) == 1, by=compared(c, mu, early, lambda z: indicator(early(z)) == 1))
    with c.fix("f", Maps(EVENT, Reals())) as f:
        unchanged = compared(c, mu, early, lambda z: indicator(early(z)) * f(z) == f(z))
        c.have(Integral(mask(mu, t), f) == Integral(mu, f), by=[whole, unchanged], unfold=[mask])
    c.axiom("measure_extensionality", mask(mu, t), mu)()


@lemma
def masks_move_with_the_mass(c: Context, factor: int = 2) -> None:
    """The mask μ_t is continuous in t wherever the mass μ̄([0, t]) is."""
    mu, (s, t, B) = c.data("mu", SPACE_TIME), c.parameters("s t B")
    f = c.data("f", Maps(EVENT, Reals()))

    def bounded(z: Expr) -> Expr:
        return abs(f(z)) <= B

    c.assume(probability(mu, bounded), s <= t, mass(mu, s) > 0)
    gap = Integral(mask(mu, t), f) - Integral(mask(mu, s), f)
    c.claim(abs(gap) <= factor * B * (mass(mu, t) - mass(mu, s)) / mass(mu, t))
    c.example(mu=two_tokens(1), s=0, t=1, B=1, f=Lambda(lambda z: 2 * z.second - 1, EVENT))

    def cases(z: Expr) -> list[Expr]:
        return [z.second <= s, z.second <= t]

    def first(z: Expr) -> Expr:
        return indicator(z.second <= s)

    def later(z: Expr) -> Expr:
        return indicator(z.second <= t) - first(z)

    compared(c, mu, bounded, lambda z: later(z) >= 0, within=1)
    parts = []
    for part in first, later:
        for sign in 1, -1:
            with c.fix("z", EVENT) as z, c.suppose(bounded(z)):
                slack = part(z) * (B - sign * f(z))
                c.have((slack >= 0) & (slack <= 2 * B), cases=cases(z), unfold=[])
            nonnegative = c.axiom("unfold", probability(mu, bounded))[0]()[1]
            nonnegative(Lambda(lambda z, part=part, sign=sign: part(z) * (B - sign * f(z)), EVENT), 2 * B)
        parts += [Integral(mu, part), Integral(mu, lambda z, part=part: part(z) * f(z))]
    close = c.use(_means_are_close, **dict(zip("puqv", parts, strict=True)))
    c.have(abs(gap) <= 2 * B * (mass(mu, t) - mass(mu, s)) / mass(mu, t), by=close, unfold=[mass, mask])


@lemma
def _means_are_close(c: Context) -> None:
    """Adding a little mass moves a bounded mean little."""
    p, u, q, v, B = c.parameters("p u q v B")
    c.assume(p > 0, q >= 0, abs(u) <= B * p, abs(v) <= B * q)
    c.claim(abs((u + v) / (p + q) - u / p) <= 2 * B * q / (p + q))
    mean = c.let("mean", u / p)
    c.have(abs(mean) <= B)
    c.have(all_of(q * mean <= q * B, q * -mean <= q * B))
    c.have((u + v) / (p + q) - u / p == (v - q * mean) / (p + q))
    for sign in 1, -1:
        c.have(sign * (v - q * mean) * (1 / (p + q)) <= 2 * B * q * (1 / (p + q)))
