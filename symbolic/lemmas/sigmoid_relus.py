"""The logistic loss's slope is a sum of ReLUs to any accuracy: join the sigmoid's values at even knots."""

from fractions import Fraction
from functools import partial

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Reals,
    Sum,
    all_of,
    array,
    every,
    every_natural,
    exists,
    has_derivative,
    implies,
    indicator,
    lemma,
    relu,
)
from symbolic.language.expressions import lift
from symbolic.lemmas.logistic_loss import logistic_slope, sigmoid
from symbolic.lemmas.proximal_layer import approximates
from symbolic.lemmas.relu_sums import chord_error, sigmoid_bends_little
from symbolic.lemmas.scaling import scale, times
from symbolic.lemmas.strongly_convex_descent import R

SEQUENCES = Maps(Reals(), Reals())


def _turn(rate: Expr, m: Expr) -> Expr:
    return rate(m) - indicator(m >= 1) * rate(m - 1)


@lemma
def ramps_follow_the_pieces(c: Context) -> None:
    """A ReLU at each knot, weighted by the change of slope there, gives the broken line through the knots."""
    n, (s, target, error) = c.size("n"), c.parameters("s target error")
    knot, value, rate = (c.data(name, SEQUENCES) for name in ("knot", "value", "rate"))

    def line(k: Expr, at: Expr) -> Expr:
        return value(k) + rate(k) * (at - knot(k))

    def piece(k: Expr) -> Expr:
        near = implies(knot(k) <= s, s <= knot(k + 1), abs(line(k, s) - target) <= error)
        return all_of(knot(k) <= knot(k + 1), value(k + 1) == line(k, knot(k + 1)), near)

    def ramps(k: Expr) -> Expr:
        return value(0) + Sum(k, lambda m: _turn(rate, m) * relu(s - knot(m)))

    pieces = c.assume(every_natural(piece))
    c.assume(knot(0) <= s, s <= knot(n))
    c.claim(abs(ramps(n) - target) <= error)

    def follows(k: Expr) -> Expr:
        beyond = implies(knot(k) <= s, ramps(k + 1) == line(k, s))
        return beyond & implies(s <= knot(k + 1), abs(ramps(k + 1) - target) <= error)

    def step(k: Expr, _: Fact) -> None:
        pieces(k), pieces(k + 1)
        turn, past = rate(k + 1) - rate(k), s - knot(k + 1)
        c.have(ramps(k + 2) == ramps(k + 1) + turn * relu(past))
        for side, part in ((past >= 0, past), (past <= 0, 0)):
            with c.suppose(side):
                times(c, turn, c.have(relu(past) == part))
        c.have(follows(k + 1))

    pieces(0)
    times(c, rate(0), c.have(relu(s - knot(0)) == s - knot(0)))
    c.have(ramps(lift(1)) == line(lift(0), s))
    c.induct(follows, step)(n - 1)


@lemma
def sigmoid_near_its_chord(c: Context) -> None:
    """On a piece of length h, the sigmoid is within h²/80 of its chord."""
    left, h, s = c.parameters("left h s")
    c.assume(h > 0, left <= s, s <= left + h)
    chord = sigmoid(left) + (sigmoid(left + h) - sigmoid(left)) / h * (s - left)
    c.claim(abs(chord - sigmoid(s)) <= h**2 / 80)

    slope = Lambda(lambda r: sigmoid(r) * (1 - sigmoid(r)))
    bend, tenth = Lambda(lambda r: slope(r) * (1 - 2 * sigmoid(r))), Fraction(1, 10)
    with c.fix("r") as r, c.suppose(left <= r, r <= left + h):
        known = c.use(sigmoid_bends_little, s=r)
        smooth = has_derivative(sigmoid, r, slope(r)), has_derivative(slope, r, bend(r))
        c.have(all_of(*smooth, abs(bend(r)) <= tenth), only=known)
    near = c.use(chord_error, a=left, b=left + h, K=tenth, x=s, f=Lambda(sigmoid), slope=slope, bend=bend)
    whole = c.have(h / h == 1, only=c.have(h > 0))
    c.have(abs(chord - sigmoid(s)) <= h**2 / 80, only=[near, times(c, sigmoid(left), whole)])


@lemma
def sigmoid_as_ramps(c: Context) -> None:
    """With n even pieces from −R to R, the broken line is within h²/80 of the sigmoid."""
    n, (_, h, s) = c.size("n"), c.parameters("R h s")
    c.assume(h > 0, n * h == 2 * R, abs(s) <= R)
    knot, value, rate = _pieces(h)
    c.claim(abs(value(0) + Sum(n, lambda m: _turn(rate, m) * relu(s - knot(m))) - sigmoid(s)) <= h**2 / 80)
    unit = c.have(h / h == 1)
    with c.fix("k", natural=True) as k:
        joined = times(c, value(k + 1) - value(k), unit)
        with c.suppose(knot(k) <= s, s <= knot(k + 1)):
            near = c.use(sigmoid_near_its_chord, left=knot(k))
        continuous = value(k + 1) == value(k) + rate(k) * h
        c.have(all_of(knot(k) <= knot(k + 1), continuous, near.formula), only=[joined, near, c.have(h > 0)])
    c.use(ramps_follow_the_pieces, knot=knot, value=value, rate=rate, target=sigmoid(s), error=h**2 / 80)


def _pieces(h: Expr) -> tuple[Expr, Expr, Expr]:
    """The knots, the sigmoid at them, and the slopes of its chords."""
    knot = Lambda(lambda m: m * h - R)
    value = Lambda(lambda m: sigmoid(knot(m)))
    return knot, value, Lambda(lambda m: (value(m + 1) - value(m)) / h)


