"""Lemma 18 of Zuo's slides, and the transformer that chooses between logistic regression and least squares."""

from fractions import Fraction

from symbolic.constructions import task_choice
from symbolic.constructions.parts import NEGLIGIBLE, N, d, eps
from symbolic.constructions.task_choice import M, R, a, eta_u, eta_w, steps, tau
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Network,
    Sum,
    array,
    every,
    implies,
    indicator,
    lemma,
    mean,
    relu,
    zeros,
)
from symbolic.language.context import Output
from symbolic.language.expressions import lift
from symbolic.lemmas.convex_steps import Examples
from symbolic.lemmas.proximal_layer import relus
from symbolic.lemmas.ridge import prompt, shares


def tents(y: Expr, width: Expr = eps) -> Expr:
    """ψ: 1 at 0 and at 1, 0 further than the width from both, and linear in between."""
    return (relu(width - abs(y)) + relu(width - abs(y - 1))) / width


def _six_relus(y: Expr | int, width: Expr = eps) -> Expr:
    zero, one = (
        relu(y - centre + width) - 2 * relu(y - centre) + relu(y - centre - width) for centre in (0, 1)
    )
    return (zero + one) / width


@lemma
def tent_of_three_relus(c: Context) -> None:
    """A tent is a second difference of the ReLU."""
    y, _ = c.parameters("y eps")
    c.assume(eps > 0)
    c.claim(relu(eps - abs(y)) == relu(y + eps) - 2 * relu(y) + relu(y - eps))


@lemma
def binary_indicator(c: Context, narrow: bool = True) -> None:
    """For ε ≤ 1/2, six ReLUs give the function that is 1 on {0, 1} and 0 further than ε from it."""
    y, _ = c.parameters("y eps")
    c.assume(eps > 0, *[2 * eps <= 1] * narrow)
    c.claim(implies((y == 0) | (y == 1), _six_relus(y) == 1))
    c.claim(implies(abs(y) >= eps, abs(y - 1) >= eps, _six_relus(y) == 0), _six_relus(y) == tents(y))
    if not narrow:
        c.counterexample(y=0, eps=2)
        return
    same = c.have(
        tents(y) == _six_relus(y), by=[c.use(tent_of_three_relus), c.use(tent_of_three_relus, y=y - 1)]
    )
    for condition, value in (((y == 0) | (y == 1), 1), ((abs(y) >= eps) & (abs(y - 1) >= eps), 0)):
        with c.suppose(condition):
            height = c.have(relu(eps - abs(y)) + relu(eps - abs(y - 1)) == value * eps)
            c.have(tents(y) == value, by=height)
            c.have(_six_relus(y) == value, by=same)


@lemma
def mean_of_tents(c: Context) -> None:
    """Ψ is a mean of six ReLUs."""
    N, _ = c.size("N"), c.parameter("eps")
    y = c.data("y", N)
    c.assume(eps > 0)
    c.claim(Sum(tents(y)) == Sum(_six_relus(y)))
    with c.fix("j", below=N) as j:
        both = [c.use(tent_of_three_relus, y=y[j] - centre) for centre in (0, 1)]
        each = c.have(tents(y[j]) == _six_relus(y[j]), by=both, unfold=[])
    c.summed(each)


def _scored(c: Context, H: Output, y: Expr, width: Expr = eps) -> Fact:
    six, score = mean(_six_relus(y, width)), mean(tents(y, width))
    computed = c.have(H.after(1).psi == six, unfold=[H])
    c.use(mean_of_tents, eps=width)
    c.have(six == score, unfold=[])
    return c.have(H.after(1).psi == score, by=computed, unfold=[])


def _tested_labels(c: Context, net: Network) -> tuple[Expr, Output]:
    N, _ = c.size("N"), c.parameter("eps")
    y = c.data("y", N)
    c.assume(eps > 0, 2 * eps <= 1)
    is_example = array(N + 1, lambda i: indicator(i < N))
    return y, c.run(net, y=array(N + 1, lambda i: is_example[i] * y[i]), one=1, t=is_example)


@lemma
def binary_test(c: Context, net: Network = task_choice.BINARY_TEST) -> None:
    """For ε ≤ 1/2, one attention layer of six heads computes the test for binary labels, Ψ, exactly."""
    y, H = _tested_labels(c, net)
    c.claim(H.psi == mean(tents(y)))
    _scored(c, H, y)


@lemma
def binary_test_on_a_table(c: Context, net: Network = task_choice.BINARY_TEST) -> None:
    """The query's token ends with Ψ."""
    y, H = _tested_labels(c, net)
    c.claim(abs(H.psi[N] - mean(tents(y))) <= NEGLIGIBLE, H.psi[N] == mean(tents(y)))
    c.have(H.psi[N] == mean(tents(y)), by=c.use(binary_test), unfold=[])


def declare_weights(c: Context) -> None:
    """Declare the parameters of the adaptive transformer."""
    c.sizes("N d M")
    c.size("steps", min=0)
    for parameter in (eta_w, eta_u, R, tau, a, task_choice.c):
        c.parameter(parameter)
    c.assume(tau > 0, 2 * tau <= 1)


