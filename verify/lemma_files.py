"""Users' own lemmas: loading a file of them, proving one, and requiring a verdict."""

import runpy
import traceback
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from certificates.errors import InputError
from certificates.fields import PastLimit
from certificates.finding import VERDICTS
from numeric.evidence import undecided
from symbolic.language import Lemma
from verify.certificate import Certificate, past_limit, seal
from verify.claims import Claim, Source, lemma_claim
from verify.collection import collect
from verify.neighbours import Neighbours, names_in
from verify.own_packages import OUR_PACKAGES

_NEIGHBOURS: dict[Path, Neighbours] = {}


def beside(path: Path | None) -> AbstractContextManager[None]:
    """Let the block import what lies beside a loaded file, as its lemmas' functions may."""
    return _NEIGHBOURS[path].entered() if path else nullcontext()


def run_file(path: Path) -> dict[str, Any]:
    """Run the file, as Python would, and give its variables."""
    _NEIGHBOURS[path] = Neighbours(path.parent)
    name = f"_{path.stem}" if path.stem in (*OUR_PACKAGES, "__main__") else path.stem
    try:
        with beside(path):
            return runpy.run_path(str(path), run_name=name)
    except KeyboardInterrupt:
        raise
    except SystemExit:
        raise InputError(f"{path} calls exit() as it loads, so its lemmas can't be checked") from None
    except BaseException as error:  # Pytest's skip is no `Exception`.
        raise InputError(_fault_in(path, error)) from None


def load(path: Path) -> list[Claim]:
    """The file's lemmas."""
    return [
        replace(lemma_claim(each.lemma, "user", each.lemma.source, expect=each.lemma.expect), id=each.id)
        for each in collect(run_file(path))
    ]


@contextmanager
def blamed(path: Path | None) -> Iterator[None]:
    """Turn an error that the file's own code raises in the block into bad input, with its line."""
    try:
        yield
    except Exception as error:
        innermost = traceback.extract_tb(error.__traceback__)[-1]
        if path is None or innermost.filename != str(path):
            raise
        raise InputError(_fault_in(path, error)) from None


def _fault_in(path: Path, error: BaseException) -> str:
    lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)]
    message = f"{path}{f':{lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
    clashes = [name for name in names_in(path.parent) if name in OUR_PACKAGES and name in str(error)]
    if clashes and isinstance(error, ImportError | AttributeError):
        message += f". Your module {clashes[0]} has the name of one of icl-verify's packages; rename it"
    return message


def prove(lemma: Lemma) -> Certificate:
    """Search for a proof or a witness, and have the checker decide."""
    sealed = partial(seal, id=lemma.id, title=lemma.title, source=Source("user", lemma.source))
    try:
        return sealed(lemma.evidence())
    except PastLimit as error:
        return sealed(undecided(lemma.title, past_limit(error)))


def require(
    lemma: Lemma,
    *,
    verdicts: Collection[str] = ("proved", "reduced"),
    citations: bool | Collection[str] = True,
    sha256: str | None = None,
) -> Certificate:
    """Raise AssertionError unless the lemma gets one of the verdicts.

    `citations` allows all, none, or those named. `sha256` pins the hash of the statement.
    """
    __tracebackhide__ = True
    wanted = {verdicts} if isinstance(verdicts, str) else set(verdicts)
    if not wanted or not wanted <= set(VERDICTS):
        raise InputError(f"verdicts must be among {', '.join(VERDICTS)}")
    certificate = prove(lemma)
    allowed = (
        certificate.cites
        if citations is True
        else [citations]
        if isinstance(citations, str)
        else citations or ()
    )
    complaints = []
    if certificate.verdict not in wanted:
        complaints += [
            f"{lemma.id} is {certificate.verdict}, not {' or '.join(sorted(wanted))}.",
            *certificate.remarks,
        ]
    if forbidden := [name for name in certificate.cites if name not in allowed]:
        complaints.append(f"{lemma.id} cites {', '.join(forbidden)}.")
    if sha256 is not None and sha256 != certificate.statement_sha256:
        complaints.append(
            f"The statement of {lemma.id} has changed. Its hash is now {certificate.statement_sha256}.\n"
            "If the statement below is the one that you mean, pin that hash: pass it as sha256=. "
            "A hash that was pinned with version 0.1.0 was of the printed text, and needs this once."
        )
    if complaints:
        raise AssertionError("\n".join([*complaints, "", certificate.statement]))
    lemma.required = True
    return certificate
