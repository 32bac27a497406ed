"""How far one layer's output moves when its tokens and its weights do."""

from dataclasses import replace

from symbolic.language import Context, Expr, Sum, all_of, array, every, lemma, relu
from symbolic.language.expressions import Value, lift
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.inexact_iteration import norm_of_a_combination, norms_add, radius_grows, within
from symbolic.lemmas.small_layers import (
    NAMES,
    AnyLayer,
    attention_output_is_small,
    image_is_small,
    operator_norm_at_most,
    shapes,
)
from symbolic.library.vectors import inner_product_bound
from symbolic.risk_bounds import attended_radius, token_lipschitz, weight_lipschitz

MATRICES, NORMS = NAMES[:5], NAMES[5:]
Layers = tuple[AnyLayer, AnyLayer, AnyLayer]
"""Two layers, and their difference with bounds of its own."""


def two_layers(c: Context, *depth: Expr) -> Layers:
    """With a depth, each field has a layer's index first."""
    shape = dict(zip(NAMES, shapes(*c.sizes("D heads units", min=0)), strict=True))

    def declared(names: tuple[str, ...], suffix: str) -> list[Expr]:
        return [c.parameter(name + suffix, *depth, *shape[name]) for name in names]

    one, other = AnyLayer(*declared(NAMES, "")), AnyLayer(*declared(NAMES, "_alt"))
    differences = [getattr(one, name) - getattr(other, name) for name in MATRICES]
    return one, other, AnyLayer(*differences, *declared(NORMS, "_gap"))


def named(layers: Layers) -> dict[str, Expr]:
    """The values of the variables of `two_layers`."""
    groups = zip(layers, (NAMES, NAMES, NORMS), ("", "_alt", "_gap"), strict=True)
    return {name + suffix: getattr(layer, name) for layer, names, suffix in groups for name in names}


def at_most(v: Expr, radius: Value) -> Expr:
    return all_of(radius >= 0, within(v, radius))


@lemma
def image_moves(c: Context) -> None:
    """‖Ah − A′g‖ ≤ ‖A‖·‖h − g‖ + ‖A − A′‖·‖g‖."""
    (rows, D), (q, gap, e, r) = c.sizes("rows D", min=0), c.parameters("q gap e r")
    A, other, h, g = c.parameter("A", rows, D), c.parameter("A_alt", rows, D), c.data("h", D), c.data("g", D)
    c.assume(
        operator_norm_at_most(A, q), operator_norm_at_most(A - other, gap), at_most(h - g, e), at_most(g, r)
    )
    c.claim(at_most(A @ h - other @ g, q * e + gap * r))
    c.use(image_is_small, h=h - g, r=e)
    c.use(image_is_small, A=A - other, q=gap, h=g)
    c.use(norms_add, d=rows, u=A @ (h - g), v=(A - other) @ g, p=q * e, q=gap * r)


@lemma
def multiple_is_small(c: Context) -> None:
    """‖s·x‖ = |s|·‖x‖."""
    d, (s, b, p) = c.size("d", min=0), c.parameters("s b p")
    x = c.data("x", d)
    c.assume(abs(s) <= b, at_most(x, p))
    c.claim(at_most(s * x, b * p))
    c.use(size_of_product, u=s, v=s, p=b, q=b)
    c.use(size_of_product, u=s**2, v=x @ x, p=b**2, q=p**2, by=[s**2 >= 0, x @ x >= 0])


@lemma
def weighted_value_moves(c: Context) -> None:
    """How far relu(⟨a, b⟩)·x moves when a and b move by `moved`, and x by `shifted`."""
    d, (p, p_alt, moved, v, shifted) = c.size("d", min=0), c.parameters("p p_alt moved v shifted")
    a, b, x, a2, b2, x2 = (c.data(name + suffix, d) for suffix in ("", "_alt") for name in "abx")
    c.assume(at_most(b, p), at_most(a2, p_alt), at_most(b2, p_alt), at_most(x, v))
    c.assume(at_most(a - a2, moved), at_most(b - b2, moved), at_most(x - x2, shifted))
    s, t, change = relu(a @ b), relu(a2 @ b2), moved * (p + p_alt)
    c.claim(at_most(s * x - t * x2, change * v + p_alt**2 * shifted))
    c.use(inner_product_bound, u=a - a2, v=b, p=moved, q=p)
    c.use(inner_product_bound, u=a2, v=b - b2, p=p_alt, q=moved)
    c.use(inner_product_bound, u=a2, v=b2, p=p_alt, q=p_alt)
    c.use(multiple_is_small, s=s - t, b=change, p=v)
    c.use(multiple_is_small, s=t, b=p_alt**2, x=x - x2, p=shifted)
    c.use(norms_add, u=(s - t) * x, v=t * (x - x2), p=change * v, q=p_alt**2 * shifted)


