"""One layer of Theorem 10's transformer is an approximate proximal gradient step; and the norm of its weights."""

from fractions import Fraction
from typing import Any

from symbolic.constructions import proximal
from symbolic.constructions.parts import d
from symbolic.constructions.proximal import PROXIMAL_DESCENT, W_1, W_2, M, R, a, b, eta, hidden
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Maps,
    Network,
    Reals,
    Sum,
    all_of,
    every,
    forall,
    implies,
    lemma,
    norm2,
    relu,
)
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.convex_steps import BIVARIATE, Bivariate, Examples, declare_examples
from symbolic.lemmas.inexact_iteration import VectorMap, mean_is_small, non_expansive, norms_add, within
from symbolic.lemmas.norms import LayerNorm, claim_norm, prove_norm
from symbolic.lemmas.ridge import prompt, shares
from symbolic.lemmas.ridge_norms import READ_OUT
from symbolic.library.vectors import inner_product_bound

HALF = Fraction(1, 2)
SQUARE_LOSS: dict[str, Any] = {"M": 2, "a": [[HALF, -HALF, 0], [-HALF, HALF, 0]], "c": [2, -2]}
"""The slope s − y as a sum of ReLUs."""
SMALL_WEIGHTS = {"N": 1, "d": 1, "steps": 1, "hidden": 1, "eta": 1, "R": 1, "W_1": 1, "b": 0, "W_2": 1}


def relus(s: Expr, label: Expr) -> Expr:
    """Definition 8's sum."""
    return Sum(M, lambda m: proximal.c[m] * relu(a[m, 0] * s + a[m, 1] * label + a[m, 2]))


def mlp(z: Expr) -> Expr:
    """Definition 9's MLP, with a constant input."""
    return z + W_2 @ relu(W_1 @ z + b)


def declare_weights(c: Context) -> Fact:
    """Declare the parameters of the weights, after N and d. Gives Definition 8's bound on the rows of a."""
    c.sizes("steps M hidden", min=0)
    for parameter in (eta, R, a, proximal.c, W_1, b, W_2):
        c.parameter(parameter)
    c.assume(eta > 0, R >= 1)
    return c.assume(every(M, lambda m: abs(a[m, 0]) + abs(a[m, 1]) + abs(a[m, 2]) <= 1))


def approximates(f: Bivariate, slope: Bivariate, eps: Expr) -> Expr:
    """Within ε on [−R, R]²."""
    return forall(
        lambda s, label: implies(abs(s) <= R, abs(label) <= R, abs(f(s, label) - slope(s, label)) <= eps)
    )


def approximates_on_ball(f: VectorMap, prox: VectorMap, radius: Expr, error: Expr) -> Expr:
    return forall(lambda z: implies(within(z, radius), within(f(z) - prox(z), error)), Reals(d))


@lemma
def gate_outweighs(c: Context) -> None:
    """The gate R outweighs a normalised affine function of a prediction within ±R."""
    p, q, s, R = c.parameters("p q s R")
    c.assume(abs(p) + abs(q) <= 1, abs(s) <= R, R >= 1)
    c.claim(relu(p * s + q - R) == 0)
    c.use(size_of_product, u=p, v=s, p=abs(p), q=R)
    c.have(abs(q) * 1 <= abs(q) * R)
    c.have((abs(p) + abs(q)) * R <= 1 * R)


@lemma
def layer_is_an_approximate_step(c: Context, net: Network = PROXIMAL_DESCENT) -> None:
    """Each layer of Theorem 10's transformer is a gradient step with the sum of ReLUs as slope, and then the MLP.

    It changes no other slot. The tokens must share a w whose prediction for the query is within the gate.
    """
    data = declare_examples(c)
    rows, k, w = declare_weights(c), c.size("k", min=0), c.data("w", c["d"])
    H, query = prompt(c, net, data.x, data.y), data.x[c["N"]]
    c.assume(k < c["steps"])
    before, after, stepped = H.after(k), H.after(k + 1), w - eta * data.gradient(relus, w)
    ready = shares(before.w, w), abs(query @ w) <= R
    c.claim(implies(all_of(*ready), shares(after.w, mlp(stepped))))
    c.claim(after.x == before.x, after.y == before.y, after.one == before.one, after.t == before.t)
    c.example(**SMALL_WEIGHTS, M=1, a=[[0, 0, 1]], c=-1, k=0, x=1, y=1, w=0)

    with c.suppose(*ready) as (held, _):
        with c.fix("m", below=M) as m:
            rows(m)
            shut = c.use(gate_outweighs, p=a[m, 0], q=a[m, 2], s=query @ w)
        middle = H.within(k).w
        attended = c.have(
            shares(middle, stepped),
            by=[held, shut],
            unfold=[middle, before.x, before.y, before.one, before.t],
        )
        c.have(shares(after.w, mlp(stepped)), by=attended, unfold=[before.w, before.one])


