"""The constants and the pairs of heads that the ReLU constructions share."""

from collections.abc import Mapping
from fractions import Fraction

from certificates.networks.description import Heads
from symbolic.language.expressions import Value, symbols
from symbolic.language.layers import Head, Linear, Score

N, d, alpha, beta, lam, B_x, B_y, B_w, eps = symbols("N d alpha beta lambda B_x B_y B_w eps")
NEGLIGIBLE = Fraction(1, 10**25)
"""An enclosure can't show an equality, only that two numbers are this close."""


def paired(*, score: Score, add: Mapping[str, Linear], gate: Score = (), copies: Value = 1) -> list[Heads]:
    """Two heads that weigh token j by relu(s − g) − relu(−s − g), with s the score and g the gate.

    That is s where the gate is 0, and 0 where the gate is at least |s|.
    """
    closed = [(-query, key) for query, key in gate]
    opposite = [(-query, key) for query, key in score]
    return [
        Head(score=[*score, *closed], add=add, copies=copies),
        Head(score=[*opposite, *closed], add={slot: -value for slot, value in add.items()}, copies=copies),
    ]


def read_out(x: Linear, w: Linear, one: Linear) -> list[Heads]:
    """Adds ⟨x, w⟩ to every token's y, where all tokens share w."""
    return paired(score=[(x, w)], add={"y": one})