@lemma
def average_is_small(c: Context) -> None:
    """A mean of vectors of norm at most p has norm at most p."""
    n, d, p = c.size("n"), c.size("d", min=0), c.parameter("p")
    v = c.data("v", n, d)
    small = c.assume(every(n, lambda j: at_most(v[j], p)))
    c.claim(at_most(Sum(v) / n, p))
    small(0)
    c.have(1 / n >= 0)
    c.use(norm_of_a_combination, e=1 / n, p=p, q=1 / n)
    c.use(radius_grows, p=1 / n * Sum(n, lambda _: p), q=p)


def _two_prompts(c: Context, R: Expr, e: Expr) -> tuple[Expr, Expr, Expr]:
    """Tokens of length at most R, within e of each other, and the index of one."""
    n, i = c.size("n"), c.size("i", min=0)
    h, g = c.data("h", n, c["D"]), c.data("g", n, c["D"])
    c.assume(i < n, R >= 0, e >= 0)
    c.assume(every(n, lambda j: all_of(within(h[j], R), within(g[j], R), within(h[j] - g[j], e))))
    return h, g, i


def _head_moves(layers: Layers, R: Expr, e: Value, v: Expr, v_gap: Expr) -> Expr:
    """Linear in the norms of the values, so the heads add up."""
    one, other, gap = layers
    return lift(
        (one.q * e + gap.q * R) * (one.q + other.q) * R**2 * v + (other.q * R) ** 2 * (v * e + v_gap * R)
    )


def _attention_moves(layers: Layers, R: Expr, e: Value) -> Expr:
    return lift(e + _head_moves(layers, R, e, Sum(layers[0].v), Sum(layers[2].v)))


@lemma
def attention_moves(c: Context) -> None:
    """How far attention's output moves, in terms of the norms of its matrices."""
    one, other, gap = layers = two_layers(c)
    (R, e), D, heads = c.parameters("R e"), c["D"], c["heads"]
    h, g, i = _two_prompts(c, R, e)
    n, bounded = c["n"], [c.assume(every(heads, layer.head_is_bounded)) for layer in layers]
    c.claim(at_most(one.attended(h, i) - other.attended(g, i), _attention_moves(layers, R, e)))

    def term(layer: AnyLayer, m: Expr, tokens: Expr, j: Expr) -> Expr:
        return layer.weight(m, tokens[i], tokens[j]) * (layer.V[m] @ tokens[j])

    moves = array(heads, lambda m: _head_moves(layers, R, e, one.v[m], gap.v[m]))
    with c.fix("m", below=heads) as m:
        for fact in bounded:
            fact(m)
        with c.fix("j", below=n) as j:
            vectors: dict[str, Expr] = {}
            for name, matrix, k, q, q_gap in (
                ("a", "Q", i, one.q, gap.q),
                ("b", "K", j, one.q, gap.q),
                ("x", "V", j, one.v[m], gap.v[m]),
            ):
                A, A_alt = getattr(one, matrix)[m], getattr(other, matrix)[m]
                c.use(image_moves, rows=D, A=A, A_alt=A_alt, h=h[k], g=g[k], q=q, gap=q_gap, r=R)
                if matrix != "Q":
                    c.use(image_is_small, rows=D, A=A, h=h[k], q=q, r=R)
                if matrix != "V":
                    c.use(image_is_small, rows=D, A=A_alt, h=g[k], q=other.q, r=R)
                vectors |= {name: A @ h[k], f"{name}_alt": A_alt @ g[k]}
            sizes = {"p": one.q * R, "p_alt": other.q * R, "v": one.v[m] * R}
            changes = {"moved": one.q * e + gap.q * R, "shifted": one.v[m] * e + gap.v[m] * R}
            c.use(weighted_value_moves, d=D, **vectors, **sizes, **changes)
        c.use(
            average_is_small, d=D, v=array(n, lambda j: term(one, m, h, j) - term(other, m, g, j)), p=moves[m]
        )
    outputs = array(heads, lambda m: one.head(m, h, i) - other.head(m, g, i))
    c.use(sum_is_small, n=heads, d=D, v=outputs, p=moves)
    c.use(norms_add, d=D, u=h[i] - g[i], v=Sum(outputs), p=e, q=Sum(moves))


