"""Proposition 14 of Zuo's slides: a transformer that clips its tokens is Lipschitz in its weights."""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Max,
    Reals,
    all_of,
    array,
    every,
    every_natural,
    implies,
    lemma,
    norm2,
    sqrt,
)
from symbolic.lemmas.inexact_iteration import within
from symbolic.lemmas.layer_perturbation import (
    layer_is_lipschitz,
    longer_bound,
    named,
    two_layers,
)
from symbolic.lemmas.small_layers import NAMES, AnyLayer
from symbolic.library.vectors import inner_product_bound
from symbolic.risk_bounds import telescoped, token_lipschitz, weight_lipschitz


def at(stack: AnyLayer, k: Expr) -> AnyLayer:
    return AnyLayer(*(getattr(stack, name)[k] for name in NAMES))


def output(stack: AnyLayer, k: Expr, before: Expr, i: Expr) -> Expr:
    """What layer k makes of token i, before it is clipped."""
    return at(stack, k).fed(at(stack, k).attended(before, i))


def norm_at_most(stack: AnyLayer, bound: Expr) -> Expr:
    """Definition 4's norm, over all layers."""
    return every(stack.q.shape[0], lambda k: all_of(*at(stack, k).norm_at_most(bound)))


def define_clip(c: Context, D: Expr, R: Expr) -> Expr:
    """The projection on the ball of radius R."""
    return c.define("clip", Lambda(lambda h: R / Max(R, sqrt(norm2(h))) * h, Reals(D)))


@lemma
def shrinking_factor(c: Context) -> None:
    """R/max(R, a) takes the length a to min(R, a)."""
    R, a = c.parameters("R a")
    c.assume(R > 0, a >= 0)
    s = R / Max(R, a)
    c.claim(s >= 0, s <= 1, implies(a <= R, s * a == a), implies(a >= R, s * a == R))
    c.have(all_of(s >= 0, s <= 1), cases=[a <= R])


@lemma
def shrinking_brings_closer(c: Context) -> None:
    """Two vectors of lengths a and b, with inner product p, come closer when their lengths do."""
    s, t, a, b, p, a_2, b_2 = c.parameters("s t a b p a_2 b_2")
    c.assume(
        s >= 0, s <= 1, t >= 0, t <= 1, p <= a * b, abs(s * a - t * b) <= abs(a - b), a**2 == a_2, b**2 == b_2
    )
    c.claim(s**2 * a_2 - 2 * s * t * p + t**2 * b_2 <= a_2 - 2 * p + b_2)
    c.have(s * t <= 1)
    c.axiom("product_nonnegative", 1 - s * t, a * b - p)()
    low, high = a - b - (s * a - t * b), a - b + (s * a - t * b)
    c.axiom("product_nonnegative", low, high)
    c.axiom("product_nonnegative", -low, -high)
    c.have((s**2 * a**2 == s**2 * a_2) & (t**2 * b**2 == t**2 * b_2))


@lemma
def clipping_is_non_expansive(c: Context) -> None:
    """Clipping lands in the ball, and brings no two tokens further apart."""
    D, (R, e) = c.size("D", min=0), c.parameters("R e")
    clip, x, y = define_clip(c, D, R), c.data("x", D), c.data("y", D)
    c.assume(R > 0, within(x - y, e))
    c.claim(within(clip(x), R), within(clip(y), R), within(clip(x) - clip(y), e))
    a, b = sqrt(norm2(x)), sqrt(norm2(y))
    s, t = R / Max(R, a), R / Max(R, b)
    for v, length, factor in ((x, a, s), (y, b, t)):
        c.have((length >= 0) & (length**2 == norm2(v)))
        c.use(shrinking_factor, a=length)
        c.axiom("product_nonnegative", R - factor * length, R + factor * length)()
        c.have(factor**2 * length**2 == factor**2 * norm2(v))
        c.have(norm2(clip(v)) == factor**2 * norm2(v))
    c.use(inner_product_bound, d=D, u=x, v=y, p=a, q=b)
    c.use(shrinking_brings_closer, s=s, t=t, a=a, b=b, p=x @ y, a_2=norm2(x), b_2=norm2(y))
    c.have(norm2(clip(x) - clip(y)) == norm2(s * x - t * y))


@lemma
def clipped_tokens_stay_close(c: Context) -> None:
    """The same for vectors that equal the clipped tokens entry by entry."""
    D, (R, e, radius) = c.size("D", min=0), c.parameters("R e radius")
    clip, (x, y, u, w) = define_clip(c, D, R), (c.data(name, D) for name in "xyuw")
    c.assume(R > 0, within(x - y, e))
    equal = [c.assume(equation) for equation in (u == clip(x), w == clip(y), radius == e)]
    goal = all_of(within(u, R), within(w, R), within(u - w, radius))
    c.claim(goal)
    c.use(clipping_is_non_expansive)
    c.have(goal, by=equal, unfold=[])


