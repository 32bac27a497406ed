"""One layer of Theorem 7's transformer: its heads take a gradient step, and its MLP the proximal step."""

from symbolic.constructions.lasso import PRINTED
from symbolic.constructions.parts import B_w, beta, eps, lam
from symbolic.language import Context, Expr, Network, Units, array, implies, lemma, norm2, ones
from symbolic.language.context import Output, Tokens
from symbolic.language.expressions import Value
from symbolic.language.proof import Fact, Facts
from symbolic.lemmas.lasso_problem import squares
from symbolic.lemmas.ridge import prompt, shares
from symbolic.lemmas.soft_threshold import proximal_cost, soft, soft_threshold_is_proximal

_SMALL_CASE = {"N": 1, "d": 1, "beta": 1, "lambda": 1, "B_x": 1, "B_y": 2, "B_w": 1, "eps": 1, "x": 1, "y": 2}


@lemma
def tokens_to_examples(c: Context) -> None:
    """An average over N + 1 tokens, times 1 + 1/N, is an average over N examples."""
    N, total = c.size("N"), c.parameter("total")
    c.claim(total / (N + 1) * (1 + 1 / N) == total / N)


def prove_attended(c: Context, H: Output, x: Expr, y: Expr, k: Value, *, start: Expr, by: Facts = ()) -> Fact:
    """Layer k's heads step from `start`. The gate's bound must be at hand, and `by` must say what the slots hold."""
    N, before = y.shape[0], H.after(k)
    pull = x[:N].T @ (x[:N] @ start - y) / beta
    with c.fix("a", below=x.shape[1]) as a:
        c.use(tokens_to_examples, total=pull[a])
    inputs = [before.x, before.y, before.one, before.t]
    return c.have(
        shares(H.within(k).w, start - pull / N + lam / beta), by=by, unfold=[H.within(k).w, *inputs]
    )


def prove_step(
    c: Context, H: Output, x: Expr, y: Expr, k: Expr, *, start: Expr, result: Expr, by: Facts
) -> Fact:
    """Layer k leaves `result`, which is defined as the proximal gradient step from `start`."""
    attended, before = prove_attended(c, H, x, y, k, start=start, by=by), H.after(k)
    return c.have(shares(H.after(k + 1).w, result), by=attended, unfold=[before.w, before.one, result])


def _constants(c: Context) -> tuple[Expr, Expr]:
    """N and d, with every constant of the weights declared."""
    N, d = c.sizes("N d")
    c.parameters("beta lambda B_x B_y B_w eps")
    c.assume(lam >= 0, beta > 0, B_w > 0, eps > 0)
    return N, d


def _from_any_point(c: Context, reach: int = 1) -> tuple[Output, Expr]:
    """A prompt whose tokens share a w within the gate's bound, and the gradient step from that w."""
    N, d = _constants(c)
    x, y, w = c.data("x", N + 1, d), c.data("y", N), c.data("w", d)
    H = prompt(c, PRINTED, x, y, w=array(N + 1, lambda _: w))
    c.assume(abs(x @ w) <= reach * PRINTED["R"], abs(y) <= PRINTED["R"])
    return H, w - c.grad(lambda v: squares(x[:N], y, v), w) / beta


def _claim_unchanged(c: Context, before: Tokens, after: Tokens, slots: str) -> None:
    c.claim(*(getattr(after, slot) == getattr(before, slot) for slot in slots.split()))


@lemma
def lasso_heads_take_a_gradient_step(c: Context, shift: int = 1) -> None:
    """The two heads of Theorem 7's layer take a gradient step on the squared error, and add the threshold λ/β."""
    H, stepped = _from_any_point(c)
    c.claim(shares(H.within(0).w, stepped + shift * lam / beta))
    _claim_unchanged(c, H.after(0), H.within(0), "x y one t")
    c.example(**_SMALL_CASE, w=1)
    prove_attended(c, H, c["x"], c["y"], 0, start=c["w"], by=shares(H.after(0).w, c["w"]))