@lemma
def sum_is_small(c: Context) -> None:
    """The norm of a sum is at most the sum of the norms."""
    n, d = c.sizes("n d", min=0)
    v, p = c.data("v", n, d), c.parameter("p", n)
    c.assume(every(n, lambda j: at_most(v[j], p[j])))
    c.claim(at_most(Sum(v), Sum(p)))
    c.summed(every(n, lambda j: p[j] >= 0))
    c.use(norm_of_a_combination, e=1, q=1)


@lemma
def relu_is_non_expansive(c: Context) -> None:
    """ReLU brings no two vectors further apart."""
    d, r = c.size("d", min=0), c.parameter("r")
    u, v = c.data("u", d), c.data("v", d)
    c.assume(within(u - v, r))
    c.claim(within(relu(u) - relu(v), r))
    with c.fix("a", below=d) as a:
        each = c.have((relu(u[a]) - relu(v[a])) ** 2 <= (u[a] - v[a]) ** 2, cases=[u[a] >= 0, v[a] >= 0])
    c.summed(each)


def _mlp_moves(layers: Layers, r: Expr, e: Expr) -> Expr:
    one, other, gap = layers
    return e + one.r_2 * (one.r_1 * e + gap.r_1 * r) + gap.r_2 * other.r_1 * r


@lemma
def mlp_moves(c: Context) -> None:
    """How far an MLP's output moves, in terms of the norms of its matrices."""
    one, other, gap = layers = two_layers(c)
    (r, e), D, units = c.parameters("r e"), c["D"], c["units"]
    x, y = c.data("x", D), c.data("y", D)
    c.assume(
        *(bound for layer in layers for bound in layer.norm_at_most(0)[1:3]), at_most(x - y, e), at_most(y, r)
    )
    c.claim(at_most(one.fed(x) - other.fed(y), _mlp_moves(layers, r, e)))
    u, v, moved = one.U_1 @ x, other.U_1 @ y, one.r_1 * e + gap.r_1 * r
    c.use(image_moves, rows=units, A=one.U_1, A_alt=other.U_1, h=x, g=y, q=one.r_1, gap=gap.r_1)
    c.use(image_is_small, rows=units, A=other.U_1, h=y, q=other.r_1)
    c.use(relu_is_non_expansive, d=units, u=u, v=v, r=moved)
    c.use(relu_is_non_expansive, d=units, u=v, v=0, r=other.r_1 * r)
    second = {"A": one.U_2, "A_alt": other.U_2, "q": one.r_2, "gap": gap.r_2}
    c.use(image_moves, rows=D, D=units, h=relu(u), g=relu(v), e=moved, r=other.r_1 * r, **second)
    written = one.U_2 @ relu(u) - other.U_2 @ relu(v)
    c.use(norms_add, d=D, u=x - y, v=written, p=e, q=_mlp_moves(layers, r, e) - e)


@lemma
def norm_budget(c: Context, denominator: int = 27) -> None:
    """Norms q and v that add up to at most B have q²v ≤ 4B³/27 and qv ≤ B²/4."""
    q, v, B = c.parameters("q v B")
    c.assume(q >= 0, v >= 0, q + v <= B)
    c.claim(q**2 * v <= 4 * B**3 / denominator, q * v <= B**2 / 4)
    c.example(q=2, v=1, B=3)
    for square, factor in ((q**2, B - q - v), ((3 * q - 2 * B) ** 2, 3 * q + B), (q, B - q - v)):
        c.axiom("product_nonnegative", square, factor)(by=square >= 0)
    c.have((2 * q - B) ** 2 >= 0)


def _multiply(c: Context, *pairs: tuple[Value, Value]) -> None:
    """Each product is non-negative, because its factors are."""
    for pair in pairs:
        c.axiom("product_nonnegative", *pair)()


