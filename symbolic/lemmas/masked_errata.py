"""What fails at an atom of time, in the review version of Furuya, de Hoop and Peyré's Appendix C."""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Max,
    Reals,
    all_of,
    ceiling,
    every_natural,
    forall,
    implies,
    lemma,
    natural,
)
from symbolic.lemmas.identifiable_maps import converges, limit_of_a_constant, settles
from symbolic.lemmas.lipschitz_contexts import UNIT, UNIT_CLASS, Lipschitz, declare_class
from symbolic.lemmas.masking import (
    EVENT,
    HALF,
    SPACE_TIME,
    constant,
    continuous_in_time,
    is_time,
    mask,
    mean_time,
    told_apart,
    two_tokens,
)

ATOM = two_tokens(HALF)
"""Half the mass arrives at time ½."""


def _atom_is_lipschitz(c: Context, lip: Lipschitz) -> Fact:
    return lip.of_two_tokens(c, UNIT, 1, lambda _: constant(0), HALF)


def _jump(c: Context, s: Expr) -> Fact:
    """The mean time of the mask is 0 at an s in [0, ½), and ¼ at ½."""
    c.have(all_of(s >= 0, s < HALF), unfold=[])
    return c.have(all_of(mean_time(mask(ATOM, s)) == 0, mean_time(mask(ATOM, HALF)) == Fraction(1, 4)))


@lemma(expect="refuted")
def masks_are_continuous_in_time(c: Context) -> None:
    """The mask μ_t of a Lipschitz context is weak* continuous in t."""
    lip, (d, Omega, C, sigma) = Lipschitz(c), declare_class(c)
    mu, t = c.data("mu", SPACE_TIME), c.data("t")
    c.assume(sigma > 0, lip.holds(d, Omega, C, sigma, mu), is_time(t))
    claim = continuous_in_time(lambda s: mean_time(mask(mu, s)), t)
    c.claim(claim)
    with c.counterexample(**UNIT_CLASS, mu=ATOM, t=HALF):
        _atom_is_lipschitz(c, lip)
        with c.suppose(claim) as continuous:
            delta, close = c.obtain(continuous(Fraction(1, 8)), "delta")
            s = Max(0, HALF - delta / 2)
            _jump(c, s)
            close[1](s)
            c.have(False, unfold=[])


@lemma(expect="refuted")
def masks_converge_with_their_times(c: Context) -> None:
    """If Lipschitz contexts μ_n tend to μ, and times t_n to t > 0, the masks (μ_n)_(t_n) tend to μ_t."""
    lip, (d, Omega, C, sigma) = Lipschitz(c), declare_class(c)
    mus, ts = c.data("mus", Maps(Reals(), SPACE_TIME)), c.data("ts", Maps(Reals(), Reals()))
    mu, t = c.data("mu", SPACE_TIME), c.data("t")

    def allowed(nu: Expr, s: Expr) -> Expr:
        return all_of(lip.holds(d, Omega, C, sigma, nu), s > 0, s <= 1)

    def bounded(f: Expr, B: Expr) -> Expr:
        return forall(lambda z: abs(f(z)) <= B, EVENT)

    def integrals_converge(f: Expr, B: Expr) -> Expr:
        return implies(bounded(f, B), converges(lambda n: Integral(mus(n), f), Integral(mu, f)))

    c.assume(sigma > 0, every_natural(lambda n: allowed(mus(n), ts(n))), allowed(mu, t))
    c.assume(forall(integrals_converge, Maps(EVENT, Reals()), Reals()), converges(ts, t))
    claim = converges(lambda n: mean_time(mask(mus(n), ts(n))), mean_time(mask(mu, t)))
    c.claim(claim)
    rising = Lambda(lambda n: HALF - 1 / (n + 4))
    with c.counterexample(**UNIT_CLASS, mus=Lambda(lambda _: ATOM), ts=rising, mu=ATOM, t=HALF):
        _atom_is_lipschitz(c, lip)
        with c.fix("n", natural=True) as n:
            early = c.have(all_of(rising(n) > 0, rising(n) < HALF), unfold=[])
        with c.fix("f", Maps(EVENT, Reals())) as f, c.fix("B") as B:
            c.use(limit_of_a_constant)(Integral(mu, f), Integral(mu, f))
            c.by_logic(integrals_converge(f, B))
        with c.fix("eps") as eps, c.suppose(eps > 0):
            with c.fix("n") as n, c.suppose(natural(n), n >= 1 / eps):
                c.use(_small_reciprocal, n=n, eps=eps)
            c.exhibit(settles(lambda n: rising(n) - HALF, eps), 1 / eps, unfold=[])
        c.by_definition(converges(ts, t))
        with c.suppose(claim) as wrong:
            start, close = c.obtain(c.meaning(wrong)(Fraction(1, 8)), "start")
            early(ceiling(start))
            _jump(c, rising(ceiling(start)))
            close(ceiling(start))
            c.have(False, unfold=[])


@lemma
def _small_reciprocal(c: Context) -> None:
    """1/(n + 4) is small for a large n."""
    n, eps = c.parameters("n eps")
    c.assume(eps > 0, n >= 1 / eps)
    c.claim(abs(-1 / (n + 4)) <= eps)
    c.have(all_of(n > 0, n * eps >= 1))
    c.have(all_of(1 / (n + 4) > 0, 1 / (n + 4) <= eps))


@lemma(expect="refuted")
def masks_agree_at_earlier_times(c: Context) -> None:
    """The masks of a Lipschitz context satisfy μ_s = μ_t for s ≤ t."""
    lip, (d, Omega, C, sigma) = Lipschitz(c), declare_class(c)
    mu, s, t = c.data("mu", SPACE_TIME), c.data("s"), c.data("t")
    c.assume(sigma > 0, lip.holds(d, Omega, C, sigma, mu), s >= 0, s <= t, t <= 1)
    c.claim(mask(mu, s) == mask(mu, t))
    with c.counterexample(**UNIT_CLASS, mu=ATOM, s=Fraction(1, 4), t=HALF):
        _atom_is_lipschitz(c, lip)
        told_apart(c, mask(mu, s), mask(mu, t))