@lemma
def errors_telescope(c: Context, fewer: int = 0) -> None:
    """An error that each layer multiplies by a ≥ 1 and raises by b is at most L·aᴸ⁻¹·b after L layers."""
    L, (a, b), error = c.size("L"), c.parameters("a b"), c.data("error", Maps(Reals(), Reals()))
    c.assume(a >= 1, b >= 0, error(0) == 0)
    grows = c.assume(every_natural(lambda k: error(k + 1) == a * error(k) + b))
    c.claim(error(L) <= telescoped(L - fewer if fewer else L, a, b))
    c.example(L=2, a=1, b=1, error=Lambda(lambda k: k))

    def step(k: Expr, _: Fact) -> None:
        grows(k + 1)
        c.have(a ** (k + 1) == a * a**k)
        c.axiom("product_nonnegative", a - 1, a**k - 1)()
        c.axiom("product_nonnegative", a, (k + 1) * a**k * b - error(k + 1))()
        c.axiom("product_nonnegative", b, a * a**k - 1)()
        c.have(error(k + 2) <= (k + 2) * a ** (k + 1) * b, by=c.have(a ** (k + 1) == a * a**k))

    grows(0)
    c.induct(lambda k: (a**k >= 1) & (error(k + 1) <= (k + 1) * a**k * b), step)(L - 1)


@lemma
def layer_constants_are_positive(c: Context) -> None:
    """B_H is at least 1, and B_Θ·Δ at least 0."""
    B, R, Delta = c.parameters("B R Delta")
    c.assume(B >= 0, R >= 0, Delta >= 0)
    c.claim(token_lipschitz(B, R) >= 1, weight_lipschitz(B, R) * Delta >= 0)


@lemma
def outputs_stay_close(c: Context) -> None:
    """Two transformers that clip their tokens stay close, given bounds on their matrices and on the differences."""
    L, n = c.sizes("L n")
    stacks, (B, Delta, R) = two_layers(c, L), c.parameters("B Delta R")
    D = c["D"]
    tokens, clip = c.data("tokens", n, D), define_clip(c, D, R)

    start = array(n, lambda i: clip(tokens[i]))
    H, G = (
        c.sequences(lambda k, h, s=stack: array(n, lambda i: clip(output(s, k, h, i))), **{name: start})[0]
        for name, stack in zip(("H", "H_alt"), stacks, strict=False)
    )
    c.assume(R > 0, B >= 0, Delta >= 0)
    bounded = [c.assume(norm_at_most(stack, most)) for stack, most in zip(stacks, (B, B, Delta), strict=True)]
    a, b = token_lipschitz(B, R), weight_lipschitz(B, R) * Delta
    total = telescoped(L, a, weight_lipschitz(B, R)) * Delta
    c.claim(every(n, lambda i: norm2(H(L)[i] - G(L)[i]) <= total**2))
    c.example(L=1, n=1, D=1, heads=1, units=1, B=1, Delta=1, R=1, tokens=1, **dict.fromkeys(named(stacks), 0))

    error = c.let_sequence("error", 0, lambda k, e: a * e + b)

    def close(k: Expr | int, i: Expr) -> Expr:
        return all_of(within(H(k)[i], R), within(G(k)[i], R), within(H(k)[i] - G(k)[i], error(k)))

    def reached(k: Expr) -> Expr:
        return implies(k <= L, (error(k) >= 0) & every(n, lambda i: close(k, i)))

    unmoved = c.have(error(0) == 0, unfold=[error])
    with c.fix("i", below=n) as i:
        c.use(clipping_is_non_expansive, x=tokens[i], y=tokens[i], e=0)
        first = clip(tokens[i])
        rows = [c.have(H(0)[i] == first, unfold=[H]), c.have(G(0)[i] == first, unfold=[G])]
        c.have(close(0, i), by=[*rows, unmoved], unfold=[])
    c.use(layer_constants_are_positive)

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= L):
            hypothesis()
            c.axiom("product_nonnegative", a, error(k))()
            c.have(error(k + 1) == a * error(k) + b, unfold=[error])
            with c.fix("i", below=n) as i:
                x, y = output(stacks[0], k, H(k), i), output(stacks[1], k, G(k), i)
                c.have(H(k + 1)[i] == clip(x), unfold=[H])
                c.have(G(k + 1)[i] == clip(y), unfold=[G])
                for fact in bounded:
                    fact(k)
                layers = named((at(stacks[0], k), at(stacks[1], k), at(stacks[2], k)))
                c.use(layer_is_lipschitz, h=H(k), g=G(k), i=i, e=error(k), **layers)
                clipped = {"u": H(k + 1)[i], "w": G(k + 1)[i], "radius": error(k + 1)}
                c.use(clipped_tokens_stay_close, x=x, y=y, e=a * error(k) + b, **clipped)
            c.have((error(k + 1) >= 0) & every(n, lambda i: close(k + 1, i)), unfold=[])

    last = c.induct(reached, step, unfold=[])(L)
    c.use(errors_telescope, a=a, b=b, error=error)
    with c.fix("i", below=n) as i:
        last[1](i)
        c.use(longer_bound, d=D, v=H(L)[i] - G(L)[i], p=error(L), q=total)
        c.have(within(H(L)[i] - G(L)[i], total), unfold=[])
