"""The transformer that `certify select` runs: K ridge regressions side by side, and then the choice among them."""

from fractions import Fraction
from typing import NamedTuple

from symbolic.constructions.parts import B_w, B_x, B_y, N, alpha, beta, d, eps, lam
from symbolic.constructions.selection import (
    RIDGE_SELECTION,
    TOKENS,
    K,
    N_val,
    R,
    best_step,
    block,
    gamma,
    lambdas,
    own_block,
)
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Max,
    Reals,
    Sum,
    all_of,
    array,
    every,
    every_natural,
    exp,
    forall,
    indicator,
    lemma,
    log,
    mean,
    natural,
    norm2,
    relu,
    zeros,
)
from symbolic.language.context import Output
from symbolic.language.expressions import lift
from symbolic.lemmas.blocks import blocks_are_apart, sum_over_a_range
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.gd_optimal import best_step_contracts
from symbolic.lemmas.mixtures import is_eligible, is_mixture
from symbolic.lemmas.ridge import shares
from symbolic.lemmas.ridge_iterates import near_the_minimiser
from symbolic.lemmas.ridge_problem import gradient_step_contracts, ridge_gradient, ridge_loss
from symbolic.lemmas.scaling import count_from_ratio, times
from symbolic.lemmas.selection import (
    each_loss,
    eligible_despite_errors,
    gate_keeps_validation_tokens,
    held_out,
    is_role,
    prove_choice,
    square_loss,
    validation_losses,
)
from symbolic.lemmas.vectors import power_at_most_one, power_of_exp

HALF = Fraction(1, 2)
QUERY = N + N_val
GATE = Max(B_x * B_w, B_y, 1)
rho, accuracy, steps = (RIDGE_SELECTION[name] for name in ("rho", "accuracy", "steps"))


def _tokens(c: Context) -> tuple[Expr, Expr, Expr]:
    """N examples, then N_val validation rows, then the query."""
    c.sizes("N N_val d")
    roles = array(TOKENS, lambda j: indicator(j < N) - indicator((j >= N) & (j < QUERY)))
    return c.data("x", TOKENS, d), c.data("y", TOKENS), c.define("t", roles)


def _gated_gradient(x: Expr, y: Expr, t: Expr, v: Expr) -> Expr:
    """What a gated pair of heads makes of the square loss's gradient at v."""
    residual, gate = x @ v - y, R * (1 - t)
    return x.T @ (relu(residual - gate) - relu(-residual - gate)) / N


def _side_by_side(x: Expr, y: Expr, t: Expr, w: Expr) -> Expr:
    """What one layer makes of the K weight vectors, laid end to end in w."""
    pulled = Sum(K, lambda k: block(k).T @ (best_step(k) * _gated_gradient(x, y, t, block(k) @ w)))
    return w - pulled - Sum(K, lambda k: own_block(k) @ (best_step(k) * lambdas[k] * w))


@lemma
def roles_in_order(c: Context) -> None:
    """Each token has a role, and N_val of them are held out."""
    *_, t = _tokens(c)
    c.claim(every(TOKENS, lambda j: is_role(t[j])), Sum(held_out(t)) == N_val)
    with c.fix("j", below=TOKENS) as j:
        same = c.have(held_out(t)[j] == indicator((j >= N) & (j < QUERY)))
    c.summed(same)
    c.use(sum_over_a_range, start=N, length=N_val, rest=1, g=1)
    c.have(Sum(N_val, lambda _: 1) == N_val)


