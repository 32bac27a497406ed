"""One MLP can replace all the products (Furuya, de Hoop and Peyré, Lemma 8)."""

from dataclasses import dataclass

from certificates.logic.spaces import Space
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
    exists,
    implies,
    indicator,
    lemma,
    ones,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.elementary_maps import elementary_is_bounded, elementary_maps
from symbolic.lemmas.families import term_at_most_sum
from symbolic.lemmas.in_context_maps import any_context, bounded, throughout, token_set
from symbolic.lemmas.product_algebra import products
from symbolic.lemmas.relu_networks import an_mlp_multiplies, is_mlp, multiplies, relu_networks
from symbolic.lemmas.vectors import power_monotone


def stacked(u: Expr, p: Expr) -> Expr:
    """The vector (u, p)."""
    e = u.shape[0]
    return array(2 * e, lambda i: indicator(i < e) * u[i] + indicator(i >= e) * p[i - e])


def multipliers(e: Expr) -> Space:
    return Maps(Reals(2 * e), Reals(e))


def nesting(e: Expr) -> tuple[Expr, Body]:
    """The start and the step of `nested`."""
    spaces = multipliers(e), Maps(Reals(), Reals(e))

    def step(k: Expr, nested: Expr) -> Expr:
        return Lambda(lambda Phi, g: Phi(stacked(g(k), nested(Phi, g))), *spaces)

    return Lambda(lambda *_: ones(e), *spaces), step


def nested_products(c: Context, e: Expr) -> Expr:
    """Define nested(k, Φ, g), which is Φ(g(k − 1), Φ(…, Φ(g(0), 1)))."""
    start, step = nesting(e)
    return c.sequences(step, nested=start)[0]


@dataclass(frozen=True)
class SumOfProducts:
    """G of Eq. (24), with N terms of T factors. `table(h, n, t)` lists the parameters of a factor's coordinate h."""

    gamma: Expr
    e: Expr
    N: Expr
    T: Expr
    table: Expr

    def factors(self, n: Value, mu: Expr, x: Expr) -> Expr:
        return Lambda(lambda t: array(self.e, lambda h: self.gamma(self.table(h, n, t), mu, x)))

    def exact(self, product: Expr, mu: Expr, x: Expr) -> Expr:
        def term(n: Expr, h: Expr) -> Expr:
            return product(self.T, Lambda(lambda t: self.gamma(self.table(h, n, t), mu, x)))

        return array(self.e, lambda h: Sum(self.N, lambda n: term(n, h)))

    def with_mlp(self, nested: Expr, Phi: Expr, mu: Expr, x: Expr, terms: Value = None) -> Expr:
        """G_Φ, or the sum of its first terms."""
        return Sum(self.N if terms is None else terms, lambda n: nested(self.T, Phi, self.factors(n, mu, x)))


def tables(d: Expr) -> Space:
    return Maps(Reals(), Reals(), Reals(), Reals(d + 3))


def sum_of_products(c: Context, d: Expr, e: Expr) -> SumOfProducts:
    N, T = c.size("N", min=0), c.size("T")
    return SumOfProducts(elementary_maps(c, d), e, N, T, c.parameter("table", tables(d)))


