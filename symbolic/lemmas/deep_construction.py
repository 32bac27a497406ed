"""G_Φ is exactly a transformer of NT + 2 layers (Furuya, de Hoop and Peyré, Lemma 9).

A token holds (x, u, p, w): the raw token, the next factor's argument, the product so far and the sum so far. The heads
read only u, a function of the raw token. So the proof holds whichever measure `seen(μ, x)` the token x attends to.
"""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Measures,
    Reals,
    Sum,
    all_of,
    array,
    exists,
    forall,
    lemma,
    ones,
    push_forward,
    relu,
    zeros,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.elementary_maps import elementary_maps
from symbolic.lemmas.in_context_maps import InContextMap, in_context
from symbolic.lemmas.layer_shapes import raw_tokens, shaped
from symbolic.lemmas.nested_products import multipliers, nested_products, stacked, sum_of_products
from symbolic.lemmas.product_algebra import ARGUMENTS
from symbolic.lemmas.relu_networks import (
    ROW,
    affine_parts,
    coordinates_are_networks,
    is_mlp,
    mlps_side_by_side,
    networks_add,
    networks_read_their_input,
    networks_select,
    ramps_are_a_network,
    relu_copies,
    relu_networks,
)
from symbolic.lemmas.transformer_class import (
    STATE,
    Setting,
    a_layer_can_be_added,
    an_mlp_is_a_layer,
    attended,
    heads_work_apart,
    one_head,
    raw_tokens_are_built,
    slot_weights,
)


def _slots(d: Expr, e: Expr, z: Expr) -> list[Expr]:
    token = shaped(z, d + 3 * e)
    return [token[:d], *(token[d + k * e : d + (k + 1) * e] for k in range(3))]


def _holds(d: Expr, e: Expr, z: Expr, *values: Value) -> Expr:
    return all_of(*(slot == value for slot, value in zip(_slots(d, e, z), values, strict=True)))


def _affine(d: Expr, p: Expr, x: Expr) -> Expr:
    """F of Eq. (26), for the parameters p[h] of each coordinate."""
    return p[:, :d] @ x + p[:, d]


@lemma
def mlps_fill_the_slots(c: Context) -> None:
    """An MLP can copy x, put an affine map of it in slot u, and fill p and w by two other MLPs."""
    (d, e), (depth, D), network = c.sizes("d d_out"), c.sizes("depth D", min=0), relu_networks(c)
    p, P, W = c.parameter("p", e, d + 3), *(c.data(name, Maps(Reals(D), Reals(e))) for name in "PW")
    c.assume(d <= D, is_mlp(network, depth, D, e, P), is_mlp(network, depth, D, e, W))
    copy, affine = Lambda(lambda z: z[:d], Reals(D)), Lambda(lambda z: _affine(d, p, z[:d]), Reals(D))

    def fills(F: Expr) -> Expr:
        slots = forall(lambda z: _holds(d, e, F(z), copy(z), affine(z), P(z), W(z)), Reals(D))
        return is_mlp(network, depth, D, d + 3 * e, F) & slots

    goal = exists(fills, Maps(Reals(D), Reals(d + 3 * e)))
    c.claim(goal)
    with c.fix("a", below=d) as a:
        c.use(coordinates_are_networks, a=a)
    with c.fix("h", below=e) as h:
        c.use(relu_copies, D=d, w=p[h, :d], b=p[h, d])
        c.use(
            networks_select, m=d, f=Lambda(lambda x: _affine(d, p, x)[h], Reals(d)), place=Lambda(lambda i: i)
        )
    F, outputs = copy, []
    for k, G in enumerate((affine, P, W)):
        longer = c.use(mlps_side_by_side, m=d + k * e, n=e, F=F, G=G)
        F, parts = c.obtain(longer, f"F{k}", Maps(Reals(D), Reals(d + (k + 1) * e)))
        outputs.append(parts[1])
    c.exhibit(goal, F, by=outputs, unfold=[])


