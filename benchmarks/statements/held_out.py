"""The held-out half of the routine statements: measure with these, and never tune the tactics on them.

The statements are model-written and model-labelled, by a model that had not read the tactics, and none has a hint.
A seeded shuffle within each subject split them into two halves, each of 60 true and 20 false statements.
"""

from fractions import Fraction

from verify import (
    Head,
    Maps,
    Max,
    Min,
    Network,
    Reals,
    Sum,
    Units,
    ceiling,
    every,
    exists,
    exp,
    eye,
    forall,
    implies,
    indicator,
    lemma,
    log,
    mean,
    norm2,
    ones,
    relu,
    sqrt,
    zeros,
)


def softmax(scores):
    return exp(scores) / Sum(exp(scores))


# Softmax


@lemma
def softmax_keeps_the_order(c):
    """A larger score gets a larger weight."""
    n = c.size("n")
    s = c.data("s", n)
    p = softmax(s)
    c.claim(every(n, lambda i: every(n, lambda j: implies(s[i] <= s[j], p[i] <= p[j]))))


@lemma
def softmax_ratio(c):
    """The ratio of two weights is the exponential of the gap in their scores."""
    n = c.size("n", min=2)
    s = c.data("s", n)
    c.claim(softmax(s)[0] / softmax(s)[1] == exp(s[0] - s[1]))


@lemma
def bounded_scores_disperse(c):
    """With scores in [-B, B], no weight exceeds exp(2B)/n."""
    n = c.size("n")
    B, s = c.parameter("B"), c.data("s", n)
    c.assume(abs(s) <= B)
    c.claim(softmax(s) <= exp(2 * B) / n)


@lemma
def softmax_of_two_is_a_sigmoid(c):
    """Softmax over two tokens is the sigmoid of the gap."""
    s = c.data("s", 2)
    c.claim(softmax(s)[0] == 1 / (1 + exp(s[1] - s[0])))


@lemma
def attention_commutes_with_affine_values(c):
    """An affine map of the values passes through attention."""
    n = c.size("n")
    a, b = c.parameters("a b")
    s, v = c.data("s", n), c.data("v", n)
    c.claim(softmax(s) @ (a * v + b) == a * (softmax(s) @ v) + b)


@lemma
def the_top_score_beats_uniform(c):
    """The token with the highest score has weight at least 1/n."""
    n = c.size("n")
    s = c.data("s", n)
    c.assume(s <= s[0])
    c.claim(softmax(s)[0] >= 1 / n)


@lemma(expect="refuted")
def a_margin_of_two_gives_a_majority(c):
    """A token that leads all others by 2 gets half of the attention."""
    n = c.size("n")
    s = c.data("s", n + 1)
    c.assume(s[:n] + 2 <= s[n])
    c.claim(softmax(s)[n] >= Fraction(1, 2))


@lemma(expect="refuted")
def attention_is_lipschitz_in_the_query(c):
    """Attention with keys as values is 25-Lipschitz in a scalar query."""
    n = c.size("n")
    x, q, r = c.data("x", n), c.data("q"), c.data("r")
    c.claim(abs(softmax(q * x) @ x - softmax(r * x) @ x) <= 25 * abs(q - r))


# Log-sum-exp and logarithms


@lemma
def log_sum_exp_can_be_stabilised(c):
    """Subtracting a constant inside log-sum-exp and adding it back changes nothing."""
    n = c.size("n")
    s, m = c.data("s", n), c.data("m")
    c.claim(m + log(Sum(exp(s - m))) == log(Sum(exp(s))))


@lemma
def log_of_softmax(c):
    """The log of a weight is its score less the log-sum-exp."""
    n = c.size("n")
    s = c.data("s", n)
    c.claim(log(softmax(s)) == s - log(Sum(exp(s))))


@lemma
def log_sum_exp_is_monotone(c):
    """Raising the scores raises log-sum-exp."""
    n = c.size("n")
    s, t = c.data("s", n), c.data("t", n)
    c.assume(s <= t)
    c.claim(log(Sum(exp(s))) <= log(Sum(exp(t))))


