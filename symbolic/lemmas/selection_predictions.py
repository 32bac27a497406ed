"""The theorem of `certify select` with a claim about the prediction alone, which the checker can measure."""

from symbolic.constructions.parts import d, eps
from symbolic.constructions.selection import K, R, gamma
from symbolic.language import (
    Context,
    Expr,
    Max,
    Min,
    Sum,
    all_of,
    array,
    every,
    implies,
    indicator,
    lemma,
    natural,
    relu,
)
from symbolic.lemmas.mixtures import is_eligible, is_mixture
from symbolic.lemmas.ridge_selection import (
    HALF,
    QUERY,
    in_context_ridge_selection,
    prove_signs,
    selection_problem,
)
from symbolic.library import maxima


@lemma
def mixture_within_a_range(c: Context) -> None:
    """A mixture lies in any range that holds the numbers that have weight."""
    c.size("K")
    (low, high), p, u = c.parameters("low high"), c.data("p", K), c.data("u", K)
    c.assume(is_mixture(p))
    c.assume(every(K, lambda k: implies(p[k] > 0, (low <= u[k]) & (u[k] <= high))))
    c.claim(low <= u @ p, u @ p <= high)
    c.have((low * Sum(p) == low) & (high * Sum(p) == high))
    for gap in (u - low, high - u):
        with c.fix("k", below=K) as k:
            each = c.have(0 <= p[k] * gap[k], cases=[p[k] > 0])
        c.summed(each)


@lemma
def range_holds_each_entry(c: Context) -> None:
    """Each entry of a vector lies between its least and its largest."""
    c.size("K")
    k, v = c.size("k", min=0), c.data("v", K)
    c.assume(k < K)
    c.claim(Min(v) <= v[k], v[k] <= Max(v))


def _eligible_range(c: Context, losses: Expr, predicted: Expr) -> tuple[Expr, ...]:
    """The least and the largest prediction among the models within γ of the best. Any other counts as ±R."""
    eligible = c.define("eligible", array(K, lambda k: indicator(all_of(losses[k] <= losses + gamma))))
    lower = c.define("lower", eligible * predicted + (1 - eligible) * R)
    upper = c.define("upper", eligible * predicted - (1 - eligible) * R)
    return c.define("low", Min(lower)), c.define("high", Max(upper)), eligible, lower, upper


@lemma
def eligible_mixture_within_the_range(c: Context) -> None:
    """A mixture of eligible predictions lies between the least and the largest of them."""
    c.size("K"), c.parameters("R gamma")
    p, losses, predicted = (c.data(name, K) for name in ("p", "losses", "predicted"))
    low, high, eligible, lower, upper = _eligible_range(c, losses, predicted)
    c.assume(is_mixture(p))
    allowed = c.assume(is_eligible(p, losses, gamma))
    c.claim(low <= predicted @ p, predicted @ p <= high)
    with c.fix("k", below=K) as k:
        ends = [c.use(range_holds_each_entry, k=k, v=v) for v in (lower, upper)]
        outer = c.have((low <= lower[k]) & (upper[k] <= high), by=ends, unfold=[low, high])
        with c.suppose(p[k] > 0):
            marked = c.have(eligible[k] == 1, by=allowed(k), unfold=[eligible])
            own = c.have(
                (lower[k] == predicted[k]) & (upper[k] == predicted[k]), by=marked, unfold=[lower, upper]
            )
            c.have((low <= predicted[k]) & (predicted[k] <= high), only=[outer, own])
    c.use(mixture_within_a_range, low=low, high=high, u=predicted)


@lemma
def ridge_selection_on_a_table(c: Context) -> None:
    """The prediction is within ε of the range of those of the ridge models whose loss is within γ of the least.

    R bounds every prediction, so the ±R that stands in for a model that is not eligible leaves the range as it is.
    """
    problem = selection_problem(c)
    output = problem.H.o[QUERY]
    predicted = (problem.x @ problem.best.T)[QUERY]
    low, high, _, lower, upper = _eligible_range(c, problem.losses, predicted)
    c.claim(relu(Max(low - output, output - high)) <= eps)
    table = {"N": 1, "N_val": 1, "K": 1, "d": 1, "x": 1, "y": [2, 1, 0], "w_ridge": 1}
    c.example(**table, lambdas=1, alpha=0, beta=1, B_x=1, B_y=2, B_w=2, eps=HALF, gamma=8)
    c.example(lambdas=3, w_ridge=HALF, alpha=HALF, beta=2, B_x=2, B_y=3, B_w=1, eps=1, gamma=24)
    c.example(y=[-2, -1, 0], w_ridge=-1)

    c.have(natural(K * d))
    prove_signs(c)
    c.use(maxima.least_entry, n=K, v=lower), c.use(maxima.largest_entry, n=K, v=upper)
    c.have(c.obligations, unfold=[])
    *_, close = c.use(in_context_ridge_selection)
    inside = c.use(eligible_mixture_within_the_range, p=problem.H.l[0], predicted=predicted)
    c.have(relu(Max(low - output, output - high)) <= eps, only=[inside, close(QUERY)])
