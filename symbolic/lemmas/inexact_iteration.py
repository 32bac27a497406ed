"""The triangle inequality, and how errors add up along an iteration that does not expand distances."""

from collections.abc import Callable

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Maps,
    Reals,
    Sum,
    all_of,
    every,
    every_natural,
    forall,
    implies,
    lemma,
    norm2,
    zeros,
)
from symbolic.language.expressions import Value, lift
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.library.vectors import inner_product_bound

VectorMap = Callable[[Expr], Expr]


def within(v: Expr, radius: Value) -> Expr:
    """‖v‖ ≤ radius, for a radius that is not negative."""
    return norm2(v) <= lift(radius) ** 2


def non_expansive(step: VectorMap, d: Expr, radius: Expr | None = None) -> Expr:
    """The map moves no two points apart; with a radius, no two points of that ball."""

    def closer(u: Expr, v: Expr) -> Expr:
        holds = norm2(step(u) - step(v)) <= norm2(u - v)
        return holds if radius is None else implies(within(u, radius), within(v, radius), holds)

    return forall(closer, Reals(d), Reals(d))


@lemma
def norms_add(c: Context) -> None:
    """The triangle inequality for two vectors."""
    d = c.size("d", min=0)
    u, v, (p, q) = c.data("u", d), c.data("v", d), c.parameters("p q")
    c.assume(p >= 0, q >= 0, within(u, p), within(v, q))
    c.claim(within(u + v, p + q))
    c.use(inner_product_bound)


@lemma
def norm_of_a_combination(c: Context) -> None:
    """The triangle inequality for n vectors, with coefficients of bounded size."""
    n, d = c.sizes("n d", min=0)
    e, v, p, q = c.data("e", n), c.data("v", n, d), c.parameter("p", n), c.parameter("q")
    c.assume(q >= 0)
    bounded = c.assume(every(n, lambda j: all_of(abs(e[j]) <= q, p[j] >= 0, within(v[j], p[j]))))
    c.claim(within(Sum(n, lambda j: e[j] * v[j]), q * Sum(p)))

    def partial(k: Expr) -> Expr:
        return implies(
            k <= n, all_of(q * Sum(p[:k]) >= 0, within(Sum(k, lambda j: e[j] * v[j]), q * Sum(p[:k])))
        )

    def step(k: Expr, _: Fact) -> None:
        with c.suppose(k + 1 <= n):
            bounded(k)
            c.have(e[k] ** 2 <= q**2)
            c.have(q * p[k] >= 0)
            c.chain(
                e[k] ** 2 * norm2(v[k]) <= e[k] ** 2 * p[k] ** 2, e[k] ** 2 * p[k] ** 2 <= q**2 * p[k] ** 2
            )
            c.use(norms_add, u=Sum(k, lambda j: e[j] * v[j]), v=e[k] * v[k], p=q * Sum(p[:k]), q=q * p[k])
            c.have(partial(k + 1))

    c.induct(partial, step)(n)


@lemma
def mean_is_small(c: Context) -> None:
    """A mean of vectors of norm at most p, with coefficients of size at most q, has norm at most qp."""
    n, d, (p, q) = c.size("n"), c.size("d", min=0), c.parameters("p q")
    e, v = c.data("e", n), c.data("v", n, d)
    c.assume(q >= 0, every(n, lambda j: all_of(abs(e[j]) <= q, p >= 0, within(v[j], p))))
    total = Sum(n, lambda j: e[j] * v[j])
    c.claim(within(total / n, q * p))
    c.have(1 / n >= 0)
    c.have(q / n >= 0)
    with c.fix("j", below=n) as j:
        c.use(size_of_product, u=e[j], v=1 / n, p=q, q=1 / n)
    c.use(norm_of_a_combination, e=e / n, p=p, q=q / n)
    c.have(q / n * Sum(n, lambda _: p) == q * p)


@lemma
def radius_grows(c: Context) -> None:
    """A larger radius has a larger square."""
    p, q = c.parameters("p q")
    c.assume(p >= 0, p <= q)
    c.claim(p**2 <= q**2)


@lemma
def inexact_iteration(c: Context) -> None:
    """An error of δ in each step of a non-expansive iteration adds up to at most kδ after k steps."""
    d, steps = c.sizes("d steps", min=0)
    B_w, delta, rho = c.parameters("B_w delta rho")
    space = Reals(d)
    T, T_hat, best = c.data("T", Maps(space, space)), c.data("T_hat", Maps(space, space)), c.data("w_star", d)
    c.assume(B_w >= 0, delta >= 0, B_w + steps * delta <= rho, within(best, B_w / 2), T(best) == best)
    steady = c.assume(non_expansive(T, d, rho))
    close = c.assume(forall(lambda u: implies(within(u, rho), within(T_hat(u) - T(u), delta)), space))
    (w,), (v,) = c.sequences(lambda _, w: T(w), w=zeros(d)), c.sequences(lambda _, v: T_hat(v), v=zeros(d))
    c.claim(
        every_natural(
            lambda k: implies(k <= steps, all_of(within(v(k) - w(k), k * delta), within(v(k), rho)))
        )
    )

    c.have(steps * delta >= 0)
    for radius in (B_w / 2, B_w):
        c.use(radius_grows, p=radius, q=rho)

    def stays(k: Expr, _: Fact) -> None:
        c.use(norms_add, u=w(k) - best, v=best, p=B_w / 2, q=B_w / 2)
        steady(w(k), best)
        c.summed(every(d, lambda a: (T(w(k))[a] - T(best)[a]) ** 2 == (T(w(k))[a] - best[a]) ** 2))

    near = c.induct(lambda k: within(w(k) - best, B_w / 2), stays, unfold=[w])
    with c.fix("k", natural=True) as k, c.suppose(k <= steps, within(v(k) - w(k), k * delta)):
        near(k)
        c.have((k * delta >= 0) & (k * delta <= steps * delta), unfold=[])
        c.use(norms_add, u=w(k) - best, v=best, p=B_w / 2, q=B_w / 2)
        c.use(norms_add, u=w(k), v=v(k) - w(k), p=B_w, q=k * delta)
        c.use(radius_grows, p=B_w + k * delta, q=rho)
        inside = c.have(all_of(within(w(k), rho), within(v(k), rho), k * delta >= 0), unfold=[])

    def drifts(k: Expr, _: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            inside(k)
            steady(v(k), w(k))
            close(v(k))
            c.use(norms_add, u=T_hat(v(k)) - T(v(k)), v=T(v(k)) - T(w(k)), p=delta, q=k * delta)
            c.have(within(v(k + 1) - w(k + 1), (k + 1) * delta), unfold=[v, w])

    tracked = c.induct(lambda k: implies(k <= steps, within(v(k) - w(k), k * delta)), drifts, unfold=[v, w])
    with c.fix("k", natural=True) as k, c.suppose(k <= steps):
        tracked(k)
        inside(k)
        c.have(all_of(within(v(k) - w(k), k * delta), within(v(k), rho)), unfold=[])
