"""Rewrite a certificate of format 1. This code is not trusted: the checker judges what comes out."""

import importlib
from dataclasses import replace

from certificates import checker
from certificates.fields import Field, Json, sha256
from certificates.finding import Finding, Progress, no_progress

# Each module has `upgraded_evidence(evidence: Field) -> Json`. Other kinds are as they were.
REWRITERS = dict.fromkeys(("proof", "witness", "open"), "verify.upgrade.proofs") | {
    "run": "verify.upgrade.runs"
}


def upgraded(document: Json, progress: Progress = no_progress) -> tuple[Json, Finding]:
    """A certificate of any format, as one of the newest, and what the checker finds in it.

    Raises `Rejected` unless it holds, with the verdict, citations, tolerances and result that it states.
    """
    old = Field(document)
    if old["format"].count() != 1:
        return document, checker.check(document, progress)
    # The stored text is never shown, since no printer of format 1 is kept to confirm it.
    stated = old["statement_sha256"].value == sha256(old["statement"].text())
    old["statement"].require(stated, "does not have the hash `statement_sha256`")
    evidence = old["evidence"].value
    if rewriter := REWRITERS.get(old["evidence"]["kind"].text()):
        evidence = importlib.import_module(rewriter).upgraded_evidence(old["evidence"])
    finding = checker.replay(evidence, progress)
    if "evidence" in finding.unchecked:
        old["statement"].require(old["statement"].value == finding.statement, "is not that of the evidence")
    printed = {"statement": finding.statement, "statement_sha256": finding.statement_sha256}
    new = document | {"format": checker.FORMAT, "evidence": evidence} | printed
    finding = checker.held_against(new, finding)
    unconfirmed = ("statement",) * (old["statement"].value != finding.statement)
    return new, replace(finding, unchecked=finding.unchecked + unconfirmed)


def opened(document: Json) -> Finding:
    return upgraded(document)[1]
