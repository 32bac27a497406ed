"""A claim of the catalogue: a titled statement, the way to its evidence, and the verdict expected."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from certificates.fields import Json
from certificates.finding import Verdict

if TYPE_CHECKING:
    from symbolic.language import Lemma


@dataclass(frozen=True)
class Source:
    work: str
    """`furuya`, `zuo` or another key."""
    item: str
    """Like `Lemma 6`."""


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    device: str = "cpu"


Producer = Callable[[Settings], Json]
"""Searches for a certificate's `evidence`. The checker decides what that is worth."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    id: str
    title: str
    source: Source
    expect: Verdict
    evidence: Producer
    twin: Producer | None = None
    """A false variant, which the tests see fail. Every claim that is expected to hold has one."""
    repair: str = ""
    """For an erratum, the id of the claim that repairs it."""
    note: str = ""
    opt_in: bool = False
    """Run only when named."""
    lemma: "Lemma | None" = None
    """The statement in the lemma language, if it has one."""


def lemma_claim(
    lemma: "Lemma",
    work: str,
    item: str,
    *,
    expect: Verdict = "proved",
    twin: "Lemma | None" = None,
    repair: "Lemma | str" = "",
    note: str = "",
) -> Claim:
    """The lemma's own id and title become the claim's."""
    return Claim(
        id=lemma.id,
        title=lemma.title,
        source=Source(work, item),
        expect=expect,
        evidence=lemma.evidence,
        twin=None if twin is None else replace(twin, expect="refuted").evidence,
        repair=repair if isinstance(repair, str) else repair.id,
        note=note,
        lemma=lemma,
    )
