"""The transformers of Furuya, de Hoop and Peyré's Theorem 1, defined layer by layer, and how to add a layer."""

from collections.abc import Callable
from dataclasses import dataclass

from symbolic.language import (
    Context,
    Expr,
    Lambda,
    Maps,
    Measures,
    Propositions,
    Reals,
    all_of,
    array,
    every,
    exists,
    forall,
    implies,
    indicator,
    lemma,
    natural,
    probability,
    push_forward,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.bounded_layers import (
    bounded_sets_lie_in_a_box,
    heads_are_bounded,
    heads_reach,
    mlps_are_bounded,
    values_of,
)
from symbolic.lemmas.images import definition, reduces
from symbolic.lemmas.in_context_maps import (
    InContextMap,
    any_context,
    bounded,
    dimension,
    in_context,
    scalar_heads,
    softmax_mean,
    throughout,
    token_set,
)
from symbolic.lemmas.layer_shapes import (
    belongs,
    layers_keep_the_shapes,
    mlps_read_their_input,
    raw_tokens,
    shaped,
    states,
    tokens_are_a_state,
    views,
)
from symbolic.lemmas.product_algebra import ARGUMENTS
from symbolic.lemmas.relu_networks import ROW, is_mlp, relu_networks

STATE = Maps(*ARGUMENTS, ROW)
"""An in-context map into vectors."""


@dataclass(frozen=True)
class View:
    """In the context μ, the token x attends to the measure `mask(μ, x)`, which is defined if `admitted(μ, x)`."""

    Omega: Expr
    mask: InContextMap
    admitted: Body

    def everywhere(self, body: Body) -> Expr:
        points = self.Omega.space.parts[0]
        return forall(lambda mu, x: implies(self.admitted(mu, x), body(mu, x)), Measures(points), points)

    def values(self, seen: InContextMap | None = None) -> dict[str, Expr]:
        """For `use` of a lemma about a `Setting`. `seen` extends a mask that is not defined on all of P(Ω) × Ω."""
        maps = {"mask": self.mask, "admitted": self.admitted, "seen": seen or self.mask}
        return {name: in_context(dimension(self.Omega), body) for name, body in maps.items()}


def unmasked(Omega: Expr) -> View:
    return View(Omega, lambda mu, _: mu, lambda mu, x: probability(mu, Omega) & Omega(x))


def attended(S: Expr, seen: InContextMap, D: Value, H: Value, *weights: Expr) -> InContextMap:
    """Γ ⋄ S, with H scalar heads in dimension D: Eq. (10), or with a mask Eq. (13)."""
    heads = scalar_heads(*(shaped(weight, H, D) for weight in weights))
    return lambda mu, x: heads(push_forward(lambda y: shaped(S(mu, y), D), seen(mu, x)), shaped(S(mu, x), D))


def _attention(H: Expr, D: Expr) -> Expr:
    return Lambda(
        lambda W, Q, K, V, nu, z: scalar_heads(W, Q, K, V)(nu, z),
        *[Reals(H, D)] * 4,
        Measures(Reals(D)),
        Reals(D),
    )


def _bounds(Omega: Expr, S: Expr, B: Expr) -> Expr:
    return throughout(Omega, lambda mu, x: abs(shaped(S(mu, x), B.shape)) <= B)


class Transformers:
    """Defines transformer(L, D, S): the map S, into ℝᴰ, is L layers of attention and an MLP, of Theorem 1's sizes.

    The tokens that enter a layer are bounded, so its softmax is defined.
    """

    def __init__(self, c: Context, view: View, e: Expr, depth: Value = 1) -> None:
        self.view, self.d, self.e, self.depth = view, dimension(view.Omega), e, depth
        self.network = relu_networks(c)
        # The shapes of its arguments depend on the first two, which a space cannot say.
        self.attention = Expr(c.define("attention", Lambda(_attention)).term)
        (self.transformer,) = c.sequences(
            self._deeper, transformer=Lambda(self._raw, Reals(), states(self.d))
        )

    @property
    def width(self) -> Expr:
        return self.d + 3 * self.e

    def _raw(self, D: Expr, S: Expr) -> Expr:
        return (D == self.d) & throughout(self.view.Omega, lambda mu, x: shaped(S(mu, x), self.d) == x)

    def computes(self, T: Expr, F: Expr, S: Expr, H: Expr, D: Expr, *weights: Expr) -> Body:
        """T = F ⋄ Γ ⋄ S, at one context and query."""

        def equation(mu: Expr, x: Expr) -> Expr:
            tokens = push_forward(lambda y: S(mu, y), self.view.mask(mu, x))
            output = F(self.attention(H, D, *weights, tokens, S(mu, x)))
            return shaped(T(mu, x), output.shape) == output

        return equation

    def _deeper(self, _: Expr, transformer: Expr) -> Expr:
        def layer(E: Expr, T: Expr, D: Expr, H: Expr) -> Expr:
            def parts(S: Expr, B: Expr, F: Expr, W: Expr, Q: Expr, K: Expr, V: Expr) -> Expr:
                return all_of(
                    natural(D),
                    D <= self.width,
                    natural(H),
                    H <= self.e,
                    transformer(D, S),
                    _bounds(self.view.Omega, S, B),
                    is_mlp(self.network, self.depth, D, E, F),
                    self.view.everywhere(self.computes(T, F, S, H, D, W, Q, K, V)),
                )

            return exists(parts, states(self.d), Reals(D), Maps(Reals(D), Reals(E)), *[Reals(H, D)] * 4)

        return Lambda(lambda E, T: exists(lambda D, H: layer(E, T, D, H)), Reals(), states(self.d))

    def some(self, layers: Value, holds: Callable[[InContextMap], Expr]) -> Expr:
        """It holds of some transformer into ℝᵉ with that many layers."""
        return exists(
            lambda T: self.transformer(layers, self.e, T) & holds(lambda mu, x: shaped(T(mu, x), self.e)),
            states(self.d),
        )


def slot_weights(D: Value, start: Value, s: Expr, v: Expr) -> list[Expr]:
    """W, Q, K and V of Eq. (25): head h reads and writes coordinate start + h."""
    pick = array((s.shape[0], D), lambda h, a: indicator(a == start + h))
    return [pick, array(s.shape, lambda h: s[h] * pick[h]), pick, values_of(pick, v)]


def one_head(nu: Expr, z: Expr, a: Value, s: Expr, v: Expr) -> Expr:
    return z[a] + v * softmax_mean(nu, lambda y: s * z[a] * y[a], lambda y: y[a])


@lemma
def heads_work_apart(c: Context) -> None:
    """Each of the heads of Eq. (25) acts on its own coordinate, and the other coordinates stay."""
    D, e, start = c.sizes("D d_out start", min=0)
    s, v, nu, z = c.parameter("s", e), c.parameter("v", e), c.data("nu", Measures(Reals(D))), c.data("z", D)
    c.assume(start + e <= D)
    output = scalar_heads(*slot_weights(D, start, s, v))(nu, z)
    c.claim(every(e, lambda h: output[start + h] == one_head(nu, z, start + h, s[h], v[h])))
    c.claim(forall(lambda a: implies(a < start, output[a] == z[a])))
    c.claim(forall(lambda a: implies(a >= start + e, output[a] == z[a])))


class Setting(Transformers):
    """Any mask on a bounded set. A construction attends to `seen`, which extends it to all of P(Ω) × Ω.

    Also defines built(L, D, S): the map S is a transformer on which a further layer can be put.
    """

    def __init__(self, c: Context, depth: int | None = None) -> None:
        d, e = c.sizes("d d_out")
        Omega = self.Omega = token_set(c, d)
        mask, self.seen = (c.parameter(name, Maps(*ARGUMENTS, ARGUMENTS[0])) for name in ("mask", "seen"))
        view = View(Omega, mask, c.parameter("admitted", Maps(*ARGUMENTS, Propositions)))
        super().__init__(c, view, e, c.size("depth", min=0) if depth is None else depth)
        c.assume(bounded(Omega), belongs(views(d), self.seen))
        self.averages = c.assume(throughout(Omega, lambda mu, x: probability(self.seen(mu, x), Omega)))
        self.extends = c.assume(view.everywhere(lambda mu, x: mask(mu, x) == self.seen(mu, x)))
        self.built = c.define("built", Lambda(self._built, Reals(), Reals(), STATE))

    def _built(self, L: Expr, D: Expr, S: Expr) -> Expr:
        def holds(B: Expr) -> Expr:
            return all_of(self.transformer(L, D, S), belongs(states(self.d), S), _bounds(self.Omega, S, B))

        return exists(holds, Reals(D))


@lemma
def raw_tokens_are_built(c: Context) -> None:
    """The tokens themselves are a transformer without layers."""
    at = Setting(c)
    d, raw = at.d, raw_tokens(at.d)
    c.claim(at.built(0, d, raw))
    c.use(tokens_are_a_state)
    B, box = c.obtain(c.use(bounded_sets_lie_in_a_box), "B", d)
    c.have(_bounds(at.Omega, raw, B), only=box)
    c.by_definition(at.transformer(0, d, raw))
    c.by_definition(at.built(0, d, raw), B)


@lemma
def a_layer_can_be_added(c: Context) -> None:
    """Heads whose values are multiples of their keys, and then an MLP, make one more layer."""
    at, (L, D, H, E) = Setting(c), c.sizes("L D H E", min=0)
    (W, Q, K), v = (c.parameter(name, H, D) for name in "WQK"), c.parameter("v", H)
    S, F = c.data("S", STATE), c.data("F", Maps(Reals(D), Reals(E)))
    before = c.assume(at.built(L, D, S))
    c.assume(D <= at.width, H <= at.e, is_mlp(at.network, at.depth, D, E, F))
    weights = W, Q, K, values_of(K, v)
    Z = attended(S, at.seen, D, H, *weights)
    T = Lambda(lambda mu, x: F(Z(mu, x)), *ARGUMENTS)
    c.claim(at.built(L + 1, E, T))
    B, known = c.obtain(c.meaning(before), "B", D)
    C, box = c.obtain(c.use(mlps_are_bounded, B=heads_reach(W, K, v, B)), "C", E)
    with any_context(c, at.Omega) as (mu, x):
        at.averages(mu, x), known[2](mu, x)
        with c.fix("y", ROW) as y, c.suppose(at.Omega(y)):
            known[2](mu, y)
        c.use(heads_are_bounded, nu=at.seen(mu, x), g=S(mu), z=S(mu, x), B=B)
        with c.fix("a", below=E) as a:
            box(a, Z(mu, x))
    with c.fix("mu", ARGUMENTS[0]) as mu, c.fix("x", ROW) as x, c.suppose(at.view.admitted(mu, x)):
        equation = at.computes(T, F, S, H, D, *weights)(mu, x)
        reduces(c, equation, definition(c, at.attention), at.extends(mu, x))
    layer = Lambda(lambda nu, z: F(scalar_heads(*weights)(nu, z)), Measures(Reals(D)), Reals(D))
    c.use(layers_keep_the_shapes, layer=layer)
    c.use(mlps_read_their_input)
    c.by_definition(at.transformer(L + 1, E, T), D, H, S, B, F, *weights)
    c.by_definition(at.built(L + 1, E, T), C)


@lemma
def an_mlp_is_a_layer(c: Context) -> None:
    """With a head that writes nothing, an MLP alone makes a layer."""
    at, (L, D, E) = Setting(c), c.sizes("L D E", min=0)
    S, F = c.data("S", STATE), c.data("F", Maps(Reals(D), Reals(E)))
    c.assume(at.built(L, D, S), D <= at.width, is_mlp(at.network, at.depth, D, E, F))
    c.claim(at.built(L + 1, E, Lambda(lambda mu, x: F(S(mu, x)), *ARGUMENTS)))
    c.use(a_layer_can_be_added, H=1, W=0, Q=0, K=0, v=0)
