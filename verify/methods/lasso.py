"""The Lasso: Theorem 7's proximal gradient descent, and FISTA with rising or constant momentum."""

from fractions import Fraction
from typing import Any

from numeric.problems.constants import data_bounds, weight_bound
from numeric.problems.lasso import lasso_minimiser
from symbolic.constructions import fista, lasso
from symbolic.lemmas.lasso_norms import LASSO_NORM
from symbolic.lemmas.lasso_predictions import (
    fista_on_a_table,
    lasso_on_a_table,
    strongly_convex_fista_on_a_table,
)
from verify import Construction, Table
from verify.claims import Source
from verify.methods import Problem

ERRORS = {"objective gap": 0, "read-out error": 1}


def lasso_constants(table: Table) -> dict[str, Any]:
    """`mu` is the table's own least curvature, which no weight depends on, so it takes no headroom."""
    minimiser = table.once("lasso", lambda: lasso_minimiser(table.data.training, table.given["lambda"]))
    bounds = table.once("bounds", lambda: data_bounds(table.data))
    found = table.widened(bounds | {"B_w": weight_bound(minimiser)})
    return found | {"w_lasso": minimiser, "mu": Fraction(bounds["alpha"])}


PRINTED = Construction(
    lasso.PRINTED, lasso_on_a_table, lasso_constants, name="printed", quantities=ERRORS, norm=LASSO_NORM
)
CONVEX = Construction(fista.CONVEX, fista_on_a_table, lasso_constants, name="fista", quantities=ERRORS)
STRONGLY_CONVEX = Construction(
    fista.STRONGLY_CONVEX, strongly_convex_fista_on_a_table, lasso_constants, name="fista", quantities=ERRORS
)
PROBLEM = Problem("lasso", "The Lasso", Source("zuo", "Theorem 7"), [PRINTED, CONVEX, STRONGLY_CONVEX])