@lemma
def updates_are_mlps(c: Context, affine: bool = False) -> None:
    """If Φ is a ReLU MLP, so are the maps of Eqs. (31) and (32), where `keep` is 1 and 0."""
    (d, e), depth, network = c.sizes("d d_out"), c.size("depth", min=0), relu_networks(c)
    p, Phi, keep = c.parameter("p", e, d + 3), c.parameter("Phi", multipliers(e)), c.parameter("keep")
    given, D = c.assume(is_mlp(network, depth, 2 * e, e, Phi)), d + 3 * e
    multiplied = Lambda(lambda z: Phi(z[d : d + 2 * e]), Reals(D))
    P = Lambda(lambda z: keep * multiplied(z) + (1 - keep), Reals(D))
    W = Lambda(lambda z: z[d + 2 * e :] + (1 - keep) * multiplied(z), Reals(D))

    def updates(F: Expr) -> Expr:
        slots = forall(lambda z: _holds(d, e, F(z), z[:d], _affine(d, p, z[:d]), P(z), W(z)), Reals(D))
        return is_mlp(network, 0 if affine else depth, D, D, F) & slots

    goal = exists(updates, Maps(Reals(D), Reals(D)))
    c.claim(goal)
    ramp = Lambda(lambda z: Sum(1, lambda _: relu(Sum(z))) * ones(1), Reals(2))
    with (c.counterexample if affine else c.example)(d=1, d_out=1, depth=1, p=0, Phi=ramp, keep=1):
        c.use(ramps_are_a_network, M=1, D=2, h=0, w=ones(2), b=0)
        if affine:
            with c.deny(goal, "F") as parts:
                formula = affine_parts(c, parts[0](2))[2]
                for z in (s * ones(4) for s in (-1, 0, 1)):
                    formula(z), parts[1](z)[2](0)
            return
    with c.fix("h", below=e) as h:
        output = Lambda(lambda z: Phi(z)[h], Reals(2 * e))
        product = c.use(networks_select, m=2 * e, D=D, f=output, place=Lambda(lambda i: d + i), by=given(h))
        one = c.use(relu_copies, D=D, w=zeros(D), b=1)
        total = c.use(coordinates_are_networks, D=D, a=d + 2 * e + h)
        f, constant, w = (Expr(fact.theorem.conclusion.args[1]) for fact in (product, one, total))
        new = [
            c.use(networks_add, D=D, f=f, g=constant, s=keep, t=1 - keep),
            c.use(networks_add, D=D, f=f, g=w, s=1 - keep, t=1),
        ]
        c.have(all_of(*(fact.formula for fact in new)), unfold=[])
    c.use(mlps_fill_the_slots, D=D, P=P, W=W)


@lemma
def heads_and_an_mlp_are_a_layer(c: Context) -> None:
    """A layer can attend in slot u alone, and then apply an MLP."""
    at, L = Setting(c), c.size("L", min=0)
    d, e, D = at.d, at.e, at.width
    S, F, s, v = (
        c.data("S", STATE),
        c.data("F", Maps(Reals(D), Reals(D))),
        c.parameter("s", e),
        c.parameter("v", e),
    )
    c.assume(at.built(L, D, S), is_mlp(at.network, at.depth, D, D, F))

    def layer(Z: InContextMap) -> Expr:
        return at.built(L + 1, D, Lambda(lambda mu, x: F(Z(mu, x)), *ARGUMENTS))

    def attends(Z: InContextMap, mu: Expr, x: Expr) -> Expr:
        nu, z = push_forward(lambda y: shaped(S(mu, y), D), at.seen(mu, x)), shaped(S(mu, x), D)
        before = _slots(d, e, z)
        return _holds(
            d, e, Z(mu, x), before[0], array(e, lambda h: one_head(nu, z, d + h, s[h], v[h])), *before[2:]
        )

    goal = exists(lambda Z: layer(Z) & forall(lambda mu, x: attends(Z, mu, x), *ARGUMENTS), STATE)
    c.claim(goal)
    weights = slot_weights(D, d, s, v)
    Z = attended(S, at.seen, D, e, *weights)
    c.use(a_layer_can_be_added, D=D, H=e, E=D, **dict(zip("WQK", weights, strict=False)))
    with c.fix("mu", ARGUMENTS[0]) as mu, c.fix("x", ROW) as x:
        apart = c.use(heads_work_apart, D=D, start=d, nu=push_forward(S(mu), at.seen(mu, x)), z=S(mu, x))
        with c.fix("a", below=d) as a:
            apart[1](a)
        with c.fix("h", below=e) as h:
            apart[0](h)
        for k in 1, 2:
            with c.fix("h", below=e) as h:
                apart[2](d + k * e + h)
        c.have(attends(Z, mu, x), unfold=[])
    c.exhibit(goal, Lambda(Z, *ARGUMENTS), unfold=[])


