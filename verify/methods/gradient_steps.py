"""The step of Theorem 5's proof, with the gate and without: the layers are steps of gradient descent."""

from fractions import Fraction

from symbolic.constructions import ridge
from symbolic.constructions.parts import NEGLIGIBLE
from symbolic.lemmas.ridge import prompt, shares
from symbolic.lemmas.ridge_problem import ridge_gradient
from verify import Construction, Context, Expr, Fact, Network, every, implies, lemma, zeros

WITHOUT_GATE = ridge.printed(gated=False)


@lemma
def layers_take_gradient_steps(c: Context, net: Network = ridge.PRINTED) -> None:
    """While the query's predictions stay within R, the output is that of as many gradient steps as there are layers."""
    N, d = c.sizes("N d")
    alpha, beta, lam, B_x, _, B_w, eps = c.parameters("alpha beta lambda B_x B_y B_w eps")
    x, y = c.data("x", N + 1, d), c.data("y", N)
    c.assume(lam >= 0, alpha <= beta, alpha + lam > 0, B_x > 0, B_w > 0, eps > 0)
    H, steps = prompt(c, net, x, y), net["steps"]
    (w,) = c.sequences(lambda k, w: w - net["eta"] * ridge_gradient(x[:N], y, lam, w), w=zeros(d))
    gated = c.assume(every(steps, lambda k: abs(x[N] @ w(k)) <= net["R"]))
    c.claim(abs(H.y[N] - x[N] @ w(steps)) <= NEGLIGIBLE, H.y[N] == x[N] @ w(steps))
    small = {
        "N": 1,
        "d": 1,
        "alpha": 1,
        "beta": 1,
        "lambda_": 0,
        "B_x": 1,
        "B_y": 1,
        "B_w": 2,
        "x": 1,
        "y": 1,
    }
    c.example(**small, eps=Fraction(1, 2))
    c.example(y=Fraction(1, 2))

    def step(k: Expr, held: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            c.have(shares(H.after(k + 1).w, w(k + 1)), by=[held(), gated(k)], unfold=[H, w])

    held = c.induct(lambda k: implies(k <= steps, shares(H.after(k).w, w(k))), step, unfold=[H, w])
    c.have(H.y[N] == x[N] @ w(steps), by=held(steps), unfold=[H])


ERROR = {"prediction error": 0}
GATED = Construction(ridge.PRINTED, layers_take_gradient_steps, name="printed", quantities=ERROR)
UNGATED = Construction(
    WITHOUT_GATE,
    layers_take_gradient_steps.variant(
        "ungated-layers-take-gradient-steps", net=WITHOUT_GATE, expect="refuted"
    ),
    name="ungated",
    quantities=ERROR,
)
