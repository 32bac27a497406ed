"""The tuning half of the routine statements: the tactics may be developed against these.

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
    array,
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
    outer,
    relu,
    some,
    sqrt,
)


def softmax(scores):
    return exp(scores) / Sum(exp(scores))


# Softmax


@lemma
def softmax_weights_sum_to_one(c):
    """The attention weights of a query sum to one."""
    n, d = c.sizes("n d")
    q, K = c.data("q", d), c.data("K", n, d)
    c.claim(Sum(softmax(K @ q / sqrt(d))) == 1)


@lemma
def equal_scores_give_the_mean(c):
    """Attention with equal scores averages the values."""
    n = c.size("n")
    s, v, a = c.data("s", n), c.data("v", n), c.data("a")
    c.assume(s == a)
    c.claim(softmax(s) @ v == mean(v))


@lemma
def attention_output_is_bounded(c):
    """Attention over values of size at most B has size at most B."""
    n = c.size("n")
    B, s, v = c.parameter("B"), c.data("s", n), c.data("v", n)
    c.assume(abs(v) <= B)
    c.claim(abs(softmax(s) @ v) <= B)


@lemma
def softmax_jacobian_is_semidefinite(c):
    """The quadratic form of diag(p) - ppᵀ is non-negative."""
    n = c.size("n")
    s, v = c.data("s", n), c.data("v", n)
    p = softmax(s)
    c.claim(p @ v**2 - (p @ v) ** 2 >= 0)


@lemma
def softmax_lies_in_the_unit_ball(c):
    """The weights have Euclidean norm at most one."""
    n = c.size("n")
    s = c.data("s", n)
    c.claim(norm2(softmax(s)) <= 1)


@lemma
def a_gap_suppresses_a_token(c):
    """A token that trails the first by a gap has weight at most exp(-β gap)."""
    n, j = c.size("n"), c.size("j", min=0)
    beta, gap = c.parameters("beta gap")
    s = c.data("s", n)
    c.assume(j < n, beta > 0, s[j] + gap <= s[0])
    c.claim(softmax(beta * s)[j] <= exp(-beta * gap))


@lemma(expect="refuted")
def softmax_weights_are_below_one(c):
    """Every weight is strictly less than one."""
    n = c.size("n")
    s = c.data("s", n)
    c.claim(softmax(s) < 1)


@lemma(expect="refuted")
def bounded_scores_have_a_floor(c):
    """With scores in [-B, B], every weight is at least exp(-B)/n."""
    n = c.size("n")
    B, s = c.parameter("B"), c.data("s", n)
    c.assume(abs(s) <= B)
    c.claim(softmax(s) >= exp(-B) / n)


# Log-sum-exp and logarithms


@lemma
def log_sum_exp_dominates(c):
    """Log-sum-exp is at least each score."""
    n = c.size("n")
    s = c.data("s", n)
    c.claim(s <= log(Sum(exp(s))))


@lemma
def log_sum_exp_is_near_the_top(c):
    """Log-sum-exp exceeds a bound on the scores by at most log n."""
    n = c.size("n")
    s, top = c.data("s", n), c.data("top")
    c.assume(s <= top)
    c.claim(log(Sum(exp(s))) <= top + log(n))


@lemma
def softplus_is_close_to_relu(c):
    """Softplus lies between ReLU and ReLU plus log 2."""
    a = c.data("a")
    c.claim(relu(a) <= log(1 + exp(a)), log(1 + exp(a)) <= relu(a) + log(2))


@lemma
def divergence_is_non_negative(c):
    """The Kullback-Leibler divergence of two positive distributions is non-negative."""
    n = c.size("n")
    p, q = c.data("p", n), c.data("q", n)
    c.assume(p > 0, q > 0, Sum(p) == 1, Sum(q) == 1)
    c.claim(Sum(p * log(p / q)) >= 0)


@lemma(expect="refuted")
def log_is_above_its_quadratic(c):
    """For every a > -1, log(1 + a) is at least a - a²/2."""
    a = c.data("a")
    c.assume(a > -1)
    c.claim(log(1 + a) >= a - a**2 / 2)


# Masks


@lemma
def a_causal_row_counts_its_tokens(c):
    """Row i of the causal mask has i + 1 ones."""
    n = c.size("n")
    c.claim(every(n, lambda i: Sum(n, lambda j: indicator(j <= i)) == i + 1))


@lemma
def a_mask_shrinks_the_norm(c):
    """Masking entries does not increase the norm."""
    n = c.size("n")
    m, v = c.data("m", n), c.data("v", n)
    c.assume(every(n, lambda i: (m[i] == 0) | (m[i] == 1)))
    c.claim(norm2(m * v) <= norm2(v))


@lemma
def a_causal_sum_ignores_the_future(c):
    """Inputs that agree up to position t give the same masked sum at t."""
    n, t = c.size("n"), c.size("t", min=0)
    a, u, v = c.data("a", n), c.data("u", n), c.data("v", n)
    c.assume(t < n, every(n, lambda j: implies(j <= t, u[j] == v[j])))
    mask = array(n, lambda j: indicator(j <= t))
    c.claim(Sum(mask * a * u) == Sum(mask * a * v))


@lemma(expect="refuted")
def a_zero_score_is_a_mask(c):
    """A token whose score is zero adds nothing to softmax attention."""
    n = c.size("n")
    s, v = c.data("s", n + 1), c.data("v", n + 1)
    c.assume(s[n] == 0)
    c.claim(softmax(s) @ v == softmax(s[:n]) @ v[:n])


# ReLU


@lemma
def two_relus_make_the_absolute_value(c):
    """Opposite ReLUs add up to the absolute value."""
    d = c.size("d")
    v = c.data("v", d)
    c.claim(relu(v) + relu(-v) == abs(v))


@lemma
def relus_compute_max_and_min(c):
    """One ReLU gives the larger and the smaller of two numbers."""
    a, b = c.data("a"), c.data("b")
    c.claim(Max(a, b) == b + relu(a - b), Min(a, b) == a - relu(a - b))


@lemma
def relu_of_a_mean(c):
    """The ReLU of a mean is at most the mean of the ReLUs."""
    n = c.size("n")
    v = c.data("v", n)
    c.claim(relu(mean(v)) <= mean(relu(v)))


@lemma
def relu_is_a_projection(c):
    """ReLU gives the nearest point with non-negative entries."""
    d = c.size("d")
    v, z = c.data("v", d), c.data("z", d)
    c.assume(z >= 0)
    c.claim(norm2(v - relu(v)) <= norm2(v - z))


@lemma
def a_ramp_is_a_step_beyond_its_margin(c):
    """A steep ramp equals the step function outside its margin."""
    eps, a = c.parameter("eps"), c.data("a")
    c.assume(eps > 0, abs(a) >= eps)
    c.claim(relu(a / eps) - relu(a / eps - 1) == indicator(a > 0))


@lemma(expect="refuted")
def relu_commutes_with_any_scale(c):
    """Every scale passes through ReLU."""
    d = c.size("d")
    v, t = c.data("v", d), c.data("t")
    c.claim(relu(t * v) == t * relu(v))


@lemma(expect="refuted")
def relu_shrinks_inner_products(c):
    """ReLU does not increase an inner product."""
    d = c.size("d")
    u, v = c.data("u", d), c.data("v", d)
    c.claim(relu(u) @ relu(v) <= u @ v)


# Norms and inner products


@lemma
def triangle_inequality(c):
    """The norm of a sum is at most the sum of the norms."""
    d = c.size("d")
    u, v = c.data("u", d), c.data("v", d)
    c.claim(sqrt(norm2(u + v)) <= sqrt(norm2(u)) + sqrt(norm2(v)))


@lemma
def one_norm_against_two_norm(c):
    """The 1-norm is at most √d times the 2-norm."""
    d = c.size("d")
    v = c.data("v", d)
    c.claim(Sum(abs(v)) <= sqrt(d) * sqrt(norm2(v)))


@lemma
def hoelder_with_bounded_entries(c):
    """An inner product is at most a bound on one side's entries times the other's 1-norm."""
    d = c.size("d")
    B, x, w = c.parameter("B"), c.data("x", d), c.data("w", d)
    c.assume(abs(x) <= B)
    c.claim(abs(w @ x) <= B * Sum(abs(w)))


@lemma
def rms_norm_is_bounded(c):
    """The output of RMS normalisation has squared norm at most d."""
    d = c.size("d")
    eps, v = c.parameter("eps"), c.data("v", d)
    c.assume(eps > 0)
    c.claim(norm2(v / sqrt(mean(v**2) + eps)) <= d)


@lemma
def centring_shrinks_the_norm(c):
    """Subtracting the mean does not increase the norm."""
    d = c.size("d")
    v = c.data("v", d)
    c.claim(norm2(v - mean(v)) <= norm2(v))


@lemma
def the_nearest_key_scores_highest(c):
    """Among keys of equal norm, the nearer to the query has the higher score."""
    d = c.size("d")
    q, a, b = c.data("q", d), c.data("a", d), c.data("b", d)
    c.assume(norm2(a) == norm2(b), norm2(q - a) <= norm2(q - b))
    c.claim(q @ a >= q @ b)


@lemma(expect="refuted")
def one_norm_is_within_three(c):
    """The 1-norm is at most three times the 2-norm."""
    d = c.size("d")
    v = c.data("v", d)
    c.claim(Sum(abs(v)) <= 3 * sqrt(norm2(v)))


@lemma(expect="refuted")
def scaled_scores_are_bounded(c):
    """With entries in [-1, 1], a scaled dot product is at most 1."""
    d = c.size("d")
    q, k = c.data("q", d), c.data("k", d)
    c.assume(abs(q) <= 1, abs(k) <= 1)
    c.claim(q @ k / sqrt(d) <= 1)


# Matrices


@lemma
def linear_attention_reassociates(c):
    """Linear attention can multiply keys and values first."""
    n, d, e = c.sizes("n d e")
    Q, K, V = c.data("Q", n, d), c.data("K", n, d), c.data("V", n, e)
    c.claim((Q @ K.T) @ V == Q @ (K.T @ V))


@lemma
def ridge_matrix_is_coercive(c):
    """The quadratic form of XᵀX + λI is at least λ times the squared norm."""
    n, d = c.sizes("n d")
    lam, X, v = c.parameter("lam"), c.data("X", n, d), c.data("v", d)
    c.claim(v @ ((X.T @ X + lam * eye(d)) @ v) >= lam * norm2(v))


@lemma
def frobenius_bounds_the_operator(c):
    """A matrix stretches by at most its Frobenius norm."""
    m, d = c.sizes("m d")
    A, v = c.data("A", m, d), c.data("v", d)
    c.claim(norm2(A @ v) <= Sum(m, lambda i: norm2(A[i])) * norm2(v))


@lemma
def the_delta_rule_stores_a_pair(c):
    """After a delta-rule update with a unit key, the key retrieves its value."""
    d, e = c.sizes("d e")
    S, k, v = c.data("S", e, d), c.data("k", d), c.data("v", e)
    c.assume(norm2(k) == 1)
    c.claim((S + outer(v - S @ k, k)) @ k == v)


@lemma
def normal_equations_minimise(c):
    """A solution of the normal equations minimises the squared error."""
    n, d = c.sizes("n d")
    X, y, w, v = c.data("X", n, d), c.data("y", n), c.data("w", d), c.data("v", d)
    c.assume(X.T @ (X @ w) == X.T @ y)
    c.claim(norm2(X @ w - y) <= norm2(X @ v - y))


@lemma(expect="refuted")
def orthonormal_columns_give_orthonormal_rows(c):
    """If UᵀU is the identity, so is UUᵀ."""
    m, d = c.sizes("m d")
    U = c.data("U", m, d)
    c.assume(U.T @ U == eye(d))
    c.claim(U @ U.T == eye(m))


@lemma(expect="refuted")
def attention_matrices_are_nonexpansive(c):
    """A row-stochastic matrix does not increase the Euclidean norm."""
    n = c.size("n")
    A, v = c.data("A", n, n), c.data("v", n)
    c.assume(A >= 0, A @ ones(n) == ones(n))
    c.claim(norm2(A @ v) <= norm2(v))


# Gradient steps and contractions


@lemma
def gradient_of_ridge(c):
    """The gradient of the ridge loss."""
    N, d = c.sizes("N d")
    lam, x, y, w = c.parameter("lam"), c.data("x", N, d), c.data("y", N), c.data("w", d)
    gradient = c.grad(lambda v: mean((x @ v - y) ** 2) / 2 + lam * norm2(v) / 2, w)
    c.claim(gradient == x.T @ (x @ w - y) / N + lam * w)


@lemma
def a_cocoercive_step_is_nonexpansive(c):
    """With a cocoercive gradient, steps up to 2/L do not increase the distance."""
    d = c.size("d")
    L, eta = c.parameters("L eta")
    e, g = c.data("e", d), c.data("g", d)
    c.assume(L > 0, eta >= 0, eta <= 2 / L, g @ e >= norm2(g) / L)
    c.claim(norm2(e - eta * g) <= norm2(e))


@lemma
def the_best_fixed_step(c):
    """The step 2/(L + μ) shrinks each eigendirection by (L - μ)/(L + μ)."""
    mu, L = c.parameters("mu L")
    h = c.data("h")
    c.assume(mu > 0, mu <= h, h <= L)
    c.claim(abs(1 - 2 * h / (L + mu)) <= (L - mu) / (L + mu))


@lemma
def strong_convexity_bounds_the_gap(c):
    """Strong convexity gives the Polyak-Łojasiewicz inequality."""
    d = c.size("d")
    mu, f = c.parameter("mu"), c.data("f", Maps(Reals(d), Reals()))
    w, g, best = c.data("w", d), c.data("g", d), c.data("best", d)
    c.assume(mu > 0, forall(lambda v: f(v) >= f(w) + g @ (v - w) + mu * norm2(v - w) / 2, Reals(d)))
    c.claim(f(w) - f(best) <= norm2(g) / (2 * mu))


@lemma
def a_contraction_has_one_fixed_point(c):
    """Two fixed points of a contraction coincide."""
    d = c.size("d")
    rho, T = c.parameter("rho"), c.data("T", Maps(Reals(d), Reals(d)))
    a, b = c.data("a", d), c.data("b", d)
    c.assume(rho >= 0, rho < 1, T(a) == a, T(b) == b)
    c.assume(forall(lambda u, v: norm2(T(u) - T(v)) <= rho * norm2(u - v), Reals(d), Reals(d)))
    c.claim(a == b)


@lemma
def noiseless_error_is_linear(c):
    """On noiseless data, a gradient step multiplies the error by I - ηXᵀX/N."""
    N, d = c.sizes("N d")
    eta, x, w, target = c.parameter("eta"), c.data("x", N, d), c.data("w", d), c.data("target", d)
    gradient = c.grad(lambda v: mean((x @ v - x @ target) ** 2) / 2, w)
    c.claim(w - eta * gradient - target == (eye(d) - eta * (x.T @ x) / N) @ (w - target))


@lemma(expect="refuted")
def descent_lemma_without_the_half(c):
    """Under the smoothness bound, a step of 1/L gains the squared gradient over L."""
    d = c.size("d")
    L, g, before, after = c.parameter("L"), c.data("g", d), c.data("before"), c.data("after")
    c.assume(L > 0, after <= before + g @ (-g / L) + L * norm2(g / L) / 2)
    c.claim(after <= before - norm2(g) / L)


@lemma(expect="refuted")
def a_monotone_step_is_nonexpansive(c):
    """A step of 1/L on a monotone, L-Lipschitz field does not increase the distance."""
    d = c.size("d")
    L, e, g = c.parameter("L"), c.data("e", d), c.data("g", d)
    c.assume(L > 0, g @ e >= 0, norm2(g) <= L**2 * norm2(e))
    c.claim(norm2(e - g / L) <= norm2(e))


# Recurrences


@lemma
def bias_of_a_moving_average(c):
    """A moving average of a constant, started at zero, has Adam's bias factor."""
    t = c.size("t", min=0)
    beta, g = c.parameter("beta"), c.data("g")
    (m,) = c.sequences(lambda k, m: beta * m + (1 - beta) * g, m=0)
    c.claim(m(t) == (1 - beta**t) * g)