def adaptive_prompt(c: Context) -> tuple[Examples, Output]:
    declare_weights(c)
    data = Examples(c.data("x", N + 1, d), c.data("y", N))
    return data, prompt(c, task_choice.ADAPTIVE, data.x, data.y)


def least_squares_step(data: Examples, w: Expr) -> Expr:
    return w - eta_w * data.gradient(lambda s, label: s - label, w)


def relu_step(data: Examples, u: Expr) -> Expr:
    return u - eta_u * data.gradient(relus, u)


def is_shut_out(data: Examples, u: Expr) -> Expr:
    """The gate R outweighs every ReLU's argument at the query."""
    return every(M, lambda m: a[m, 0] * (data.x[N] @ u) + a[m, 2] <= R)


@lemma
def adaptive_layer(c: Context) -> None:
    """A middle layer of the adaptive transformer takes a step of each descent whose gate holds."""
    data, H = adaptive_prompt(c)
    k, v = c.size("k", min=0), c.data("v", d)
    before, after = H.after(k, stage=3), H.after(k + 1, stage=3)
    branches = [
        (before.w, after.w, abs(data.x[N] @ v) <= R, least_squares_step(data, v)),
        (before.u, after.u, is_shut_out(data, v), relu_step(data, v)),
    ]
    c.claim(*(implies(shares(old, v) & gate, shares(new, stepped)) for old, new, gate, stepped in branches))
    for old, new, gate, stepped in branches:
        with c.suppose(shares(old, v), gate) as (held, shut):
            c.have(
                shares(new, stepped), by=[held, shut], unfold=[new, before.x, before.y, before.one, before.t]
            )


@lemma
def adaptive_switch(c: Context) -> None:
    """The adaptive transformer reads out u if Ψ = 1, and w if Ψ ≤ 1/2, whatever the other slot holds."""
    data, H = adaptive_prompt(c)
    v, Psi, last = c.data("v", d), mean(tents(data.y, tau)), H.after(steps, stage=3)
    branches = [(Psi == 1, 1, last.u), (2 * Psi <= 1, 0, last.w)]
    c.claim(*(implies(test & shares(slot, v), H.o[N] == data.x[N] @ v) for test, _, slot in branches))

    scored = _scored(c, H, data.y, tau)
    switch = c.have(last.z == relu(2 * Psi - 1), by=scored, unfold=[last.z, H.after(0).z, last.one])
    for test, position, slot in branches:
        with c.suppose(test, shares(slot, v)) as (_, held):
            c.have(relu(2 * Psi - 1) == position, unfold=[])
            chosen = c.have(last.z == position, by=switch, unfold=[])
            c.have(H.o[N] == data.x[N] @ v, by=[held, chosen], unfold=[H.o, last.o, last.x, last.one])


def descends(c: Context, data: Examples, H: Output, slot: str, v: Expr, gated: Fact) -> Fact:
    """The tokens end with v(steps) in slot w or u, given that the gate holds at each v(k) before."""

    def held(k: Expr) -> Expr:
        return shares(getattr(H.after(k, stage=3), slot), v(k))

    def step(k: Expr, earlier: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            earlier(), gated(k)
            layer = c.use(adaptive_layer, k=k, v=v(k))["wu".index(slot)]()
            c.have(held(k + 1), by=layer, unfold=[v])

    c.have(held(lift(0)), unfold=[H, v])
    return c.induct(lambda k: implies(k <= steps, held(k)), step, unfold=[])(steps)


@lemma
def adaptive_choice(c: Context, threshold: Fraction = Fraction(1, 2)) -> None:
    """One transformer predicts by descent on a sum of ReLUs if Ψ = 1, and on the square loss if Ψ ≤ 1/2.

    It is exact about the iterates, for any step sizes. Only the chosen descent must pass the gate.
    """
    data, H = adaptive_prompt(c)
    query = data.x[N]
    (w,) = c.sequences(lambda _, w: least_squares_step(data, w), w=zeros(d))
    (u,) = c.sequences(lambda _, u: relu_step(data, u), u=zeros(d))
    Psi = c.define("Psi", mean(tents(data.y, tau)))
    branches = [
        ("u", u, Psi == 1, every(steps, lambda k: is_shut_out(data, u(k)))),
        ("w", w, Psi <= threshold, every(steps, lambda k: abs(query @ w(k)) <= R)),
    ]
    c.claim(*(implies(test & gate, H.o[N] == query @ v(steps)) for _, v, test, gate in branches))
    c.example(
        N=1, d=1, M=1, steps=1, eta_w=1, eta_u=1, R=1, tau=Fraction(1, 2), a=1, c=1, x=1, y=Fraction(1, 8)
    )

    c.have(Psi == mean(tents(data.y, tau)), unfold=[Psi])
    for position, (slot, v, test, gate) in enumerate(branches):
        with c.suppose(test, gate) as (_, gated):
            descends(c, data, H, slot, v, gated)
            c.use(adaptive_switch, v=v(steps))[position]()
