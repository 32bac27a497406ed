"""Time, by the clock on two cores, to make the catalogue, to make it again from the cache, and to re-check it.

    python benchmarks/catalogue.py [--against CHECKOUT]

With another checkout, the same run times that one too, and gives the ratios.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
THEOREM = "in-context-ridge"


def measured(checkout, cache, *arguments):
    """Seconds, and the peak megabytes of the command's largest process."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "ICL_VERIFY_CACHE": str(cache)}
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed in {checkout}")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def make(checkout, folder, *claims):
    return measured(
        checkout, folder / "cache", "-m", "verify", "run", *claims, "--out", folder / "out", "--jobs", 2
    )


def recheck(checkout, folder):
    return measured(checkout, folder / "cache", "-S", "-m", "certificates", folder / "out")


def row(step, ours, base, against):
    ratio = f"{ours[0] / base[0]:.2f} of {against} ({base[0]:.1f} s)" if base else ""
    print(f"| {step} | {ours[0]:.1f} | {ours[1]:.0f} | {ratio} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    other = parser.parse_args().against
    print("| Step | Seconds | Peak MB | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs, single = (Path(scratch, name) for name in ("ours", "theirs", "single"))
        fresh = make(HERE, ours)
        row("Make the catalogue", fresh, other and make(other.resolve(), theirs), "the other checkout")
        row(
            "Re-check it",
            recheck(HERE, ours),
            other and recheck(other.resolve(), theirs),
            "the other checkout",
        )
        row("Make it again", make(HERE, ours), fresh, "the first time")
        first = make(HERE, single, THEOREM)
        row(f"Make `{THEOREM}` again", make(HERE, single, THEOREM), first, "the first time")


if __name__ == "__main__":
    main()
