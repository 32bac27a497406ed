"""Remark 2 of Furuya, de Hoop and Peyré fails for Lebesgue time: equal tokens hide how much of it has passed."""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Measures,
    Reals,
    all_of,
    exists,
    forall,
    identical,
    implies,
    indicator,
    lemma,
    natural,
    pair,
    probability,
    push_forward,
)
from symbolic.lemmas.causal_maps import (
    MAP,
    entrywise_equal,
    space_time_map,
)
from symbolic.lemmas.identifiable_maps import TOKENS
from symbolic.lemmas.images import (
    definition,
    pushed,
    reduces,
    rewritten,
    simplified,
    widened,
)
from symbolic.lemmas.lipschitz_contexts import UNIT, Lipschitz, lipschitz_paths_qualify
from symbolic.lemmas.masked_limits import equal_tokens_hide_the_times, steady
from symbolic.lemmas.masked_transformers import LAYERS, Stacks
from symbolic.lemmas.masking import (
    EVENT,
    HALF,
    SPACE_TIME,
    TOKEN,
    along,
    constant,
    is_time,
    mask,
    masked_mass,
    masks_nest,
    mass,
    mass_until,
    mean_time,
)

MEAN_TIME = space_time_map(
    lambda mu, x, t: constant(Integral(mu, lambda z: indicator(z.second <= t) * z.second) / mass_until(mu, t))
)
"""The mean time of μ_t."""


def _wherever_defined(G: Expr) -> tuple[Expr, Expr]:
    """Causal and identifiable, for every measure and every time up to which it has mass."""

    def causal(mu: Expr, x: Expr, t: Expr) -> Expr:
        return implies(mass(mu, t) > 0, identical(G(mu, x, t), G(mask(mu, t), x, t)))

    def identifiable(mu: Expr, x: Expr, s: Expr, t: Expr) -> Expr:
        first, second = mask(mu, s), mask(mu, t)
        return implies(
            mass(mu, s) > 0, mass(mu, t) > 0, first == second, identical(G(first, x, s), G(second, x, t))
        )

    return forall(causal, SPACE_TIME, TOKEN, Reals()), forall(
        identifiable, SPACE_TIME, TOKEN, Reals(), Reals()
    )


@lemma(expect="refuted")
def masked_universality_for_a_fixed_marginal(c: Context) -> None:
    """Theorem 2 holds for the Lipschitz contexts with any one time marginal whose support has 0."""
    m, lip = Stacks(c), Lipschitz(c)
    d, Omega, C, G = c.size("d"), c.parameter("Omega", TOKENS), c.parameter("C"), c.parameter("Lambda", MAP)

    def late(t: Expr) -> Expr:
        return (t > 0) & (t <= 1)

    def has_marginal(mu: Expr, nu: Expr) -> Expr:
        return push_forward(lambda z: z.second, mu) == nu

    def starts_at_zero(nu: Expr) -> Expr:
        return probability(nu, is_time) & forall(
            lambda t: implies(late(t), Integral(nu, lambda s: indicator(s <= t)) > 0)
        )

    def continuous(nu: Expr) -> Expr:
        def close(mu: Expr, x: Expr, s: Expr, rho: Expr, y: Expr, t: Expr) -> Expr:
            gap = abs(G(mu, x, s, 0) - G(rho, y, t, 0))
            return implies(has_marginal(mu, nu), late(s), has_marginal(rho, nu), late(t), gap <= abs(s - t))

        return forall(close, *[SPACE_TIME, TOKEN, Reals()] * 2)

    def approximable(nu: Expr, eps: Expr) -> Expr:
        def close(T: Expr, mu: Expr, x: Expr, t: Expr) -> Expr:
            given = lip.holds(d, Omega, C, 0, mu), has_marginal(mu, nu), Omega(x), late(t)
            return implies(*given, abs(T(mu, x, t, 0) - G(mu, x, t, 0)) <= eps)

        def within(L: Expr, N: Expr) -> Expr:
            return natural(L) & forall(lambda *at: close(m.stack(L, N), *at), SPACE_TIME, TOKEN, Reals())

        return exists(within, Reals(), LAYERS)

    c.assume(*_wherever_defined(G))
    claim = forall(
        lambda nu, eps: implies(starts_at_zero(nu), continuous(nu), eps > 0, approximable(nu, eps)),
        Measures(Reals()),
        Reals(),
    )
    c.claim(claim)
    with c.counterexample(d=1, Omega=UNIT, C=1, Lambda=MEAN_TIME):
        c.use(mean_time_is_causal_and_identifiable)
        with c.suppose(claim) as wrong:
            nu, lebesgue = c.obtain(c.cite("lebesgue_measure"), "nu", Measures(Reals()))
            widened(c, nu, late, is_time)
            with c.fix("t") as t, c.suppose(is_time(t)):
                length = lebesgue[1](0, t)
            with (
                c.fix("mu", SPACE_TIME) as mu,
                c.fix("x", TOKEN) as x,
                c.fix("t") as t,
                c.suppose(has_marginal(mu, nu), late(t)) as given,
            ):
                marginal = rewritten(c, lebesgue[1], given[0].flipped)
                areas = [simplified(c, marginal(k, t)) for k in (0, 1)]
                area = Integral(mu, lambda z: indicator(z.second <= t) * z.second)
                halved = c.use(_half, by=areas, length=mass_until(mu, t), area=area, t=t)
            c.have(starts_at_zero(nu), unfold=[])
            with (
                c.fix("mu", SPACE_TIME) as mu,
                c.fix("x", TOKEN) as x,
                c.fix("s") as s,
                c.fix("rho", SPACE_TIME) as rho,
                c.fix("y", TOKEN) as y,
                c.fix("t") as t,
                c.suppose(has_marginal(mu, nu), late(s), has_marginal(rho, nu), late(t)),
            ):
                halved(mu, x, s)
                halved(rho, y, t)
                c.have(abs(G(mu, x, s, 0) - G(rho, y, t, 0)) <= abs(s - t), unfold=[])
            (L, N), close = c.obtain_all(wrong(nu, Fraction(1, 9)), "L", "N")
            x = constant(0)
            mu = along(lambda _: x, nu)
            length(0)
            c.use(lipschitz_paths_qualify, sigma=0, phi=Lambda(lambda _: x), nu=nu)
            c.have(has_marginal(mu, nu), unfold=[])
            with c.fix("s") as s, c.suppose(late(s)):
                length(s)
                seen = Lambda(lambda z: indicator(z.second <= s), EVENT)
                by_time = c.axiom("integral_push", nu, Lambda(lambda r: pair(x, r)), seen)
                positive = reduces(c, mass(mu, s) > 0, definition(c, mass), by_time)
            pushed(c, lambda s: pair(x, s), nu, late, steady(mu, x))
            for time in HALF, 1:
                positive(time)
                halved(mu, x, time)
                close[1](mu, x, time)
            entrywise_equal(
                c, c.use(equal_tokens_hide_the_times, L=L, N=N, x=x, mu=mu, nu=mu, s=HALF, t=1), 0
            )
            c.have(False, unfold=[])


