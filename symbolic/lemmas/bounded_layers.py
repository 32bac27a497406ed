"""Attention and MLPs keep bounded tokens bounded, so that the next layer's softmax is defined."""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Reals,
    array,
    every,
    exists,
    forall,
    implies,
    lemma,
    probability,
    push_forward,
    relu,
)
from symbolic.language.expressions import Value
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.elementary_maps import softmax_mean_bounded
from symbolic.lemmas.families import finite_choice, term_at_most_sum
from symbolic.lemmas.in_context_maps import bounded, scalar_heads, softmax_mean, token_set
from symbolic.lemmas.layer_shapes import shaped
from symbolic.lemmas.product_algebra import ARGUMENTS
from symbolic.lemmas.relu_networks import (
    ROW,
    UNIT,
    affine_parts,
    hidden_layer,
    is_mlp,
    relu_networks,
)


@lemma
def bounded_sets_lie_in_a_box(c: Context) -> None:
    """Each coordinate is bounded on a bounded set."""
    d = c.size("d")
    Omega = token_set(c, d)
    ball = c.assume(bounded(Omega))
    goal = exists(lambda B: forall(lambda x: implies(Omega(x), abs(x) <= B), Reals(d)), Reals(d))
    c.claim(goal)
    r, inside = c.obtain(c.meaning(ball), "r")
    with c.fix("x", d) as x, c.suppose(Omega(x)), c.fix("a", below=d) as a:
        square = c.use(term_at_most_sum, n=d, f=x**2)(a)
        total = c.summed(every(d, lambda b: abs(x[b] ** 2) <= x[b] ** 2))
        c.have(
            abs(x[a]) <= 1 + r, only=[square, total, inside(x), (x[a] - 1) ** 2 >= 0, (x[a] + 1) ** 2 >= 0]
        )
    c.exhibit(goal, array(d, lambda _: 1 + r), unfold=[])


@lemma
def weighted_sums_are_bounded(c: Context) -> None:
    """The triangle inequality, with a bound for each term."""
    n = c.parameter("n")
    w, v, B = c.parameter("w", n), c.data("v", n), c.parameter("B", n)
    each = c.assume(abs(v) <= B)
    c.claim(abs(w @ v) <= abs(w) @ B)
    for sign in 1, -1:
        with c.fix("i", below=n) as i:
            size = c.use(size_of_product, u=w[i], v=v[i], p=abs(w[i]), q=B[i], by=each(i))
            terms = c.have(sign * w[i] * v[i] <= abs(w[i]) * B[i], only=size)
        c.summed(terms)


