"""The adaptive transformer is within ε of least squares or of logistic regression, in O(log 1/ε) layers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction

from symbolic.constructions.parts import B_w, B_x, N, alpha, beta, d, eps
from symbolic.constructions.task_choice import M, R, a, eta_u, eta_w, steps, tau
from symbolic.language import (
    Context,
    Expr,
    Lambda,
    all_of,
    every,
    every_natural,
    lemma,
    log,
    mean,
    norm2,
    relu,
    zeros,
)
from symbolic.lemmas import logistic_loss as logistic
from symbolic.lemmas.convex_steps import BIVARIATE, Bivariate, Examples, declare_examples
from symbolic.lemmas.inexact_iteration import within
from symbolic.lemmas.logistic_loss import logistic_loss, logistic_slope, minimises
from symbolic.lemmas.proximal_layer import approximates, gate_outweighs, relus
from symbolic.lemmas.ridge_problem import gradient_descent_rate
from symbolic.lemmas.scaling import scale, times
from symbolic.lemmas.strongly_convex_descent import (
    MISFIT,
    approximate_descent_converges,
    linear_rate_count,
    mu,
    spectrum,
)
from symbolic.lemmas.task_choice import (
    adaptive_prompt,
    adaptive_switch,
    descends,
    least_squares_step,
    relu_step,
    tents,
)
from symbolic.lemmas.vectors import power_at_most_one
from symbolic.library.vectors import inner_product_bound

QUARTER = Fraction(1, 4)


def _bounded_solution(c: Context, data: Examples, loss: Bivariate, name: str) -> Expr:
    """Declare a minimiser, with the hypotheses that both branches put on the data."""
    c.parameters("alpha beta B_x B_w eps")
    best = c.data(name, d)
    c.assume(B_x > 0, B_w > 0, eps > 0)
    c.assume(alpha > 0, alpha <= beta, spectrum(data))
    c.assume(minimises(data, loss, best), within(best, B_w / 2))
    return best


@lemma
def count_from_conditioning(c: Context) -> None:
    """With the step η = 1/most, a count of κ = most/least times a logarithm is enough for the rate 1 − η·least."""
    n, eta, most, least, needed = c.parameters("n eta most least needed")
    c.assume(least > 0, least <= most, eta * most == 1, n >= most / least * needed)
    c.claim(eta > 0, eta * least >= 0, eta * least <= 1, n * (eta * least) >= needed)
    c.have(eta > 0)
    c.have(eta * least > 0)
    scale(c, eta, least, most)
    scale(c, eta * least, most / least * needed, n)
    times(c, needed, c.have(eta * least * (most / least) == 1))


@lemma
def error_at_the_query(c: Context) -> None:
    """An iterate that keeps a share of the first error predicts within that share of B_x·B_w/2."""
    share, *_ = c.parameters("share B_x B_w")
    c.size("d")
    query, best, w = (c.data(name, d) for name in ("query", "w_star", "w"))
    c.assume(B_x > 0, B_w > 0, within(query, B_x), within(best, B_w / 2), share >= 0, share <= 1)
    c.assume(norm2(w - best) <= share**2 * norm2(best))
    c.claim(abs(query @ w) <= B_x * B_w, abs(query @ (w - best)) <= share * B_x * B_w / 2)
    scale(c, share**2, norm2(best), (B_w / 2) ** 2)
    c.have(B_x * B_w >= 0)
    scale(c, B_x * B_w, share, 1), scale(c, share, 0, B_w)
    c.use(inner_product_bound, u=query, v=best, p=B_x, q=B_w / 2)
    c.use(inner_product_bound, u=query, v=w - best, p=B_x, q=share * B_w / 2)


@lemma
def in_context_adaptive_least_squares(c: Context, count: int = 1) -> None:
    """Where Ψ ≤ 1/2, the adaptive transformer does least squares to within ε, after κ log(B_x·B_w/ε) steps.

    Here κ = β/α. More steps do no harm, and the weights of the logistic branch are arbitrary.
    """
    data, H = adaptive_prompt(c)
    best, query = _bounded_solution(c, data, lambda s, label: (s - label) ** 2 / 2, "w_star"), data.x[N]
    needed = log(B_x * B_w / eps)
    c.assume(within(query, B_x), mean(tents(data.y, tau)) <= Fraction(1, 2))
    c.assume(eta_w * beta == 1, R >= B_x * B_w, steps >= count * beta / alpha * needed)
    c.claim(abs(H.o[N] - query @ best) <= eps)
    problem = {"N": 1, "d": 1, "x": 1, "y": 2, "w_star": 2, "alpha": 1, "B_x": 1, "B_w": 4}
    others = {"M": 1, "a": 0, "c": 0, "eta_u": 1, "tau": QUARTER}
    c.example(**problem, **others, beta=1, eps=QUARTER, eta_w=1, R=4, steps=3 * count)
    c.example(beta=2, eta_w=2 * QUARTER, R=5, steps=6, tau=2 * QUARTER)

    rho = 1 - eta_w * alpha
    c.use(count_from_conditioning, n=steps, eta=eta_w, most=beta, least=alpha, needed=needed)
    c.use(linear_rate_count, n=steps, gain=eta_w * alpha)
    w = c.let_sequence("w", zeros(d), lambda _, w: least_squares_step(data, w))
    rate = c.use(gradient_descent_rate, lambda_=0, w_ridge=best, eta=eta_w, rho=rho, w=w)
    with c.fix("k", natural=True) as k:
        rate(k)
        c.use(power_at_most_one, a=rho, n=k)
        near = c.use(error_at_the_query, share=rho**k, query=query, w=w(k))
        gated = c.have(abs(query @ w(k)) <= R, unfold=[])
    descends(c, data, H, "w", w, gated)
    c.use(adaptive_switch, v=w(steps))[1]()
    near(steps)


@lemma
def binary_labels_pass(c: Context) -> None:
    """On labels of 0 and 1, Ψ = 1."""
    c.size("N"), c.parameter("tau")
    y = c.data("y", N)
    c.assume(tau > 0, 2 * tau <= 1)
    binary = c.assume(every(N, lambda j: (y[j] == 0) | (y[j] == 1)))
    c.claim(mean(tents(y, tau)) == 1)
    with c.fix("j", below=N) as j:
        binary(j)
        height = c.have(relu(tau - abs(y[j])) + relu(tau - abs(y[j] - 1)) == tau)
        each = c.have(tents(y[j], tau) == 1, only=[times(c, 1 / tau, height), c.have(tau > 0)])
    times(c, 1 / N, c.summed(each))


@lemma
def logistic_descent_converges(c: Context) -> None:
    """Descent with a sum of ReLUs for the logistic loss's slope passes the gate, and ends within ε."""
    data = declare_examples(c)
    n, (eta, *_), f = c.size("n", min=0), c.parameters("eta mu R"), c.data("f", BIVARIATE)
    best, query = _bounded_solution(c, data, logistic_loss, "w_star"), data.x[N]
    logistic.assume_flattest(c)
    needed = log(B_x * B_w / eps)
    c.assume(every(N + 1, lambda i: within(data.x[i], B_x)), abs(data.y) <= R, B_x * B_w + eps / 2 <= R)
    c.assume(eta * beta == 4, n >= beta / 4 / (mu * alpha) * needed, approximates(f, logistic_slope, MISFIT))
    (v,) = c.sequences(lambda _, v: v - eta * data.gradient(f, v), v=zeros(d))
    c.claim(every_natural(lambda k: abs(query @ v(k)) <= R), abs(query @ (v(n) - best)) <= eps)
    c.claim(B_x * B_w / eps > 0, mu * alpha > 0, B_x**2 > 0)

    slope = Lambda(logistic_slope)
    signs = c.have((B_x > 0) & (mu > 0) & (alpha > 0), unfold=[])
    c.have((B_x**2 > 0) & (mu * alpha > 0), only=signs)
    c.use(logistic.sigmoid_is_steep_enough, s=0)
    scale(c, alpha, mu, QUARTER)
    c.use(count_from_conditioning, eta=eta, most=beta / 4, least=mu * alpha, needed=needed)
    shrunk = c.use(linear_rate_count, gain=eta * mu * alpha)
    with c.fix("s") as s, c.fix("label") as label:
        c.use(logistic.slope_of_the_logistic_loss, s=s, label=label)
    c.use(logistic.gradient_vanishes, loss=Lambda(logistic_loss), slope=slope)
    with c.fix("s") as s, c.fix("t") as t, c.fix("label"), c.suppose(-R <= s, s <= t, t <= R):
        c.use(logistic.sigmoid_rises, s=s, t=t)
    near = c.use(approximate_descent_converges, slope=slope, K=QUARTER)
    c.have(abs(query @ (v(n) - best)) <= eps, only=[near(n), shrunk])
    with c.fix("k", natural=True) as k:
        c.have(abs(query @ v(k)) <= R, only=near(k))