def _rows_are_short(M: Expr, a: Expr) -> Expr:
    return every(M, lambda m: abs(a[m, 0]) + abs(a[m, 1]) + abs(a[m, 2]) <= 1)


def _sum(M: Expr, a: Expr, weights: Expr, s: Expr, label: Expr) -> Expr:
    return Sum(M, lambda m: weights[m] * relu(a[m, 0] * s + a[m, 1] * label + a[m, 2]))


def _written_out(n: Expr, knot: Expr, turn: Expr, start: Expr) -> tuple[Expr, Expr]:
    """Definition 8's a and c: the n ramps, then two ReLUs for −y and one for the constant."""

    def entry(m: Expr, i: Expr) -> Expr:
        ramp = indicator(m < n) * (indicator(i == 0) - indicator(i == 2) * knot(m)) / (1 + R)
        return (
            ramp
            + indicator(i == 1) * (indicator(m == n) - indicator(m == n + 1))
            + indicator(i == 2) * indicator(m == n + 2)
        )

    def weight(m: Expr) -> Expr:
        return (
            indicator(m < n) * (1 + R) * turn(m)
            - indicator(m == n)
            + indicator(m == n + 1)
            + indicator(m == n + 2) * start
        )

    return array(n + 3, lambda m: array(3, lambda i: entry(m, i))), array(n + 3, weight)


@lemma
def relu_is_homogeneous(c: Context) -> None:
    """A positive factor passes through the ReLU."""
    factor, z = c.parameters("factor z")
    c.assume(factor > 0)
    c.claim(factor * relu(z / factor) == relu(z))
    for side, part in ((z >= 0, z), (z <= 0, lift(0))):
        with c.suppose(side):
            times(c, factor, c.have(relu(z / factor) == part / factor))
            c.have(factor * relu(z / factor) == relu(z))


@lemma
def ramps_in_normal_form(c: Context) -> None:
    """Ramps with knots within ±R, a constant and −y make a sum of n + 3 ReLUs whose rows have ℓ₁ norm at most 1."""
    n, (_, start, s, label) = c.size("n"), c.parameters("R start s label")
    knot, turn = c.data("knot", SEQUENCES), c.data("turn", SEQUENCES)
    c.assume(R > 0)
    inside = c.assume(every(n, lambda m: abs(knot(m)) <= R))
    a, weights = _written_out(n, knot, turn, start)
    ramps = Sum(n, lambda m: turn(m) * relu(s - knot(m)))
    c.claim(_rows_are_short(n + 3, a), _sum(n + 3, a, weights, s, label) == start + ramps - label)

    with c.fix("m", below=n) as m:
        times(c, turn(m), c.use(relu_is_homogeneous, factor=1 + R, z=s - knot(m)))
        each = c.have(
            weights[m] * relu(a[m, 0] * s + a[m, 1] * label + a[m, 2]) == turn(m) * relu(s - knot(m))
        )
    c.summed(each)
    c.have(_sum(n + 3, a, weights, s, label) == _sum(n, a, weights, s, label) + start - label)
    c.have((1 / (1 + R) > 0) & (R / (1 + R) + 1 / (1 + R) == 1))
    with c.fix("m", below=n + 3) as m:
        short = abs(a[m, 0]) + abs(a[m, 1]) + abs(a[m, 2]) <= 1
        with c.suppose(m < n):
            inside(m)
            scale(c, 1 / (1 + R), knot(m), R), scale(c, 1 / (1 + R), -R, knot(m))
            c.have(short)
        with c.suppose(m >= n):
            c.have(short)
        c.have(short)


@lemma
def logistic_slope_is_approximable(c: Context, parts: int = 20) -> None:
    """Some sum of n + 3 ReLUs is within R²/20n² of the logistic loss's slope, for |s| and |y| up to R."""
    n, _ = c.size("n"), c.parameter("R")
    c.assume(R > 0)
    M, error = n + 3, R**2 / (parts * n**2)

    def fits(a: Expr, weights: Expr) -> Expr:
        return _rows_are_short(M, a) & approximates(partial(_sum, M, a, weights), logistic_slope, error)

    goal = exists(fits, Reals(M, 3), Reals(M))
    c.claim(goal)
    if parts < 0:
        with c.counterexample(n=1, R=1), c.deny(goal, "a", "weights") as wrong:
            wrong[1](0, 0)
        return

    h = 2 * R / n
    knot, value, rate = _pieces(h)
    turn = Lambda(lambda m: _turn(rate, m))
    a, weights = _written_out(n, knot, turn, value(0))
    c.have((h > 0) & (n * h == 2 * R) & (n**2 > 0))
    same = c.have(h**2 / 80 == error)
    with c.fix("m", below=n) as m:
        scale(c, h, 0, m), scale(c, h, m, n)
        c.have(abs(knot(m)) <= R)
    c.use(ramps_in_normal_form, knot=knot, turn=turn, start=value(0), s=0, label=0)
    with c.fix("s") as s, c.fix("label") as label, c.suppose(abs(s) <= R, abs(label) <= R):
        near = c.use(sigmoid_as_ramps, h=h, s=s)
        total = c.use(ramps_in_normal_form, knot=knot, turn=turn, start=value(0), s=s, label=label)[1]
        c.have(
            abs(_sum(M, a, weights, s, label) - logistic_slope(s, label)) <= error, only=[near, total, same]
        )
    c.exhibit(goal, a, weights)
