"""The report as one HTML page, with no script and nothing to fetch."""

import base64
import hashlib
import re
from collections.abc import Mapping
from fractions import Fraction

import jinja2

from certificates.fields import Json
from certificates.finding import Progress, no_progress
from certificates.lines import unbroken
from certificates.reals import round_down, round_up
from verify.notation import mathml, short_number, visible
from verify.report import archive, figures
from verify.report.entries import Contents, tally

MEANINGS = {
    "proved": "True for all sizes and values, from the axioms",
    "reduced": "Proved from cited textbook theorems",
    "certified": "True of the stated instance, rigorously",
    "tested": "No violation in samples; not replayed",
    "refuted": "False, by a checked counterexample",
    "unknown": "Not decided, for the reason given",
}
MOST_UNFOLDED = 6
MOST_PREDICTIONS = 3


def page(contents: Contents, progress: Progress = no_progress) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.report", ""),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "abridged": lambda line: re.sub(r"\b([0-9a-f]{12})[0-9a-f]{52}\b", r"\1…", line),
        "base64": lambda data: base64.b64encode(data).decode(),
        "figures_of": _figures_of,
        "mathml": mathml,
        "outlined": _outlined,
        "short_number": short_number,
        "unbroken": unbroken,
    }
    entries, works, plots = contents.entries, contents.works, {}
    for done, entry in enumerate(entries):
        progress(done, len(entries))
        plots[entry.path] = figures.of_model(entry.certificate)
    text = environment.get_template("page.html.j2").render(
        contents=contents,
        works=works,
        errata=[(work, entry) for work in works for entry in work.entries if entry.is_erratum],
        anchors=_anchors(contents),
        by_id={entry.certificate.id: entry for entry in reversed(entries)},
        unfolded=len(entries) <= MOST_UNFOLDED,
        plots=plots,
        depths=figures.of_depths(entries),
        citations=sorted({citation for entry in entries for citation in entry.certificate.citations()}),
        archive={"name": archive.NAME, "sha256": hashlib.sha256(archive.checker_archive()).hexdigest()},
        meanings=MEANINGS,
        tally=tally,
    )
    return visible(text.lstrip()) + "\n"


def _outlined(line: str) -> tuple[str, int, str]:
    """A statement's line as a lone word like "if", a clause under one, or else a whole row; and its indent."""
    formula = re.sub(r"^(\\quad )+", "", line)
    if indents := (len(line) - len(formula)) // len(r"\quad "):
        return "clause", indents - 1, formula
    return "keyword" if re.fullmatch(r"\\text\{[a-z]+\}", line) else "row", 0, line


def _anchors(contents: Contents) -> dict[object, str]:
    """Two files may share an id, as two runs of `certify` do."""
    anchors: dict[object, str] = {}
    for index, entry in enumerate(contents.entries):
        anchor = f"claim-{entry.certificate.id}"
        anchors[entry.path] = f"{anchor}~{index}" if anchor in anchors.values() else anchor
    return anchors


def _figures_of(result: Mapping[str, Json]) -> list[tuple[str, str]]:
    """The counts, bounds and first predictions in a result."""
    shown = []
    for key, value in result.items():
        name = key.replace("_", " ")
        if type(value) is int:
            shown.append((name, f"{value:,}"))
        elif key.endswith("_bound"):
            shown.append((name, short_number(value)))
        elif key == "predictions":
            shown += [
                ("prediction", f"[{round_down(Fraction(lower), 12):g}, {round_up(Fraction(upper), 12):g}]")
                for lower, upper in value[:MOST_PREDICTIONS]
            ]
            if len(value) > MOST_PREDICTIONS:
                shown.append(("more predictions", f"{len(value) - MOST_PREDICTIONS:,}"))
    return shown