@lemma
def gates_keep_the_examples(c: Context) -> None:
    """Where R bounds every prediction and label, the gated heads add up the gradient on the examples alone."""
    x, y, t = _tokens(c)
    v, _ = c.data("v", d), c.parameter("R")
    c.assume(abs(x @ v) <= R, abs(y) <= R, y[QUERY] == 0)
    c.claim(_gated_gradient(x, y, t, v) == ridge_gradient(x[:N], y[:N], lift(0), v))

    residual = x @ v - y
    with c.fix("a", below=d) as a:
        with c.fix("j", below=TOKENS) as j:
            r, gate = residual[j], R * (1 - t[j])
            passed, kept = relu(r - gate) - relu(-r - gate), indicator((j >= 0) & (j < N))
            for place, role in ((j < N, 1), ((j >= N) & (j < QUERY), -1), (j == QUERY, 0)):
                with c.suppose(place) as here:
                    c.have(passed * x[j, a] == kept * r * x[j, a], by=[here, c.have(t[j] == role)], unfold=[])
            each = c.have(passed * x[j, a] == kept * r * x[j, a], unfold=[])
        c.summed(each)
        c.use(sum_over_a_range, start=0, length=N, rest=N_val + 1, g=residual * x[:, a])
        total = x[:, a] @ (relu(residual - R * (1 - t)) - relu(-residual - R * (1 - t)))
        gathered = c.have(total == x[:N, a] @ residual[:N], unfold=[])
        times(c, 1 / N, gathered)
        c.have(_gated_gradient(x, y, t, v)[a] == ridge_gradient(x[:N], y[:N], lift(0), v)[a], unfold=[])


@lemma
def descents_work_apart(c: Context) -> None:
    """Each of the K weight vectors takes a step of its own."""
    x, y, t = _tokens(c)
    c.size("K"), c.parameters("R alpha beta"), c.parameter(lambdas)
    k, w = c.size("k", min=0), c.data("w", K * d)
    c.assume(k < K, alpha + beta + 2 * lambdas > 0)
    v, after = block(k) @ w, _side_by_side(x, y, t, w)
    c.claim(block(k) @ after == v - best_step(k) * (_gated_gradient(x, y, t, v) + lambdas[k] * v))

    pulls = array(K, lambda j: best_step(j) * _gated_gradient(x, y, t, block(j) @ w))
    decays = array(K, lambda j: best_step(j) * lambdas[j])
    with c.fix("a", below=d) as a:
        own, *_ = c.use(blocks_are_apart, a=a, G=pulls, scale=decays)
        times(c, decays[k], own)
        c.use(blocks_are_apart, a=a, w=after, G=0, scale=0)
        stepped = v - best_step(k) * (_gated_gradient(x, y, t, v) + lambdas[k] * v)
        c.have((block(k) @ after)[a] == stepped[a], unfold=[])


def _assume_bounds(c: Context, x: Expr, y: Expr) -> Fact:
    def spectrum(v: Expr) -> Expr:
        spread = mean((x[:N] @ v) ** 2)
        return (alpha * norm2(v) <= spread) & (spread <= beta * norm2(v))

    c.assume(alpha >= 0, alpha < beta, B_x > 0, B_w > 0, forall(spectrum, Reals(d)))
    c.assume(abs(y) <= B_y, y[QUERY] == 0)
    return c.assume(every(TOKENS, lambda j: norm2(x[j]) <= B_x**2))


def _is_small_minimiser(x: Expr, y: Expr, penalty: Expr, w: Expr) -> Expr:
    def loss(v: Expr) -> Expr:
        return ridge_loss(x[:N], y[:N], penalty, v)

    return forall(lambda v: loss(w) <= loss(v), Reals(d)) & (norm2(w) <= (B_w / 2) ** 2)


def _is_accurate(prediction: Expr, exact: Expr) -> Expr:
    return all_of(abs(prediction) <= R, abs(exact) <= R, abs(prediction - exact) <= accuracy)


@lemma
def equal_squares(c: Context) -> None:
    """Equal numbers have equal squares."""
    left, right = c.parameters("left right")
    c.assume(left == right)
    c.claim(left**2 == right**2)


