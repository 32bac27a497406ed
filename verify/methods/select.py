"""Ridge regression for several penalties side by side, and the choice among them on validation rows."""

from typing import Any

from numeric.problems.constants import data_bounds, ridge_minimiser, weight_bound
from symbolic.constructions.selection import RIDGE_SELECTION
from symbolic.lemmas.selection_predictions import ridge_selection_on_a_table
from verify import Construction, Table
from verify.claims import Source
from verify.methods import Problem


def selection_constants(table: Table) -> dict[str, Any]:
    penalties, training = table.given["lambdas"], table.data.training
    minimisers = table.once("candidates", lambda: [ridge_minimiser(training, each) for each in penalties])
    bounds = table.once("bounds", lambda: data_bounds(table.data)) | {"B_w": weight_bound(*minimisers)}
    sizes = {"N": len(training), "K": len(penalties)}
    return table.widened(bounds) | sizes | {"gamma": table.given["eps"], "w_ridge": minimisers}


GD_OPTIMAL = Construction(
    RIDGE_SELECTION,
    ridge_selection_on_a_table,
    selection_constants,
    name="gd-optimal",
    roles={"x": "features of training, validation, query", "y": "targets of training, validation, query"},
    listings={
        "selected": ("marked", "eligible", "lambdas"),
        "validation_losses": ("values", "losses", "lambdas"),
    },
)
PROBLEM = Problem(
    "select",
    "Ridge regression with λ chosen by validation",
    Source("zuo", "Train-validation split"),
    [GD_OPTIMAL],
)
