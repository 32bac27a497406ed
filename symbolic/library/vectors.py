"""Inner products and Euclidean norms."""

from symbolic.language import Context, Expr, Sum, lemma, norm2, ones, sqrt
from symbolic.library.reals import order_from_squares, product_monotone
from symbolic.library.roots import sqrt_monotone
from symbolic.library.sums import term_below_sum


def _two_vectors(c: Context) -> tuple[Expr, Expr]:
    d = c.size("d", min=0)
    return c.data("u", d), c.data("v", d)


@lemma(tag="fact")
def cauchy_schwarz(c: Context) -> None:
    """The Cauchy-Schwarz inequality, in every dimension."""
    u, v = _two_vectors(c)
    c.claim((u @ v) ** 2 <= norm2(u) * norm2(v))
    c.have(Sum(c["d"], lambda a: norm2(u[a] * v - v[a] * u)) >= 0)


@lemma(tag="fact")
def square_of_sum(c: Context) -> None:
    """The square of a sum of d terms is at most d times the sum of their squares."""
    d = c.size("d", min=0)
    v = c.data("v", d)
    c.claim(Sum(v) ** 2 <= d * norm2(v))
    c.have(Sum(v) ** 2 <= d * norm2(v), by=c.use(cauchy_schwarz, u=ones(d)))


@lemma(tag="fact")
def inner_product_below_norms(c: Context) -> None:
    """An inner product is at most the product of the norms in size."""
    u, v = _two_vectors(c)
    bound = sqrt(norm2(u)) * sqrt(norm2(v))
    c.claim(-bound <= u @ v, u @ v <= bound)
    c.use(cauchy_schwarz)
    c.have(bound**2 == norm2(u) * norm2(v))
    c.have(bound >= 0)
    for sign in (1, -1):
        c.use(order_from_squares, a=sign * (u @ v), b=bound)


@lemma
def inner_product_bound(c: Context) -> None:
    """An inner product is at most the product of bounds on the two norms."""
    (u, v), (p, q) = _two_vectors(c), c.parameters("p q")
    c.assume(p >= 0, q >= 0, norm2(u) <= p**2, norm2(v) <= q**2)
    c.claim(abs(u @ v) <= p * q)
    c.chain(c.use(cauchy_schwarz), norm2(u) * norm2(v) <= (p * q) ** 2)
    c.have(p * q >= 0)


@lemma
def inner_product_below_roots(c: Context) -> None:
    """Bounds on two squared norms bound the inner product."""
    (u, v), (p, q) = _two_vectors(c), c.parameters("p q")
    c.assume(norm2(u) <= p, norm2(v) <= q)
    c.claim(-sqrt(p) * sqrt(q) <= u @ v, u @ v <= sqrt(p) * sqrt(q))
    c.use(inner_product_below_norms)
    c.use(sqrt_monotone, a=norm2(u), b=p)
    c.use(sqrt_monotone, a=norm2(v), b=q)
    c.use(product_monotone, a=sqrt(norm2(u)), b=sqrt(norm2(v)), p=sqrt(p), q=sqrt(q))


@lemma(tag="fact")
def inner_product_of_bounded(c: Context) -> None:
    """Bounds on two norms bound the inner product."""
    (u, v), (p, q) = _two_vectors(c), c.parameters("p q")
    c.assume(sqrt(norm2(u)) <= p, sqrt(norm2(v)) <= q)
    c.claim(-p * q <= u @ v, u @ v <= p * q)
    c.use(inner_product_below_norms)
    c.use(product_monotone, a=sqrt(norm2(u)), b=sqrt(norm2(v)))


@lemma(tag="fact")
def triangle_inequality(c: Context) -> None:
    """The norm of a sum is at most the sum of the norms."""
    u, v = _two_vectors(c)
    bound = sqrt(norm2(u)) + sqrt(norm2(v))
    c.claim(sqrt(norm2(u + v)) <= bound)
    c.use(inner_product_below_norms)
    c.have(norm2(u + v) >= 0)
    c.have(sqrt(norm2(u + v)) ** 2 <= bound**2)
    c.use(order_from_squares, a=sqrt(norm2(u + v)), b=bound)


@lemma(tag="fact")
def norm_of_difference(c: Context) -> None:
    """The norm of a difference is at most the sum of the norms."""
    u, v = _two_vectors(c)
    c.claim(sqrt(norm2(u - v)) <= sqrt(norm2(u)) + sqrt(norm2(v)))
    c.use(triangle_inequality, v=-v)


@lemma
def entry_of_null_vector(c: Context) -> None:
    """A vector of norm zero is zero in every entry."""
    d, m = c.sizes("d m", min=0)
    v = c.data("v", d)
    c.assume(m < d, norm2(v) <= 0)
    c.claim(v[m] == 0)
    c.use(term_below_sum, n=d, v=v**2)
