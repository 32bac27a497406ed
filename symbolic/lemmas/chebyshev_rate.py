"""The rate of Chebyshev's iteration on the ridge problem, with no transformer yet."""

from collections.abc import Callable
from fractions import Fraction

from symbolic.constructions.chebyshev import arccosh, coefficients
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Reals,
    all_of,
    every_natural,
    lemma,
    norm2,
    zeros,
)
from symbolic.language.expressions import lift
from symbolic.lemmas.hyperbolic import cosh, cosh_increasing, cosh_of_arccosh, cosh_product, degree_defined
from symbolic.lemmas.ridge_problem import SMALL_CASE, normal_equations, ridge_problem
from symbolic.lemmas.scaling import divided_bound, times
from symbolic.lemmas.symmetric import best_step_residual, gram, shifted_within
from symbolic.library.matrices import symmetric


@lemma
def chebyshev_polynomials_bounded(c: Context) -> None:
    """If Z is symmetric with norm at most 1, so is each T_k(Z). Here Z = (e − K)/ρ, and t(k) = T_k(Z)·t(0).

    With u(k) = U_{k−1}(Z)·t(0), of the second kind, ‖t(k)‖² + ‖u(k)‖² − ‖Z·u(k)‖² does not depend on k.
    """
    d, (e, rho) = c.size("d", min=0), c.parameters("e rho")
    K, t = c.data("K", d, d), c.data("t", Maps(Reals(), Reals(d)))

    def Z(v: Expr) -> Expr:
        return (e * v - K @ v) / rho

    c.assume(rho > 0)
    swapped, small = c.assume(symmetric(K)), c.assume(shifted_within(K, e, rho))
    first = c.assume(t(1) == Z(t(0)))
    recurrence = c.assume(every_natural(lambda k: t(k + 2) == 2 * Z(t(k + 1)) - t(k)))
    c.claim(every_natural(lambda k: norm2(t(k)) <= norm2(t(0))))

    u = c.let_sequence("u", zeros(d), lambda k, u: t(k) + Z(u))

    def linked(k: Expr) -> Expr:
        return t(k + 1) == Z(u(k + 1)) - u(k)

    def link_step(k: Expr, hypothesis: Fact) -> None:
        c.have(linked(k + 1), by=[recurrence(k), hypothesis], unfold=[u])

    c.have(linked(lift(0)), by=first, unfold=[u])
    link = c.induct(linked, link_step, unfold=[])

    def kept(k: Expr) -> Expr:
        return norm2(t(k)) + norm2(u(k)) - norm2(Z(u(k)))

    def keep_step(k: Expr, _: Fact) -> None:
        now, then = u(k), u(k + 1)
        earlier = c.have(t(k) == then - Z(now), unfold=[u])
        c.have(kept(k + 1) == kept(k), by=[swapped(then / rho, now), link(k), earlier], unfold=[])

    c.have(kept(lift(0)) == norm2(t(0)), unfold=[u])
    invariant = c.induct(lambda k: kept(k) == norm2(t(0)), keep_step, unfold=[])
    with c.fix("k", natural=True) as k:
        c.use(divided_bound, factor=rho, small=norm2(e * u(k) - K @ u(k)), large=norm2(u(k)))
        c.have(norm2(t(k)) <= norm2(t(0)), by=[invariant(k), small(u(k))], unfold=[])


@lemma
def chebyshev_ratio_step(c: Context) -> None:
    """The ratio of one Chebyshev number to the next gives the ratio after it."""
    t0, t1, t2, r, rho, middle = c.parameters("t0 t1 t2 r rho middle")
    c.assume(rho > 0, middle > 0, t0 > 0, t1 > 0, t2 > 0, r * t1 == t0, t2 + t0 == 2 * t1 / rho)
    gap = 2 / rho - r
    c.claim(gap > 0, t2 / gap == t1, t2 * r / gap == t0, r / gap > 0)
    c.claim(t2 * 2 / gap / (rho * middle) == 2 * t1 / middle / rho)
    c.have(gap * t1 == t2)
    c.have((gap > 0) & (r > 0))
    times(c, 1 / (rho * middle), c.have(t2 / gap == t1))
    times(c, t1, c.have(1 / (rho * middle) == 1 / middle / rho))


