"""Finitely many tokens make a Lipschitz context (Furuya, de Hoop and Peyré, after Definition 1)."""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Max,
    Min,
    Reals,
    Sum,
    all_of,
    discrete,
    every,
    exists,
    forall,
    identical,
    implies,
    indicator,
    lemma,
    pair,
    probability,
)
from symbolic.language.expressions import Value
from symbolic.lemmas.identifiable_maps import TOKENS
from symbolic.lemmas.images import reduces
from symbolic.lemmas.lipschitz_contexts import (
    PATH,
    UNIT,
    UNIT_CLASS,
    Lipschitz,
    declare_class,
    lipschitz_paths_qualify,
    squared_distance,
)
from symbolic.lemmas.masking import EVENT, HALF, TOKEN, along, constant, is_time
from symbolic.library.vectors import inner_product_bound


def between(x: Expr, y: Expr, r: Value) -> Expr:
    return Lambda(lambda a: x(a) + r * (y(a) - x(a)))


class Samples:
    """Declares the tokens x(0), …, x(n) of a convex set, no two farther apart than C·δ, at times τ at least δ apart."""

    def __init__(self, c: Context, d: Expr, Omega: Expr, C: Expr) -> None:
        self.n, self.delta = c.size("n", min=0), c.parameter("delta")
        self.x, self.tau = c.data("x", PATH), c.data("tau", Maps(Reals(), Reals()))
        n, x, tau, delta = self.n, self.x, self.tau, self.delta
        c.assume(C >= 0, delta > 0)
        self.convex = c.assume(
            forall(
                lambda u, v, r: implies(Omega(u), Omega(v), is_time(r), Omega(between(u, v, r))),
                TOKEN,
                TOKEN,
                Reals(),
            )
        )
        self.inside = c.assume(every(n + 1, lambda i: Omega(x(i))))
        self.near = c.assume(every(n, lambda i: squared_distance(d, x(i + 1), x(i)) <= (C * delta) ** 2))
        self.apart = c.assume(every(n + 1, lambda j: every(j, lambda i: tau(i) + delta <= tau(j))))


TWO_SAMPLES = {"n": 1, "delta": 1, "x": Lambda(constant, Reals()), "tau": Lambda(lambda i: i)}


def _interval_is_convex(c: Context) -> None:
    with (
        c.fix("u", TOKEN) as u,
        c.fix("v", TOKEN) as v,
        c.fix("r") as r,
        c.suppose(UNIT(u), UNIT(v), is_time(r)),
    ):
        c.use(_between_stays, u=u(0), v=v(0), r=r)


@lemma
def _between_stays(c: Context) -> None:
    """The unit interval is convex."""
    u, v, r = c.parameters("u v r")
    c.assume(is_time(u), is_time(v), is_time(r))
    c.claim(is_time(u + r * (v - u)))
    c.have(all_of((1 - r) * u >= 0, r * v >= 0, (1 - r) * (1 - u) >= 0, r * (1 - v) >= 0))


@lemma
def _lengths_add(c: Context) -> None:
    """A step of length at most p, and r times one of length at most q, go at most p + r·q."""
    d, (p, q, r) = c.size("d", min=0), c.parameters("p q r")
    u, v = c.data("u", d), c.data("v", d)
    c.assume(p >= 0, q >= 0, r >= 0, u @ u <= p**2, v @ v <= q**2)
    c.claim((u + r * v) @ (u + r * v) <= (p + r * q) ** 2)
    c.use(inner_product_bound)
    c.have(all_of(r * (u @ v) <= r * (p * q), r**2 * (v @ v) <= r**2 * q**2))


