"""A ready-made fit for least squares and ridge regression."""

from fractions import Fraction
from typing import Any

from certificates.errors import InputError
from verify.construction.table import Table


def ridge_constants(table: Table) -> dict[str, Any]:
    """Short fractions with alpha ⪯ XᵀX/N ⪯ beta, ‖x‖ ≤ B_x, |y| ≤ B_y and 2‖minimiser‖ ≤ B_w.

    `minimiser` is exact, for the stated `lambda` or else for 0. `kappa` is at least (beta + λ)/(alpha + λ).
    The bounds have headroom unless the user turned that off, and one that the user stated is kept.
    """
    from numeric.problems.constants import at_least, data_bounds, ridge_minimiser, weight_bound

    penalty = table.given.get("lambda", Fraction(0))
    minimiser = table.once("ridge", lambda: ridge_minimiser(table.data.training, penalty))
    found = table.widened(
        table.once("bounds", lambda: data_bounds(table.data)) | {"B_w": weight_bound(minimiser)}
    )
    if found["alpha"] + penalty <= 0:
        raise InputError("alpha + lambda must be positive, or no depth suffices")
    kappa = Fraction(at_least((found["beta"] + penalty) / (found["alpha"] + penalty)))
    return found | {"kappa": table.given.get("kappa", kappa), "minimiser": minimiser}