@lemma
def logistic_loss_is_below_exponential_loss(c):
    """The logistic loss is positive and at most the exponential loss."""
    d = c.size("d")
    w, x, y = c.data("w", d), c.data("x", d), c.data("y")
    margin = y * (w @ x)
    c.claim(log(1 + exp(-margin)) > 0, log(1 + exp(-margin)) <= exp(-margin))


@lemma(expect="refuted")
def log_sum_exp_is_within_two(c):
    """Log-sum-exp exceeds a bound on the scores by at most 2."""
    n = c.size("n")
    s, top = c.data("s", n), c.data("top")
    c.assume(s <= top)
    c.claim(log(Sum(exp(s))) <= top + 2)


# Masks


@lemma
def a_one_hot_mask_selects(c):
    """A one-hot row of attention copies one value."""
    n, k = c.size("n"), c.size("k", min=0)
    v = c.data("v", n)
    c.assume(k < n)
    c.claim(Sum(n, lambda j: indicator(j == k) * v[j]) == v[k])


@lemma
def masking_the_query_leaves_the_context(c):
    """A mask that hides the last token leaves the sum over the context."""
    N, d = c.sizes("N d")
    x, y = c.data("x", N + 1, d), c.data("y", N + 1)
    c.claim(Sum(N + 1, lambda j: indicator(j < N) * y[j] * (x[j] @ x[N])) == y[:N] @ (x[:N] @ x[N]))


@lemma
def masking_raises_the_other_weights(c):
    """Hiding the last token raises the weight of each other token."""
    n = c.size("n")
    s = c.data("s", n + 1)
    c.claim(softmax(s)[:n] < softmax(s[:n]))


@lemma(expect="refuted")
def a_window_of_six_is_causal(c):
    """A sliding window of six tokens gives the causal sum at the last token."""
    n = c.size("n")
    v = c.data("v", n + 1)
    c.claim(Sum(n + 1, lambda j: indicator(n < j + 6) * v[j]) == Sum(v))


# ReLU


@lemma
def relu_layer_is_homogeneous(c):
    """A non-negative scale passes through a two-layer network with no bias."""
    m, d = c.sizes("m d")
    W, a = c.parameter("W", m, d), c.parameter("a", m)
    x, t = c.data("x", d), c.data("t")
    c.assume(t >= 0)
    c.claim(a @ relu(W @ (t * x)) == t * (a @ relu(W @ x)))


@lemma
def two_relus_clip(c):
    """Two ReLUs clip to [-R, R]."""
    R, a = c.parameter("R"), c.data("a")
    c.assume(R >= 0)
    c.claim(relu(a + R) - relu(a - R) - R == Max(-R, Min(a, R)))


@lemma
def soft_threshold_is_nonexpansive(c):
    """Soft thresholding does not increase distances."""
    d = c.size("d")
    lam, u, v = c.parameter("lam"), c.data("u", d), c.data("v", d)
    c.assume(lam >= 0)

    def shrink(z):
        return relu(z - lam) - relu(-z - lam)

    c.claim(norm2(shrink(u) - shrink(v)) <= norm2(u - v))


@lemma
def a_large_bias_gates_a_unit(c):
    """A large bias switches a bounded input off when the gate is zero."""
    R, a, g = c.parameter("R"), c.data("a"), c.data("g")
    c.assume(abs(a) <= R, (g == 0) | (g == 1))
    c.claim(relu(a - R * (1 - g)) - relu(-a - R * (1 - g)) == g * a)


@lemma
def a_hat_tests_equality_of_positions(c):
    """On positions, a hat of three ReLUs is the indicator of equality."""
    i, j = c.size("i", min=0), c.size("j", min=0)
    c.claim(relu(i - j + 1) - 2 * relu(i - j) + relu(i - j - 1) == indicator(i == j))


@lemma(expect="refuted")
def a_bias_of_a_thousand_masks(c):
    """Subtracting 1000 from a score switches its ReLU off."""
    d = c.size("d")
    q, k = c.data("q", d), c.data("k", d)
    c.assume(abs(q) <= 10, abs(k) <= 10)
    c.claim(relu(q @ k - 1000) == 0)


