"""The scaled Newton-Schulz iteration as the tokens carry it, with no transformer yet.

Token j holds a vector G[j], and the query a vector z. With K = s·Σ_j G[j]·x[j]ᵀ/N over the examples, the residual is
E = e − K, and m·z is the current guess at (XᵀX/N + λ)⁻¹ times the query.
"""

from dataclasses import dataclass

from symbolic.constructions.parts import B_w, B_x, N, d, eps, lam
from symbolic.language import Context, Expr, Max, Reals, all_of, every, forall, lemma, norm2
from symbolic.lemmas.ridge_problem import normal_equations, ridge_problem
from symbolic.lemmas.scaling import cancel_factor, times
from symbolic.lemmas.symmetric import best_step_residual, shifted_matrix_norm, shifted_within
from symbolic.library.matrices import commute, symmetric
from symbolic.library.vectors import inner_product_bound


def follows(a: Expr, e: Expr, r: Expr, e_next: Expr, r_next: Expr) -> Expr:
    """What a schedule must meet at each step."""
    return all_of(
        a > 0, e > 0, r <= e, 1 - e_next == a * (1 - e**2), r_next >= Max(a - 1, 1 - a * (1 - r**2))
    )


def solves(S: Expr, K: Expr, e: Expr, m: Expr, z: Expr, query: Expr) -> Expr:
    """(S + λ)·m·z falls short of the query by E times the query."""
    return forall(lambda u: m * (u @ (S @ z + lam * z)) == u @ (query - e * query + K @ query), Reals(d))


@dataclass(frozen=True)
class Iterate:
    x: Expr
    G: Expr
    z: Expr
    e: Expr
    r: Expr
    s: Expr
    m: Expr

    @property
    def S(self) -> Expr:
        return self.x[:N].T @ self.x[:N] / N

    @property
    def K(self) -> Expr:
        return self.s * (self.G[:N].T @ self.x[:N]) / N

    @property
    def invariant(self) -> list[Expr]:
        return [
            symmetric(self.K),
            commute(self.K, self.S),
            shifted_within(self.K, self.e, self.r),
            solves(self.S, self.K, self.e, self.m, self.z, self.x[N]),
            every(N, lambda j: norm2(self.G[j]) <= B_x**2),
            norm2(self.z) <= B_x**2,
            self.r >= 0,
        ]

    def named(self, suffix: str = "") -> dict[str, Expr]:
        """The values for a lemma that declared an iterate with this suffix."""
        return {name + suffix: value for name, value in vars(self).items() if name != "x"}


def _iterate(c: Context, x: Expr, suffix: str = "") -> Iterate:
    numbers = (c.parameter(name + suffix) for name in "ersm")
    return Iterate(x, c.data("G" + suffix, N + 1, d), c.data("z" + suffix, d), *numbers)


@lemma
def squared_form_bound(c: Context) -> None:
    """The quadratic form of a·E² − (a − 1) lies between 1 − a and 1 − a(1 − r²)."""
    form, image, length, a, r, r_next = c.parameters("form image length a r r_next")
    c.assume(a > 0, r_next >= a - 1, r_next >= 1 - a * (1 - r**2))
    c.assume(form == a * image + (1 - a) * length, image >= 0, length >= 0, image <= r**2 * length)
    c.claim(abs(form) <= r_next * length)
    c.have((a * image >= 0) & (a * image <= a * (r**2 * length)))
    c.have((length * (a - 1) <= length * r_next) & (length * (1 - a * (1 - r**2)) <= length * r_next))