@lemma
def _half(c: Context) -> None:
    """The mean of a uniform time in [0, t] is t/2."""
    length, area, t = c.parameters("length area t")
    c.assume(t > 0, length == t, 2 * area == t**2)
    c.claim(area / length == t / 2)


@lemma
def mean_time_is_causal_and_identifiable(c: Context) -> None:
    """The mean time of μ_t is causal and identifiable, on all measures."""
    c.claim(*_wherever_defined(MEAN_TIME))
    with c.fix("mu", SPACE_TIME) as mu, c.fix("x", TOKEN) as x, c.fix("t") as t:
        by_mask = c.have(
            identical(MEAN_TIME(mu, x, t), constant(mean_time(mask(mu, t)))), unfold=[mass, mask]
        )
    with c.fix("mu", SPACE_TIME) as mu, c.fix("t") as t, c.suppose(mass(mu, t) > 0):
        c.have(mass(mask(mu, t), t) > 0, by=c.use(masked_mass, mu=mu, s=t, t=t), unfold=[])
        c.have(all_of(*(mass_until(nu, t) == mass(nu, t) for nu in (mu, mask(mu, t)))), unfold=[mass])
        c.have(all_of(*(mass_until(nu, t) != 0 for nu in (mu, mask(mu, t)))), unfold=[])

    def at_mask(mu: Expr, x: Expr, t: Expr) -> list[Fact]:
        return [by_mask(mask(mu, t), x, t), c.use(masks_nest, mu=mu, s=t, t=t)]

    with c.fix("mu", SPACE_TIME) as mu, c.fix("x", TOKEN) as x, c.fix("t") as t, c.suppose(mass(mu, t) > 0):
        goal = identical(MEAN_TIME(mu, x, t), MEAN_TIME(mask(mu, t), x, t))
        reduces(c, goal, *at_mask(mu, x, t), by_mask(mu, x, t))
    with c.fix("mu", SPACE_TIME) as mu, c.fix("x", TOKEN) as x, c.fix("s") as s, c.fix("t") as t:
        first, second = mask(mu, s), mask(mu, t)
        with c.suppose(mass(mu, s) > 0, mass(mu, t) > 0, first == second) as given:
            goal = identical(MEAN_TIME(first, x, s), MEAN_TIME(second, x, t))
            reduces(c, goal, *at_mask(mu, x, s), *at_mask(mu, x, t), given[2])