@lemma
def lasso_mlp_soft_thresholds(c: Context, shift: int = 1) -> None:
    """The residual MLP of Theorem 7's layer, with 2d units, takes λ/β off again and applies the soft threshold."""
    N, d = _constants(c)
    x, y, w, k = c.data("x", N + 1, d), c.data("y", N), c.data("w", N + 1, d), c.size("k", min=0)
    H, tau = prompt(c, PRINTED, x, y, w=w), lam / beta
    c.assume(k < PRINTED["steps"])
    c.claim(H.after(k + 1).w == soft(H.within(k).w - shift * tau, tau))
    _claim_unchanged(c, H.within(k), H.after(k + 1), "x y one t")
    c.example(**_SMALL_CASE, w=0, k=0)
    c.have(tau >= 0, unfold=[])


@lemma
def lasso_layer_is_a_proximal_step(c: Context, reach: int = 1) -> None:
    """One layer of Theorem 7's transformer is one proximal gradient step on the Lasso, and changes no other slot.

    Its result is the soft threshold of the gradient step, which is the one minimiser of the proximal cost.
    """
    H, stepped = _from_any_point(c, reach)
    v, tau = c.data("v", c["d"]), lam / beta
    result = c.define("result", soft(stepped, tau))
    c.claim(shares(H.after(1).w, result))
    c.claim(proximal_cost(result, stepped, tau) + norm2(v - result) / 2 <= proximal_cost(v, stepped, tau))
    _claim_unchanged(c, H.after(0), H.after(1), "x y one t")
    c.example(**_SMALL_CASE, w=2 * reach, v=0)

    c.have(tau >= 0, unfold=[])
    prove_attended(c, H, c["x"], c["y"], 0, start=c["w"], by=shares(H.after(0).w, c["w"]))
    attended = c.have(shares(H.within(0).w, stepped + tau), unfold=[stepped])
    c.have(shares(H.after(1).w, result), by=attended, unfold=[H.after(1).w, H.after(1).one, result])
    c.use(soft_threshold_is_proximal, z=stepped, s=result, tau=tau)


@lemma
def lasso_read_out_predicts(c: Context, sign: int = 1) -> None:
    """The last layer of Theorem 7's transformer adds ⟨x, w⟩ to each token's y, and changes no other slot."""
    N, d = _constants(c)
    x, y, w = c.data("x", N + 1, d), c.data("y", N), c.data("w", d)
    H = prompt(c, PRINTED, x, y)
    before = H.after(0, stage=2)
    c.claim(implies(shares(before.w, w), H.y == before.y + sign * (x @ w)))
    _claim_unchanged(c, before, H, "x w one t")
    c.example(**_SMALL_CASE, w=1)


def _claim_soft_threshold(c: Context, *, cancel_input: bool) -> None:
    (n, d), tau = c.sizes("n d"), c.parameter("tau")
    net = Network(w=d, one=1)
    w, one = net.slots
    units = [(w - tau * ones(d) * one, 1), (-w - tau * ones(d) * one, -1)]
    units += [(w, -1), (-w, 1)] if cancel_input else []
    net.stage(*(Units(reads=reads, add={"w": sign}) for reads, sign in units))
    tokens = c.data("w", n, d)
    c.assume(tau >= 0)
    c.claim(c.run(net, w=tokens, one=1).w == soft(tokens, tau))
    c.example(n=1, d=1, tau=1, w=2)


@lemma
def soft_threshold_formula_as_weights(c: Context, cancel_input: bool = False) -> None:
    """A residual MLP with the 2d units relu(w − τ) − relu(−w − τ) computes the soft threshold."""
    _claim_soft_threshold(c, cancel_input=cancel_input)


@lemma
def soft_threshold_in_a_residual_mlp(c: Context, cancel_input: bool = True) -> None:
    """A residual MLP computes the soft threshold once 2d more units, relu(−w) − relu(w), cancel its input."""
    _claim_soft_threshold(c, cancel_input=cancel_input)
