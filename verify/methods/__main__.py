"""Prove the built-in constructions' theorems, and write the proofs that the package ships. `--all` renews all."""

import importlib
import json
import lzma
import pkgutil
import sys

from certificates import checker
from certificates.logic.work import set_up_process
from symbolic.language import Lemma
from verify import methods
from verify.construction import Construction
from verify.construction.proofs import SHIPPED, cached_proofs, shipped_path
from verify.files import write_atomically


def theorems() -> list[Lemma]:
    """Of every construction that a module of this package holds in a variable."""
    names = [each.name for each in pkgutil.iter_modules(methods.__path__) if each.name != "__main__"]
    held = (
        value for name in names for value in vars(importlib.import_module(f"verify.methods.{name}")).values()
    )
    return list(dict.fromkeys(value.lemma for value in held if isinstance(value, Construction)))


def ship(*, renew: bool) -> None:
    paths = {shipped_path(lemma): lemma for lemma in theorems()}
    for path, lemma in paths.items():
        if renew or not path.exists():
            finding = checker.replay(lemma.evidence())
            if finding.verdict == "unknown":
                sys.exit("\n".join([f"{lemma.id} is unknown.", *finding.remarks]))
            write_atomically(
                path, lzma.compress(json.dumps(lemma.evidence(), separators=(",", ":")).encode())
            )
            print(f"{finding.verdict}: {path.name}")
    for stale in set(SHIPPED.glob("*.xz")) - paths.keys():
        stale.unlink()


if __name__ == "__main__":
    set_up_process()
    with cached_proofs():
        ship(renew="--all" in sys.argv)