@lemma
def gated_descent_converges(c: Context) -> None:
    """One gated descent never opens its gate, and predicts accurately on every token in the end."""
    x, y, t = _tokens(c)
    c.size("steps", min=0), c.parameters("alpha beta lambda B_x B_y B_w rho accuracy")
    v, best, eta = c.data("v", Maps(Reals(), Reals(d))), c.data("w_ridge", d), 2 / (alpha + beta + 2 * lam)
    c.define("R", GATE)
    short = _assume_bounds(c, x, y)
    c.assume(lam >= 0, alpha + lam > 0, _is_small_minimiser(x, y, lam, best))
    c.assume(rho >= 0, rho <= 1, beta - alpha <= rho * (alpha + beta + 2 * lam))
    c.assume(B_x * B_w / 2 * rho**steps <= accuracy)
    start = c.assume(v(0) == 0)
    moves = c.assume(
        every_natural(lambda s: v(s + 1) == v(s) - eta * (_gated_gradient(x, y, t, v(s)) + lam * v(s)))
    )
    c.claim(every(TOKENS, lambda j: _is_accurate(x[j] @ v(steps), x[j] @ best)))

    def close(s: Expr) -> Expr:
        return norm2(v(s) - best) <= (rho**s) ** 2 * norm2(best)

    def near(s: Expr, j: Expr) -> None:
        short(j)
        c.use(power_at_most_one, a=rho, n=s)
        c.use(near_the_minimiser, share=rho**s, query=x[j], w=v(s), eps=accuracy)

    def step(s: Expr, known: Fact) -> None:
        with c.fix("j", below=TOKENS) as j:
            near(s, j)
            c.have(abs(x[j] @ v(s)) <= R, unfold=[])
        gradient, exact = (
            c.use(gates_keep_the_examples, v=v(s)),
            v(s) - eta * ridge_gradient(x[:N], y[:N], lam, v(s)),
        )
        with c.fix("a", below=d) as a:
            moved = c.have(v(s + 1)[a] == exact[a], only=[moves(s, a), times(c, eta, gradient(a))])
            squared = c.use(equal_squares, left=v(s + 1)[a] - best[a], right=exact[a] - best[a], by=moved)
        same, shrunk = c.summed(squared), c.use(gradient_step_contracts, eta=eta, w=v(s))
        scaled = c.have(rho**2 * norm2(v(s) - best) <= rho**2 * ((rho**s) ** 2 * norm2(best)), only=known)
        c.have(close(s + 1), only=[same, shrunk, scaled, c.axiom("power_step", rho, s)()])

    c.use(best_step_contracts)
    c.have(close(lift(0)), by=start, unfold=[])
    c.induct(close, step, unfold=[])(steps)
    with c.fix("j", below=TOKENS) as j:
        near(steps, j)
        c.have(_is_accurate(x[j] @ v(steps), x[j] @ best), unfold=[])


@lemma
def shared_rate(c: Context) -> None:
    """The rate of the least penalty serves a larger one, and the count of steps reaches the accuracy."""
    least, *_ = c.parameters("least alpha beta lambda B_x B_w accuracy rho steps")
    c.assume(alpha < beta, alpha + least > 0, least <= lam, B_x > 0, B_w > 0, accuracy > 0)
    total, ratio = alpha + beta + 2 * least, B_x * B_w / (2 * accuracy)
    c.assume(rho == (beta - alpha) / total, natural(steps), steps >= log(ratio) / -log(rho))
    c.claim(rho > 0, rho <= 1, beta - alpha <= rho * (alpha + beta + 2 * lam))
    c.claim(log(rho) < 0, ratio > 0, B_x * B_w / 2 * rho**steps <= accuracy)

    c.have((rho > 0) & (rho < 1) & (rho * total == beta - alpha))
    c.have(rho * least <= rho * lam)
    c.have(B_x * B_w > 0)
    c.have(ratio > 0)
    c.have((log(rho) < 0) & (exp(log(rho)) == rho))
    c.use(count_from_ratio, n=steps, top=log(ratio), bottom=-log(rho))
    c.have(exp(steps * log(rho) + log(ratio)) <= 1)
    split = c.axiom("exp_add", steps * log(rho), log(ratio))
    c.have(rho**steps * ratio <= 1, by=[c.use(power_of_exp, n=steps, a=log(rho)), split.flipped])
    c.have(accuracy * (rho**steps * ratio) <= accuracy * 1)


