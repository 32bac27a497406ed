"""FISTA on the Lasso, with no transformer yet: the usual Lyapunov arguments, after Beck and Teboulle.

Each follows a third point z, which lies beyond w on the line from the previous iterate. The next step starts
between w and z and ends between w and the next z, so a ball that holds every z holds every iterate.
"""

from collections.abc import Callable
from typing import NamedTuple

from symbolic.constructions.fista import constant_momentum, rising_momentum
from symbolic.language import Context, Expr, Fact, Lambda, all_of, lemma, norm2, relu, zeros
from symbolic.lemmas.lasso_problem import (
    SMALL_CASE,
    Lasso,
    curved_by,
    lasso_gap_at_zero,
    lasso_problem,
    split_energy,
    three_point_inequality,
)
from symbolic.lemmas.vectors import power_at_most_one


class Iterates(NamedTuple):
    """w(k), the one before it, and the point from which step k starts."""

    w: Expr
    previous: Expr
    start: Callable[[Expr], Expr]


def fista_iterates(c: Context, p: Lasso, momentum: Callable[[Expr], Expr]) -> Iterates:
    def ahead(k: Expr, w: Expr, previous: Expr) -> Expr:
        return w + momentum(k) * (w - previous)

    w, previous = c.sequences(lambda k, w, v: (p.step(ahead(k, w, v)), w), w=zeros(p.d), p=zeros(p.d))
    return Iterates(w, previous, lambda k: ahead(k, w(k), previous(k)))


@lemma
def distance_along_a_line(c: Context) -> None:
    """The squared distance from a centre to the point t times as far from w as u is."""
    d, t = c.size("d", min=0), c.parameter("t")
    w, u, z, centre = (c.data(name, d) for name in ("w", "u", "z", "centre"))
    beyond = c.assume(z == w + t * (u - w))
    at_u, at_w = norm2(u - centre), norm2(w - centre)
    c.claim(norm2(z - centre) == t * at_u - (t - 1) * at_w + t * (t - 1) * norm2(u - w))
    c.have(norm2(z - centre) == norm2(w + t * (u - w) - centre), by=beyond)


@lemma
def segment_in_ball(c: Context) -> None:
    """A ball that holds w and z holds every u between them."""
    d, (t, r) = c.size("d", min=0), c.parameters("t r")
    w, u, z, centre = (c.data(name, d) for name in ("w", "u", "z", "centre"))
    c.assume(t >= 1, z == w + t * (u - w), norm2(w - centre) <= r, norm2(z - centre) <= r)
    c.claim(norm2(u - centre) <= r)
    c.use(distance_along_a_line)
    c.have(t * (t - 1) * norm2(u - w) >= 0)
    c.have((t - 1) * norm2(w - centre) <= (t - 1) * r)
    c.have(t * norm2(u - centre) <= t * r)


def _one_step(c: Context, p: Lasso, t: Expr) -> list[Expr]:
    """A step from u to the next w. The next z is t times as far from w."""
    w, u, w_next, z_next = points = [c.data(name, p.d) for name in ("w", "u", "w_next", "z_next")]
    c.assume(t >= 1, w_next == p.step(u), z_next == w + t * (w_next - w))
    return points


def _along_the_line(c: Context, p: Lasso, t: Expr, w: Expr, u: Expr, z: Expr) -> None:
    """`distance_along_a_line` from the minimiser, times β."""
    line = c.use(distance_along_a_line, t=t, w=w, u=u, z=z, centre=p.optimum)
    left, right = line.formula.term.args
    c.use(scaled_equation, factor=p.beta, a=left, b=right)


@lemma
def scaled_equation(c: Context) -> None:
    """An equation may be multiplied."""
    factor, a, b = c.parameters("factor a b")
    c.assume(a == b)
    c.claim(factor * a == factor * b)


@lemma
def momentum_step(c: Context) -> None:
    """The three-point inequalities at w and at the minimiser, weighted t − 1 to 1."""
    p, (alpha, t) = lasso_problem(c), c.parameters("alpha t")
    curved = c.assume(curved_by(p, alpha))
    w, u, w_next, z_next = _one_step(c, p, t)
    c.claim(
        p.energy(t**2, w_next, z_next) + p.beta / 2 * (t - 1) * p.distance(w)
        <= t * (t - 1) * p.gap(w) + (p.beta - alpha) / 2 * t * ((t - 1) * norm2(u - w) + p.distance(u))
    )

    c.have(t * (t - 1) >= 0, unfold=[])
    for v, weight in ((w, t * (t - 1)), (p.optimum, t)):
        with c.suppose(True):
            c.use(three_point_inequality, w=w_next, v=v)
            curved(u - v)
            after = p.loss(w_next) - p.loss(v) + p.beta / 2 * norm2(w_next - v)
            c.have(weight * after <= weight * ((p.beta - alpha) / 2 * norm2(u - v)), unfold=[])
    _along_the_line(c, p, t, w, w_next, z_next)