@lemma
def proximal_read_out(c: Context) -> None:
    """The last layer of Theorem 10's transformer puts ⟨query, w⟩ in the query's y."""
    data = declare_examples(c)
    declare_weights(c)
    N, w = c["N"], c.data("w", c["d"])
    H = prompt(c, PROXIMAL_DESCENT, data.x, data.y)
    before = H.after(0, stage=2)
    held = c.assume(shares(H.after(c["steps"]).w, w))
    c.claim(H.y[N] == data.x[N] @ w)
    c.have(H.y[N] == data.x[N] @ w, by=held, unfold=[H.y, before.x, H.after(0).y, before.one])


def _two_gradient_steps(c: Context) -> tuple[Examples, Fact, Expr, Expr]:
    """From a point u of the ball, with the slope and with an f that is within ε of it."""
    data = declare_examples(c)
    _, _, B_x, eps, rho = c.parameters("eta R B_x eps rho")
    slope, f, u = c.data("slope", BIVARIATE), c.data("f", BIVARIATE), c.data("u", c["d"])
    c.assume(eta > 0, B_x >= 0, eps >= 0, rho >= 0, B_x * rho <= R, within(u, rho))
    c.assume(every(c["N"] + 1, lambda i: within(data.x[i], B_x)), abs(data.y) <= R)
    close = c.assume(approximates(f, slope, eps))
    return data, close, u - eta * data.gradient(slope, u), u - eta * data.gradient(f, u)


@lemma
def error_of_a_gradient_step(c: Context) -> None:
    """An error of ε in the slope moves a gradient step by at most ηεB_x."""
    data, close, exact, rough = _two_gradient_steps(c)
    N, u, B_x, eps = c["N"], c["u"], c["B_x"], c["eps"]
    c.claim(eta * eps * B_x >= 0, within(rough - exact, eta * eps * B_x))

    misfit = data.at(c["slope"], u) - data.at(c["f"], u)
    c.have(eta * eps >= 0)
    with c.fix("j", below=N) as j:
        c.use(inner_product_bound, u=data.x[j], v=u, p=B_x, q=c["rho"])
        close(data.x[j] @ u, data.y[j])
        c.use(size_of_product, u=eta, v=misfit[j], p=eta, q=eps)
    c.use(mean_is_small, n=N, e=eta * misfit, v=data.x, p=B_x, q=eta * eps)


@lemma
def error_of_one_step(c: Context) -> None:
    """With errors ε in the slope and ηε′ in the proximal map, a step is off by at most η(εB_x + ε′)."""
    _, _, exact, rough = _two_gradient_steps(c)
    (eps_prox, reach), space = c.parameters("eps_prox reach"), Reals(c["d"])
    prox, g, slip = (
        c.data("prox", Maps(space, space)),
        c.data("g", Maps(space, space)),
        eta * c["eps"] * c["B_x"],
    )
    c.assume(eps_prox >= 0, reach >= 0, within(exact, reach))
    steady = c.assume(non_expansive(prox, c["d"]))
    fits = c.assume(approximates_on_ball(g, prox, reach + slip, eta * eps_prox))
    c.claim(within(g(rough) - prox(exact), slip + eta * eps_prox))

    c.have(eta * eps_prox >= 0)
    c.use(error_of_a_gradient_step)
    c.use(norms_add, u=exact, v=rough - exact, p=reach, q=slip)
    fits(rough)
    steady(rough, exact)
    c.use(norms_add, u=g(rough) - prox(rough), v=prox(rough) - prox(exact), p=eta * eps_prox, q=slip)