@lemma
def residual_squares(c: Context) -> None:
    """The residual a·E² − (a − 1) is symmetric, commutes with S, and has norm at most the next r."""
    c.size("d", min=0)
    S, K, K_next = (c.data(name, d, d) for name in ("S", "K", "K_next"))
    a, e, r, e_next, r_next = c.parameters("a e r e_next r_next")
    swapped, commuted, small = (c.assume(h) for h in (symmetric(K), commute(K, S), shifted_within(K, e, r)))
    schedule = c.assume(follows(a, e, r, e_next, r_next))
    step = c.assume(K_next == a * (2 * e * K - K @ K))
    c.claim(symmetric(K_next), commute(K_next, S), shifted_within(K_next, e_next, r_next), r_next >= 0)

    c.have(r_next >= 0, by=a * r**2 >= 0)
    with c.fix("u", d) as u, c.fix("v", d) as v:
        swaps = [swapped(a * e * u, v), swapped(a * u, K @ v), swapped(a * v, K @ u)]
        c.have(u @ (K_next @ v) == v @ (K_next @ u), by=[step, *swaps])
    with c.fix("u", d) as u, c.fix("v", d) as v:
        swaps = [commuted(a * e * u, v), commuted(a * u, K @ v), commuted(a * (u @ K), v)]
        c.have(u @ (S @ (K_next @ v)) == u @ (K_next @ (S @ v)), by=[step, *swaps])
    with c.fix("u", d) as u:
        form, image = u @ (e_next * u - K_next @ u), norm2(e * u - K @ u)
        times(c, norm2(u), schedule[3])
        c.have(form == a * image + (1 - a) * norm2(u), by=[step, swapped(a * u, K @ u)])
        c.use(squared_form_bound, form=form, image=image, length=norm2(u), by=small(u))
    c.use(shifted_matrix_norm, K=K_next, e=e_next, rho=r_next)


@lemma
def damped_vector_bounded(c: Context) -> None:
    """Where ‖E·v‖ ≤ e·‖v‖, the vector (f·v + E·v)/(f + e) is no longer than v."""
    c.size("d", min=0)
    v, image, new = (c.data(name, d) for name in ("v", "image", "new"))
    e, f, r, _ = c.parameters("e f r B_x")
    c.assume(e > 0, f > 0, r >= 0, r <= e, norm2(image) <= r**2 * norm2(v), norm2(v) <= B_x**2)
    step = c.assume(new == v - (e * v - image) / (f + e))
    c.claim(norm2(new) <= B_x**2)
    c.have(r**2 <= e**2)
    c.have(norm2(v) * r**2 <= norm2(v) * e**2)
    c.have((f + e) * norm2(image) <= (f + e) * (e**2 * norm2(v)))
    c.have(e * norm2(f * v + image) <= e * ((f + e) ** 2 * norm2(v)), by=f * norm2(e * v - image) >= 0)
    c.have((f + e) ** 2 * norm2(new) == norm2(f * v + image), by=step)
    c.have(e * (f + e) ** 2 > 0)
    c.have(e * ((f + e) ** 2 * norm2(new)) == e * norm2(f * v + image))
    c.use(cancel_factor, factor=e * (f + e) ** 2, small=norm2(new), large=norm2(v))


@lemma
def guess_improves(c: Context) -> None:
    """After a step, the guess falls short by the new residual."""
    c.size("d", min=0)
    S, K, K_next = (c.data(name, d, d) for name in ("S", "K", "K_next"))
    z, z_next, query = (c.data(name, d) for name in ("z", "z_next", "query"))
    a, e, m, e_next, m_next, _ = c.parameters("a e m e_next m_next lambda")
    commuted, before = c.assume(commute(K, S)), c.assume(solves(S, K, e, m, z, query))
    c.assume(e > 0)
    steps = c.assume(
        K_next == a * (2 * e * K - K @ K),
        z_next == z - K @ z / (1 + e),
        m_next == a * (1 + e) * m,
        e_next == 1 - a * (1 - e**2),
    )
    c.claim(solves(S, K_next, e_next, m_next, z_next, query))
    with c.fix("u", d) as u:
        facts = [before(a * ((1 + e) * u - u @ K)), commuted(a * m * u, z)]
        reached = m_next * (u @ (S @ z_next + lam * z_next))
        c.have(reached == u @ (query - e_next * query + K_next @ query), by=[steps, *facts])