@lemma
def momentum_stays_bounded(c):
    """Momentum with bounded gradients stays below G/(1 - β)."""
    t = c.size("t", min=0)
    beta, G = c.parameters("beta G")
    g = c.data("g", Maps(Reals(), Reals()))
    c.assume(beta >= 0, beta < 1, forall(lambda k: abs(g(k)) <= G, Reals()))
    (m,) = c.sequences(lambda k, m: beta * m + g(k), m=0)
    c.claim(abs(m(t)) <= G / (1 - beta))


@lemma
def nesterov_weights_grow(c):
    """Nesterov's weights grow at least linearly."""
    n = c.size("n", min=0)
    (t,) = c.sequences(lambda k, t: (1 + sqrt(1 + 4 * t**2)) / 2, t=1)
    c.claim(t(n) >= (n + 2) / 2)


@lemma
def a_residual_stream_drifts_slowly(c):
    """After L updates of size at most δ, the stream has moved at most Lδ."""
    L = c.size("L")
    delta, h = c.parameter("delta"), c.data("h", L + 1)
    c.assume(every(L, lambda k: abs(h[k + 1] - h[k]) <= delta))
    c.claim(abs(h[L] - h[0]) <= L * delta)


@lemma
def quadratic_decrease_gives_one_over_t(c):
    """A gap that falls by its own square decays like 1/t."""
    t = c.size("t", min=0)
    (gap,) = c.sequences(lambda k, gap: gap - gap**2, gap=Fraction(1, 2))
    c.claim(gap(t) >= 0, gap(t) <= 1 / (t + 2))


