"""The forms of one attention layer in Furuya, de Hoop and Peyré: matrices, tokens, measures and elementary maps.

A keyword argument of a lemma gives its false twin.
"""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Measures,
    Reals,
    Sum,
    array,
    every,
    exp,
    forall,
    indicator,
    lemma,
    norm2,
    probability,
    push_forward,
    sqrt,
    zeros,
)
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.elementary_maps import softmax_mean_bounded
from symbolic.lemmas.families import term_at_most_sum
from symbolic.lemmas.in_context_maps import (
    attention,
    ball,
    composed,
    elementary,
    empirical,
    point_mass,
    scalar_heads,
    softmax_mean,
)
from symbolic.lemmas.token_sets import ball_is_bounded, denominator_positive
from symbolic.lemmas.transformer_class import heads_work_apart, slot_weights
from symbolic.library.vectors import inner_product_bound


def _head_on_tokens(Q: Expr, K: Expr, V: Expr, tokens: Expr, x: Expr) -> Expr:
    """One head of Eq. (2), with a token in each row."""
    weights = exp(tokens @ K.T @ (Q @ x) / sqrt(Q.shape[0]))
    return V @ (weights @ tokens) / Sum(weights)


def _matrix_form(c: Context, *, transposed: bool) -> tuple[Expr, Expr]:
    """Claim that column i of V·X·SoftMax(…), or with its transpose, is Eq. (2)'s head. Gives n and the scores."""
    n, d, k, d_head = c.sizes("n d k d_head")
    Q, K, V, X = (
        c.parameter("Q", k, d),
        c.parameter("K", k, d),
        c.parameter("V", d_head, d),
        c.data("X", d, n),
    )
    scores = exp(X.T @ Q.T @ K @ X / sqrt(k))
    softmax = array((n, n), lambda i, j: scores[i, j] / Sum(scores[i]))
    output = V @ X @ (softmax.T if transposed else softmax)
    c.claim(every(n, lambda i: output[:, i] == _head_on_tokens(Q, K, V, X.T, X[:, i])))
    return n, scores


@lemma
def printed_matrix_form(c: Context) -> None:
    """V·X·SoftMax(XᵀQᵀKX/√k), with a row-wise softmax, is attention on tokens."""
    _matrix_form(c, transposed=False)
    c.counterexample(n=2, d=1, k=1, d_head=1, Q=1, K=1, V=1, X=[[0, 1]])


@lemma
def transposed_matrix_form(c: Context) -> None:
    """V·X·SoftMax(XᵀQᵀKX/√k)ᵀ, with a row-wise softmax, is attention on tokens."""
    _matrix_form(c, transposed=True)
    c.have(sqrt(c["k"]) > 0)


@lemma
def measures_extend_tokens(c: Context, residual: int = 1) -> None:
    """On the empirical measure of n tokens, attention on measures is attention on tokens."""
    n, d, k, d_head, H = c.sizes("n d k d_head H")
    W, V = c.parameter("W", H, d, d_head), c.parameter("V", H, d_head, d)
    Q, K, X, x = c.parameter("Q", H, k, d), c.parameter("K", H, k, d), c.data("X", n, d), c.data("x", d)
    heads = Sum(H, lambda h: W[h] @ _head_on_tokens(Q[h], K[h], V[h], X, x))
    c.claim(attention(W, Q, K, V)(empirical(X), x) == residual * x + heads)
    c.have(sqrt(k) > 0)
    with c.fix("h") as h:
        c.have(Sum(exp(X @ K[h].T @ (Q[h] @ x) / sqrt(k))) > 0)
    with c.fix("h") as h:
        c.have(Integral(empirical(X), lambda y: exp((Q[h] @ x) @ (K[h] @ y) / sqrt(k))) > 0)


def _elementary_vector(c: Context) -> tuple[Expr, ...]:
    """Declare γ's parameters for each coordinate, and a context within a ball."""
    d, e = c.sizes("d d_out")
    A, b, s, v = c.parameter("A", e, d), *(c.parameter(name, e) for name in "bcv")
    C, mu, x = c.parameter("C"), c.data("mu", Measures(Reals(d))), c.data("x", d)
    c.assume(probability(mu, ball(d, C)))
    return d, e, A, b, s, v, C, mu, x


def _denominators_positive(c: Context) -> Fact:
    d, e, A, b, s, C, x = (c[name] for name in ("d", "d_out", "A", "b", "c", "C", "x"))
    c.use(ball_is_bounded, radius=C)
    positive = c.use(denominator_positive, Omega=ball(d, C))
    with c.fix("h", below=e) as h:
        each = positive(c["mu"], A[h], b[h], s[h] * (A[h] @ x + b[h]))
    return each