@lemma
def in_context_adaptive_logistic(c: Context, share: Fraction | int = 1) -> None:
    """On binary labels, the adaptive transformer does logistic regression to within ε, after κ log(B_x·B_w/ε) steps.

    Here κ = β/4μα, where μ = 1/(3 + exp R) will do. The output is the log-odds, and the step η_w is arbitrary.
    """
    data, H = adaptive_prompt(c)
    c.parameter("mu")
    best, query = _bounded_solution(c, data, logistic_loss, "u_star"), data.x[N]
    c.assume(every(N + 1, lambda i: within(data.x[i], B_x)))
    binary = c.assume(every(N, lambda j: (data.y[j] == 0) | (data.y[j] == 1)))
    c.assume(eta_u * beta == 4, R >= 1, R >= B_x * B_w + eps / 2)
    logistic.assume_flattest(c)
    c.assume(steps >= beta / 4 / (mu * alpha) * log(B_x * B_w / eps))
    rows = c.assume(every(M, lambda m: abs(a[m, 0]) + abs(a[m, 1]) + abs(a[m, 2]) <= 1))
    c.assume(approximates(relus, logistic_slope, MISFIT))
    c.claim(abs(H.o[N] - query @ best) <= share * eps)
    _give_instances(c, data, c.example if share == 1 else c.counterexample)
    if share != 1:
        return

    signs = c.have(all_of(N >= 1, tau > 0, mu > 0, alpha > 0, B_x > 0, B_w > 0, eps > 0), unfold=[])
    c.have(c.obligations, only=signs)
    u = c.let_sequence("u", zeros(d), lambda _, u: relu_step(data, u))
    with c.fix("j", below=N) as j:
        c.have(abs(data.y[j]) <= R, only=[binary(j), c.have(R >= 1, unfold=[])])
    inside, *_ = c.use(logistic_descent_converges, n=steps, eta=eta_u, f=Lambda(relus), w_star=best, v=u)
    with c.fix("k", natural=True) as k, c.fix("m", below=M) as m:
        inside(k), rows(m)
        shut = c.use(gate_outweighs, p=a[m, 0], q=a[m, 2], s=query @ u(k))
        gated = c.have(a[m, 0] * (query @ u(k)) + a[m, 2] <= R, only=shut)
    descends(c, data, H, "u", u, gated)
    c.use(binary_labels_pass)
    c.use(adaptive_switch, v=u(steps))[0]()


