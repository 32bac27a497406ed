"""The folder that `--out` names. It never shows a certificate of an earlier run as this run's."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from certificates import fields
from certificates.errors import InputError
from verify.certificate import Certificate
from verify.runner import FaultyFile
from verify.terminal import warn

MOST_NAMED = 8


class OutFolder:
    """An outdated certificate is renamed before the work starts, so that even a killed run leaves none."""

    def __init__(self, path: Path, command: str) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(
                f"{path} is a file; --out takes a folder, which gets a certificate for each claim"
            )
        self.path, self._command = path, command
        self._earlier = {
            file: origin for file in sorted(path.glob("*.json")) if (origin := _origin_of(file)) is not None
        }
        self._set_aside: dict[Path, str] = {}

    def file(self, id: str) -> Path:
        return self.path / f"{id}.json"

    def expect(self, sources: Mapping[str, Path | None]) -> None:
        """Make way for the certificates of these ids, each from a lemma file or from the catalogue."""
        targets = set(map(self.file, sources))
        for target in targets:
            if target.exists() and target not in self._earlier:
                raise InputError(f"{target} is no certificate, and would be replaced; choose another --out")
        for file in targets & self._earlier.keys():
            self._put_aside(file)
        for source in filter(None, set(sources.values())):
            self.outdate(source)

    def outdate(self, source: Path) -> None:
        """Set aside all that an earlier run made of this lemma file."""
        origin = self._origin(source)
        for file in [file for file, other in self._earlier.items() if other == origin]:
            self._put_aside(file)

    def save(self, certificate: Certificate, source: Path | None) -> None:
        file, origin, document = self.file(certificate.id), self._origin(source), certificate.document
        if origin:
            document = document | {"environment": document["environment"] | {"origin": origin}}
        replace(certificate, document=document).save(file)
        # Another lemma file's certificate of the same id is kept.
        if self._set_aside.get(file) in (origin, ""):
            del self._set_aside[file]
            _stale(file).unlink(missing_ok=True)

    def notices(self) -> list[str]:
        """What the folder holds besides this run's certificates."""
        groups = {
            "Out of date, so renamed to end in .stale": self._set_aside,
            "Also there, from earlier runs": self._earlier,
        }
        return [f"{words}, in {self.path}: {_listed([*files])}." for words, files in groups.items() if files]

    def _origin(self, source: Path | None) -> str:
        """A hash, so that a certificate sent to a referee names no folder of its author's."""
        if source is None:
            return ""
        with suppress(ValueError):  # They are on two drives.
            source = Path(os.path.relpath(source, self.path.resolve()))
        return fields.sha256(f"{self._command} {source.as_posix()}")[:16]

    def _put_aside(self, file: Path) -> None:
        try:
            file.replace(_stale(file))
        except OSError as error:
            raise InputError(f"cannot replace {file}: {error.strerror}") from None
        self._set_aside[file] = self._earlier.pop(file)


@contextmanager
def out_folder(path: Path | None, command: str) -> Iterator[OutFolder | None]:
    """The folder for the block's certificates, if there is one. It ends by saying what else lies there."""
    if path is None:
        yield None
        return
    folder = OutFolder(path, command)
    try:
        yield folder
    except FaultyFile as error:
        folder.outdate(error.file)
        raise
    finally:
        for notice in folder.notices():
            warn(notice)


def _stale(file: Path) -> Path:
    return file.with_name(f"{file.name}.stale")


def _origin_of(file: Path) -> str | None:
    """Empty for a certificate that records none, and None for any other file."""
    with suppress(InputError):
        document = fields.Field(fields.load(file))
        document["statement_sha256"].text()
        origin = document["environment"].get("origin")
        return origin.text() if origin else ""
    return None


def _listed(files: list[Path]) -> str:
    names = ", ".join(sorted(file.name for file in files)[:MOST_NAMED])
    return names + (f" and {len(files) - MOST_NAMED} more" if len(files) > MOST_NAMED else "")
