"""The class of ReLU networks of a given depth: what it is closed under, and that it can multiply."""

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
    ceiling,
    every,
    exists,
    forall,
    implies,
    indicator,
    lemma,
    natural,
    relu,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.families import joined, split_sum
from symbolic.lemmas.scaling import product_between

ROW = Maps(Reals(), Reals())
"""A vector whose length is given elsewhere."""
UNIT = Maps(ROW, Reals())


def relu_networks(c: Context) -> Expr:
    """Define network(k, D, f): the function f on ℝᴰ is a ReLU network with k hidden layers, of any widths."""

    def affine(D: Expr, f: Expr) -> Expr:
        return exists(lambda w, b: forall(lambda z: f(z) == w @ array(D, z) + b, ROW), Reals(D), Reals())

    def deeper(_: Expr, network: Expr) -> Expr:
        def combines(D: Expr, f: Expr, M: Expr) -> Expr:
            def sums(w: Expr, unit: Expr) -> Expr:
                return all_of(
                    natural(M),
                    every(M, lambda m: network(D, unit(m))),
                    forall(lambda z: f(z) == Sum(M, lambda m: w[m] * relu(unit(m, z))), ROW),
                )

            return exists(sums, Reals(M), Maps(Reals(), UNIT))

        return Lambda(lambda D, f: exists(lambda M: combines(D, f, M)), Reals(), UNIT)

    return c.sequences(deeper, network=Lambda(affine, Reals(), UNIT))[0]


def is_mlp(network: Expr, depth: Value, inputs: Value, outputs: Value, F: Body) -> Expr:
    """Each output is a network. Side by side they make one MLP of that depth."""
    return every(outputs, lambda a: network(depth, inputs, Lambda(lambda z: F(z)[a], Reals(inputs))))


def affine_parts(c: Context, fact: Fact, name: str = "w") -> tuple[Expr, Expr, Fact]:
    w, rest = c.obtain(c.meaning(fact), name)
    return w, *c.obtain(rest, f"{name}_0")


def hidden_layer(c: Context, fact: Fact, name: str = "M") -> tuple[Expr, Expr, Expr, Fact]:
    M, rest = c.obtain(c.meaning(fact), name)
    w, rest = c.obtain(rest, f"w_{name}")
    return M, w, *c.obtain(rest, f"unit_{name}")


@lemma
def networks_add(c: Context) -> None:
    """A linear combination of two networks is a network of the same depth."""
    network, depth, (D, s, t) = relu_networks(c), c.size("depth", min=0), c.parameters("D s t")
    f, g = c.data("f", UNIT), c.data("g", UNIT)
    c.assume(network(depth, D, f), network(depth, D, g))
    both = Lambda(lambda z: s * f(z) + t * g(z), ROW)
    c.claim(network(depth, D, both))
    with c.suppose(network(0, D, f), network(0, D, g)) as given:
        (v, a, first), (w, b, second) = affine_parts(c, given[0], "v"), affine_parts(c, given[1])
        c.by_definition(
            network(0, D, both), Lambda(lambda i: s * v(i) + t * w(i)), s * a + t * b, by=[first, second]
        )

    def step(k: Expr, _: Fact) -> None:
        with c.suppose(network(k + 1, D, f), network(k + 1, D, g)) as given:
            M, v, early, first = hidden_layer(c, given[0])
            N, w, late, second = hidden_layer(c, given[1], "N")
            weight, weights = joined(c, "weight", M, Lambda(lambda m: s * v(m)), Lambda(lambda m: t * w(m)))
            unit, units = joined(c, "unit", M, early, late)
            with c.fix("m", below=M + N) as m:
                with c.suppose(m < M):
                    c.have(network(k, D, unit(m)), by=[units[0](m), first[1](m)], unfold=[])
                with c.suppose(m >= M):
                    c.have(network(k, D, unit(m)), by=[units[1](m - M), second[1](m - M)], unfold=[])
                c.have(network(k, D, unit(m)), unfold=[])
            with c.fix("z", ROW) as z:
                term = Lambda(lambda m: weight(m) * relu(unit(m, z)))
                split = c.use(split_sum, m=M, n=N, f=term)
                c.have(
                    both(z) == Sum(M + N, term), by=[split, weights, units, first[2], second[2]], unfold=[]
                )
            c.by_definition(network(k + 1, D, both), M + N, weight, unit)

    closed = c.induct(
        lambda k: implies(network(k, D, f), network(k, D, g), network(k, D, both)), step, unfold=[]
    )
    closed(depth)