@lemma
def mlps_are_bounded(c: Context) -> None:
    """An MLP is bounded on a box."""
    network, depth, D, E = relu_networks(c), c.size("depth", min=0), c.parameter("D"), c.size("E", min=0)
    B, F = c.parameter("B", D), c.data("F", Maps(ROW, ROW))
    outputs = c.assume(is_mlp(network, depth, D, E, lambda z: shaped(F(z), E)))

    def within(f: Expr, C: Value) -> Expr:
        return forall(lambda z: implies(abs(z) <= B, abs(f(z)) <= C), Reals(D))

    def has_bound(f: Expr) -> Expr:
        return exists(lambda C: within(f, C))

    def bounds(n: Expr, family: Expr, each: Fact, all_bounded: Fact) -> tuple[Expr, Fact]:
        with c.fix("i", below=n) as i:
            all_bounded(family(i), by=each(i))
        return c.obtain(c.use(finite_choice, n=n, fits=Lambda(lambda i, C: within(family(i), C))), "C", n)

    coordinates = Lambda(lambda a, z: F(z, a), Reals(), ROW)
    goal = exists(lambda C: every(E, lambda a: within(coordinates(a), C[a])), Reals(E))
    c.claim(goal)
    with c.fix("f", UNIT) as f, c.suppose(network(0, D, f)) as given:
        w, b, formula = affine_parts(c, given)
        with c.fix("z", D) as z, c.suppose(abs(z) <= B):
            linear, top = c.use(weighted_sums_are_bounded, n=D, w=w, v=z), abs(shaped(w, D)) @ B + abs(b)
            c.have(abs(f(z)) <= top, only=[linear, formula(z)])
        c.exhibit(has_bound(f), top, unfold=[])

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.fix("f", UNIT) as f, c.suppose(network(k + 1, D, f)) as given:
            M, w, unit, parts = hidden_layer(c, given)
            C, units = bounds(M, unit, parts[1], hypothesis)
            with c.fix("z", D) as z, c.suppose(abs(z) <= B):
                active = array(M, lambda m: relu(unit(m, z)))
                with c.fix("m", below=M) as m:
                    c.have(abs(active[m]) <= C[m], only=units(m, z))
                linear, top = c.use(weighted_sums_are_bounded, n=M, w=w, v=active, B=C), abs(shaped(w, M)) @ C
                c.have(abs(f(z)) <= top, only=[linear, parts[2](z)])
            c.exhibit(has_bound(f), top, unfold=[])

    networks = c.induct(
        lambda k: forall(lambda f: implies(network(k, D, f), has_bound(f)), UNIT), step, unfold=[]
    )
    c.exhibit(goal, bounds(E, coordinates, outputs, networks(depth))[0], unfold=[])


def heads_reach(W: Expr, K: Expr, v: Expr, B: Expr) -> Expr:
    """A bound on the output of heads whose values are v times their keys, for tokens that B bounds."""
    return B + abs(W.T) @ (abs(v) * (abs(K) @ B))


def values_of(K: Expr, v: Expr) -> Expr:
    return array(v.shape, lambda h: v[h] * K[h])


@lemma
def heads_are_bounded(c: Context) -> None:
    """Heads whose values are multiples of their keys keep bounded tokens bounded."""
    d, D, H = c.parameters("d D H")
    (W, Q, K), v, B = (c.parameter(name, H, D) for name in "WQK"), c.parameter("v", H), c.parameter("B", D)
    Omega, nu, g, z = token_set(c, d), c.data("nu", ARGUMENTS[0]), c.data("g", Maps(ROW, ROW)), c.data("z", D)
    c.assume(probability(nu, Omega))
    query, keys = (
        c.assume(abs(z) <= B),
        c.assume(forall(lambda y: implies(Omega(y), abs(shaped(g(y), D)) <= B), ROW)),
    )
    output = scalar_heads(W, Q, K, values_of(K, v))(push_forward(lambda y: shaped(g(y), D), nu), z)
    c.claim(abs(output) <= heads_reach(W, K, v, B))

    def key(h: Expr) -> Expr:
        return Lambda(lambda y: K[h] @ shaped(g(y), D), ROW)

    means = array(H, lambda h: v[h] * softmax_mean(nu, lambda y: (Q[h] @ z) * key(h)(y), key(h)))
    tops = abs(v) * (abs(K) @ B)
    with c.fix("h", below=H) as h:
        with c.fix("y", ROW) as y, c.suppose(Omega(y)):
            keys(y)
            c.use(weighted_sums_are_bounded, n=D, w=K[h], v=g(y))
        c.use(softmax_mean_bounded, mu=nu, u=key(h), s=Q[h] @ z, B=abs(K[h]) @ B)
        mean = softmax_mean(nu, lambda y: (Q[h] @ z) * key(h)(y), key(h))
        c.use(size_of_product, u=v[h], v=mean, p=abs(v[h]), q=abs(K[h]) @ B)
    with c.fix("a", below=D) as a:
        added = c.use(weighted_sums_are_bounded, n=H, w=W[:, a], v=means, B=tops)
        formula = c.have(output[a] == z[a] + W[:, a] @ means, only=[])
        c.have(abs(output[a]) <= heads_reach(W, K, v, B)[a], only=[added, formula, query(a)])