def _reached(c: Context, at: Setting) -> Expr:
    """Define reached(L, p, P, W): after L layers the tokens hold x, the affine map p of it, P and W."""
    d, e = at.d, at.e
    contexts = Measures(Reals(d)), Reals(d)

    def reached(L: Expr, p: Expr, P: Expr, W: Expr) -> Expr:
        def holds(S: Expr) -> Expr:
            return forall(
                lambda mu, x: _holds(d, e, S(mu, x), x, _affine(d, p, x), P(mu, x), W(mu, x)), *contexts
            )

        return exists(lambda S: at.built(L, at.width, S) & holds(S), STATE)

    return c.define("reached", Lambda(reached, Reals(), Reals(e, d + 3), *[Maps(*contexts, Reals(e))] * 2))


def _everywhere(d: Expr, body: Body) -> Expr:
    return forall(body, Measures(Reals(d)), Reals(d))


def _maps(c: Context, at: Setting, names: str) -> list[Expr]:
    return [c.data(name, Maps(Measures(Reals(at.d)), Reals(at.d), Reals(at.e))) for name in names.split()]


@lemma
def first_layer_sets_the_slots(c: Context) -> None:
    """Step A: the first layer widens the token."""
    at = Setting(c)
    d, e, reached, (P, W) = at.d, at.e, _reached(c, at), _maps(c, at, "P W")
    p, start = (
        c.parameter("p", e, d + 3),
        c.assume(_everywhere(d, lambda mu, x: (P(mu, x) == 1) & (W(mu, x) == 0))),
    )
    c.claim(reached(1, p, P, W))
    for value in 1, 0:
        c.use(relu_copies, D=d, w=zeros(d), b=value)
    constants = {name: Lambda(lambda _, k=k: k * ones(e), Reals(d)) for name, k in (("P", 1), ("W", 0))}
    F, slots = c.obtain(c.use(mlps_fill_the_slots, D=d, **constants), "F")
    raw = raw_tokens(d)
    c.use(raw_tokens_are_built)
    c.use(an_mlp_is_a_layer, L=0, D=d, E=at.width, S=raw, F=F)
    c.by_definition(
        reached(1, p, P, W), Lambda(lambda mu, x: F(raw(mu, x)), *ARGUMENTS), by=[slots[1], start]
    )


def _updated(product: Expr, keep: Value, total: Expr, next_product: Expr, next_total: Expr) -> Expr:
    return all_of(next_product == keep * product + (1 - keep), next_total == total + (1 - keep) * product)


@lemma
def a_layer_takes_one_factor(c: Context) -> None:
    """Steps B and C: a layer multiplies by one factor, and keeps the product or adds it to the sum."""
    at, L, keep = Setting(c), c.size("L", min=0), c.parameter("keep")
    d, e, reached, gamma = at.d, at.e, _reached(c, at), elementary_maps(c, at.d)
    p, q, Phi = c.parameter("p", e, d + 3), c.parameter("q", e, d + 3), c.parameter("Phi", multipliers(e))
    P, W, P_next, W_next = _maps(c, at, "P W P_next W_next")
    networks, before = c.assume(is_mlp(at.network, at.depth, 2 * e, e, Phi)), c.assume(reached(L, p, P, W))

    def factor(mu: Expr, x: Expr) -> Expr:
        return array(e, lambda h: gamma(p[h], at.seen(mu, x), x))

    def updated(mu: Expr, x: Expr) -> Expr:
        return _updated(Phi(stacked(factor(mu, x), P(mu, x))), keep, W(mu, x), P_next(mu, x), W_next(mu, x))

    update = c.assume(_everywhere(d, updated))
    c.claim(reached(L + 1, q, P_next, W_next))
    S, state = c.obtain(c.meaning(before), "S")
    F, mlp = c.obtain(c.use(updates_are_mlps, p=q), "F")
    Z, heads = c.obtain(c.use(heads_and_an_mlp_are_a_layer, S=S, F=F, s=p[:, d + 1], v=p[:, d + 2]), "Z")
    with c.fix("mu", Measures(Reals(d))) as mu, c.fix("x", d) as x:
        z = shaped(Z(mu, x), at.width)
        mixed = c.have(
            _holds(d, e, z, x, factor(mu, x), P(mu, x), W(mu, x)),
            by=[heads[1](mu, x), state[1]],
            unfold=[gamma],
        )
        given, wanted = z[d : d + 2 * e], stacked(factor(mu, x), P(mu, x))
        with c.fix("i", below=2 * e) as i:
            with c.suppose(i < e):
                c.have(given[i] == wanted[i], by=mixed[1](i), unfold=[])
            with c.suppose(i >= e):
                c.have(given[i] == wanted[i], by=mixed[2](i - e), unfold=[])
            c.by_logic(given[i] == wanted[i])
        with c.fix("h", below=e) as h:
            output = Lambda(lambda z: Phi(z)[h], Reals(2 * e))
            same = c.use(networks_read_their_input, D=2 * e, f=output, y=given, z=wanted, by=networks(h))
        after = _holds(d, e, F(z), x, _affine(d, q, x), P_next(mu, x), W_next(mu, x))
        c.have(after, by=[mlp[1](z), same, mixed, update(mu, x)], unfold=[])
    c.by_definition(reached(L + 1, q, P_next, W_next), Lambda(lambda mu, x: F(Z(mu, x)), *ARGUMENTS))