@lemma
def relu_copies(c: Context) -> None:
    """A ReLU network of any depth computes any affine function exactly, the identity included."""
    network, (depth, D) = relu_networks(c), c.sizes("depth D", min=0)
    w, b = c.parameter("w", D), c.parameter("b")

    def scaled(s: Value) -> Expr:
        return Lambda(lambda z: s * (w @ z + b), Reals(D))

    c.claim(network(depth, D, scaled(1)))
    with c.fix("s") as s:
        c.by_definition(network(0, D, scaled(s)), s * w, s * b)

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.fix("s") as s:
            with c.fix("m", below=2) as m:
                hypothesis(s * (1 - 2 * m))
            units = Lambda(lambda m: scaled(s * (1 - 2 * m)))
            c.by_definition(network(k + 1, D, scaled(s)), 2, Lambda(lambda m: 1 - 2 * m), units)

    c.induct(lambda k: forall(lambda s: network(k, D, scaled(s))), step, unfold=[])(depth, 1)


@lemma
def networks_read_their_input(c: Context) -> None:
    """A network on ℝᴰ depends on D coordinates alone."""
    network, depth, D = relu_networks(c), c.size("depth", min=0), c.parameter("D")
    f, y, z = c.data("f", UNIT), c.data("y", D), c.data("z", D)
    equal = c.assume(y == z)
    c.assume(network(depth, D, f))
    c.claim(f(y) == f(z))
    with c.fix("g", UNIT) as g, c.suppose(network(0, D, g)) as given:
        c.have(g(y) == g(z), by=[affine_parts(c, given)[2], equal], unfold=[])

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.fix("g", UNIT) as g, c.suppose(network(k + 1, D, g)) as given:
            M, _, unit, parts = hidden_layer(c, given)
            with c.fix("m", below=M) as m:
                parts[1](m)
                units = hypothesis(unit(m))
            c.have(g(y) == g(z), by=[parts[2], units], unfold=[])

    c.induct(lambda k: forall(lambda g: implies(network(k, D, g), g(y) == g(z)), UNIT), step, unfold=[])(
        depth, f
    )


@lemma
def networks_select(c: Context) -> None:
    """A network that is fed some of a longer vector's coordinates is a network of that vector."""
    network, depth, (m, D) = relu_networks(c), c.size("depth", min=0), c.parameters("m D")
    f, place = c.data("f", UNIT), c.data("place", ROW)
    inside = c.assume(every(m, lambda i: natural(place(i)) & (place(i) < D)))
    c.assume(network(depth, m, f))

    def fed(g: Expr) -> Expr:
        return Lambda(lambda z: g(Lambda(lambda i: z(place(i)))), ROW)

    c.claim(network(depth, D, fed(f)))
    with c.fix("g", UNIT) as g, c.suppose(network(0, m, g)) as given:
        w, b, formula = affine_parts(c, given)
        with c.fix("z", ROW) as z:
            with c.fix("i", below=m) as i:
                inside(i)
                picked = c.have(
                    Sum(D, lambda a: indicator(a == place(i)) * w(i) * z(a)) == w(i) * z(place(i))
                )
            spread = Lambda(lambda a: Sum(m, lambda i: indicator(a == place(i)) * w(i)))
            c.summed(picked)
            formula(Lambda(lambda i: z(place(i))))
            c.have(fed(g)(z) == Sum(D, lambda a: spread(a) * z(a)) + b, unfold=[])
        c.by_definition(network(0, D, fed(g)), spread, b)

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.fix("g", UNIT) as g, c.suppose(network(k + 1, m, g)) as given:
            M, w, unit, parts = hidden_layer(c, given)
            with c.fix("j", below=M) as j:
                parts[1](j)
                hypothesis(unit(j))
            c.by_definition(network(k + 1, D, fed(g)), M, w, Lambda(lambda j: fed(unit(j))), by=parts[2])

    c.induct(
        lambda k: forall(lambda g: implies(network(k, m, g), network(k, D, fed(g))), UNIT), step, unfold=[]
    )(depth, f)


@lemma
def coordinates_are_networks(c: Context) -> None:
    """A network of any depth can copy a coordinate."""
    network, (depth, D, a) = relu_networks(c), c.sizes("depth D a", min=0)
    c.assume(a < D)
    c.claim(network(depth, D, Lambda(lambda z: z(a), ROW)))
    only = c.use(relu_copies, D=1, w=Lambda(lambda _: 1, Reals()), b=0)
    first = Lambda(lambda z: Sum(1, z), ROW)
    fed = c.use(networks_select, m=1, f=first, place=Lambda(lambda _: a, Reals()), by=only)
    c.have(network(depth, D, Lambda(lambda z: z(a), ROW)), by=fed, unfold=[])


