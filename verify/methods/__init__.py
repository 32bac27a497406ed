"""The built-in problems. Each is a module with `PROBLEM`, whose methods are constructions like any user's."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verify.claims import Source

if TYPE_CHECKING:
    from verify import Construction

PROBLEMS = ("ridge", "lasso", "select")
"""Those that `certify` takes by name."""


@dataclass(frozen=True)
class Problem:
    name: str
    title: str
    source: Source
    methods: Sequence["Construction"]
    """`certify` takes the shallowest. Several may have one name."""


def problem(name: str) -> Problem:
    found: Problem = importlib.import_module(f"verify.methods.{name}").PROBLEM
    return found