@lemma(expect="refuted")
def bias_factor_off_by_one(c):
    """A moving average of a constant, started at zero, has the bias factor 1 - βᵗ⁺¹."""
    t = c.size("t", min=0)
    beta, g = c.parameter("beta"), c.data("g")
    c.assume(beta > 0, beta < 1)
    (m,) = c.sequences(lambda k, m: beta * m + (1 - beta) * g, m=0)
    c.claim(m(t) == (1 - beta ** (t + 1)) * g)


@lemma(expect="refuted")
def residual_growth_is_nearly_linear(c):
    """Layers that each grow the norm by a tenth grow it by at most 1 + L/5."""
    L = c.size("L")
    (h,) = c.sequences(lambda k, h: h + h / 10, h=1)
    c.claim(h(L) <= 1 + L / 5)


# Sample sizes and layer counts


@lemma
def layers_for_a_linear_rate(c):
    """With κ log(1/ε) layers, the rate 1 - 1/κ reaches ε."""
    L = c.size("L")
    kappa, eps = c.parameters("kappa eps")
    c.assume(kappa >= 1, eps > 0, L >= kappa * log(1 / eps))
    c.claim((1 - 1 / kappa) ** L <= eps)


@lemma
def halvings_to_reach_a_tolerance(c):
    """⌈log₂(R/ε)⌉ halvings bring R down to ε."""
    R, eps = c.parameters("R eps")
    c.assume(eps > 0, R >= eps)
    c.claim(R / 2 ** ceiling(log(R / eps) / log(2)) <= eps)


