"""GD++ solves least squares in O(log κ + log log 1/ε) layers of linear attention.

After Vladymyrov, von Oswald, Sandler and Ge, "Linear Transformers are Versatile In-Context Learners". With
S = XᵀX/N, a layer replaces every x, the query's too, by (I − γS)x. That maps each eigenvalue t of S to t(1 − γt)²,
and so draws them together. Once they are close, a single gradient step predicts as least squares does.

    icl-verify bounds examples/gd_plus_plus.py:gd_plus_plus kappa=1e4 B_x=1 B_w=1 eps=1e-6
"""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from verify import (
    Construction,
    Head,
    Network,
    Reals,
    all_of,
    commute,
    every,
    eye,
    forall,
    implies,
    lemma,
    library,
    norm2,
    ridge_constants,
    spectrum_between,
    symbol,
    symmetric,
)


def gram(X):
    return X.T @ X / X.shape[0]


def whitened(t, gamma):
    return t * (1 - gamma * t) ** 2


def narrows(gamma, low, high, low_next, high_next):
    """`whitened` maps [low, high] into [low_next, high_next]: it is least at an end, and peaks at 4/27γ."""
    return all_of(
        0 < low,
        low < high,
        0 < gamma,
        gamma * (low + 2 * high) <= 2,
        low_next <= whitened(low, gamma),
        low_next <= whitened(high, gamma),
        27 * gamma * high_next >= 4,
    )


@lemma
def cubic_between(c):
    """The bounds on t(1 − γt)² hold of the moments m_j = vᵀSʲv, which stand for the powers of t."""
    gamma, low, high, low_next, high_next = c.parameters("gamma low high low_next high_next")
    m0, m1, m2, m3 = c.parameters("m0 m1 m2 m3")
    both = (low + high) * m1 - low * high * m0 - m2  # (t − low)(high − t)
    twice = high * both - (low + high) * m2 + low * high * m1 + m3  # (t − low)(high − t)²
    image = m1 - 2 * gamma * m2 + gamma**2 * m3  # t(1 − γt)²
    c.assume(narrows(gamma, low, high, low_next, high_next))
    c.assume(low * m0 <= m1, m1 <= high * m0, m0 >= 0, both >= 0, twice >= 0, 27 * gamma * image <= 4 * m0)
    c.claim(low_next * m0 <= image, image <= high_next * m0)

    chord = whitened(low, gamma) * (high * m0 - m1) + whitened(high, gamma) * (m1 - low * m0)
    bulge = gamma * (2 - gamma * (low + 2 * high)) * both + gamma**2 * twice
    c.have(bulge >= 0)
    c.have((high - low) * (image - bulge) == chord)
    c.have(chord >= (high - low) * low_next * m0)
    c.have(image - bulge >= low_next * m0)


@lemma
def whitening_narrows_the_spectrum(c):
    """After a layer, the spectrum of S lies in the next interval."""
    N, d = c.sizes("N d")
    gamma, low, high, low_next, high_next = c.parameters("gamma low high low_next high_next")
    X, X_next = c.data("X", N, d), c.data("X_next", N, d)
    S = gram(X)
    spectrum = c.assume(spectrum_between(S, low, high))
    moved = c.assume(X_next == X - gamma * X @ S)
    c.assume(narrows(gamma, low, high, low_next, high_next))
    c.claim(spectrum_between(gram(X_next), low_next, high_next))

    with c.fix("v", d) as v:
        m0, m1, m2, m3 = norm2(v), v @ S @ v, v @ S @ S @ v, v @ S @ S @ S @ v
        c.use(library.spectral_gaps_multiply, S=S, v=v)
        peak = v - 3 * gamma * S @ v  # Since 4 − 27γt(1 − γt)² = (1 − 3γt)²(4 − 3γt).
        c.have(3 * gamma * (peak @ S @ peak) <= 4 * norm2(peak), by=[spectrum(peak), norm2(peak) >= 0])
        c.use(cubic_between, m0=m0, m1=m1, m2=m2, m3=m3, by=[spectrum(v), spectrum(high * v - S @ v)])
        c.have(v @ gram(X_next) @ v == m1 - 2 * gamma * m2 + gamma**2 * m3, by=moved)
        c.have((low_next * m0 <= v @ gram(X_next) @ v) & (v @ gram(X_next) @ v <= high_next * m0))


