"""The catalogue. Each module of this package covers a topic, and lists its `CLAIMS`."""

import importlib
import pkgutil
from functools import cache

from verify.claims import Claim


@cache
def _topics() -> dict[str, list[Claim]]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: importlib.import_module(f"{__name__}.{name}").CLAIMS for name in names}


@cache
def claims() -> dict[str, Claim]:
    found: dict[str, Claim] = {}
    for claim in (claim for listed in _topics().values() for claim in listed):
        if found.setdefault(claim.id, claim) is not claim:
            raise ValueError(f"two claims have the id {claim.id}")
    return found