@lemma
def samples_for_a_root_rate(c):
    """With (σ/ε)² samples, the error σ/√n is at most ε."""
    n = c.size("n")
    sigma, eps = c.parameters("sigma eps")
    c.assume(sigma > 0, eps > 0, n >= (sigma / eps) ** 2)
    c.claim(sigma / sqrt(n) <= eps)


@lemma
def temperature_for_hard_attention(c):
    """An inverse temperature of log(n/ε)/gap leaks at most ε."""
    n = c.size("n")
    beta, gap, eps = c.parameters("beta gap eps")
    c.assume(gap > 0, eps > 0, beta >= log(n / eps) / gap)
    c.claim((n - 1) * exp(-beta * gap) <= eps)


@lemma
def depth_scaling_keeps_growth_bounded(c):
    """L layers, each of gain 1 + a/L, have gain at most exp(a)."""
    L = c.size("L")
    a = c.parameter("a")
    c.assume(a >= 0)
    c.claim((1 + a / L) ** L <= exp(a))


@lemma(expect="refuted")
def halvings_by_the_natural_log(c):
    """⌈log(1/ε)⌉ halvings bring 1 down to ε."""
    eps = c.parameter("eps")
    c.assume(eps > 0, eps < 1)
    c.claim(1 / 2 ** ceiling(log(1 / eps)) <= eps)


