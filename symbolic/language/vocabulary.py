"""The definitions that come with the language."""

from symbolic.language.definitions import definition
from symbolic.language.expressions import Expr
from symbolic.language.functions import Sum, exp


@definition(s="n")
def softmax(s: Expr) -> Expr:
    """The weights that a vector of scores gives."""
    return exp(s) / Sum(exp(s))
