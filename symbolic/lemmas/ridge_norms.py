"""The parameter norms of the transformers for ridge regression."""

from fractions import Fraction

from symbolic.constructions import ridge
from symbolic.constructions.chebyshev import CHEBYSHEV
from symbolic.constructions.gd_optimal import GD_OPTIMAL
from symbolic.constructions.newton_schulz import NEWTON_SCHULZ, steps
from symbolic.constructions.parts import B_w, B_x, N, alpha, beta, eps, lam
from symbolic.language import Context, Expr, Fact, Network, all_of, implies, lemma, norm2
from symbolic.language.expressions import Value, lift
from symbolic.lemmas.chebyshev_rate import coefficients_are_defined
from symbolic.lemmas.gd_optimal import best_rate_range
from symbolic.lemmas.hyperbolic import count_is_defined
from symbolic.lemmas.newton_schulz_rate import follows
from symbolic.lemmas.newton_schulz_schedule import EXACT_SCHEDULE, TOTAL, any_schedule
from symbolic.lemmas.norms import LayerNorm, at_layer, claim_norm, prove_matrices, prove_norm

PER_EXAMPLE = (N + 1) / N
READ_OUT = LayerNorm(scores=1, values=[1, 1])
DESCENT_NORM = 4 * ridge.PRINTED["R"] + 8 / (beta + lam)
CHEBYSHEV_NORM = 2 * CHEBYSHEV["R"] + 3 + (4 + 16 / CHEBYSHEV["middle"]) / CHEBYSHEV["rho"] ** 2
NEWTON_SCHULZ_NORM = 2 + B_x**2 + 8 * 4**steps / (alpha + beta)


def constants(c: Context) -> None:
    """Declare Theorem 5's constants, with its hypotheses on them."""
    c.sizes("N d")
    c.parameters("alpha beta lambda B_x B_y B_w eps")
    c.assume(lam >= 0, alpha >= 0, alpha <= beta, alpha + lam > 0, B_x > 0, B_w > 0, eps > 0)


def _example(c: Context, vectors: str, **values: Value) -> None:
    ones = dict.fromkeys(f"N d B_x B_w h_x h_y h_one h_t {vectors}".split(), 1)
    c.example(**ones, eps=Fraction(1, 10), **values)


@lemma
def descent_values(c: Context) -> None:
    """A step of at most 2/(α + β + 2λ) keeps the value matrices small."""
    c.size("N")
    eta, *_ = c.parameters("eta alpha beta lambda")
    c.assume(lam >= 0, alpha >= 0, beta >= 0, beta + lam > 0, (eta == 2 / TOTAL) | (eta == 1 / (beta + lam)))
    rate = PER_EXAMPLE * eta
    c.claim(rate >= 0, rate <= 4 / (beta + lam), eta * lam >= 0, eta * lam <= 1)
    c.have((eta > 0) & (eta <= 2 / (beta + lam)) & (eta * lam <= 1))
    c.have(rate <= 2 * eta)


def _bound_descent(c: Context, net: Network, norm: Expr) -> None:
    constants(c)
    eta, R = net["eta"], net["R"]
    values = [PER_EXAMPLE * eta, PER_EXAMPLE * eta, eta * lam]
    step, read_out = claim_norm(c, net, norm, LayerNorm(scores=2 * R, values=values), READ_OUT)
    prove_matrices(c, step.fixed + read_out.fixed, c.have(R**2 >= 1, only=c.have(R >= 1)))
    c.use(descent_values)
    prove_norm(c, step)
    prove_norm(c, read_out)


@lemma
def ridge_norm(c: Context, norm: Expr = DESCENT_NORM) -> None:
    """Theorem 5's transformer has parameter norm at most 4R + 8/(β + λ)."""
    _bound_descent(c, ridge.PRINTED, norm)


@lemma
def best_step_norm(c: Context, norm: Expr = DESCENT_NORM) -> None:
    """The transformer with the best fixed step keeps the parameter norm 4R + 8/(β + λ)."""
    _bound_descent(c, GD_OPTIMAL, norm)
    c.use(best_rate_range)


@lemma
def chebyshev_weights_step(c: Context) -> None:
    """The next ratio stays between ρ/2 and ρ, which bounds the next coefficients."""
    r, rho, middle = c.parameters("r rho middle")
    c.assume(rho > 0, rho < 1, middle > 0, rho / 2 <= r, r <= rho)
    ratio = 1 / (2 / rho - r)
    a, b = r * ratio, 2 * ratio / (rho * middle)
    c.claim(rho / 2 <= ratio, ratio <= rho, a > 0, a <= 1, b >= 0, b <= a * 4 / middle / rho**2)
    c.have(1 / rho > 1)
    c.have((2 / rho - r >= 1 / rho) & (ratio > 0))
    c.have((rho / 2 <= ratio) & (ratio <= rho))
    c.have((rho * middle > 0) & (2 / (rho * middle) <= r * 4 / middle / rho**2))
    c.have(ratio * (2 / (rho * middle)) <= ratio * (r * 4 / middle / rho**2))