@lemma
def nested_product_error(c: Context, amplified: bool = True) -> None:
    """Each factor amplifies the error of a nested product by its bound C, and adds the multiplier's own η."""
    e, T, (C, R, eta) = c.size("d_out"), c.size("T", min=0), c.parameters("C R eta")
    product, nested = products(c), nested_products(c, e)
    error, Phi = c.parameter("error", Maps(Reals(), Reals())), c.parameter("Phi", multipliers(e))
    g = c.data("g", Maps(Reals(), Reals(e)))
    c.assume(C <= R, error(0) >= 0)
    accurate, small = c.assume(multiplies(Phi, e, R, eta)), c.assume(every(T, lambda t: abs(g(t)) <= C))
    grows = c.assume(every(T, lambda t: error(t + 1) >= (C if amplified else 1) * error(t) + eta))
    in_range = c.assume(every(T, lambda t: C**t + error(t) <= R))

    def exact(k: Value, h: Expr) -> Expr:
        return product(k, Lambda(lambda t: g(t)[h]))

    c.claim(every(e, lambda h: abs(nested(T, Phi, g)[h] - exact(T, h)) <= error(T)))
    c.example(
        d_out=1,
        T=2,
        C=2,
        R=4,
        eta=1,
        error=Lambda(lambda t: t**2 if amplified else t),
        Phi=Lambda(lambda z: array(1, lambda a: z[a] * z[1 + a] + 1), Reals(2)),
        g=2,
    )
    with c.fix("h", below=e) as h:

        def close(k: Expr) -> Expr:
            return all_of(abs(exact(k, h)) <= C**k, abs(nested(k, Phi, g)[h] - exact(k, h)) <= error(k))

        def step(k: Expr, hypothesis: Fact) -> None:
            with c.suppose(k + 1 <= T):
                factor, so_far, z = g(k)[h], nested(k, Phi, g)[h], stacked(g(k), nested(k, Phi, g))
                hypothesis(), small(k, h), grows(k), in_range(k)
                c.have(
                    all_of(z[h] == factor, z[e + h] == so_far, z[h] * z[e + h] == factor * so_far), unfold=[]
                )
                c.have(C ** (k + 1) == C * C**k, unfold=[])
                c.have(exact(k + 1, h) == factor * exact(k, h), unfold=[product])
                c.have(nested(k + 1, Phi, g)[h] == Phi(z)[h], unfold=[nested])
                accurate(z, h)
                c.use(
                    _one_more_factor,
                    a=factor,
                    b=so_far,
                    exact=exact(k, h),
                    output=Phi(z)[h],
                    size=C**k,
                    error=error(k),
                )
                c.have(close(k + 1), unfold=[])

        c.induct(lambda k: implies(k <= T, close(k)), step, unfold=[product, nested])(T)


@lemma
def _one_more_factor(c: Context) -> None:
    """One step of the error's recursion."""
    a, b, exact, output, size, error, C, eta = c.parameters("a b exact output size error C eta")
    c.assume(abs(output - a * b) <= eta)
    c.assume(abs(a) <= C, abs(exact) <= size, abs(b - exact) <= error)
    c.claim(abs(a * exact) <= C * size, abs(output - a * exact) <= C * error + eta)
    c.use(size_of_product, u=a, v=exact, p=C, q=size)
    c.use(size_of_product, u=a, v=b - exact, p=C, q=error)


@lemma
def geometric_error(c: Context) -> None:
    """The error η·(C + 1)ᵗ meets the recursion, and stays in range."""
    (t, T), (C, eta) = c.sizes("t T", min=0), c.parameters("C eta")
    c.assume(t <= T, C >= 0, eta > 0, eta <= 1)
    power = (C + 1) ** t
    c.claim(eta * (C + 1) ** (t + 1) >= C * (eta * power) + eta, C**t + eta * power <= C + 2 * (C + 1) ** T)
    c.induct(lambda k: (C + 1) ** k >= 1)(t)
    c.induct(lambda k: power <= (C + 1) ** (t + k))(T - t)
    c.use(power_monotone, n=t, a=C, b=C + 1)
    c.have(eta * power <= power)
    c.have(eta * power >= eta)


