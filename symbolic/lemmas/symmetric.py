"""Norms of shifted symmetric matrices, without the spectral theorem."""

from symbolic.language import Context, Expr, Lambda, Reals, forall, lemma, norm2
from symbolic.lemmas.ridge_problem import Ridge, ridge_problem
from symbolic.lemmas.vectors import symmetric_contraction
from symbolic.library.matrices import symmetric


def shifted_within(K: Expr, e: Expr, rho: Expr) -> Expr:
    """The matrix e − K has norm at most ρ."""
    return forall(lambda v: norm2(e * v - K @ v) <= rho**2 * norm2(v), Reals(K.shape[0]))


def gram(p: Ridge) -> Expr:
    return p.x[: p.N].T @ p.x[: p.N] / p.N


@lemma
def shifted_matrix_norm(c: Context) -> None:
    """If K is symmetric and the quadratic form of e − K is within ±ρ, then e − K has norm at most ρ."""
    d, (e, rho) = c.size("d", min=0), c.parameters("e rho")
    K, space = c.data("K", d, d), Reals(d)
    M = Lambda(lambda v: e * v - K @ v, space)
    c.assume(rho >= 0)
    swapped = c.assume(symmetric(K))
    c.assume(forall(lambda u: abs(u @ M(u)) <= rho * norm2(u), space))
    c.claim(shifted_within(K, e, rho))
    with c.fix("v", d) as v:
        with c.fix("t") as t:
            c.have(
                (t * v + M(v)) @ M(t * v + M(v)) - (t * v - M(v)) @ M(t * v - M(v)) == 4 * t * norm2(M(v)),
                by=swapped(t * v, M(v)),
            )
        c.use(symmetric_contraction, M=M, v=v)


@lemma
def best_step_residual(c: Context) -> None:
    """With the best fixed step η, the matrix I − η(XᵀX/N + λ) has norm at most (κ − 1)/(κ + 1)."""
    p = ridge_problem(c)
    eta, rho = c.parameters("eta rho")
    total = p.alpha + p.beta + 2 * p.lam
    c.assume(eta * total == 2, p.beta - p.alpha <= rho * total)
    c.claim(shifted_within(eta * gram(p), 1 - eta * p.lam, rho), rho >= 0)
    c.have((eta > 0) & (rho >= 0), unfold=[])
    c.have(eta * (p.beta - p.alpha) <= eta * (rho * total), unfold=[])
    c.have(eta * (p.beta - p.alpha) <= 2 * rho, unfold=[])
    with c.fix("u", p.d) as u:
        p.spectrum(u)
        c.have(eta * (u @ p.hessian(u)) >= eta * ((p.alpha + p.lam) * norm2(u)), unfold=[])
        c.have(eta * (u @ p.hessian(u)) <= eta * ((p.beta + p.lam) * norm2(u)), unfold=[])
        c.have(norm2(u) * (eta * (p.beta + p.lam) - 1) <= norm2(u) * rho, unfold=[])
        c.have(norm2(u) * (1 - eta * (p.alpha + p.lam)) <= norm2(u) * rho, unfold=[])
        c.have(abs(u @ (u - eta * p.hessian(u))) <= rho * norm2(u), unfold=[])
    c.use(shifted_matrix_norm, K=eta * gram(p), e=1 - eta * p.lam)