def assume_mlp_norms(c: Context) -> tuple[Fact, Fact]:
    """Definition 9's bounds: ‖[W₁ b]‖ ≤ C₁ and ‖W₂‖ ≤ C₂, so that C′ = C₁ + C₂."""
    C_1, C_2 = c.parameters("C_1 C_2")
    c.assume(C_1 >= 0, C_2 >= 0)
    reads = forall(lambda z, t: norm2(W_1 @ z + t * b) <= C_1**2 * (norm2(z) + t**2), Reals(c["d"]), Reals())
    return c.assume(reads), c.assume(forall(lambda u: norm2(W_2 @ u) <= C_2**2 * norm2(u), Reals(hidden)))


@lemma
def squares_below_one(c: Context) -> None:
    """A row of ℓ₁ norm at most 1 has Euclidean norm at most 1."""
    p, q, r = c.parameters("p q r")
    c.assume(abs(p) + abs(q) + abs(r) <= 1)
    c.claim(p**2 <= 1, q**2 + r**2 <= 1)
    for value in (p, q, r):
        c.use(size_of_product, u=value, v=value, p=abs(value), q=1)


def norm_bound(C: Expr, C_mlp: Expr) -> Expr:
    return 3 + R + 2 * eta * C + C_mlp


@lemma
def proximal_descent_norm(c: Context, norm: Expr | None = None) -> None:
    """Theorem 10's transformer has parameter norm at most 3 + R + 2ηC + C′."""
    N, _ = c.sizes("N d")
    rows, C = declare_weights(c), c.parameter("C")
    c.assume(Sum(abs(proximal.c)) <= C)
    reads, writes = assume_mlp_norms(c)
    C_1, C_2, rate = c["C_1"], c["C_2"], (N + 1) / N * eta
    bounds = LayerNorm(scores=1 + R, values=[rate * abs(proximal.c[Network.copy])], reads=C_1, writes=C_2)
    step, read_out = claim_norm(
        c, PROXIMAL_DESCENT, norm_bound(C, C_1 + C_2) if norm is None else norm, bounds, READ_OUT
    )
    token = dict.fromkeys(("h_x", "h_y", "h_w", "h_one", "h_t", "u1"), 1)
    c.example(**SQUARE_LOSS, **token, **SMALL_WEIGHTS, C=4, C_1=1, C_2=1)

    w, one, t = c["h_w"], c["h_one"], c["h_t"]
    c.have((rate >= 0) & (rate <= 2 * eta) & (R**2 >= 1))
    c.have(Sum(abs(proximal.c)) >= 0)
    c.chain(
        rate * Sum(abs(proximal.c)) <= 2 * eta * Sum(abs(proximal.c)),
        2 * eta * Sum(abs(proximal.c)) <= 2 * eta * C,
    )
    c.have(eta * C >= 0)
    queries, keys, *_ = step.matrices
    room = (1 + R) ** 2
    with c.fix("m", below=M) as m:
        rows(m)
        c.use(squares_below_one, p=a[m, 0], q=a[m, 1], r=a[m, 2])
        c.have(a[m, 0] ** 2 * norm2(w) <= room * norm2(w))
        c.have((a[m, 1] ** 2 + a[m, 2] ** 2 + R**2) * one**2 <= room * one**2)
        c.have(all_of(*(room * part >= 0 for part in queries.argument)))
        c.have(
            a[m, 0] ** 2 * norm2(w) + (a[m, 1] ** 2 + a[m, 2] ** 2 + R**2) * one**2
            <= room * sum(queries.argument)
        )
    c.have(
        all_of(*(4 * part <= room * part for part in keys.argument), *(part >= 0 for part in keys.argument))
    )
    c.have(keys.formula(expanded=True), by=(one + t) ** 2 >= 0)
    with c.fix("m", below=M) as m:
        c.have(abs(proximal.c[m]) ** 2 == proximal.c[m] ** 2)
    reads(w, one)
    writes(c["u1"])
    prove_norm(c, step)
    prove_norm(c, read_out)
