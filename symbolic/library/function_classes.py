"""Convex, smooth and strongly convex functions, each given with a map g of its (sub)gradients.

The interpolation inequalities are those of Taylor, Hendrickx and Glineur, "Smooth strongly convex interpolation and
exact worst-case performance of first-order methods".
"""

from collections.abc import Callable

from certificates.errors import InputError
from symbolic.language import Context, Expr, Fact, Lambda, Maps, Reals, ceiling, forall, lemma, norm2
from symbolic.language.expressions import Value


def _for_all_pairs(mapping: Expr, holds: Callable[[Expr, Expr], Expr]) -> Expr:
    parts = mapping.space.parts if isinstance(mapping, Expr) and not mapping.shape else ()
    if len(parts) != 2 or len(parts[0].shape) != 1:
        raise InputError("a function class is about maps of vectors: declare them with Maps(Reals(d), ...)")
    return forall(holds, parts[0], parts[0])


def _tangent(f: Expr, g: Expr, v: Expr, u: Expr) -> Expr:
    return f(v) + g(v) @ (u - v)


def convex(f: Expr, g: Expr) -> Expr:
    """f lies above its tangents, so g(v) is a subgradient at v."""
    return _for_all_pairs(g, lambda u, v: f(u) >= _tangent(f, g, v, u))


def strongly_convex(f: Expr, g: Expr, mu: Value) -> Expr:
    """f lies above its tangents by μ‖u − v‖²/2."""
    return _for_all_pairs(g, lambda u, v: f(u) >= _tangent(f, g, v, u) + mu * norm2(u - v) / 2)


def smooth(f: Expr, g: Expr, L: Value) -> Expr:
    """f lies within L‖u − v‖²/2 of its tangents, so g is its gradient."""
    return _for_all_pairs(
        g,
        lambda u, v: (
            (f(u) <= _tangent(f, g, v, u) + L * norm2(u - v) / 2)
            & (f(u) >= _tangent(f, g, v, u) - L * norm2(u - v) / 2)
        ),
    )


def proximal_map(h: Expr, prox: Expr, step: Value = 1) -> Expr:
    """(z − prox(z))/step is a subgradient of h at prox(z), which so minimises step·h(v) + ‖v − z‖²/2."""
    return _for_all_pairs(prox, lambda z, v: h(v) >= h(prox(z)) + (z - prox(z)) @ (v - prox(z)) / step)


def _function(c: Context) -> tuple[Expr, Expr]:
    space = Reals(c.size("d"))
    return c.data("f", Maps(space, Reals())), c.data("g", Maps(space, space))


def _positive(c: Context, name: str) -> Expr:
    number = c.parameter(name)
    c.assume(number > 0)
    return number


def _interpolates(f: Expr, g: Expr, L: Expr) -> Expr:
    return _for_all_pairs(g, lambda u, v: f(u) >= _tangent(f, g, v, u) + norm2(g(u) - g(v)) / (2 * L))


def _lipschitz(g: Expr, L: Expr) -> Expr:
    return _for_all_pairs(g, lambda u, v: norm2(g(u) - g(v)) <= L**2 * norm2(u - v))


@lemma
def smooth_convex_interpolation(c: Context) -> None:
    """A smooth convex function lies above its tangents by ‖g(u) − g(v)‖²/(2L)."""
    (f, g), L = _function(c), _positive(c, "L")
    c.assume(convex(f, g), smooth(f, g, L))
    c.claim(_interpolates(f, g, L))


@lemma
def interpolation_gives_smooth_convex(c: Context) -> None:
    """The interpolation inequality makes a function convex and smooth."""
    (f, g), L = _function(c), _positive(c, "L")
    c.assume(_interpolates(f, g, L))
    c.claim(convex(f, g), smooth(f, g, L))