@lemma
def chebyshev_values(c: Context) -> None:
    """Bounds on a layer's coefficients give bounds on its matrices."""
    c.size("N")
    a, b, limit, middle, _ = c.parameters("a b limit middle lambda")
    c.assume(a > 0, a <= 1, b >= 0, b <= a * limit / middle, lam >= 0, lam <= middle, middle > 0)
    rate = b / a
    c.claim(
        PER_EXAMPLE * rate >= 0,
        PER_EXAMPLE * rate <= 2 * limit / middle,
        rate * lam >= 0,
        rate * lam <= limit,
    )
    c.claim(a**2 + (1 - a) ** 2 <= 1)
    c.have((rate >= 0) & (rate <= limit / middle) & (PER_EXAMPLE <= 2) & (PER_EXAMPLE > 0))
    c.have((rate * middle <= limit) & (rate * lam <= rate * middle) & (rate * PER_EXAMPLE <= rate * 2))


@lemma
def chebyshev_norm_bound(c: Context, norm: Expr = CHEBYSHEV_NORM) -> None:
    """The Chebyshev transformer has parameter norm at most 2R + 3 + (4 + 32/(α + β + 2λ))/ρ²."""
    constants(c)
    R, rho, middle, r, a, b = (CHEBYSHEV[name] for name in ("R", "rho", "middle", "r", "a", "b"))
    rate, root_two = b(Network.layer) / a(Network.layer), Fraction(3, 2)
    values = [PER_EXAMPLE * rate, PER_EXAMPLE * rate, rate * lam]
    layer = LayerNorm(scores=2 * R, values=values, reads=root_two, writes=root_two)
    step, read_out = claim_norm(c, CHEBYSHEV, norm, layer, READ_OUT)
    _example(c, "h_w h_v u1 u2", alpha=1, beta=4, lambda_=0, B_y=1)

    def small(k: Expr) -> Expr:
        return all_of(
            rho / 2 <= r(k), r(k) <= rho, a(k) > 0, a(k) <= 1, b(k) >= 0, b(k) <= a(k) * 4 / middle / rho**2
        )

    prove_matrices(c, step.fixed + read_out.fixed, c.have(R**2 >= 1, only=c.have(R >= 1)))
    signs = c.use(best_rate_range)[0], c.have((rho < 1) & (middle > 0), unfold=[])
    c.have((1 / rho**2 >= 1) & (1 / middle > 0) & (1 / middle <= 1 / middle / rho**2), only=signs)
    bounded = c.induct(small, lambda k, _: c.use(chebyshev_weights_step, r=r(k)), unfold=[r, a, b])

    def prepare(k: Expr) -> None:
        sizes = c.use(chebyshev_values, a=a(k), b=b(k), limit=4 / rho**2, by=bounded(k))
        gap = norm2(c["u1"] - c["u2"])
        shrunk = c.have(gap * (a(k) ** 2 + (1 - a(k)) ** 2) <= gap * 1, only=sizes[4])
        prove_matrices(c, step.matrices[-1:], shrunk, c.have(norm2(c["u1"] + c["u2"]) >= 0, only=[]), layer=k)

    prove_norm(c, step, prepare)
    prove_norm(c, read_out)
    count_is_defined(c, rho, middle)
    c.use(coefficients_are_defined)


@lemma
def scales_start(c: Context) -> None:
    """At the start, s/e and m are at most 2/(α + β)."""
    e, *_ = c.parameters("e alpha beta lambda")
    eta, first = c.define("eta", 2 / TOTAL), 2 / (alpha + beta)
    c.assume(lam >= 0, alpha + beta > 0, e == (alpha + beta) / TOTAL)
    c.claim(e <= 1, eta >= 0, eta <= first * e, eta <= first)


@lemma
def scales_step(c: Context) -> None:
    """A step of Newton-Schulz multiplies s/e and m by at most 4."""
    a, e, r, e_next, r_next, s, m, limit = c.parameters("a e r e_next r_next s m limit")
    c.assume(
        follows(a, e, r, e_next, r_next), r_next <= e_next, e <= 1, s >= 0, s <= limit * e, m >= 0, m <= limit
    )
    s_next, m_next = 2 * a * e * s, a * (1 + e) * m
    c.claim(e_next <= 1, s_next >= 0, s_next <= 4 * limit * e_next, m_next >= 0, m_next <= 4 * limit)
    c.have((e**2 <= 1) & (a * e > 0))
    c.have(a * e**2 <= a * 1)
    c.have((a * e * s <= a * e * (limit * e)) & (limit * (a * e**2) <= limit * (2 * e_next)))
    c.have((a * (1 + e) <= 4) & (a * (1 + e) >= 0))
    c.have(m * (a * (1 + e)) <= m * 4)