# Closed numeric facts


@lemma
def five_time_constants(c):
    """Five time constants leave less than one percent."""
    c.claim(exp(-5) < Fraction(1, 100))


@lemma
def the_constant_in_gelu(c):
    """√(2/π) is near 0.798, with π taken as 355/113."""
    c.claim(abs(sqrt(Fraction(226, 355)) - Fraction(798, 1000)) < Fraction(1, 1000))


@lemma
def a_margin_of_twelve_among_a_thousand(c):
    """A margin of 12 over 1023 other tokens wins 99% of the attention."""
    c.claim(exp(12) / (exp(12) + 1023) > Fraction(99, 100))


@lemma(expect="refuted")
def the_entropy_of_a_vocabulary(c):
    """A uniform guess among 60000 tokens loses less than 11 nats."""
    c.claim(log(60000) < 11)


# Sums and telescoping


@lemma
def averaging_weights_sum_to_one(c):
    """The weights 2(k + 1)/(T(T + 1)) sum to one."""
    T = c.size("T")
    c.claim(Sum(T, lambda k: 2 * (k + 1) / (T * (T + 1))) == 1)


@lemma
def inverse_roots_sum_to_a_root(c):
    """The steps 1/√k sum to at most 2√T."""
    T = c.size("T")
    c.claim(Sum(T, lambda k: 1 / sqrt(k + 1)) <= 2 * sqrt(T))