@lemma(expect="refuted")
def a_fixed_ramp_is_a_step(c):
    """A ramp of slope 10000 is the step function."""
    a = c.data("a")
    c.claim(relu(10000 * a) - relu(10000 * a - 1) == indicator(a > 0))


# Norms and inner products


@lemma
def three_point_identity(c):
    """The three-point identity of mirror descent, in the Euclidean case."""
    d = c.size("d")
    x, y, z = c.data("x", d), c.data("y", d), c.data("z", d)
    c.claim(2 * ((x - y) @ (x - z)) == norm2(x - y) + norm2(x - z) - norm2(y - z))


@lemma
def youngs_inequality(c):
    """An inner product is at most a weighted sum of the squared norms."""
    d = c.size("d")
    eps, u, v = c.parameter("eps"), c.data("u", d), c.data("v", d)
    c.assume(eps > 0)
    c.claim(u @ v <= eps * norm2(u) / 2 + norm2(v) / (2 * eps))


@lemma
def scores_of_bounded_tokens(c):
    """A query and a key of norm at most R score at most R² in size."""
    d = c.size("d")
    R, q, k = c.parameter("R"), c.data("q", d), c.data("k", d)
    c.assume(norm2(q) <= R**2, norm2(k) <= R**2)
    c.claim(abs(q @ k) <= R**2)


@lemma
def square_of_three_terms(c):
    """The squared norm of three terms is at most three times the sum of theirs."""
    d = c.size("d")
    u, v, w = c.data("u", d), c.data("v", d), c.data("w", d)
    c.claim(norm2(u + v + w) <= 3 * (norm2(u) + norm2(v) + norm2(w)))


@lemma
def a_ball_is_convex(c):
    """A mixture of two points of a ball is in the ball."""
    d = c.size("d")
    R, t = c.parameters("R t")
    u, v = c.data("u", d), c.data("v", d)
    c.assume(t >= 0, t <= 1, norm2(u) <= R**2, norm2(v) <= R**2)
    c.claim(norm2(t * u + (1 - t) * v) <= R**2)


@lemma
def entries_are_below_the_norm(c):
    """No entry exceeds the norm in size."""
    d = c.size("d")
    v = c.data("v", d)
    c.claim(abs(v) <= sqrt(norm2(v)))


@lemma(expect="refuted")
def squared_triangle_inequality(c):
    """Squared distances obey the triangle inequality."""
    d = c.size("d")
    x, y, z = c.data("x", d), c.data("y", d), c.data("z", d)
    c.claim(norm2(x - z) <= norm2(x - y) + norm2(y - z))


@lemma(expect="refuted")
def rms_norm_has_a_floor(c):
    """RMS normalisation with ε = 10⁻⁶ gives a non-zero vector a squared norm of at least d/2."""
    d = c.size("d")
    v = c.data("v", d)
    c.assume(norm2(v) > 0)
    c.claim(norm2(v / sqrt(mean(v**2) + Fraction(1, 10**6))) >= d / 2)


# Matrices


@lemma
def a_rotation_keeps_scores(c):
    """An orthogonal map of query and key keeps their score."""
    d = c.size("d")
    U, q, k = c.parameter("U", d, d), c.data("q", d), c.data("k", d)
    c.assume(U.T @ U == eye(d))
    c.claim((U @ q) @ (U @ k) == q @ k)


@lemma
def a_projection_splits_the_norm(c):
    """A symmetric idempotent matrix splits the squared norm in two."""
    d = c.size("d")
    P, v = c.data("P", d, d), c.data("v", d)
    c.assume(P.T == P, P @ P == P)
    c.claim(norm2(P @ v) + norm2(v - P @ v) == norm2(v))


@lemma
def stochastic_matrices_compose(c):
    """A product of matrices whose rows sum to one has rows that sum to one."""
    n = c.size("n")
    A, B = c.data("A", n, n), c.data("B", n, n)
    c.assume(A @ ones(n) == ones(n), B @ ones(n) == ones(n))
    c.claim((A @ B) @ ones(n) == ones(n))