@lemma
def attention_constants(c: Context) -> None:
    """Within a norm budget, attention's gains in the tokens, in the weights and in length."""
    q, v, q_alt, v_alt, q_gap, v_gap, B, R, e, Delta = c.parameters("q v q_alt v_alt q_gap v_gap B R e Delta")
    c.assume(*(part >= 0 for part in (q, v, q_alt, v_alt, q_gap, v_gap, R, e)))
    c.assume(q + v <= B, q_alt + v_alt <= B, q_gap + v_gap <= Delta)
    in_weights = q_gap * (q + q_alt) * v + q_alt**2 * v_gap
    c.claim(3 * q**2 * v * R**2 * e <= 4 * B**3 * R**2 * e / 9, in_weights * R**3 <= B**2 * R**3 * Delta)
    reach = R + (q_alt * R) ** 2 * R * v_alt
    c.claim(reach >= 0, reach <= attended_radius(B, R))
    c.use(norm_budget)
    c.use(norm_budget, q=q_alt, v=v_alt)
    _multiply(c, (R, R), (R**2, R), (R**2, e), (q_alt, q_alt), (q_alt**2, v_alt), (q_alt**2 * v_alt, R**3))
    _multiply(c, (4 * B**3 / 27 - q**2 * v, R**2 * e), (4 * B**3 / 27 - q_alt**2 * v_alt, R**3))
    _multiply(c, (2 * B - v - q - q_alt, v), (B - v, B - v), (B - q_alt, B + q_alt), (B, B))
    _multiply(c, (B**2 - (q + q_alt) * v, q_gap), (B**2 - q_alt**2, v_gap), (B**2, Delta - q_gap - v_gap))
    _multiply(c, (B**2 * Delta - in_weights, R**3))


@lemma
def mlp_constants(c: Context) -> None:
    """Within a norm budget, an MLP's gains in its token and in its weights."""
    r_1, r_2, alt, gap_1, gap_2, B, r, e, most, Delta = c.parameters(
        "r_1 r_2 alt gap_1 gap_2 B r e most Delta"
    )
    c.assume(*(part >= 0 for part in (r_1, r_2, alt, gap_1, gap_2, r, e)))
    c.assume(r_1 + r_2 <= B, alt <= B, gap_1 + gap_2 <= Delta, e <= most)
    c.claim(e + r_2 * (r_1 * e + gap_1 * r) + gap_2 * alt * r <= (1 + B**2 / 4) * most + B * r * Delta)
    c.use(norm_budget, q=r_1, v=r_2)
    _multiply(c, (B, B), (B**2 / 4 - r_1 * r_2, e), (B**2, most - e))
    _multiply(c, (B - r_2, gap_1), (B - alt, gap_2), (B, Delta - gap_1 - gap_2))
    _multiply(c, (B * Delta - r_2 * gap_1 - alt * gap_2, r))


@lemma
def longer_bound(c: Context) -> None:
    """A bound on a norm may be raised."""
    d, (p, q) = c.size("d", min=0), c.parameters("p q")
    v = c.data("v", d)
    c.assume(at_most(v, p), p <= q)
    c.claim(at_most(v, q))
    c.use(radius_grows)


@lemma
def layer_is_lipschitz(c: Context) -> None:
    """A layer of norm at most B is B_H-Lipschitz in tokens of length at most R, and B_Θ-Lipschitz in its weights."""
    one, other, gap = layers = two_layers(c)
    (B, Delta, R, e), D, heads = c.parameters("B Delta R e"), c["D"], c["heads"]
    h, g, i = _two_prompts(c, R, e)
    c.assume(*one.norm_at_most(B), *other.norm_at_most(B), *gap.norm_at_most(Delta))
    x, between, y = one.attended(h, i), one.attended(g, i), other.attended(g, i)
    total = token_lipschitz(B, R) * e + weight_lipschitz(B, R) * Delta
    c.claim(at_most(one.fed(x) - other.fed(y), total))

    for layer in layers:
        c.summed(every(heads, lambda m, layer=layer: layer.v[m] >= 0))
    c.use(attention_constants, v=Sum(one.v), v_alt=Sum(other.v), v_gap=Sum(gap.v))
    unmoved = (one, one, replace(gap, q=0 * gap.q, v=0 * gap.v))
    in_tokens, in_weights = _attention_moves(unmoved, R, e), _attention_moves(layers, R, 0)
    c.use(attention_moves, **named(unmoved))
    c.use(attention_moves, h=g, e=0)
    c.use(norms_add, d=D, u=x - between, v=between - y, p=in_tokens, q=in_weights)
    c.use(attention_output_is_small, tokens=g, r=R, **{name: getattr(other, name) for name in NAMES})
    r, moved = attended_radius(B, R), in_tokens + in_weights
    c.use(longer_bound, d=D, v=y, p=R + (other.q * R) ** 2 * R * Sum(other.v), q=r)
    c.use(mlp_moves, x=x, y=y, e=moved, r=r)
    most = (1 + 4 * B**3 * R**2 / 9) * e + B**2 * R**3 * Delta
    c.use(mlp_constants, alt=other.r_1, gap_1=gap.r_1, gap_2=gap.r_2, r=r, e=moved, most=most)
    c.use(longer_bound, d=D, v=one.fed(x) - other.fed(y), p=_mlp_moves(layers, r, moved), q=total)