@lemma
def newton_schulz_step(c: Context) -> None:
    """A step of the scaled Newton-Schulz iteration keeps its invariant."""
    c.sizes("N d")
    x, (a, *_) = c.data("x", N + 1, d), c.parameters("a lambda B_x")
    old, new = _iterate(c, x), _iterate(c, x, "_next")
    _, _, small, _, short, *_ = (c.assume(part) for part in old.invariant)
    c.assume(follows(a, old.e, old.r, new.e, new.r))
    moved = c.assume(every(N, lambda j: new.G[j] == old.G[j] - old.K @ old.G[j] / (2 * old.e)))
    scaled = c.assume(new.s == 2 * a * old.e * old.s)
    c.assume(new.z == old.z - old.K @ old.z / (1 + old.e), new.m == a * (1 + old.e) * old.m)
    c.claim(*new.invariant)

    def damped(v: Expr, result: Expr, f: Expr | int) -> None:
        c.use(damped_vector_bounded, v=v, image=old.e * v - old.K @ v, new=result, f=f, by=small(v))

    c.have(new.K == a * (2 * old.e * old.K - old.K @ old.K), by=[moved, scaled])
    matrices = {"S": old.S, "K": old.K, "K_next": new.K}
    c.use(residual_squares, **matrices)
    c.use(guess_improves, **matrices, query=x[N])
    damped(old.z, new.z, 1)
    with c.fix("j", below=N) as j:
        short(j), moved(j)
        damped(old.G[j], new.G[j], old.e)


@lemma
def newton_schulz_start(c: Context) -> None:
    """The invariant holds of the tokens x, with the best fixed step as the first guess."""
    p = ridge_problem(c)
    first, (eta, _) = _iterate(c, p.x), c.parameters("eta B_x")
    total = p.alpha + p.beta + 2 * lam
    c.assume(eta * total == 2, p.beta - p.alpha <= first.r * total)
    c.assume(every(N + 1, lambda i: norm2(p.x[i]) <= B_x**2))
    start = c.assume(
        first.G == p.x, first.z == p.x[N], first.s == eta, first.m == eta, first.e == 1 - eta * lam
    )
    c.claim(*first.invariant)
    small, _ = c.use(best_step_residual, rho=first.r)
    with c.fix("v", d) as v:
        c.have(norm2(first.e * v - first.K @ v) <= first.r**2 * norm2(v), by=[start, small(v)], unfold=[])
    c.have(all_of(*first.invariant), by=start, unfold=[])


@lemma
def newton_schulz_prediction(c: Context) -> None:
    """Once r is at most 2ε/(B_x·B_w), the guess predicts to within ε."""
    p = ridge_problem(c)
    last, query = _iterate(c, p.x), p.x[N]
    c.parameters("B_x B_w eps")
    _, _, small, solved, *_ = (c.assume(part) for part in last.invariant)
    c.assume(B_x > 0, B_w > 0, norm2(query) <= B_x**2, norm2(p.optimum) <= (B_w / 2) ** 2)
    c.assume(last.r * B_x * B_w <= 2 * eps)
    error = last.m * (p.y @ (p.x[:N] @ last.z)) / N - query @ p.optimum
    c.claim(abs(error) <= eps)

    stationary, residual = c.use(normal_equations), last.e * query - last.K @ query
    with c.fix("a", below=d) as a:
        vanishes = times(c, last.m * last.z[a], stationary(a))
    c.have(error == -(p.optimum @ residual), by=[c.summed(vanishes), solved(p.optimum)], unfold=[])
    c.chain(small(query), last.r**2 * norm2(query) <= last.r**2 * B_x**2, unfold=[])
    c.use(inner_product_bound, u=p.optimum, v=residual, p=B_w / 2, q=last.r * B_x)