@lemma
def trace_is_cyclic(c):
    """AB and BA have the same trace."""
    m, d = c.sizes("m d")
    A, B = c.data("A", m, d), c.data("B", d, m)
    c.claim(Sum(m, lambda i: (A @ B)[i][i]) == Sum(d, lambda a: (B @ A)[a][a]))


@lemma
def newton_schulz_squares_the_residual(c):
    """A Newton-Schulz step squares the residual of an approximate inverse."""
    d = c.size("d")
    A, M = c.data("A", d, d), c.data("M", d, d)
    residual = eye(d) - A @ M
    c.claim(eye(d) - A @ (2 * M - M @ A @ M) == residual @ residual)


@lemma(expect="refuted")
def scores_are_symmetric(c):
    """A bilinear score is symmetric in its two tokens."""
    d = c.size("d")
    Q, K = c.parameter("Q", d, d), c.parameter("K", d, d)
    u, v = c.data("u", d), c.data("v", d)
    c.claim((Q @ u) @ (K @ v) == (Q @ v) @ (K @ u))


@lemma(expect="refuted")
def small_entries_make_a_contraction(c):
    """A square matrix with entries of size at most 1/5 does not increase the norm."""
    d = c.size("d")
    A, v = c.data("A", d, d), c.data("v", d)
    c.assume(abs(A) <= Fraction(1, 5))
    c.claim(norm2(A @ v) <= norm2(v))


# Gradient steps and contractions


@lemma
def descent_lemma(c):
    """Under the smoothness bound, a step of at most 1/L gains η/2 times the squared gradient."""
    d = c.size("d")
    L, eta = c.parameters("L eta")
    g, before, after = c.data("g", d), c.data("before"), c.data("after")
    step = -eta * g
    c.assume(L > 0, eta > 0, eta <= 1 / L, after <= before + g @ step + L * norm2(step) / 2)
    c.claim(after <= before - eta * norm2(g) / 2)


@lemma
def a_strongly_monotone_step_contracts(c):
    """A step of μ/L² on a strongly monotone, Lipschitz field contracts."""
    d = c.size("d")
    mu, L = c.parameters("mu L")
    e, g = c.data("e", d), c.data("g", d)
    c.assume(mu > 0, L >= mu, g @ e >= mu * norm2(e), norm2(g) <= L**2 * norm2(e))
    c.claim(norm2(e - mu / L**2 * g) <= (1 - mu**2 / L**2) * norm2(e))


@lemma
def a_normalised_step_fits_its_example(c):
    """A gradient step of 1/‖x‖² fits one example exactly."""
    d = c.size("d")
    x, y, w = c.data("x", d), c.data("y"), c.data("w", d)
    c.assume(norm2(x) > 0)
    gradient = c.grad(lambda v: (v @ x - y) ** 2 / 2, w)
    c.claim((w - gradient / norm2(x)) @ x == y)


@lemma
def one_step_of_regret(c):
    """One step of online gradient descent bounds the linear regret."""
    d = c.size("d")
    eta, G = c.parameters("eta G")
    w, u, g = c.data("w", d), c.data("u", d), c.data("g", d)
    c.assume(eta > 0, norm2(g) <= G**2)
    c.claim(g @ (w - u) <= (norm2(w - u) - norm2(w - eta * g - u)) / (2 * eta) + eta * G**2 / 2)


@lemma
def an_inexact_gradient_still_descends(c):
    """A gradient with relative error at most one half is a descent direction."""
    d = c.size("d")
    g, estimate = c.data("g", d), c.data("estimate", d)
    c.assume(norm2(estimate - g) <= norm2(g) / 4)
    c.claim(estimate @ g >= norm2(g) / 2)


@lemma
def a_clipped_gradient_is_bounded(c):
    """A gradient clipped at C has norm at most C."""
    d = c.size("d")
    C, g = c.parameter("C"), c.data("g", d)
    c.assume(C > 0)
    c.claim(norm2(C * g / Max(C, sqrt(norm2(g)))) <= C**2)


