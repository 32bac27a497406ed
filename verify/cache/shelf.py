"""The cache's folder: a file for each key. A file that is damaged, missing or can't be written is only a miss."""

import json
import os
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from certificates.errors import InputError
from certificates.fields import Json, sha256
from verify.files import write_atomically

MAX_BYTES = 500_000_000
_SUFFIX = ".entry"


def _folder() -> Path:
    return Path(os.environ.get("ICL_VERIFY_CACHE") or platformdirs.user_cache_path("icl-verify")).absolute()


@dataclass(frozen=True)
class Shelf:
    fresh: bool = False
    """Pass over what other runs wrote. This run's workers still share their proofs."""
    folder: Path = field(default_factory=_folder)
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    def _file(self, key: str) -> Path:
        return self.folder / f"{sha256(key)}{_SUFFIX}"

    def read(self, key: str) -> Json:
        """None if there is no sound entry."""
        with suppress(OSError, ValueError, RecursionError):
            checksum, run, text = self._file(key).read_text(encoding="ascii").split("\n")
            if checksum == sha256(key + text) and (run == self.run or not self.fresh):
                with suppress(OSError):
                    os.utime(self._file(key))
                return json.loads(text)
        return None

    def write(self, key: str, entry: Json) -> None:
        text = json.dumps(entry, separators=(",", ":"))
        with suppress(OSError, InputError):
            # Unpublished lemmas are nobody else's to read.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file(key), "\n".join([sha256(key + text), self.run, text]))

    def trim(self) -> None:
        """Past the limit on size, delete the entries that were used longest ago."""
        with suppress(OSError):
            entries = sorted(
                ((file.stat(), file) for file in self.folder.glob(f"*{_SUFFIX}")),
                key=lambda pair: -pair[0].st_mtime,
            )
            kept = 0
            for status, file in entries:
                kept += status.st_size
                if kept > MAX_BYTES:
                    file.unlink(missing_ok=True)