@lemma
def rising_momentum_step(c: Context) -> None:
    """A step from 1/t of the way to z raises the gap's weight from t(t − 1) to t², and not the energy."""
    p, t = lasso_problem(c), c.parameter("t")
    (w, u, w_next, z_next), z = _one_step(c, p, t), c.data("z", p.d)
    c.assume(z == w + t * (u - w))
    c.claim(p.energy(t**2, w_next, z_next) <= p.energy(t * (t - 1), w, z))

    with c.fix("v", p.d) as v:
        c.have(p.spread(v) >= 0, unfold=[])
    c.use(momentum_step, alpha=0)
    _along_the_line(c, p, t, w, u, z)


@lemma
def fista_rate(c: Context, faster: int = 1) -> None:
    """After n steps of FISTA on the Lasso the gap is at most 2β‖w*‖²/(n + 1)², and steps start within ‖w*‖ of w*."""
    p, n = lasso_problem(c), c.size("n", min=0)
    w, previous, start = fista_iterates(c, p, rising_momentum)
    u, initial = c.define("u", Lambda(start)), norm2(p.optimum)

    def close(k: Expr | int, scale: int = 1) -> Expr:
        return scale * (k + 1) ** 2 * p.gap(w(k)) <= 2 * p.beta * initial

    c.claim(close(n, faster), p.distance(u(n)) <= initial, p.distance(w(n)) <= initial)
    c.example(**SMALL_CASE, n=1)

    z = c.let("z", Lambda(lambda k: w(k) + relu(k - 1) / 2 * (w(k) - previous(k))))

    def invariant(k: Expr) -> Expr:
        bounded = p.energy(k * (k + 2) / 4, w(k), z(k)) <= p.beta / 2 * initial
        return all_of(bounded, close(k), p.distance(w(k)) <= initial, p.distance(z(k)) <= initial)

    def step(k: Expr, _: Fact) -> None:
        t = (k + 2) / 2
        c.have(w(k + 1) == p.step(u(k)), unfold=[w, u])
        c.have(z(k + 1) == w(k) + t * (w(k + 1) - w(k)), unfold=[z, previous])
        c.use(
            rising_momentum_step, t=t, w=w(k), u=u(k), z=z(k), w_next=w(k + 1), z_next=z(k + 1), by=beyond(k)
        )
        split_energy(c, p, t**2, w(k + 1), z(k + 1), initial)
        c.use(segment_in_ball, t=t, r=initial, w=w(k), u=w(k + 1), z=z(k + 1), centre=p.optimum)

    with c.fix("k", natural=True) as k:
        beyond = c.have(z(k) == w(k) + (k + 2) / 2 * (u(k) - w(k)), unfold=[z, u])
    c.have(close(0), by=c.use(lasso_gap_at_zero), unfold=[w])
    c.induct(invariant, step, unfold=[w, z, previous])(n)
    c.use(segment_in_ball, t=(n + 2) / 2, r=initial, w=w(n), u=u(n), z=z(n), centre=p.optimum, by=beyond(n))


@lemma
def energy_shrinks(c: Context) -> None:
    """The arithmetic of `constant_momentum_step`."""
    q, beta, gap, after, at_w, at_u, at_z, moved = c.parameters("q beta gap after at_w at_u at_z moved")
    c.assume(q >= 1, beta > 0, moved >= 0, at_z == (q + 1) * at_u - q * at_w + (q + 1) * q * moved)
    spent = (beta - beta / q**2) / 2 * q * ((q - 1) * moved + at_u)
    c.assume(after + beta / 2 * (q - 1) * at_w <= q * (q - 1) * gap + spent)
    c.claim(after <= (1 - 1 / q) * (q**2 * gap + beta / 2 * at_z))
    c.have(beta * (q**2 - 1) * moved >= 0)


