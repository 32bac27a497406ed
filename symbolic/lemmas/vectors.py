"""Facts about vectors and powers that the convergence proofs share."""

from symbolic.language import Context, Maps, Reals, Sum, every, exp, forall, indicator, lemma, norm2


@lemma
def cauchy_schwarz(c: Context, sign: int = 1) -> None:
    """The Cauchy-Schwarz inequality, in every dimension."""
    d = c.size("d", min=0)
    u, v = c.data("u", d), c.data("v", d)
    c.claim(sign * (u @ v) ** 2 <= sign * norm2(u) * norm2(v))
    c.have(Sum(d, lambda a: norm2(u[a] * v - v[a] * u)) >= 0)


@lemma
def zero_norm(c: Context) -> None:
    """A vector of norm zero is zero."""
    d = c.size("d", min=0)
    v = c.data("v", d)
    c.assume(norm2(v) <= 0)
    c.claim(v == 0)
    with c.fix("a", below=d) as a:
        c.summed(every(d, lambda b: indicator(b == a) * v[b] ** 2 <= v[b] ** 2))
        c.have(Sum(d, lambda b: indicator(b == a) * v[b] ** 2) == v[a] ** 2)
        c.have(v[a] == 0)


@lemma
def symmetric_contraction(c: Context) -> None:
    """A symmetric map whose quadratic form is within ±ρ has norm at most ρ.

    Symmetry is stated as the polarisation identity, which spares the spectral theorem.
    """
    d, rho = c.size("d", min=0), c.parameter("rho")
    space = Reals(d)
    M, v = c.data("M", Maps(space, space)), c.data("v", d)
    c.assume(rho >= 0)
    bounded = c.assume(forall(lambda u: abs(u @ M(u)) <= rho * norm2(u), space))
    polarised = c.assume(
        forall(
            lambda t: (
                (t * v + M(v)) @ M(t * v + M(v)) - (t * v - M(v)) @ M(t * v - M(v)) == 4 * t * norm2(M(v))
            )
        )
    )
    c.claim(norm2(M(v)) <= rho**2 * norm2(v))
    c.example(d=1, rho=1, M=0, v=1)
    with c.fix("t") as t:
        sides = [bounded(t * v + M(v)), bounded(t * v - M(v)), polarised(t)]
        scaled = c.have(2 * t * norm2(M(v)) <= rho * (t**2 * norm2(v) + norm2(M(v))), by=sides[:2])
    c.have(norm2(M(v)) <= rho**2 * norm2(v), by=[scaled(rho), scaled(1)], cases=[rho > 0])


@lemma
def power_monotone(c: Context, sign: int = 1) -> None:
    """Powers keep the order of non-negative numbers."""
    n, (a, b) = c.size("n", min=0), c.parameters("a b")
    c.assume(a >= 0, a <= b)
    c.claim(sign * a**n <= sign * b**n)
    c.induct(lambda k: a**k <= b**k)


@lemma
def power_at_most_one(c: Context) -> None:
    """The powers of a number in [0, 1] stay there."""
    n, a = c.size("n", min=0), c.parameter("a")
    c.assume(a >= 0, a <= 1)
    c.claim(a**n <= 1)
    c.induct(lambda k: a**k <= 1)


@lemma
def power_of_exp(c: Context) -> None:
    """The n-th power of exp(a) is exp(n·a)."""
    n, a = c.size("n", min=0), c.parameter("a")
    c.claim(exp(a) ** n == exp(n * a))
    c.induct(lambda k: exp(a) ** k == exp(k * a))
