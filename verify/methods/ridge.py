"""Ridge regression: Theorem 5's gradient descent, and three faster iterations in its architecture."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from numeric.problems.schedule import newton_schulz_schedule
from symbolic.constructions import chebyshev, gd_optimal, newton_schulz, ridge
from symbolic.lemmas.chebyshev import in_context_ridge_by_chebyshev
from symbolic.lemmas.gd_optimal import in_context_ridge_by_best_step
from symbolic.lemmas.newton_schulz import in_context_ridge_by_newton_schulz
from symbolic.lemmas.ridge import in_context_ridge
from symbolic.lemmas.ridge_norms import DESCENT_NORM
from verify import Construction, ridge_constants
from verify.claims import Source
from verify.methods import Problem

ERRORS = {"prediction error": 0, "weight error": 2}


def _schedule(constants: Mapping[str, Fraction]) -> Mapping[str, Any]:
    share = 2 * constants["eps"] / (constants["B_x"] * constants["B_w"])
    schedule: Mapping[str, Any] = newton_schulz_schedule(
        constants["alpha"], constants["beta"], constants["lambda"], share
    )
    return schedule


PRINTED = Construction(
    ridge.PRINTED, in_context_ridge, ridge_constants, name="printed", quantities=ERRORS, norm=DESCENT_NORM
)
GD_OPTIMAL = Construction(
    gd_optimal.GD_OPTIMAL,
    in_context_ridge_by_best_step,
    ridge_constants,
    name="gd-optimal",
    quantities=ERRORS,
    norm=DESCENT_NORM,
)
CHEBYSHEV = Construction(
    chebyshev.CHEBYSHEV, in_context_ridge_by_chebyshev, ridge_constants, name="chebyshev", quantities=ERRORS
)
NEWTON_SCHULZ = Construction(
    newton_schulz.NEWTON_SCHULZ,
    in_context_ridge_by_newton_schulz,
    ridge_constants,
    name="newton-schulz",
    schedule=_schedule,
)
PROBLEM = Problem(
    "ridge", "Ridge regression", Source("zuo", "Theorem 5"), [PRINTED, GD_OPTIMAL, CHEBYSHEV, NEWTON_SCHULZ]
)
