"""Where in the user's file something was written."""

import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from certificates.errors import InputError

_ROOT = Path(__file__).parents[2].as_posix()
_OURS = tuple(f"{_ROOT}/{part}/" for part in ("certificates", "symbolic/language", "symbolic/tactics"))
_PYTHONS = ("/contextlib.py", "/functools.py")


class Located(InputError):
    """Bad input, with the user's line in front."""


def _users_line(innermost_first: Iterable[tuple[FrameType, int]]) -> str:
    for frame, line in innermost_first:
        path = Path(frame.f_code.co_filename)
        if (frame.f_code.co_filename, frame.f_code.co_name) == ("<string>", "__init__"):  # A dataclass's own.
            continue
        if not path.as_posix().startswith(_OURS) and not path.as_posix().endswith(_PYTHONS):
            return f"{path.name}:{line}"
    return ""


def here() -> str:
    return _users_line(traceback.walk_stack(None))


def raised_at(error: BaseException) -> str:
    return _users_line(reversed([*traceback.walk_tb(error.__traceback__)]))