@lemma
def smooth_strongly_convex_interpolation(c: Context) -> None:
    """The interpolation inequality of a smooth and strongly convex function."""
    (f, g), (mu, L) = _function(c), c.parameters("mu L")
    c.assume(mu >= 0, mu < L, strongly_convex(f, g, mu), smooth(f, g, L))

    def excess(u: Expr, v: Expr) -> Expr:
        return mu * norm2(u - v) / 2 + norm2(g(u) - g(v) - mu * (u - v)) / (2 * (L - mu))

    c.claim(_for_all_pairs(g, lambda u, v: f(u) >= _tangent(f, g, v, u) + excess(u, v)))
    c.example(d=1, f=0, g=0, mu=0, L=1)


@lemma
def gradient_is_cocoercive(c: Context) -> None:
    """The gradient of a smooth convex function is cocoercive."""
    (f, g), L = _function(c), _positive(c, "L")
    c.assume(convex(f, g), smooth(f, g, L))
    c.claim(_for_all_pairs(g, lambda u, v: (g(u) - g(v)) @ (u - v) >= norm2(g(u) - g(v)) / L))


@lemma
def smooth_gradient_is_lipschitz(c: Context) -> None:
    """The gradient of an L-smooth function is L-Lipschitz."""
    (f, g), L = _function(c), _positive(c, "L")
    c.assume(smooth(f, g, L))
    c.claim(_lipschitz(g, L))


@lemma
def lipschitz_gradient_is_smooth(c: Context) -> None:
    """A convex function with an L-Lipschitz gradient is L-smooth."""
    (f, g), L = _function(c), _positive(c, "L")
    c.assume(convex(f, g), _lipschitz(g, L))
    c.claim(smooth(f, g, L))
    d = c["d"]

    def nearly(k: Expr, u: Expr, v: Expr) -> Expr:
        return (k + 1) * (f(u) - _tangent(f, g, v, u)) <= (k + 2) * L * norm2(u - v) / 2

    def by_halving(k: Expr, before: Fact) -> Fact:
        with c.fix("u", d) as u, c.fix("v", d) as v:
            middle = (u + v) / 2
            turn = c.have((g(middle) - g(v)) @ (u - middle) <= L * norm2(u - v) / 4)
            sign = c.have(L * norm2(u - v) >= 0, only=c.have(L > 0))
            known = [before(u, middle), before(middle, v), turn, sign, c.have(k >= 0)]
            return c.have(nearly(k + 1, u, v), only=known)

    at_every_depth = c.induct(lambda k: _for_all_pairs(g, lambda u, v: nearly(k, u, v)), by_halving)
    with c.fix("u", d) as u, c.fix("v", d) as v:
        room = L * norm2(u - v) / 2
        excess = f(u) - _tangent(f, g, v, u) - room
        with c.suppose(excess > 0) as above:
            c.have(False, only=[above, at_every_depth(ceiling(room / excess), u, v)])
        c.have(excess <= 0)


@lemma
def minimiser_is_stationary(c: Context) -> None:
    """The gradient of a smooth function vanishes at a minimiser."""
    (f, g), L = _function(c), _positive(c, "L")
    w = c.data("w", c["d"])
    c.assume(smooth(f, g, L), forall(lambda v: f(w) <= f(v), w.space))
    c.claim(g(w) == 0)
    c.example(d=1, f=0, g=0, L=1, w=0)


@lemma
def strong_convexity_bounds_the_gap(c: Context) -> None:
    """A strongly convex function meets the Polyak-Łojasiewicz inequality."""
    (f, g), mu = _function(c), _positive(c, "mu")
    c.assume(strongly_convex(f, g, mu))
    c.claim(_for_all_pairs(g, lambda u, v: f(v) - f(u) <= norm2(g(v)) / (2 * mu)))
    line = Reals(1)
    c.example(d=1, f=Lambda(lambda v: norm2(v) / 2, line), g=Lambda(lambda v: v, line), mu=1)


@lemma
def proximal_map_is_firmly_nonexpansive(c: Context) -> None:
    """A proximal map is firmly non-expansive."""
    space, step = Reals(c.size("d")), _positive(c, "step")
    h, prox = c.data("h", Maps(space, Reals())), c.data("prox", Maps(space, space))
    c.assume(proximal_map(h, prox, step))
    c.claim(_for_all_pairs(prox, lambda u, v: norm2(prox(u) - prox(v)) <= (prox(u) - prox(v)) @ (u - v)))