def chebyshev_numbers(rho: Expr) -> Expr:
    """T_k(1/ρ), as a function of k."""
    return Lambda(lambda k: cosh(k * arccosh(1 / rho)))


@lemma
def chebyshev_coefficients(c: Context) -> None:
    """The iteration's coefficients are ratios of the numbers T(k) = T_k(1/ρ), which are at least 1."""
    rho, middle = c.parameters("rho middle")
    c.assume(rho > 0, rho < 1, middle > 0)
    r, a, b = coefficients(c.sequences, rho, middle)
    T, theta = c.define("T", chebyshev_numbers(rho)), arccosh(1 / rho)

    def ratios(k: Expr) -> Expr:
        return all_of(
            T(k + 2) * a(k + 1) == T(k),
            T(k + 2) * b(k + 1) == 2 * T(k + 1) / middle / rho,
            T(k + 2) + T(k) == 2 * T(k + 1) / rho,
        )

    c.claim(T(0) == 1, T(1) == 1 / rho, every_natural(lambda k: T(k) >= 1))
    c.claim(every_natural(lambda k: a(k) > 0), every_natural(ratios))
    c.have(1 / rho > 1, unfold=[])
    start = c.use(cosh_of_arccosh, y=1 / rho)
    c.have((T(0) == 1) & (T(1) == 1 / rho), unfold=[T])
    with c.fix("k", natural=True) as k:
        c.use(cosh_increasing, a=0, b=k * theta)
        large = c.have(T(k) >= 1, unfold=[T])
    with c.fix("k", natural=True) as k:
        c.use(cosh_product, a=(k + 1) * theta, b=theta)
        times(c, cosh((k + 1) * theta), start[0])
        recurrence = c.have(T(k + 2) + T(k) == 2 * T(k + 1) / rho, unfold=[T])

    def ratio_step(k: Expr) -> Fact:
        facts = [large(k), large(k + 1), large(k + 2), recurrence(k)]
        return c.use(chebyshev_ratio_step, t0=T(k), t1=T(k + 1), t2=T(k + 2), r=r(k), by=facts)

    ratio = c.induct(lambda k: r(k) * T(k + 1) == T(k), lambda k, _: ratio_step(k), unfold=[r])
    with c.fix("k", natural=True) as k:
        ratio(k)
        ratio_step(k)
        both = c.have(ratios(k) & (a(k + 1) > 0), unfold=[a, b])
    c.have(a(0) > 0, unfold=[a])
    c.induct(lambda k: a(k) > 0, lambda k, _: both(k)[1], unfold=[])


@lemma
def coefficients_are_defined(c: Context) -> None:
    """No denominator of the iteration's coefficients vanishes."""
    rho, middle = c.parameters("rho middle")
    c.assume(rho > 0, rho < 1, middle > 0)
    r, _, _ = coefficients(c.sequences, rho, middle)
    c.claim(every_natural(lambda k: 2 / rho - r(k) > 0))
    c.have(1 / rho > 1)
    c.induct(lambda k: r(k) <= 1, unfold=[r])


def momentum(c: Context, d: Expr, gradient: Callable[[Expr], Expr], a: Expr, b: Expr) -> list[Expr]:
    """Define the iterates w(k), from 0, and their velocities v(k)."""

    def following(k: Expr, w: Expr, v: Expr) -> tuple[Expr, Expr]:
        velocity = a(k) * v - b(k) * gradient(w)
        return w + velocity, velocity

    return c.sequences(following, w=zeros(d), v=zeros(d))