@lemma
def mlps_side_by_side(c: Context) -> None:
    """Two MLPs on one input make an MLP with the outputs of both."""
    network, D, (depth, m, n) = relu_networks(c), c.parameter("D"), c.sizes("depth m n", min=0)
    F, G = c.data("F", Maps(Reals(D), Reals(m))), c.data("G", Maps(Reals(D), Reals(n)))
    first, second = map(c.assume, (is_mlp(network, depth, D, m, F), is_mlp(network, depth, D, n, G)))
    maps = Maps(Reals(D), Reals(m + n))

    def joins(H: Expr) -> Expr:
        outputs = forall(lambda z: (H(z)[:m] == F(z)) & (H(z)[m:] == G(z)), Reals(D))
        return is_mlp(network, depth, D, m + n, H) & outputs

    c.claim(exists(joins, maps))
    outputs = [Lambda(lambda a, z, E=E: E(z)[a], Reals(), Reals(D)) for E in (F, G)]
    output, parts = joined(c, "output", m, *outputs)
    with c.fix("a", below=m + n) as a:
        with c.suppose(a < m):
            c.have(network(depth, D, output(a)), by=[parts[0](a), first(a)], unfold=[])
        with c.suppose(a >= m):
            c.have(network(depth, D, output(a)), by=[parts[1](a - m), second(a - m)], unfold=[])
        each = c.have(network(depth, D, output(a)), unfold=[])
    with c.fix("y", D) as y, c.fix("z", D) as z, c.suppose(y == z), c.fix("a", below=m + n) as a:
        c.use(networks_read_their_input, f=output(a), y=y, z=z, by=each(a))
    c.exhibit(
        exists(joins, maps),
        Lambda(lambda z: array(m + n, lambda a: output(a, z)), Reals(D)),
        by=parts,
        unfold=[],
    )


def _ramps(M: Value, h: Expr, z: Expr) -> Expr:
    return Sum(M, lambda m: relu(z - m * h))


@lemma
def ramps_interpolate_the_square(c: Context) -> None:
    """M ramps, a step h apart, follow the square to within h² on [0, M·h]."""
    M, (h, z) = c.size("M", min=0), c.parameters("h z")
    c.assume(h > 0, z >= 0, z <= M * h)

    def close(k: Expr) -> Expr:
        gap = 2 * h * _ramps(k, h, z) - h * z - z**2
        return (gap >= 0) & (gap <= h**2)

    c.claim(close(M))

    def all_active(k: Expr) -> Expr:
        return implies(z >= (k - 1) * h, 2 * _ramps(k, h, z) == 2 * k * z - k * (k - 1) * h)

    active = c.induct(all_active)

    def step(k: Expr, _: Fact) -> None:
        last = c.have(_ramps(k + 1, h, z) == _ramps(k, h, z) + relu(z - k * h))
        with c.suppose(z >= k * h, z <= (k + 1) * h):
            gap = (z - k * h) * ((k + 1) * h - z)
            c.use(product_between, p=z - k * h, q=(k + 1) * h - z, P=h, Q=h)
            c.have(2 * h * _ramps(k + 1, h, z) - h * z - z**2 == gap, by=active(k + 1))
            c.have(close(k + 1))
        with c.suppose(z <= k * h):
            c.have(relu(z - k * h) == 0)
            c.have(h * _ramps(k + 1, h, z) == h * _ramps(k, h, z), by=last)
            c.have(close(k + 1))

    c.induct(lambda k: implies(z <= k * h, close(k)), step)(M)


def _product(M: Expr, h: Expr, R: Expr, a: Expr, b: Expr) -> Expr:
    """The difference of two squares, each by M ramps."""
    return h * (_ramps(M, h, a + b + 2 * R) - _ramps(M, h, a - b + 2 * R)) / 2 - (h / 2 + 2 * R) * b