def tracks(R, S, b, q, query, w):
    """R, the product of the maps so far, commutes with S, and has Rb = Sw and q = Rᵀ·query. So qᵀb = queryᵀSw."""
    space = Reals(w.shape[0])
    return all_of(
        commute(R, S),
        forall(lambda u: u @ R @ b == u @ S @ w, space),
        forall(lambda u: q @ u == query @ R @ u, space),
    )


@lemma
def whitening_keeps_the_prediction(c):
    """With M = I − γS, what holds of R, S, b and q holds of RM, SM², Mb and Mᵀq."""
    d, gamma = c.size("d"), c.parameter("gamma")
    R, S, R_next, S_next = (c.data(name, d, d) for name in ("R", "S", "R_next", "S_next"))
    b, q, b_next, q_next, query, w = (c.data(name, d) for name in "b q b_next q_next query w".split())

    def M(v):
        return v - gamma * S @ v

    def times_M(u):
        return u - gamma * u @ S

    before = c.assume(tracks(R, S, b, q, query, w))
    moved = c.assume(R_next == times_M(R), S_next == M(M(S)), b_next == M(b), q_next == times_M(q))
    c.claim(tracks(R_next, S_next, b_next, q_next, query, w))

    swap, solved, mapped = before[0], before[1], before[2]
    with c.fix("u", d) as u, c.fix("v", d) as v:
        swaps = [swap(u, M(M(M(v)))), swap(gamma * u @ S, M(M(v))), swap(gamma * times_M(u @ S), M(v))]
        c.have(u @ S_next @ R_next @ v == u @ R_next @ S_next @ v, by=[moved, *swaps])
    with c.fix("u", d) as u:
        swaps = [swap(gamma * u, M(b)), swap(gamma * times_M(u), b)]
        c.have(u @ R_next @ b_next == u @ S_next @ w, by=[moved, solved(times_M(times_M(u))), *swaps])
    with c.fix("u", d) as u:
        c.have(q_next @ u == query @ R_next @ u, by=[moved, mapped(M(u))])


@lemma
def one_step_suffices(c):
    """Once the spectrum is narrow, the step η = 2/(low + high) has qᵀηSw within ε of qᵀw."""
    d, (low, high, B_x, B_w, eps) = c.size("d"), c.parameters("low high B_x B_w eps")
    S, q, w = c.data("S", d, d), c.data("q", d), c.data("w", d)
    c.assume(symmetric(S), spectrum_between(S, low, high), 0 < low, low <= high)
    c.assume(B_x > 0, B_w > 0, norm2(q) <= B_x**2, norm2(w) <= (B_w / 2) ** 2)
    c.assume((high - low) * B_x * B_w <= 2 * eps * (low + high))
    c.claim(abs(2 / (low + high) * (q @ S @ w) - q @ w) <= eps)

    residual = 2 * S @ w - (low + high) * w
    c.use(library.spectral_gaps_multiply, v=w)
    c.have(norm2(residual) <= (high - low) ** 2 * norm2(w))
    c.have(norm2(residual) <= ((high - low) * B_w / 2) ** 2)
    c.use(library.inner_product_bound, u=q, v=residual, p=B_x, q=(high - low) * B_w / 2)


def network(sign=1):
    """`steps` layers that whiten x, and one that takes the gradient step. The query is no key."""
    d, steps = symbol("d"), symbol("steps")
    gamma, low, high = symbol("gamma", steps), symbol("low", steps + 1), symbol("high", steps + 1)
    net = Network(x=d, y=1)
    x, y = net.slots
    linear = {"attention": "linear", "mask": "context"}
    net.stage(Head(score=[(x, x)], add={"x": -sign * gamma[net.layer] * x}), repeat=steps, **linear)
    return net.stage(Head(score=[(x, x)], add={"y": 2 / (low[steps] + high[steps]) * y}), **linear)


