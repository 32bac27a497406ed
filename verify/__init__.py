"""icl-verify's public API: these names, and the module `verify.measures`.

Each loads on first use, so that nobody waits for torch without need.
"""

import importlib
from typing import TYPE_CHECKING, Any

from verify.own_packages import refuse_if_hidden

refuse_if_hidden()

if TYPE_CHECKING:
    from certificates.errors import InputError, Rejected
    from numeric.forward import forward, states
    from numeric.forward.balls import Balls
    from numeric.forward.floats import Floats
    from numeric.forward.scalars import Arb, Exact, Mpmath
    from symbolic import library
    from symbolic.language import *  # noqa: F403
    from symbolic.library.function_classes import convex, proximal_map, smooth, strongly_convex
    from symbolic.library.matrices import commute, spectrum_between, symmetric
    from verify.approximation import approximate
    from verify.bounds import Bounds, derive_bounds
    from verify.certificate import Certificate, check
    from verify.comparison import compare_weights, enclose_weights, ridge_reference
    from verify.compiler import compile_expression
    from verify.construction import Construction
    from verify.construction.fits import ridge_constants
    from verify.construction.table import Table
    from verify.lemma_files import prove, require
    from verify.models import model_of
    from verify.rates import BestConstant, best_constant
    from verify.regression import certify
    from verify.searching import search
    from verify.weights import export_weights, load_weights, save_weights, to_torch

_HOMES = {
    "symbolic.language": (
        "Context Expr Fact Head Integral Lambda Lemma Maps Max Measures Min Network Pairs Propositions "
        "Reals Sum Units all_of array ceiling definition discrete every every_natural exact exists exp eye forall "
        "has_derivative identical implies indicator integrable lemma log mean natural norm2 ones outer pair "
        "probability push_forward relu softmax some sqrt symbol symbols weighted zeros "
    ),
    "symbolic.library.function_classes": "convex proximal_map smooth strongly_convex",
    "symbolic.library.matrices": "commute spectrum_between symmetric",
    "symbolic": "library",
    "certificates.errors": "InputError Rejected",
    "numeric.forward": "forward states",
    "numeric.forward.balls": "Balls",
    "numeric.forward.floats": "Floats",
    "numeric.forward.scalars": "Arb Exact Mpmath",
    "verify.approximation": "approximate",
    "verify.bounds": "Bounds derive_bounds",
    "verify.certificate": "Certificate check",
    "verify.comparison": "compare_weights enclose_weights ridge_reference",
    "verify.compiler": "compile_expression",
    "verify.construction": "Construction",
    "verify.construction.fits": "ridge_constants",
    "verify.construction.table": "Table",
    "verify.lemma_files": "prove require",
    "verify.models": "model_of",
    "verify.rates": "BestConstant best_constant",
    "verify.regression": "certify",
    "verify.searching": "search",
    "verify.weights": "export_weights load_weights save_weights to_torch",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