@lemma
def ramps_multiply(c: Context, reach: int = 1) -> None:
    """A linear term and 2M ramps multiply numbers up to R within h²/4, if M·h is at least 4R."""
    M, (h, R), a, b = c.size("M", min=0), c.parameters("h R"), c.data("a"), c.data("b")
    c.assume(h > 0, 4 * R <= reach * M * h, abs(a) <= R, abs(b) <= R)
    c.claim(abs(_product(M, h, R, a, b) - a * b) <= h**2 / 4)
    c.example(M=4 // reach, h=1, R=1, a=1, b=1)
    c.use(ramps_interpolate_the_square, z=a + b + 2 * R)
    c.use(ramps_interpolate_the_square, z=a - b + 2 * R)


@lemma
def ramps_are_a_network(c: Context) -> None:
    """The ramps of an affine function make one hidden layer."""
    network, (M, D), (h, b) = relu_networks(c), c.sizes("M D", min=0), c.parameters("h b")
    w = c.parameter("w", D)
    goal = network(1, D, Lambda(lambda z: _ramps(M, h, w @ z + b), Reals(D)))
    c.claim(goal)
    with c.fix("m", below=M) as m:
        c.use(relu_copies, depth=0, b=b - m * h)
    c.by_definition(
        goal, M, Lambda(lambda _: 1, Reals()), Lambda(lambda m, z: w @ z + b - m * h, Reals(), Reals(D))
    )


def multiplies(Phi: Expr, e: Expr, R: Expr, eta: Expr) -> Expr:
    """On ℝᵉ × ℝᵉ, each coordinate of Φ is within η of the product of its two factors, while those are at most R."""

    def close(z: Expr, a: Expr) -> Expr:
        return implies(abs(z[a]) <= R, abs(z[e + a]) <= R, abs(Phi(z)[a] - z[a] * z[e + a]) <= eta)

    return forall(lambda z: every(e, lambda a: close(z, a)), Reals(2 * e))


@lemma
def an_mlp_multiplies(c: Context) -> None:
    """An MLP with one hidden layer multiplies bounded vectors, coordinate by coordinate, to any accuracy."""
    network, e, (R, eta) = relu_networks(c), c.size("d_out"), c.parameters("R eta")
    c.assume(eta > 0, eta <= 1)
    maps = Maps(Reals(2 * e), Reals(e))
    goal = exists(lambda Phi: is_mlp(network, 1, 2 * e, e, Phi) & multiplies(Phi, e, R, eta), maps)
    c.claim(goal)
    M, _ = c.obtain(c.exhibit(exists(lambda M: natural(M) & (4 * R <= M * eta)), ceiling(4 * R / eta)), "M")
    c.have(eta**2 <= eta)

    def form(s: Value, t: Value) -> Expr:
        return array(2, lambda i: (1 - i) * s + i * t)

    ramps = [Lambda(lambda z, s=s: _ramps(M, eta, form(1, s) @ z + 2 * R), Reals(2)) for s in (1, -1)]
    for s in 1, -1:
        c.use(ramps_are_a_network, M=M, D=2, h=eta, w=form(1, s), b=2 * R)
    c.use(networks_add, depth=1, D=2, f=ramps[0], g=ramps[1], s=eta / 2, t=-eta / 2)
    c.use(coordinates_are_networks, depth=1, D=2, a=1)
    squares = Lambda(lambda z: eta * (ramps[0](z) - ramps[1](z)) / 2, Reals(2))
    c.use(networks_add, depth=1, D=2, f=squares, g=Lambda(lambda z: z[1], Reals(2)), s=1, t=-eta / 2 - 2 * R)
    phi = Lambda(lambda z: squares(z) - (eta / 2 + 2 * R) * z[1], Reals(2))
    Phi = Lambda(lambda z: array(e, lambda a: phi(array(2, lambda i: z[a + i * e]))), Reals(2 * e))
    with c.fix("a", below=e) as a:
        with c.fix("i", below=2) as i:
            c.have((i == 0) | (i == 1))
            c.have(natural(a + i * e) & (a + i * e < 2 * e), cases=[i == 0], unfold=[])
        c.use(networks_select, depth=1, m=2, D=2 * e, f=phi, place=Lambda(lambda i: a + i * e))
    with c.fix("z", 2 * e) as z, c.fix("a", below=e) as a, c.suppose(abs(z[a]) <= R, abs(z[e + a]) <= R):
        c.have(Phi(z)[a] == _product(M, eta, R, z[a], z[e + a]), unfold=[])
        c.use(ramps_multiply, M=M, h=eta, a=z[a], b=z[e + a])
        c.have(abs(Phi(z)[a] - z[a] * z[e + a]) <= eta, unfold=[])
    c.exhibit(goal, Phi, unfold=[])
