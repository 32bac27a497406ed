"""Our packages have common names, so a module of the user's can hide one."""

import sys
from importlib.util import find_spec
from pathlib import Path

OUR_PACKAGES = ("certificates", "symbolic", "numeric", "verify")


def refuse_if_hidden() -> None:
    root = Path(__file__).resolve().parents[1]
    for name in OUR_PACKAGES:
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parents[1] != root:
            message = f"{spec.origin} hides the package `{name}` of icl-verify; rename it, or work in another folder"
            if sys.argv[:1] == ["-m"] and "verify" in sys.orig_argv:  # `python -m verify` is starting.
                print(f"error: {message}", file=sys.stderr)
                sys.exit(2)
            raise ImportError(message, name=name, path=spec.origin)