def _give_instances(
    c: Context, data: Examples, instance: Callable[..., AbstractContextManager[None]]
) -> None:
    """Seven labels at the same x, and a line for the sigmoid. The second has other weights, the third another query."""
    labels = {"N": 7, "d": 1, "y": [0, 0, 0, 1, 1, 1, 1], "u_star": log(Fraction(4, 3))}
    problem = {**labels, "alpha": 1, "B_x": 1, "B_w": 3 * QUARTER}
    shared = {"M": 5, "eps": 2 * QUARTER, "mu": Fraction(17, 100), "eta_w": 1, "tau": QUARTER}
    rows = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1]]
    weights: list[Fraction | int] = [logistic.LINE_RATE, -logistic.LINE_RATE, -1, 1, logistic.LINE_START]
    cases = (1, Fraction(1), 1), (2, Fraction(101, 100), 1), (1, Fraction(1), -1)
    for n, gate, query in cases if instance == c.example else cases[:1]:
        ramps = {"a": [[Fraction(v, n) for v in row] for row in rows], "c": [n * v for v in weights]}
        x = [[1]] * 7 + [[query]]
        with instance(**problem, **shared, **ramps, x=x, steps=n, beta=n, eta_u=Fraction(4, n), R=gate):
            c.have(spectrum(data), only=[])
            with c.fix("v", d) as v:
                least = c.use(logistic.four_labels_of_seven, s=v[0])
                losses = [mean(data.at(logistic_loss, w)) for w in (c["u_star"], v)]
                c.have(losses[0] <= losses[1], only=least)
            with c.fix("s") as s, c.fix("label") as label, c.suppose(abs(s) <= R, abs(label) <= R):
                near = c.use(logistic.sigmoid_is_near_a_line, s=s)
                c.have(abs(relus(s, label) - logistic_slope(s, label)) <= MISFIT, only=near)