@lemma
def constant_momentum_step(c: Context) -> None:
    """Where XᵀX/N ⪰ β/q², a step from 1/(q + 1) of the way to z shrinks the energy by 1 − 1/q."""
    p, q = lasso_problem(c), c.parameter("q")
    (w, u, w_next, z_next), z = _one_step(c, p, q), c.data("z", p.d)
    c.assume(curved_by(p, p.beta / q**2), z == w + (q + 1) * (u - w))
    after = p.energy(q**2, w_next, z_next)
    c.claim(after <= (1 - 1 / q) * p.energy(q**2, w, z))

    c.use(momentum_step, alpha=p.beta / q**2, t=q)
    c.use(distance_along_a_line, t=q + 1, centre=p.optimum)
    distances = {"at_w": p.distance(w), "at_u": p.distance(u), "at_z": p.distance(z), "moved": norm2(u - w)}
    c.use(energy_shrinks, gap=p.gap(w), after=after, **distances)


@lemma
def geometric_decay(c: Context) -> None:
    """What is at most ρᵏ of a bound, and shrinks by ρ, is at most ρᵏ⁺¹ of it, and so within it."""
    k, (rho, before, after, bound) = c.size("k", min=0), c.parameters("rho before after bound")
    c.assume(rho >= 0, rho <= 1, bound >= 0, before <= rho**k * bound, after <= rho * before)
    c.claim(after <= rho ** (k + 1) * bound, after <= bound)
    c.have(rho * before <= rho * (rho**k * bound))
    c.use(power_at_most_one, a=rho, n=k + 1)
    c.have(rho ** (k + 1) * bound <= 1 * bound)
    c.have(after <= rho ** (k + 1) * bound)


@lemma
def strongly_convex_fista_rate(c: Context, faster: int = 1) -> None:
    """Where XᵀX/N ⪰ β/q², n steps of constant momentum leave a gap of at most (1 − 1/q)ⁿ(1 + 1/q²)β‖w*‖²/2."""
    p, n, q = lasso_problem(c), c.size("n", min=0), c.parameter("q")
    c.assume(q >= 1, curved_by(p, p.beta / q**2))
    w, previous, start = fista_iterates(c, p, lambda _: constant_momentum(q))
    u, rho, radius = c.define("u", Lambda(start)), 1 - 1 / q, (q**2 + 1) * norm2(p.optimum)
    first = p.beta / 2 * radius
    c.claim(faster * q**2 * p.gap(w(n)) <= rho**n * first, p.distance(u(n)) <= radius)
    c.example(**SMALL_CASE, n=1, q=2)

    z = c.let("z", Lambda(lambda k: w(k) + (q - 1) * (w(k) - previous(k))))

    def energy(k: Expr) -> Expr:
        return p.energy(q**2, w(k), z(k))

    def invariant(k: Expr) -> Expr:
        return all_of(energy(k) <= rho**k * first, p.distance(w(k)) <= radius, p.distance(z(k)) <= radius)

    def step(k: Expr, _: Fact) -> None:
        c.have(w(k + 1) == p.step(u(k)), unfold=[w, u])
        c.have(z(k + 1) == w(k) + q * (w(k + 1) - w(k)), unfold=[z, previous])
        c.use(constant_momentum_step, w=w(k), u=u(k), z=z(k), w_next=w(k + 1), z_next=z(k + 1), by=beyond(k))
        c.use(geometric_decay, k=k, rho=rho, before=energy(k), after=energy(k + 1), bound=first)
        split_energy(c, p, q**2, w(k + 1), z(k + 1), radius)
        c.use(segment_in_ball, t=q, r=radius, w=w(k), u=w(k + 1), z=z(k + 1), centre=p.optimum)

    c.have((q**2 > 0) & (rho >= 0) & (rho <= 1) & (first >= 0) & (q**2 * norm2(p.optimum) >= 0), unfold=[])
    with c.fix("k", natural=True) as k:
        beyond = c.have(z(k) == w(k) + (q + 1) * (u(k) - w(k)), unfold=[z, u])
    c.have(p.gap(w(0)) <= p.beta / 2 * norm2(p.optimum), by=c.use(lasso_gap_at_zero), unfold=[w])
    c.have(q**2 * p.gap(w(0)) <= q**2 * (p.beta / 2 * norm2(p.optimum)), unfold=[])
    c.induct(invariant, step, unfold=[w, z, previous])(n)
    c.use(segment_in_ball, t=q + 1, r=radius, w=w(n), u=u(n), z=z(n), centre=p.optimum, by=beyond(n))
    c.have(p.beta / 2 * p.distance(z(n)) >= 0, unfold=[])