@lemma
def some_iterate_beats_the_average(c):
    """Some term is at most the average bound."""
    T = c.size("T")
    C, g = c.parameter("C"), c.data("g", T)
    c.assume(Sum(g) <= C)
    c.claim(some(T, lambda k: g[k] <= C / T))


@lemma
def markov_for_a_sample(c):
    """The share of non-negative losses that reach t is at most their mean over t."""
    n = c.size("n")
    t, loss = c.parameter("t"), c.data("loss", n)
    c.assume(t > 0, loss >= 0)
    c.claim(Sum(n, lambda i: indicator(loss[i] >= t)) / n <= mean(loss) / t)


@lemma(expect="refuted")
def harmonic_steps_are_summable(c):
    """The steps 1/k sum to at most 3."""
    T = c.size("T")
    c.claim(Sum(T, lambda k: 1 / (k + 1)) <= 3)


# Small networks


@lemma
def a_uniform_head_centres(c):
    """A softmax head with no score centres the tokens."""
    n = c.size("n")
    net = Network(v=1)
    (V,) = net.slots
    net.stage(Head(score=[], add={"v": -V}), attention="softmax")
    v = c.data("v", n)
    c.claim(Sum(c.run(net, v=v).v) == 0)


@lemma
def two_relu_heads_make_a_kernel_smoother(c):
    """Two opposite ReLU heads apply the Gram matrix to the labels."""
    n, d = c.sizes("n d")
    net = Network(x=d, y=1, out=1)
    X, Y, _ = net.slots
    positive, negative = Head(score=[(X, X)], add={"out": Y}), Head(score=[(-X, X)], add={"out": -Y})
    net.stage(positive, negative, attention="relu")
    x, y = c.data("x", n, d), c.data("y", n)
    c.claim(c.run(net, x=x, y=y).out == x @ (x.T @ y) / n)


