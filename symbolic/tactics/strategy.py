"""Which tactics a lemma's steps get, and in which order."""

from symbolic.tactics import squares
from symbolic.tactics.portfolio import ARITHMETIC, Portfolio, Tactic
from symbolic.tactics.shapes import by_equal_arguments

FULL_STRENGTH = Portfolio(
    (
        Tactic("equal arguments", by_equal_arguments, seconds=2, goals=ARITHMETIC | {"app"}),
        Tactic("sums of squares", squares.prove, seconds=6),
    )
)
