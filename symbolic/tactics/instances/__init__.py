"""The search for exact values: examples of a statement's hypotheses, and witnesses against it."""

from symbolic.tactics.instances.confirming import Confirmed, Suggestion
from symbolic.tactics.instances.finder import Finder
from symbolic.tactics.instances.values import Values, sample, table
from symbolic.tactics.instances.variations import Tied

__all__ = ["Confirmed", "Finder", "Suggestion", "Tied", "Values", "sample", "table"]
