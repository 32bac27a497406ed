"""How many routine statements `prove` decides with no hint, and in how much CPU time.

    python benchmarks/automation.py [--verbose] [HALF ...]

The halves are the files in benchmarks/statements, and the default is all of them. The statements run in one
process, as a user's file does. The exit status is 1 if any verdict contradicts its statement's label.
"""

import argparse
import runpy
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

from verify import prove

HALVES = {path.stem: path for path in sorted((Path(__file__).parent / "statements").glob("*.py"))}
CONTRADICTS = {"proved": {"refuted"}, "refuted": {"proved", "reduced", "certified"}}


class Outcome(NamedTuple):
    name: str
    expected: str
    verdict: str
    seconds: float


def attempts(half):
    for name, lemma in runpy.run_path(str(HALVES[half])).items():
        if not hasattr(lemma, "expect"):
            continue
        started = time.process_time()
        try:
            verdict = prove(lemma).verdict
        except Exception as error:  # A crash is a miss, and the other statements still count.
            verdict = "error"
            print(f"{name}: {error!r}", file=sys.stderr)
        yield Outcome(name, lemma.expect, verdict, time.process_time() - started)


def share(outcomes, expected):
    verdicts = [outcome.verdict for outcome in outcomes if outcome.expected == expected]
    decided = verdicts.count(expected)
    return f"{decided} of {len(verdicts)} ({decided / len(verdicts):.0%})"


def wrong(outcomes):
    return [outcome.name for outcome in outcomes if outcome.verdict in CONTRADICTS[outcome.expected]]


def main(halves, verbose):
    results = {half: [] for half in halves}
    for half, outcomes in results.items():
        for outcome in attempts(half):
            outcomes.append(outcome)
            if verbose:
                name, expected, verdict, seconds = outcome
                print(
                    f"{half:9} {name:50} expected {expected:8} got {verdict:8} {seconds:6.2f} s", flush=True
                )

    print("| Half | True, proved | False, refuted | Wrong verdicts | Median CPU, s |\n|---|---|---|---|---|")
    for half, outcomes in results.items():
        shares = f"{share(outcomes, 'proved')} | {share(outcomes, 'refuted')}"
        median = statistics.median(outcome.seconds for outcome in outcomes)
        print(f"| {half} | {shares} | {', '.join(wrong(outcomes)) or 0} | {median:.2f} |")
    return int(any(wrong(outcomes) for outcomes in results.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("halves", nargs="*", metavar="HALF", help=" or ".join(HALVES))
    parser.add_argument("--verbose", action="store_true", help="list each statement's verdict and time")
    arguments = parser.parse_args()
    if unknown := set(arguments.halves) - set(HALVES):
        parser.error(f"no half is named {', '.join(sorted(unknown))}; choose from {', '.join(HALVES)}")
    sys.exit(main(arguments.halves or HALVES, arguments.verbose))