@lemma
def scales_values(c: Context) -> None:
    """Bounds on s and m give bounds on the value matrices."""
    c.size("N")
    e, s, limit = c.parameters("e s limit")
    c.assume(e > 0, e <= 1, s >= 0, s <= limit * e)
    c.claim(*((v >= 0) & (v <= 2 * limit) for v in _newton_values(s, e)[::2]))
    c.have((PER_EXAMPLE <= 2) & (PER_EXAMPLE > 0))
    c.have(
        (s / (2 * e) >= 0) & (s / (2 * e) <= limit / 2) & (s / (1 + e) >= 0) & (s / (1 + e) <= s / (2 * e))
    )
    for share in (s / (2 * e), s / (1 + e)):
        c.have((share * PER_EXAMPLE >= 0) & (share * PER_EXAMPLE <= share * 2))


def _newton_values(s: Expr, e: Expr) -> list[Expr]:
    return [2 * PER_EXAMPLE * s / divisor for divisor in (2 * e, 2 * e, 1 + e, 1 + e)]


@lemma
def powers_of_four_rise(c: Context) -> None:
    """A later power of 4 is at least 4 times an earlier one."""
    (k, n), scale = c.sizes("k n", min=0), c.parameter("scale")
    c.assume(k < n, scale >= 0)
    c.claim(scale * (4 * 4**k) <= scale * 4**n)
    c.induct(lambda j: 4**k <= 4 ** (k + j))(n - k - 1)
    c.axiom("power_step", 4, n - 1)()


@lemma
def newton_schulz_norm(c: Context, norm: Expr = NEWTON_SCHULZ_NORM) -> None:
    """With n steps, the Newton-Schulz transformer has parameter norm at most 2 + B_x² + 8·4ⁿ/(α + β)."""
    c.sizes("N d")
    c.parameters("alpha beta lambda B_x B_w eps")
    _, a, e, r, stepwise = any_schedule(c)
    c.assume(lam >= 0, alpha + beta > 0, r[steps] <= e[steps])
    s, m, first = NEWTON_SCHULZ["s"], NEWTON_SCHULZ["m"], 2 / (alpha + beta)
    values = _newton_values(s(Network.layer), e[Network.layer])
    last = LayerNorm(scores=2, values=[PER_EXAMPLE * m(steps)] * 2)
    step, read_out = claim_norm(c, NEWTON_SCHULZ, norm, LayerNorm(scores=2 + B_x**2, values=values), last)
    _example(c, "h_g h_z", alpha=1, beta=1, lambda_=1, **EXACT_SCHEDULE)

    def small(k: Expr) -> Expr:
        limit = first * 4**k
        return implies(
            k <= steps, all_of(e[k] <= 1, s(k) >= 0, s(k) <= limit * e[k], m(k) >= 0, m(k) <= limit)
        )

    def grow(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            hypothesis(), stepwise(k)
            c.have(r[k + 1] <= e[k + 1], unfold=[], cases=[k + 1 == steps])
            scales = {"s": s(k), "m": m(k), "limit": first * 4**k}
            c.use(scales_step, a=a[k], e=e[k], r=r[k], e_next=e[k + 1], r_next=r[k + 1], **scales)
            c.have(small(k + 1), unfold=[s, m])()

    squares = [c.have(norm2(c["h_x"] - c[other]) >= 0, only=[]) for other in ("h_g", "h_z")]
    prove_matrices(c, step.fixed + read_out.fixed, *squares)
    c.use(scales_start, e=e[0])
    c.have(small(lift(0)), unfold=[s, m])
    bounded = c.induct(small, grow, unfold=[])

    def prepare(k: Expr) -> None:
        c.use(scales_values, e=e[k], s=s(k), limit=first * 4**k, by=[bounded(k), stepwise(k)])
        c.use(powers_of_four_rise, k=k, n=steps, scale=first)
        squares = (
            c.have(at_layer(value**2 * norm2(c["h_x"] - c["h_g"]) >= 0, k), only=[]) for value in values[::2]
        )
        prove_matrices(c, step.matrices[2::3], *squares, layer=k)

    prove_norm(c, step, prepare)
    sign = c.have((m(steps) >= 0) & (N >= 1), by=bounded(steps), unfold=[])
    c.have((m(steps) * PER_EXAMPLE >= 0) & (m(steps) * PER_EXAMPLE <= m(steps) * 2), only=sign)
    prove_norm(c, read_out)
