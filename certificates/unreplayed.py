"""Evidence that the checker can only read: `tested` and `unknown`. It grants nothing."""

from certificates.fields import Field, sha256
from certificates.finding import Finding, Progress, Tolerance


def replay(evidence: Field, progress: Progress) -> Finding:
    statement = evidence["statement"].text()
    if evidence["kind"].text() == "unknown":
        evidence.only("kind", "statement", "reason")
        reason = evidence["reason"].text()
        return Finding("unknown", statement, sha256(statement), remarks=(reason,), unchecked=("evidence",))

    evidence.only(
        "kind", "statement", "seed", "samples", "device", "rigorous", "assumes", "tolerances", "details"
    )
    evidence["seed"].count()
    evidence["details"].members()
    samples = evidence["samples"].count()
    tolerances = tuple(Tolerance.read(entry) for entry in evidence["tolerances"].elements())
    evidence["samples"].require(samples > 0, "a test needs a sample")
    evidence["tolerances"].require(tolerances, "a test needs a tolerance")
    rounding = "rounding bounded" if evidence["rigorous"].flag() else "rounding not bounded"
    remarks = [f"Samples: {samples:,}, on {evidence['device'].text()}, {rounding}."]
    if tried := evidence["details"].get("tried"):
        remarks += [f"Tried: {entry.text()}." for entry in tried.elements()]
    remarks += [f"Assumes: {entry.text()}" for entry in evidence["assumes"].elements()]
    # A miss that nobody confirmed exactly refutes nothing.
    remarks += [f"Missed: {tolerance.quantity}." for tolerance in tolerances if not tolerance.met]
    return Finding(
        "tested" if all(tolerance.met for tolerance in tolerances) else "unknown",
        statement,
        sha256(statement),
        tolerances=tolerances,
        remarks=tuple(remarks),
        unchecked=("evidence", "tolerances"),
    )
