"""General mathematics, by subject."""

from symbolic.library import integrals as integrals