@lemma
def tokens_lie_on_a_path(c: Context) -> None:
    """Tokens of a convex set at distinct times lie on a Lipschitz path."""
    d, Omega, C = c.size("d"), c.parameter("Omega", TOKENS), c.parameter("C")
    given = Samples(c, d, Omega, C)
    n, x, tau, delta = given.n, given.x, given.tau, given.delta

    def passes(phi: Expr, k: Value) -> Expr:
        return forall(lambda s: Omega(phi(s))) & every(k + 1, lambda i: identical(phi(tau(i)), x(i)))

    def slow(phi: Expr) -> Expr:
        return forall(lambda s, t: squared_distance(d, phi(s), phi(t)) <= (C * (s - t)) ** 2)

    goal = exists(lambda phi: passes(phi, n) & slow(phi), PATH)
    c.claim(goal)
    with c.example(d=1, Omega=UNIT, C=1, **TWO_SAMPLES):
        _interval_is_convex(c)

    def travels(phi: Expr, k: Value, s: Expr, t: Expr, time: Expr) -> Expr:
        """The path moves only until τ(k)."""
        moving = Min(t, tau(k)) - Min(s, tau(k))
        return implies(s <= t, moving <= time, squared_distance(d, phi(t), phi(s)) <= (C * time) ** 2)

    def path_to(k: Value) -> Expr:
        def reaches(phi: Expr) -> Expr:
            rests = forall(lambda s: implies(s >= tau(k), identical(phi(s), x(k))))
            return all_of(passes(phi, k), rests, forall(lambda s, t, time: travels(phi, k, s, t, time)))

        return exists(reaches, PATH)

    with c.fix("i", below=1) as i:
        reduces(c, identical(x(0), x(i)), c.have(i == 0, unfold=[]))
    given.inside(0)
    c.exhibit(path_to(0), Lambda(lambda _: x(0)), unfold=[])

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= n):
            phi, known = c.obtain(hypothesis(), "phi", PATH)
            (inside, visits), rests, moves = known
            later = given.apart(k + 1)
            later(k)

            def ramp(s: Expr) -> Expr:
                return _ramp(s, tau(k), delta)

            psi = Lambda(lambda s: Lambda(lambda a: phi(s, a) + ramp(s) / delta * (x(k + 1, a) - x(k, a))))
            with c.fix("s") as s, c.suppose(s <= tau(k)):
                before = reduces(c, identical(psi(s), phi(s)), c.have(ramp(s) == 0, unfold=[]))
            with c.fix("s") as s, c.suppose(s >= tau(k + 1)):
                whole = c.have(ramp(s) == delta, unfold=[])
                after = reduces(c, identical(psi(s), x(k + 1)), whole, rests(s))
            with c.fix("s") as s:
                with c.suppose(s <= tau(k)):
                    inside(s)
                    reduces(c, Omega(psi(s)), before(s))
                with c.suppose(s >= tau(k)):
                    c.use(_share, part=ramp(s), whole=delta)
                    given.convex(x(k), x(k + 1), ramp(s) / delta, by=[given.inside(k), given.inside(k + 1)])
                    reduces(c, Omega(psi(s)), rests(s))
                c.by_logic(Omega(psi(s)))
            with c.fix("i", below=k + 2) as i:
                there = identical(psi(tau(i)), x(i))
                with c.suppose(i < k):
                    given.apart(k)(i)
                with c.suppose(i <= k):
                    reduces(
                        c,
                        there,
                        before(tau(i), by=c.have(tau(i) <= tau(k), cases=[i < k], unfold=[])),
                        visits(i),
                    )
                with c.suppose(i == k + 1) as last:
                    reduces(c, there, last, after(tau(k + 1)))
                c.by_logic(there)
            with (
                c.fix("s") as s,
                c.fix("t") as t,
                c.fix("time") as time,
                c.suppose(s <= t, Min(t, tau(k + 1)) - Min(s, tau(k + 1)) <= time),
            ):
                spent = ramp(t) - ramp(s)
                rest = time - spent
                c.use(_time_splits, s=s, t=t, last=tau(k), following=tau(k + 1), time=time)
                steps = {
                    "u": Lambda(lambda a: phi(t, a) - phi(s, a)),
                    "v": Lambda(lambda a: x(k + 1, a) - x(k, a)),
                }
                c.use(_legs_add, by=[moves(s, t, rest), given.near(k)], spent=spent, time=time, **steps)
            c.exhibit(path_to(k + 1), psi, unfold=[])

    phi, known = c.obtain(c.induct(lambda k: implies(k <= n, path_to(k)), step, unfold=[])(n), "phi", PATH)
    with c.fix("s") as s, c.fix("t") as t:
        for first, second in (s, t), (t, s):
            with c.suppose(first <= second):
                known[2](first, second, second - first)
        c.by_logic(squared_distance(d, phi(s), phi(t)) <= (C * (s - t)) ** 2)
    c.exhibit(goal, phi, unfold=[])