@lemma(expect="refuted")
def a_small_fixed_step_descends(c):
    """A step of 1/1000 lowers the loss on any one example."""
    d = c.size("d")
    x, y, w = c.data("x", d), c.data("y"), c.data("w", d)

    def loss(v):
        return (v @ x - y) ** 2 / 2

    c.claim(loss(w - c.grad(loss, w) / 1000) <= loss(w))


@lemma(expect="refuted")
def descent_has_the_accelerated_rate(c):
    """A step of 1/L shrinks each eigendirection by 1 - √(μ/L)."""
    mu, L = c.parameters("mu L")
    h = c.data("h")
    c.assume(mu > 0, mu <= h, h <= L)
    c.claim(1 - h / L <= 1 - sqrt(mu / L))


# Recurrences


@lemma
def errors_decay_geometrically(c):
    """An error that shrinks by ρ at each step is at most ρᵀ times the first."""
    T = c.size("T")
    rho, e = c.parameter("rho"), c.data("e", T + 1)
    c.assume(rho >= 0, every(T, lambda k: e[k + 1] <= rho * e[k]))
    c.claim(e[T] <= rho**T * e[0])


@lemma
def noise_leaves_a_floor(c):
    """A contraction with additive error ends within ε/(1 - ρ) of its geometric decay."""
    T = c.size("T")
    rho, eps = c.parameters("rho eps")
    e = c.data("e", T + 1)
    c.assume(rho >= 0, rho < 1, eps >= 0, every(T, lambda k: e[k + 1] <= rho * e[k] + eps))
    c.claim(e[T] <= rho**T * e[0] + eps / (1 - rho))


@lemma
def weight_decay_in_closed_form(c):
    """Weight decay alone scales the weights geometrically."""
    d, t = c.size("d"), c.size("t", min=0)
    eta, lam = c.parameters("eta lam")
    start = c.data("start", d)
    (w,) = c.sequences(lambda k, w: w - eta * lam * w, w=start)
    c.claim(w(t) == (1 - eta * lam) ** t * start)


@lemma
def an_online_mean_is_the_mean(c):
    """The online update with step 1/(k + 1) computes the mean."""
    n = c.size("n")
    x, m = c.data("x", n), c.data("m", n + 1)
    c.assume(m[0] == 0, every(n, lambda k: m[k + 1] == m[k] + (x[k] - m[k]) / (k + 1)))
    c.claim(m[n] == mean(x))


@lemma
def iterates_stay_in_an_invariant_ball(c):
    """The iterates of a map that keeps a ball stay in the ball."""
    d, t = c.size("d"), c.size("t", min=0)
    R, F = c.parameter("R"), c.data("F", Maps(Reals(d), Reals(d)))
    c.assume(forall(lambda v: implies(norm2(v) <= R**2, norm2(F(v)) <= R**2), Reals(d)))
    (w,) = c.sequences(lambda k, w: F(w), w=zeros(d))
    c.claim(norm2(w(t)) <= R**2)


@lemma(expect="refuted")
def geometric_decay_with_any_factor(c):
    """An error with e(k + 1) ≤ ρ e(k), for any ρ < 1, is at most ρᵀ times the first."""
    T = c.size("T")
    rho, e = c.parameter("rho"), c.data("e", T + 1)
    c.assume(rho < 1, every(T, lambda k: e[k + 1] <= rho * e[k]))
    c.claim(e[T] <= rho**T * e[0])


@lemma(expect="refuted")
def momentum_stays_below_eight(c):
    """Momentum 0.9 with unit gradients stays below 8."""
    t = c.size("t", min=0)
    (m,) = c.sequences(lambda k, m: Fraction(9, 10) * m + 1, m=0)
    c.claim(m(t) <= 8)


# Sample sizes and layer counts


@lemma
def hoeffding_sample_size(c):
    """With log(2/δ)/(2ε²) samples, Hoeffding's bound is at most δ."""
    n = c.size("n")
    eps, delta = c.parameters("eps delta")
    c.assume(eps > 0, delta > 0, delta < 1, n >= log(2 / delta) / (2 * eps**2))
    c.claim(2 * exp(-2 * n * eps**2) <= delta)