@lemma
def construction_under_any_view(c: Context) -> None:
    """NT + 2 layers compute G_Φ of the measure that the query sees."""
    at = Setting(c)
    d, e, reached = at.d, at.e, _reached(c, at)
    G, nested, Phi = sum_of_products(c, d, e), nested_products(c, e), c.parameter("Phi", multipliers(e))
    N, T = G.N, G.T
    c.assume(is_mlp(at.network, at.depth, 2 * e, e, Phi))

    def total(n: Value) -> Expr:
        return in_context(d, lambda mu, x: G.with_mlp(nested, Phi, at.seen(mu, x), x, n))

    goal = at.some(N * T + 2, lambda S: _everywhere(d, lambda mu, x: S(mu, x) == total(N)(mu, x)))
    c.claim(goal)

    def slots(n: Value, t: Value) -> tuple[Expr, Expr, Expr]:
        so_far = in_context(d, lambda mu, x: nested(t, Phi, G.factors(n, at.seen(mu, x), x)))
        return array(e, lambda h: G.table(h, n, t)), so_far, total(n)

    def before(n: Value, t: Value) -> Expr:
        return reached(1 + n * T + t, *slots(n, t))

    def layer(n: Expr, t: Expr, following: tuple[Value, Value], keep: int) -> Fact:
        (_, P, W), (_, P_next, W_next) = slots(n, t), slots(*following)
        with c.fix("mu", Measures(Reals(d))) as mu, c.fix("x", d) as x:
            product = Phi(stacked(G.factors(n, at.seen(mu, x), x)(t), P(mu, x)))
            c.have(_updated(product, keep, W(mu, x), P_next(mu, x), W_next(mu, x)), unfold=[nested])
        values = zip(("p", "P", "W", "q", "P_next", "W_next"), slots(n, t) + slots(*following), strict=True)
        return c.use(a_layer_takes_one_factor, L=1 + n * T + t, keep=keep, **dict(values))

    def one_term(n: Expr, _: Fact) -> None:
        c.axiom("natural_closure", n, T)()
        c.induct(lambda t: before(n, t), lambda t, _: layer(n, t, (n, t + 1), keep=1), unfold=[])(T - 1)
        layer(n, T - 1, (n + 1, 0), keep=0)

    c.use(first_layer_sets_the_slots, **dict(zip("pPW", slots(0, 0), strict=True)))
    S, state = c.obtain(c.meaning(c.induct(lambda n: before(n, 0), one_term, unfold=[])(N)), "S")
    read_out = Lambda(lambda z: z[d + 2 * e :], Reals(at.width))
    with c.fix("h", below=e) as h:
        c.use(coordinates_are_networks, D=at.width, a=d + 2 * e + h)
    c.axiom("natural_closure", N, T)()
    last = c.use(an_mlp_is_a_layer, L=N * T + 1, D=at.width, E=e, S=S, F=read_out)
    c.obtain(c.meaning(last), "B")
    c.exhibit(goal, Lambda(lambda mu, x: read_out(S(mu, x)), *ARGUMENTS), by=state[1], unfold=[])