@lemma(source="Vladymyrov et al. 2024")
def gd_plus_plus_solves_least_squares(c, sign=1):
    """On any schedule that meets its inequalities, GD++ predicts as least squares does, to within ε."""
    (N, d), steps = c.sizes("N d"), c.size("steps", min=0)
    alpha, beta, B_x, B_w, eps = c.parameters("alpha beta B_x B_w eps")
    gamma = c.parameter("gamma", steps)
    low, high = c.parameter("low", steps + 1), c.parameter("high", steps + 1)  # The spectrum after k layers.
    x, y, w = c.data("x", N + 1, d), c.data("y", N + 1), c.data("w", d)  # The query comes last.

    c.assume(0 < alpha, alpha <= beta, B_x > 0, B_w > 0, eps > 0)
    c.assume(spectrum_between(gram(x[:N]), alpha, beta))
    solves = c.assume(x[:N].T @ y[:N] / N == gram(x[:N]) @ w)
    c.assume(y[N] == 0, norm2(x[N]) <= B_x**2, norm2(w) <= (B_w / 2) ** 2)
    c.assume(low[0] == alpha, high[0] == beta)
    stepwise = c.assume(every(steps, lambda k: narrows(gamma[k], low[k], high[k], low[k + 1], high[k + 1])))
    c.assume(0 < low[steps], low[steps] <= high[steps])
    c.assume((high[steps] - low[steps]) * B_x * B_w <= 2 * eps * (low[steps] + high[steps]))
    H = c.run(network(sign), x=x, y=y)
    c.claim(abs(H.y[N] - x[N] @ w) <= eps)
    example = {"alpha": 1, "beta": 4, "B_x": 1, "B_w": 2, "eps": Fraction(1, 2)}
    c.example(N=1, d=1, x=1, y=[1, 0], w=1, **example, **schedule(example))

    R = c.let_sequence("R", eye(d), lambda k, R: R - gamma[k] * R @ gram(H.after(k).x[:N]))

    def state(k):
        tokens = H.after(k).x
        return {"R": R(k), "S": gram(tokens[:N]), "b": tokens[:N].T @ y[:N] / N, "q": tokens[N]}

    def holds(k):
        return spectrum_between(state(k)["S"], low[k], high[k]) & tracks(**state(k), query=x[N], w=w)

    def step(k, hypothesis):
        old, new = H.after(k).x, H.after(k + 1).x
        before = state(k)
        after = {f"{name}_next": value for name, value in state(k + 1).items()}
        ends = {"low": low[k], "high": high[k], "low_next": low[k + 1], "high_next": high[k + 1]}
        with c.suppose(k + 1 <= steps):
            hypothesis(), stepwise(k)
            moved = c.have(new == old - gamma[k] * old @ gram(old[:N]), unfold=[H])
            c.have(R(k + 1) == R(k) - gamma[k] * R(k) @ gram(old[:N]), unfold=[R])
            c.use(whitening_narrows_the_spectrum, X=old[:N], X_next=new[:N], gamma=gamma[k], **ends, by=moved)
            c.use(whitening_keeps_the_prediction, gamma=gamma[k], query=x[N], **before, **after, by=moved)
            c.have(holds(k + 1), unfold=[])

    c.have(holds(0), by=solves, unfold=[H, R])
    last = c.induct(lambda k: implies(k <= steps, holds(k)), step, unfold=[])(steps)
    _, S, b, q = state(steps).values()
    c.have(q @ b == x[N] @ S @ w, by=[last[1][1](x[N]), last[1][2](b)], unfold=[])
    c.have(H.y[N] == 2 / (low[steps] + high[steps]) * (q @ b), unfold=[H])
    c.use(one_step_suffices, S=S, q=x[N], low=low[steps], high=high[steps])


def schedule(given):
    """Step sizes, and the bounds on the spectrum that they give. This is not trusted: the checker tests them."""
    gamma, low, high = [], [Fraction(given["alpha"])], [Fraction(given["beta"])]
    share = 2 * given["eps"] / (given["B_x"] * given["B_w"])
    digits = 6 + len(str(int(high[0] / low[0] + 1 / share)))
    down, up = Context(digits, ROUND_FLOOR), Context(digits, ROUND_CEILING)

    def rounded(value, way):
        return way.divide(value.numerator, value.denominator)

    while high[-1] - low[-1] > share * (low[-1] + high[-1]):
        a, b = low[-1], high[-1]
        step = 1 / (a + b + Fraction(down.sqrt(rounded(a * b, down))))  # It takes both ends to one value.
        gamma.append(step := Fraction(rounded(step, down)))
        low.append(Fraction(rounded(min(whitened(a, step), whitened(b, step)), down)))
        high.append(Fraction(rounded(4 / (27 * step), up)))
    return {"steps": len(gamma), "gamma": gamma, "low": low, "high": high}


gd_plus_plus = Construction(
    network(), gd_plus_plus_solves_least_squares, ridge_constants, schedule=schedule, name="gd-plus-plus"
)

wrong_sign = gd_plus_plus_solves_least_squares.variant(
    "gd-plus-plus-wrong-sign", "With I + γS, the layers don't whiten", sign=-1, expect="refuted"
)