@lemma
def steps_for_a_sublinear_rate(c):
    """After ⌈LR²/(2ε)⌉ steps, the bound LR²/(2T) is at most ε."""
    L, R, eps = c.parameters("L R eps")
    c.assume(L > 0, R > 0, eps > 0)
    T = ceiling(L * R**2 / (2 * eps))
    c.claim(L * R**2 / (2 * T) <= eps)


@lemma
def rounding_up_costs_a_constant(c):
    """Rounding a layer count up, with one more layer to read out, costs at most 2."""
    kappa, eps = c.parameters("kappa eps")
    c.assume(kappa >= 1, eps > 0, eps < 1)
    c.claim(ceiling(2 * kappa * log(1 / eps)) + 1 <= 2 * kappa * log(1 / eps) + 2)


@lemma
def log_of_a_covering_number(c):
    """The log of a covering number over δ splits into two terms."""
    d = c.size("d")
    eps, delta = c.parameters("eps delta")
    c.assume(eps > 0, delta > 0)
    c.claim(log((3 / eps) ** d / delta) == d * log(3 / eps) + log(1 / delta))


@lemma
def a_tuned_step_balances_regret(c):
    """The step R/(G√T) makes the regret bound RG√T."""
    T = c.size("T")
    R, G = c.parameters("R G")
    c.assume(R > 0, G > 0)
    eta = R / (G * sqrt(T))
    c.claim(R**2 / (2 * eta) + eta * G**2 * T / 2 == R * G * sqrt(T))


@lemma(expect="refuted")
def hoeffding_without_the_square(c):
    """With log(2/δ)/(2ε) samples, Hoeffding's bound is at most δ."""
    n = c.size("n")
    eps, delta = c.parameters("eps delta")
    c.assume(eps > 0, delta > 0, delta < 1, n >= log(2 / delta) / (2 * eps))
    c.claim(2 * exp(-2 * n * eps**2) <= delta)


# Closed numeric facts


@lemma
def log_two_to_two_places(c):
    """log 2 lies between 0.69 and 0.70."""
    c.claim(log(2) > Fraction(69, 100), log(2) < Fraction(7, 10))


@lemma
def samples_for_five_percent(c):
    """Hoeffding's bound asks for 738 samples at ε = δ = 0.05."""
    c.claim(ceiling(200 * log(40)) == 738)


@lemma
def the_silver_ratio(c):
    """The silver ratio 1 + √2 has the reciprocal √2 - 1."""
    c.claim(1 / (1 + sqrt(2)) == sqrt(2) - 1)


@lemma(expect="refuted")
def three_time_constants(c):
    """Three time constants leave less than 4.9%."""
    c.claim(exp(-3) < Fraction(49, 1000))


# Sums and telescoping


@lemma
def decreases_telescope(c):
    """Decreases of a non-negative loss add up to at most its first value."""
    T = c.size("T")
    eta, f, g = c.parameter("eta"), c.data("f", T + 1), c.data("g", T)
    c.assume(eta > 0, f >= 0, every(T, lambda k: f[k + 1] <= f[k] - eta * g[k] ** 2))
    c.claim(norm2(g) <= f[0] / eta)


@lemma
def a_geometric_sum_is_bounded(c):
    """A geometric sum is at most 1/(1 - γ)."""
    n = c.size("n")
    gamma = c.parameter("gamma")
    c.assume(gamma >= 0, gamma < 1)
    c.claim(Sum(n, lambda k: gamma**k) <= 1 / (1 - gamma))


@lemma
def bias_and_variance(c):
    """The mean squared error is the variance plus the squared bias."""
    n = c.size("n")
    x, a = c.data("x", n), c.data("a")
    c.claim(mean((x - a) ** 2) == mean((x - mean(x)) ** 2) + (mean(x) - a) ** 2)


@lemma
def summation_by_parts(c):
    """Summation by parts, with linear weights."""
    T = c.size("T")
    a = c.data("a", T + 1)
    c.claim(Sum(T, lambda k: (k + 1) * (a[k] - a[k + 1])) == Sum(a[:T]) - T * a[T])


