import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from certificates.command import FAILED, OK, UNDECIDED
from certificates.errors import InputError
from verify import runner
from verify.certificate import Certificate
from verify.claims import Claim
from verify.notation import short_number
from verify.out_folder import out_folder
from verify.terminal import JsonFlag, print_json, say


def command(
    patterns: Annotated[list[str], typer.Argument(metavar="ID-GLOB or FILE.py")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write DIR/ID-search.json for each lemma.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seed of the random samples.")] = 0,
    device: Annotated[str, typer.Option(help="cpu, cuda or auto.")] = "cpu",
    batch: Annotated[int, typer.Option(help="Points that climb side by side.")] = 256,
    as_json: JsonFlag = False,
) -> None:
    """Look for counterexamples to lemmas, proved or not, and see how tight their bounds are."""
    records, codes = [], {OK}
    for claim, certificate in _searches(patterns, out, seed=seed, device=device, batch=batch):
        as_expected = (certificate.verdict == "refuted") == (claim.expect == "refuted")
        codes.add(UNDECIDED if certificate.verdict == "unknown" else OK if as_expected else FAILED)
        tolerances = certificate.document["tolerances"]
        records.append(
            {
                "id": claim.id,
                "verdict": certificate.verdict,
                "remarks": certificate.remarks,
                "tolerances": tolerances,
            }
        )
        if not as_json:
            figures = (f"{entry['quantity']}: {short_number(entry['achieved'])}" for entry in tolerances)
            say("\n    ".join([f"{certificate.verdict:<10} {claim.id}", *certificate.remarks, *figures]))
    if as_json:
        print_json(records)
    raise typer.Exit(FAILED if FAILED in codes else max(codes))


def _searches(patterns: list[str], out: Path | None, **options: Any) -> Iterator[tuple[Claim, Certificate]]:
    from verify.lemma_files import beside, blamed
    from verify.searching import search

    with out_folder(out, "search") as folder:
        tasks = [(task, task.claim.lemma) for task in runner.select(patterns) if task.claim.lemma]
        if not tasks:
            raise InputError("none of these claims is a lemma; runs and compiled maps are not searched")
        if folder:
            folder.expect({f"{task.claim.id}-search": task.file for task, _ in tasks})
        for task, lemma in tasks:
            with beside(task.file), blamed(task.file), redirect_stdout(sys.stderr):
                certificate = search(replace(lemma, id=task.claim.id), **options)
            if folder:
                folder.save(certificate, task.file)
            yield task.claim, certificate