@lemma
def momentum_recurrence(c: Context) -> None:
    """Scaled by Chebyshev's numbers, a step with momentum is a step of Chebyshev's recurrence."""
    t0, t1, t2, a, b, rho, eta, e0, e1, e2, slope = c.parameters("t0 t1 t2 a b rho eta e0 e1 e2 slope")
    c.assume(t2 * a == t0, t2 * b == 2 * t1 * eta / rho, t2 + t0 == 2 * t1 / rho)
    step = c.assume(e2 == e1 + a * (e1 - e0) - b * slope)
    c.claim(t2 * e2 == 2 * t1 * (e1 - eta * slope) / rho - t0 * e0)
    c.have(t2 * a * (e1 - e0) == t0 * (e1 - e0))
    c.have(t2 * b * slope == 2 * t1 * eta / rho * slope)
    c.have((t2 + t0) * e1 == 2 * t1 / rho * e1)
    c.have(t2 * e2 == 2 * t1 * (e1 - eta * slope) / rho - t0 * e0, by=step)


@lemma
def chebyshev_rate(c: Context, slack: int = 0) -> None:
    """Chebyshev's iteration on the ridge loss divides the distance to the minimiser by T_k(1/ρ) in k steps."""
    p = ridge_problem(c)
    rho = c.parameter("rho")
    c.assume(rho > 0, rho < 1, p.beta - p.alpha <= (rho + slack) * (p.alpha + p.beta + 2 * p.lam))
    middle = c.define("middle", (p.alpha + p.beta) / 2 + p.lam)
    _, a, b = coefficients(c.sequences, rho, middle)
    w, v = momentum(c, p.d, p.gradient, a, b)
    T = c.define("T", chebyshev_numbers(rho))
    c.claim(every_natural(lambda k: T(k) ** 2 * norm2(w(k) - p.optimum) <= norm2(p.optimum)))
    case = SMALL_CASE | {"alpha": 0, "rho": Fraction(1, 3 + 20 * slack)}
    if slack:
        with c.counterexample(**case):
            c.use(degree_defined, ratio=1)
            c.use(coefficients_are_defined)
        return
    c.example(**case)

    eta = 1 / middle
    c.have((middle > 0) & (1 / rho > 1), unfold=[])
    c.use(best_step_residual, eta=eta)
    start, second, _, _, ratios = c.use(chebyshev_coefficients)
    stationary = c.use(normal_equations)
    K, e = eta * gram(p), 1 - eta * p.lam
    t = Lambda(lambda k: T(k) * (w(k) - p.optimum))

    def Z(u: Expr) -> Expr:
        return (e * u - K @ u) / rho

    with c.fix("k", natural=True) as k, c.fix("i", below=p.d) as i:
        e0, e1, e2 = (w(k + n) - p.optimum for n in range(3))
        times(c, b(k + 1), stationary(i))
        slope = p.hessian(e1)[i]
        c.have(e2[i] == e1[i] + a(k + 1) * (e1[i] - e0[i]) - b(k + 1) * slope, unfold=[w, v])
        numbers = {"t0": T(k), "t1": T(k + 1), "t2": T(k + 2), "a": a(k + 1), "b": b(k + 1)}
        ratios(k)
        c.use(momentum_recurrence, **numbers, eta=eta, e0=e0[i], e1=e1[i], e2=e2[i], slope=slope)
    with c.fix("i", below=p.d) as i:
        times(c, eta / rho, stationary(i))
        moved = c.have((w(0)[i] == 0) & (w(1)[i] == -eta * p.gradient(zeros(p.d))[i]), unfold=[w, v, b])
        c.have(t(1)[i] == Z(t(0))[i], by=[start, second, moved], unfold=[w])
    bounded = c.use(chebyshev_polynomials_bounded, K=K, e=e, t=t)
    c.have(norm2(t(0)) == norm2(p.optimum), by=start, unfold=[w])
    with c.fix("k", natural=True) as k:
        c.have(norm2(t(k)) <= norm2(p.optimum), by=bounded(k), unfold=[])
    c.use(degree_defined, ratio=1)
    c.use(coefficients_are_defined)