@lemma(expect="refuted")
def a_mean_of_products_factorises(c):
    """The mean of a product of non-negative terms is at least the product of the means."""
    n = c.size("n")
    a, b = c.data("a", n), c.data("b", n)
    c.assume(a >= 0, b >= 0)
    c.claim(mean(a * b) >= mean(a) * mean(b))


# Small networks


@lemma
def an_mlp_writes_the_absolute_value(c):
    """Two groups of units write the absolute value to an empty slot."""
    n, d = c.sizes("n d")
    net = Network(x=d, out=d)
    X, _ = net.slots
    net.stage(Units(reads=X, add={"out": 1}), Units(reads=-X, add={"out": 1}))
    x = c.data("x", n, d)
    c.claim(c.run(net, x=x).out == abs(x))


@lemma
def a_softmax_head_keeps_a_bound(c):
    """A softmax head over labels in [0, 1] predicts in [0, 1]."""
    n, d = c.sizes("n d")
    net = Network(x=d, y=1, out=1)
    X, Y, _ = net.slots
    net.stage(Head(score=[(X, X)], add={"out": Y}), attention="softmax")
    x, y = c.data("x", n, d), c.data("y", n)
    c.assume(y >= 0, y <= 1)
    out = c.run(net, x=x, y=y).out
    c.claim(out >= 0, out <= 1)


@lemma
def repeated_layers_halve(c):
    """L layers that each subtract half of a slot scale it by 2⁻ᴸ."""
    n, L = c.sizes("n L")
    half = Fraction(1, 2)
    net = Network(v=1)
    (V,) = net.slots
    net.stage(Units(reads=V, add={"v": -half}), Units(reads=-V, add={"v": half}), repeat=L)
    v = c.data("v", n)
    c.claim(c.run(net, v=v).v == v / 2**L)


@lemma(expect="refuted")
def a_causal_head_centres(c):
    """A causal softmax head with no score subtracts the mean of all tokens."""
    n = c.size("n")
    net = Network(v=1)
    (V,) = net.slots
    net.stage(Head(score=[], add={"v": -V}), attention="softmax", mask="causal")
    v = c.data("v", n)
    c.claim(c.run(net, v=v).v == v - mean(v))


# Real arithmetic


@lemma
def an_equation_with_fractions(c):
    """Clearing the fractions solves the equation."""
    x = c.data("x")
    c.assume(x != 1, x != -2, 3 / (x - 1) == 5 / (x + 2))
    c.claim(x == Fraction(11, 2))


@lemma
def cubes_of_reciprocals(c):
    """If x + 1/x is 4, then x³ + 1/x³ is 52."""
    x = c.data("x")
    c.assume(x != 0, x + 1 / x == 4)
    c.claim(x**3 + 1 / x**3 == 52)


@lemma
def an_equation_with_absolute_values(c):
    """The equation |2x - 3| = |x + 6| has the roots 9 and -1."""
    x = c.data("x")
    c.assume(abs(2 * x - 3) == abs(x + 6))
    c.claim((x == 9) | (x == -1))


@lemma
def a_quadratic_has_a_root(c):
    """A monic quadratic with a non-negative discriminant has a root."""
    p, q = c.parameters("p q")
    c.assume(p**2 >= 4 * q)
    c.claim(exists(lambda x: x**2 + p * x + q == 0, Reals()))


@lemma
def a_line_touches_a_circle(c):
    """On the circle of radius 2, 3x + 4y is at most 10."""
    x, y = c.data("x"), c.data("y")
    c.assume(x**2 + y**2 == 4)
    c.claim(3 * x + 4 * y <= 10)


@lemma(expect="refuted")
def a_root_is_smaller(c):
    """The root of a non-negative number is at most the number plus 0.24."""
    x = c.data("x")
    c.assume(x >= 0)
    c.claim(sqrt(x) <= x + Fraction(6, 25))


@lemma(expect="refuted")
def a_cubic_term_is_negligible(c):
    """For positive x, x³/1000 is at most x² + 1."""
    x = c.data("x")
    c.assume(x > 0)
    c.claim(x**3 / 1000 <= x**2 + 1)