@lemma
def a_deep_stack_keeps_its_inputs(c):
    """Layers that write only to the labels leave the inputs alone."""
    N, d, L = c.sizes("N d L")
    eta = c.parameter("eta")
    net = Network(x=d, y=1)
    X, Y = net.slots
    net.stage(Head(score=[(X, X)], add={"y": -eta * Y}), repeat=L, attention="linear", mask="context")
    x, y = c.data("x", N + 1, d), c.data("y", N + 1)
    c.claim(c.run(net, x=x, y=y).x == x)


@lemma(expect="refuted")
def a_relu_head_keeps_a_bound(c):
    """A ReLU head over labels in [0, 1] predicts at most 1."""
    n, d = c.sizes("n d")
    net = Network(x=d, y=1, out=1)
    X, Y, _ = net.slots
    net.stage(Head(score=[(X, X)], add={"out": Y}), attention="relu")
    x, y = c.data("x", n, d), c.data("y", n)
    c.assume(y >= 0, y <= 1)
    c.claim(c.run(net, x=x, y=y).out <= 1)


# Real arithmetic


@lemma
def a_linear_system(c):
    """Two linear equations fix a product."""
    a, b = c.data("a"), c.data("b")
    c.assume(3 * a + 2 * b == 12, a - b == -1)
    c.claim(a * b == 6)


@lemma
def an_equation_with_a_root(c):
    """The equation √(2x + 7) = x + 2 has the one root 1."""
    x = c.data("x")
    c.assume(2 * x + 7 >= 0, sqrt(2 * x + 7) == x + 2)
    c.claim(x == 1)


@lemma
def three_means(c):
    """The harmonic mean is at most the geometric, which is at most the arithmetic."""
    a, b = c.data("a"), c.data("b")
    c.assume(a > 0, b > 0)
    c.claim(2 / (1 / a + 1 / b) <= sqrt(a * b), sqrt(a * b) <= (a + b) / 2)


@lemma
def reciprocals_on_the_simplex(c):
    """Three positive numbers that sum to 1 have reciprocals that sum to at least 9."""
    x, y, z = c.data("x"), c.data("y"), c.data("z")
    c.assume(x > 0, y > 0, z > 0, x + y + z == 1)
    c.claim(1 / x + 1 / y + 1 / z >= 9)


@lemma
def a_small_enough_step_exists(c):
    """Some positive step makes a linear gain outweigh a quadratic cost."""
    a, b = c.parameters("a b")
    c.assume(a > 0, b > 0)
    c.claim(exists(lambda t: (t > 0) & (b * t**2 < a * t), Reals()))


@lemma(expect="refuted")
def a_forgotten_root(c):
    """The equation x² = 7x - 12 has the one root 3."""
    x = c.data("x")
    c.assume(x**2 == 7 * x - 12)
    c.claim(x == 3)


@lemma(expect="refuted")
def cross_multiplying_without_signs(c):
    """If a/b < 1, then a < b."""
    a, b = c.data("a"), c.data("b")
    c.assume(b != 0, a / b < 1)
    c.claim(a < b)
