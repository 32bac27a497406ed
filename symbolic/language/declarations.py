"""Which lemmas a module declares. They are noted as they are made, since a name may not keep hold of one."""

import inspect
import re
import traceback
from collections.abc import Mapping
from typing import Any, NoReturn, Self

from certificates.errors import InputError

_NOTED = "__lemmas__"


class Declared:
    """What a lemma needs in order to be found, and to take a decorator as a function does."""

    id: str
    place: tuple[str, int] | None = None
    """The file and line that declared it."""
    required = False
    """Whether `require` has held it to a verdict."""

    @property
    def __name__(self) -> str:
        return self.id.replace("-", "_")

    def __call__(self, *arguments: object, **options: object) -> NoReturn:
        # A pytest mark takes what has no name or can't be called for its own argument, and swallows it.
        raise InputError(
            f"the lemma {self.id} can't be called: apply it with `c.use({self.__name__})`, "
            f"or decide it with `prove({self.__name__})`"
        )

    def _declare(self, marked: object = None) -> Self:
        """Note it in the module that is loading, with the marks of the function `marked`."""
        self.pytestmark = list(getattr(marked, "pytestmark", ()))
        outside = False
        for frame, line in traceback.walk_stack(inspect.currentframe()):
            module = frame.f_globals.get("__name__", "")
            if not module.startswith(f"{__package__}."):
                outside = True
            elif outside:
                break  # Another lemma's function made it, as a step.
            if frame.f_code.co_name == "<module>" and module:
                self.place = frame.f_code.co_filename, line
                # Nobody collects from a script or a notebook, whose lemmas so need not be kept.
                if module != "__main__":
                    frame.f_globals.setdefault(_NOTED, []).append(self)
                break
        return self


def id_of(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:100] or "lemma"


def declared_in(namespace: Mapping[str, Any]) -> list[Any]:
    """The lemmas made while a module's own code ran, in order. Those of modules that it imports are theirs."""
    return list(namespace.get(_NOTED, ()))
