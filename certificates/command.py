"""Re-check icl-verify certificates, with nothing but the standard library."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from certificates.checker import check
from certificates.errors import InputError, Rejected
from certificates.fields import Json, load
from certificates.finding import Finding
from certificates.logic.work import set_up_process
from certificates.processes import each_checked

OK, FAILED, BAD_INPUT, UNDECIDED = range(4)

Decide = Callable[[Json], Finding]


def certificate_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the JSON files in the folders named."""
    files = []
    for path in paths:
        found = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not found or not path.exists():
            raise InputError(f"no certificate at {path}")
        files += found
    return files


def check_file(path: Path, decide: Decide = check) -> Json:
    try:
        certificate = load(path)
        finding = decide(certificate)
    except Rejected as error:
        field, reason = error.field, error.reason
    except MemoryError:
        field, reason = "", "checking it is past the limit on this process's memory"
    else:
        return {
            "path": str(path),
            "accepted": True,
            "id": certificate["id"],
            "verdict": finding.verdict,
            "statement": finding.statement,
            "cites": list(finding.cites),
            "unchecked": list(finding.unchecked),
            "unshown": list(finding.unshown),
        }
    return {"path": str(path), "accepted": False, "field": field, "reason": reason}


def printable(text: str) -> str:
    """A certificate's text must not move the cursor, or fail on a narrow encoding."""
    safe = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    encoding = sys.stdout.encoding or "utf-8"
    return safe.encode(encoding, "backslashreplace").decode(encoding)


def unshown_note(unshown: Sequence[str]) -> str:
    count = f"{len(unshown)} newer obligation{'s' * (len(unshown) > 1)}"
    return f"  (by the rules of format 1; {count} not shown, listed in its statement)" if unshown else ""


def _summary(outcome: Json, show: bool) -> str:
    if not outcome["accepted"]:
        line = f"REJECTED   {outcome['path']}: {Rejected(outcome['field'], outcome['reason'])}"
        return line.replace("\n", " ")
    line = f"{outcome['verdict']:<10} {outcome['path']}"
    if outcome["cites"]:
        line += f"  (cites {', '.join(outcome['cites'])})"
    line += unshown_note(outcome["unshown"])
    return line + "".join(f"\n    | {row}" for row in outcome["statement"].split("\n") if show)


def run(
    paths: Iterable[Path], *, as_json: bool, show: bool, decide: Decide = check, jobs: int | None = None
) -> int:
    outcomes = []
    for outcome in each_checked(partial(check_file, decide=decide), certificate_files(paths), jobs):
        outcomes.append(outcome)
        if not as_json:
            print(printable(_summary(outcome, show)), flush=True)
    rejected = sum(not outcome["accepted"] for outcome in outcomes)
    if as_json:
        print(json.dumps(outcomes, indent=2))
    else:
        print(f"{len(outcomes) - rejected} accepted, {rejected} rejected.")
        if unchecked := sorted({field for outcome in outcomes for field in outcome.get("unchecked", ())}):
            print(f"Only read, where a certificate cannot be replayed in full: {', '.join(unchecked)}.")
    return FAILED if rejected else OK


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m certificates", description=__doc__)
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a certificate, or a folder of them"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--show", action="store_true", help="print each checked statement")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes to use (up to 4 for many files)")
    options = parser.parse_args(arguments)
    set_up_process()
    try:
        return run(options.paths, as_json=options.json, show=options.show, jobs=options.jobs)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # The reader has seen enough; not every file was checked.
        sys.stdout = None
        return UNDECIDED