@lemma
def heads_compute_elementary_maps(c: Context, sign: int = 1) -> None:
    """After an affine map, d′ scalar heads compute d′ elementary maps, one in each coordinate."""
    _, e, A, b, s, v, _, mu, x = _elementary_vector(c)
    weights = slot_weights(e, 0, s, sign * v)
    output = composed(scalar_heads(*weights), lambda _, y: A @ y + b)(mu, x)
    c.claim(output == array(e, lambda h: elementary(A[h], b[h], s[h], v[h])(mu, x)))
    c.example(d=1, d_out=1, A=1, b=1, c=0, v=1, C=1, mu=point_mass(zeros(1)), x=0)
    positive, image = _denominators_positive(c), push_forward(lambda y: A @ y + b, mu)
    apart = c.use(heads_work_apart, D=e, start=0, s=s, v=sign * v, nu=image, z=A @ x + b)
    with c.fix("h", below=e) as h:
        _, Q, K, _ = weights
        c.have(Integral(image, lambda y: exp((Q[h] @ (A @ x + b)) * (K[h] @ y))) > 0, by=positive(h))
    with c.fix("h", below=e) as h:
        c.have(output[h] == elementary(A[h], b[h], s[h], v[h])(mu, x), by=apart[0](h))


@lemma
def triangle_inequality(c: Context) -> None:
    """Bounds on the norms of two vectors add up."""
    d, (p, q) = c.size("d", min=0), c.parameters("p q")
    u, v = c.data("u", d), c.data("v", d)
    c.assume(p >= 0, q >= 0, norm2(u) <= p**2, norm2(v) <= q**2)
    c.claim(norm2(u + v) <= (p + q) ** 2)
    c.use(inner_product_bound)


@lemma
def norm_at_most_sum(c: Context) -> None:
    """The norm of a vector is at most the sum of bounds on its coordinates."""
    d = c.size("d", min=0)
    w, bound = c.data("w", d), c.parameter("bound", d)
    each = c.assume(every(d, lambda a: abs(w[a]) <= bound[a]))
    c.claim(norm2(w) <= Sum(bound) ** 2)
    total = c.summed(each)
    with c.fix("a", below=d) as a:
        each(a), c.use(term_at_most_sum, n=d, f=w)(a)
        c.use(size_of_product, u=w[a], v=w[a], p=bound[a], q=Sum(bound), by=total)
        squares = c.have(w[a] ** 2 <= bound[a] * Sum(bound))
    c.summed(squares)


@lemma
def elementary_vector_bound(c: Context, heads: int = 1) -> None:
    """A vector of elementary maps has norm at most (‖A‖·C + ‖b‖)·(1 + Σ|v_h|), on the ball of radius C."""
    d, e, A, b, s, v, C, mu, x = _elementary_vector(c)
    alpha, beta = c.parameters("alpha beta")
    c.assume(C >= 0, alpha >= 0, beta >= 0, norm2(x) <= C**2, norm2(b) <= beta**2)
    operator_norm = c.assume(forall(lambda y: norm2(A @ y) <= alpha**2 * norm2(y), Reals(d)))
    B, output = alpha * C + beta, array(e, lambda h: elementary(A[h], b[h], s[h], v[h])(mu, x))
    c.claim(norm2(output) <= (B * (1 + heads * Sum(abs(v)))) ** 2)
    c.example(d=1, d_out=1, A=0, b=1, c=0, v=1, C=1, mu=point_mass(zeros(1)), x=0, alpha=0, beta=1)
    c.have((alpha * C >= 0) & (B * Sum(abs(v)) >= 0))
    with c.fix("y", d) as y, c.suppose(norm2(y) <= C**2):
        c.chain(operator_norm(y), alpha**2 * norm2(y) <= (alpha * C) ** 2)
        affine = c.use(triangle_inequality, d=e, u=A @ y, v=b, p=alpha * C, q=beta)
    with c.fix("h", below=e) as h:
        u = Lambda(lambda y: A[h] @ y + b[h], Reals(d))
        with c.fix("y", d) as y, c.suppose(norm2(y) <= C**2):
            c.use(_coordinate_within_norm, d=e, w=A @ y + b, B=B, by=affine(y))(h)
        c.use(softmax_mean_bounded, Omega=ball(d, C), u=u, s=s[h] * u(x), B=B)
        c.use(size_of_product, u=v[h], v=softmax_mean(mu, lambda y: s[h] * u(x) * u(y), u), p=abs(v[h]), q=B)
    added = output - (A @ x + b)
    c.use(norm_at_most_sum, d=e, w=added, bound=B * abs(v))
    c.use(triangle_inequality, d=e, u=A @ x + b, v=added, p=B, q=B * Sum(abs(v)), by=affine(x))
    _denominators_positive(c)


@lemma
def _coordinate_within_norm(c: Context) -> None:
    """A bound on the norm bounds each coordinate."""
    d, B = c.size("d", min=0), c.parameter("B")
    w = c.data("w", d)
    c.assume(B >= 0, norm2(w) <= B**2)
    c.claim(abs(w) <= B)
    with c.fix("a", below=d) as a:
        c.summed(every(d, lambda b: indicator(b == a) * w[b] ** 2 <= w[b] ** 2))
        c.have(Sum(d, lambda b: indicator(b == a) * w[b] ** 2) == w[a] ** 2)
        c.have(abs(w[a]) <= B)
