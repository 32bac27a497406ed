"""Which tactics a lemma's steps get, and in which order."""

from symbolic.tactics.portfolio import Portfolio

FULL_STRENGTH = Portfolio(())