@lemma
def square_loss_moves_little(c: Context) -> None:
    """Predictions within γ/8R of each other have square losses within γ/4."""
    s, exact, label, *_ = c.parameters("s exact label R accuracy gamma")
    c.assume(_is_accurate(s, exact), abs(label) <= R, R > 0, accuracy <= gamma / (8 * R))
    c.claim(abs(square_loss(s, label) - square_loss(exact, label)) <= gamma / 4)
    c.use(size_of_product, u=s - exact, v=(s + exact) / 2 - label, p=accuracy, q=2 * R)
    c.have(accuracy * R <= gamma / (8 * R) * R)
    c.have(accuracy * R <= gamma / 8)


@lemma
def mixture_moves_little(c: Context) -> None:
    """A mixture of numbers moves no more than they do."""
    c.size("K"), c.parameter("eps")
    p, u, v = (c.data(name, K) for name in "puv")
    c.assume(is_mixture(p), abs(u - v) <= eps)
    c.claim(abs(u @ p - v @ p) <= eps)
    c.have(eps * Sum(p) == eps)
    for gap in (u - v, v - u):
        with c.fix("k", below=K) as k:
            c.have(gap[k] <= eps)
            each = c.have(p[k] * gap[k] <= p[k] * eps)
        c.summed(each)


def _run(c: Context) -> tuple[Expr, Expr, Expr, Output]:
    x, y, t = _tokens(c)
    c.size("K"), c.parameters("alpha beta B_x B_y B_w eps gamma"), c.parameter(lambdas)
    return x, y, t, c.run(RIDGE_SELECTION, x=x, y=y, one=1, t=t)


def _predictions(x: Expr, w: Expr) -> Expr:
    return array((TOKENS, K), lambda j, k: x[j] @ (block(k) @ w))


@lemma
def layers_predict(c: Context) -> None:
    """The first layers take the K descents' steps, and the next writes their predictions into each token."""
    x, y, t, H = _run(c)
    (w,) = c.sequences(lambda _, w: _side_by_side(x, y, t, w), w=zeros(K * d))
    c.claim(H.f == _predictions(x, w(steps)))
    held = c.induct(lambda s: shares(H.after(s).w, w(s)), unfold=[H, w])
    c.have(H.f == _predictions(x, w(steps)), by=held(steps), unfold=[H])


@lemma
def last_layers_choose(c: Context) -> None:
    """The last three layers mix the predictions whose validation loss is within γ/2 of the least."""
    _, y, t, H = _run(c)
    f = c.data("f", TOKENS, K)
    rough = c.define("rough", validation_losses(square_loss, f, y, t))
    written = c.assume(H.f == f)
    c.assume(gamma > 0, abs(f) <= R, abs(y) <= R, every(TOKENS, lambda j: is_role(t[j])))
    c.claim(is_mixture(H.l[0]), is_eligible(H.l[0], rough, gamma / 2), H.o == f @ H.l[0])

    with c.fix("j", below=TOKENS) as j, c.fix("k", below=K) as k:
        gated = c.use(gate_keeps_validation_tokens, r=f[j, k] - y[j], t=t[j])
    measured = c.have(shares(H.within(0, stage=3).l, rough), by=[written, gated], unfold=[H, rough])
    prove_choice(c, H, f, rough, gamma / 2, measured, written, stage=3)


class Selection(NamedTuple):
    """`best` has a row for each penalty's minimiser, and `losses` an entry for its validation loss."""

    x: Expr
    y: Expr
    t: Expr
    H: Output
    best: Expr
    losses: Expr
    rising: Fact
    minimal: Fact


def selection_problem(c: Context) -> Selection:
    """Declare the problem, assume its hypotheses, and run the transformer."""
    x, y, t, H = _run(c)
    best = c.data("w_ridge", K, d)
    losses = c.define("losses", validation_losses(square_loss, x @ best.T, y, t))
    _assume_bounds(c, x, y)
    c.assume(eps > 0, gamma > 0, lambdas[0] >= 0, alpha + lambdas[0] > 0)
    rising = c.assume(lambdas >= lambdas[0])
    minimal = c.assume(every(K, lambda k: _is_small_minimiser(x, y, lambdas[k], best[k])))
    return Selection(x, y, t, H, best, losses, rising, minimal)


