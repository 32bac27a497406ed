"""The logistic loss: how fast its slope rises, and that its gradient vanishes at a minimiser."""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Lambda,
    exp,
    forall,
    has_derivative,
    lemma,
    log,
    mean,
    norm2,
)
from symbolic.language.expressions import lift
from symbolic.lemmas.convex_steps import (
    BIVARIATE,
    Bivariate,
    Examples,
    declare_examples,
    is_slope,
    slope_along_a_line,
)
from symbolic.lemmas.scaling import scale
from symbolic.lemmas.strongly_convex_descent import R, mu
from symbolic.lemmas.vectors import zero_norm

LINE_START, LINE_RATE = Fraction(502, 1000), Fraction(21, 100)
"""A line near the sigmoid, for an example of a sum of ReLUs that approximates it."""


def sigmoid(s: Expr) -> Expr:
    return 1 / (1 + exp(-s))


def logistic_loss(s: Expr, label: Expr) -> Expr:
    return log(1 + exp(s)) - label * s


def logistic_slope(s: Expr, label: Expr) -> Expr:
    return sigmoid(s) - label


def minimises(data: Examples, loss: Bivariate, best: Expr) -> Expr:
    return forall(lambda v: mean(data.at(loss, best)) <= mean(data.at(loss, v)), best.space)


def _bend(s: Expr) -> Expr:
    return sigmoid(s) * (1 - sigmoid(s))


def assume_flattest(c: Context) -> None:
    """μ is at most the sigmoid's least derivative within ±R."""
    c.assume(mu > 0, mu * (3 + exp(R)) <= 1)


@lemma
def sigmoid_is_steep_enough(c: Context) -> None:
    """Within ±R, the sigmoid's derivative lies from 1/(3 + exp R) to 1/4."""
    *_, s = c.parameters("mu R s")
    assume_flattest(c)
    c.assume(abs(s) <= R)
    c.claim(has_derivative(sigmoid, s, _bend(s)), mu <= _bend(s), 4 * _bend(s) <= 1)

    total = 2 + exp(s) + exp(-s)
    c.have(total <= 3 + exp(R), cases=[s >= 0])
    inverse = c.have(_bend(s) * total == 1, only=c.have(exp(s) * exp(-s) == 1))
    c.have(mu <= _bend(s), only=[inverse, c.chain(scale(c, mu, total, 3 + exp(R)), mu * (3 + exp(R)) <= 1)])
    c.have((1 - 2 * sigmoid(s)) ** 2 >= 0)


@lemma
def sigmoid_rises(c: Context) -> None:
    """Within ±R, the sigmoid rises at a rate from 1/(3 + exp R) to 1/4."""
    *_, s, t = c.parameters("mu R s t")
    assume_flattest(c)
    c.assume(-R <= s, s <= t, t <= R)
    rise = sigmoid(t) - sigmoid(s)
    c.claim(mu * (t - s) <= rise, rise <= (t - s) / 4)

    with c.fix("r") as r, c.suppose(s <= r), c.suppose(r <= t):
        c.have(has_derivative(sigmoid, r, _bend(r)), only=c.use(sigmoid_is_steep_enough, s=r))
    between, _ = c.obtain(c.cite("mean_value", Lambda(sigmoid), Lambda(_bend), s, t), "between")
    c.use(sigmoid_is_steep_enough, s=between)
    scale(c, t - s, mu, _bend(between)), scale(c, t - s, 4 * _bend(between), 1)
    c.have((mu * (t - s) <= rise) & (rise <= (t - s) / 4))


@lemma
def slope_of_the_logistic_loss(c: Context) -> None:
    """The logistic loss has the slope sigmoid(s) − y."""
    s, label = c.parameters("s label")
    c.claim(has_derivative(lambda r: logistic_loss(r, label), s, logistic_slope(s, label)))
    same = c.have(sigmoid(s) == exp(s) / (1 + exp(s)), by=exp(s) * exp(-s) == 1)
    c.have(has_derivative(lambda r: logistic_loss(r, label), s, logistic_slope(s, label)), by=same)


@lemma
def gradient_vanishes(c: Context) -> None:
    """The gradient of a mean loss vanishes at a minimiser."""
    data = declare_examples(c)
    loss, slope, best = c.data("loss", BIVARIATE), c.data("slope", BIVARIATE), c.data("w_star", c["d"])
    c.assume(is_slope(loss, slope))
    least = c.assume(minimises(data, loss, best))
    g, rows = data.gradient(slope, best), data.x[: c["N"]]
    c.claim(g == 0)

    c.use(slope_along_a_line, f=loss, rate=slope, p=rows @ best, e=-(rows @ g), q=1 / c["N"], t=0)
    along = Lambda(lambda t: mean(data.at(loss, best - t * g)))
    with c.fix("t") as t:
        least(best - t * g)
    c.cite("one_sided_minimum", along, -norm2(g), 0, 1)
    c.use(zero_norm, v=g)


@lemma
def four_labels_of_seven(c: Context) -> None:
    """On three labels 0 and four labels 1, the logistic loss is least at log(4/3)."""
    s, best = c.parameter("s"), log(Fraction(4, 3))
    soft, least = log(1 + exp(s)), log(1 + exp(best))
    c.claim(7 * least - 4 * best <= 7 * soft - 4 * s)
    zeros, ones = least - soft, least - soft + s - best
    values = c.have((exp(soft) == 1 + exp(s)) & (exp(best) == Fraction(4, 3)) & (exp(least) == 1 + exp(best)))
    first = c.have(
        exp(zeros) * (1 + exp(s)) == Fraction(7, 3), only=[values, c.axiom("exp_add", zeros, soft)]
    )
    sums = c.axiom("exp_add", ones, best), c.axiom("exp_add", zeros, s)
    second = c.have(4 * exp(ones) == 3 * exp(zeros) * exp(s), only=[values, *sums])
    whole = c.have(3 * exp(zeros) + 4 * exp(ones) == 7, only=[first, second])
    tangents = c.have((exp(zeros) >= 1 + zeros) & (exp(ones) >= 1 + ones))
    c.have(3 * zeros + 4 * ones <= 0, only=[whole, tangents])


@lemma
def sigmoid_is_near_a_line(c: Context) -> None:
    """Within ±1.01, the sigmoid is within 0.0425 of a line."""
    s, reach = c.parameter("s"), Fraction(101, 100)
    c.assume(abs(s) <= reach)
    c.claim(abs(LINE_START + LINE_RATE * s - sigmoid(s)) <= Fraction(425, 10_000))
    # exp(r) ≤ 1/(1 − r), squared four times, bounds exp(1.01) by 2.84.
    r, bound = lift(reach / 16), 1 / (1 - reach / 16)
    below = c.have(
        exp(r) <= bound, only=[c.have(exp(r) * exp(-r) == 1), c.have(exp(-r) >= 1 - r), c.have(exp(r) > 0)]
    )
    for _ in range(4):
        below = c.have(exp(2 * r) <= bound**2, only=[below, c.axiom("exp_add", r, r), c.have(exp(r) > 0)])
        r, bound = 2 * r, bound**2
    c.have(sigmoid(lift(0)) == Fraction(1, 2), by=exp(lift(0)) == 1)
    for first, second in ((lift(0), s), (s, lift(0))):
        with c.suppose(first <= second):
            c.use(sigmoid_rises, s=first, t=second, R=reach, mu=Fraction(17, 100))