def _ramp(s: Expr, start: Expr, delta: Expr) -> Expr:
    """How much of the time from start to start + δ has passed at s."""
    return Max(0, Min(s - start, delta))


@lemma
def _time_splits(c: Context) -> None:
    """The time in motion is that until the last token, and that on the way to the following one."""
    s, t, last, following, delta, time = c.parameters("s t last following delta time")
    c.assume(delta > 0, last + delta <= following, s <= t, Min(t, following) - Min(s, following) <= time)
    spent, before = _ramp(t, last, delta) - _ramp(s, last, delta), Min(t, last) - Min(s, last)
    c.claim(spent >= 0, before >= 0, before + spent <= time)
    for u in s, t:
        c.have(Min(u, last) + _ramp(u, last, delta) == Min(u, last + delta))


@lemma
def _share(c: Context) -> None:
    """A part's share of the whole lies in [0, 1]."""
    part, whole = c.parameters("part whole")
    c.assume(part >= 0, part <= whole, whole > 0)
    c.claim(is_time(part / whole))


@lemma
def _legs_add(c: Context) -> None:
    """Two legs at speed C take the sum of their times."""
    d, (C, delta, spent, time) = c.size("d", min=0), c.parameters("C delta spent time")
    u, v = c.data("u", d), c.data("v", d)
    c.assume(C >= 0, delta > 0, spent >= 0, spent <= time)
    c.assume(u @ u <= (C * (time - spent)) ** 2, v @ v <= (C * delta) ** 2)
    whole = u + spent / delta * v
    c.claim(whole @ whole <= (C * time) ** 2)
    c.use(_lengths_add, p=C * (time - spent), q=C * delta, r=spent / delta)
    c.have((C * (time - spent) + spent / delta * C * delta) ** 2 == (C * time) ** 2)


@lemma
def discrete_contexts_qualify(c: Context, excess: int = 0) -> None:
    """In a convex set, tokens at times δ apart lie in Lip_C^σ for C = diameter/δ, if time 0 has the weight σ."""
    lip, (d, Omega, C, sigma) = Lipschitz(c), declare_class(c)
    given = Samples(c, d, Omega, C)
    n, x, tau, w = given.n + 1, given.x, given.tau, c.data("w", Maps(Reals(), Reals()))
    weights = c.assume(every(n, lambda i: (w(i) >= 0) & is_time(tau(i))))
    c.assume(Sum(n, w) == 1, Sum(n, lambda i: w(i) * indicator(tau(i) <= 0)) >= sigma)
    mu, nu = discrete(n, w, lambda i: pair(x(i), tau(i))), discrete(n, w, tau)
    claim = lip.holds(d, Omega, C, sigma + excess if excess else sigma, mu)
    c.claim(claim)
    with (c.counterexample if excess else c.example)(**UNIT_CLASS, **TWO_SAMPLES, w=HALF):
        _interval_is_convex(c)
        if excess:
            with c.suppose(claim) as wrong:
                c.have(False, by=c.meaning(wrong)[1])
            return
    phi, known = c.obtain(c.use(tokens_lie_on_a_path), "phi", PATH)
    with (
        c.fix("f", Maps(Reals(), Reals())) as f,
        c.fix("top") as top,
        c.suppose(forall(lambda s: implies(is_time(s), (f(s) >= 0) & (f(s) <= top)))) as bounded,
    ):
        with c.fix("i", below=n) as i:
            weights(i)
            term = c.have(w(i) * f(tau(i)) >= 0, by=bounded(tau(i)), unfold=[])
        c.have(Integral(nu, f) >= 0, by=c.summed(term), unfold=[])
    c.by_definition(probability(nu, is_time))
    c.use(lipschitz_paths_qualify, phi=phi, nu=nu)
    with c.fix("f", Maps(EVENT, Reals())) as f:
        with c.fix("i", below=n) as i:
            term = reduces(
                c, w(i) * f(pair(x(i), tau(i))) == w(i) * f(pair(phi(tau(i)), tau(i))), known[0][1](i)
            )
        c.have(Integral(mu, f) == Integral(along(phi, nu), f), by=c.summed(term), unfold=[])
    reduces(c, claim, c.axiom("measure_extensionality", mu, along(phi, nu))())