def prove_signs(c: Context) -> None:
    """Those that the formulas of the weights need."""
    gate = c.have((R >= 1) & (R >= B_y), unfold=[])
    c.have(gamma / (8 * R) > 0, only=[gate, c.have(gamma > 0)])
    c.have((accuracy > 0) & (accuracy <= eps) & (accuracy <= gamma / (8 * R)), unfold=[])
    c.have(alpha + beta + 2 * lambdas > 0, unfold=[])
    c.use(shared_rate, least=lambdas[0], lambda_=lambdas[0])


@lemma
def in_context_ridge_selection(c: Context, share: Fraction | int = 1) -> None:
    """K ridge descents and three more layers predict within ε of a mixture of the ridge models within γ of the best.

    The first of the penalties is the least. The tokens are in the order in which a run puts them.
    """
    x, y, t, H, best, losses, rising, minimal = selection_problem(c)
    exact, p = x @ best.T, H.l[0]
    c.claim(is_mixture(p), is_eligible(p, losses, gamma), abs(H.o - exact @ p) <= share * eps)
    sizes = {"N": 1, "N_val": 1, "K": 2, "d": 1, "x": 1, "y": [2, 1, 0], "w_ridge": [[1], [HALF]]}
    c.example(**sizes, lambdas=[1, 3], alpha=0, beta=1, B_x=1, B_y=2, B_w=2, eps=HALF, gamma=8)
    c.example(lambdas=[3, 3], w_ridge=HALF, alpha=HALF, beta=2, B_x=2, B_y=3, B_w=1, eps=1, gamma=24)

    w = c.let_sequence("w", zeros(K * d), lambda _, w: _side_by_side(x, y, t, w))
    f = c.let("f", _predictions(x, w(steps)))
    prove_signs(c)
    with c.fix("k", below=K) as k:
        rising(k), minimal(k)
        c.use(shared_rate, least=lambdas[0], lambda_=lambdas[k])
        v = Lambda(lambda s: block(k) @ w(s))
        with c.fix("s", natural=True) as s:
            stepped = c.have(v(s + 1) == block(k) @ _side_by_side(x, y, t, w(s)), unfold=[w])
            apart = c.use(descents_work_apart, k=k, w=w(s))
            c.have(
                v(s + 1) == v(s) - best_step(k) * (_gated_gradient(x, y, t, v(s)) + lambdas[k] * v(s)),
                only=[stepped, apart],
            )
        c.have(v(0) == 0, unfold=[w])
        close = c.use(gated_descent_converges, lambda_=lambdas[k], v=v, w_ridge=best[k])
        with c.fix("j", below=TOKENS) as j:
            accurate = c.have(_is_accurate(f[j, k], exact[j, k]), by=close(j), unfold=[f])
    c.use(roles_in_order)
    c.have(H.f == f, by=c.use(layers_predict), unfold=[f])
    c.let("rough", validation_losses(square_loss, f, y, t))
    *_, output = c.use(last_layers_choose)
    with c.fix("j", below=TOKENS) as j, c.fix("k", below=K) as k:
        accurate(k, j)
        c.use(square_loss_moves_little, s=f[j, k], exact=exact[j, k], label=y[j])
    terms = {"rough_terms": each_loss(square_loss, f, y), "exact_terms": each_loss(square_loss, exact, y)}
    c.use(eligible_despite_errors, **terms, p=p, slack=gamma / 2, error=gamma / 4)
    with c.fix("j", below=TOKENS) as j:
        with c.fix("k", below=K) as k:
            c.have(abs(f[j, k] - exact[j, k]) <= eps, by=accurate(k, j), unfold=[])
        c.use(mixture_moves_little, p=p, u=f[j], v=exact[j])
        c.have(abs(H.o[j] - exact[j] @ p) <= eps, by=output(j), unfold=[])