@lemma
def a_finite_table_is_bounded(c: Context) -> None:
    """Finitely many numbers have a bound."""
    (e, N, T), f = c.sizes("d_out N T", min=0), c.data("f", Maps(Reals(), Reals(), Reals(), Reals()))
    goal = exists(
        lambda C: (C >= 0) & every(e, lambda h: every(N, lambda n: every(T, lambda t: f(h, n, t) <= C)))
    )
    c.claim(goal)
    row = Lambda(lambda h, n: Sum(T, lambda t: abs(f(h, n, t))))
    block = Lambda(lambda h: Sum(N, lambda n: abs(row(h, n))))
    bound = Sum(e, lambda h: abs(block(h)))
    with c.fix("h", below=e) as h, c.fix("n", below=N) as n, c.fix("t", below=T) as t:
        for size, entries, index in (T, f(h, n), t), (N, row(h), n), (e, block, h):
            c.use(term_at_most_sum, n=size, f=entries)(index)
        c.have(f(h, n, t) <= bound)
    c.exhibit(goal, bound)


@lemma
def _tolerance(c: Context) -> None:
    """A small enough multiple of a number is below any positive one."""
    size, eps = c.parameters("size eps")
    c.assume(size >= 0, eps > 0)
    goal = exists(lambda eta: all_of(eta > 0, eta <= 1, size * eta <= eps))
    c.claim(goal)
    c.exhibit(goal, eps / (size + eps))


@lemma
def multiplier_suffices(c: Context) -> None:
    """Some MLP brings each coordinate of G_Φ as close to G as is wished."""
    d, e = c.sizes("d d_out")
    network, G, product, nested = (
        relu_networks(c),
        sum_of_products(c, d, e),
        products(c),
        nested_products(c, e),
    )
    Omega, eps, N, T = token_set(c, d), c.parameter("eps"), G.N, G.T
    c.assume(bounded(Omega), eps > 0)

    def close(Phi: Expr) -> Expr:
        return throughout(
            Omega, lambda mu, x: abs(G.with_mlp(nested, Phi, mu, x) - G.exact(product, mu, x)) <= eps
        )

    goal = exists(lambda Phi: is_mlp(network, 1, 2 * e, e, Phi) & close(Phi), multipliers(e))
    c.claim(goal)
    bound, each = c.obtain(c.use(elementary_is_bounded), "bound")
    C, common = c.obtain(
        c.use(a_finite_table_is_bounded, f=Lambda(lambda h, n, t: bound(G.table(h, n, t)))), "C"
    )
    R = C + 2 * (C + 1) ** T
    eta, _ = c.obtain(c.use(_tolerance, size=N * (C + 1) ** T), "eta")
    Phi, _ = c.obtain(c.use(an_mlp_multiplies, R=R, eta=eta), "Phi", multipliers(e))
    error = Lambda(lambda t: eta * (C + 1) ** t)
    with c.fix("t", below=T) as t:
        c.use(geometric_error, t=t, C=C, eta=eta)
    with any_context(c, Omega) as (mu, x), c.fix("h", below=e) as h:
        with c.fix("n", below=N) as n:
            g = G.factors(n, mu, x)
            with c.fix("t", below=T) as t, c.fix("j", below=e) as j:
                each(G.table(j, n, t), mu, x), common[1](j, n, t)
                c.have(abs(g(t)[j]) <= C, unfold=[])
            c.use(nested_product_error, C=C, R=R, eta=eta, error=error, Phi=Phi, g=g)(h)
        gaps = Lambda(
            lambda n: (
                nested(T, Phi, G.factors(n, mu, x))[h]
                - product(T, Lambda(lambda t: G.factors(n, mu, x)(t)[h]))
            )
        )
        c.use(_errors_add_up, gap=gaps, each=error(T))
    c.exhibit(goal, Phi, unfold=[])


@lemma
def _errors_add_up(c: Context) -> None:
    """N errors add up to at most N times their bound."""
    N, (each, eps), gap = c.size("N", min=0), c.parameters("each eps"), c.data("gap", Maps(Reals(), Reals()))
    c.assume(every(N, lambda n: abs(gap(n)) <= each), N * each <= eps)
    c.claim(abs(Sum(N, gap)) <= eps)
    c.summed(every(N, lambda n: gap(n) <= each))
    c.summed(every(N, lambda n: -each <= gap(n)))
    c.have(Sum(N, lambda _: each) == N * each)
