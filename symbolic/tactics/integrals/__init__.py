"""Goals about integrals that follow from how the integrand is built: it is integrable, or its integral is positive."""

from symbolic.tactics.integrals.goals import NOTIONS, by_structure, takes

__all__ = ["NOTIONS", "by_structure", "takes"]
