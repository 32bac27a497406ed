"""How a textbook theorem is entered."""

from collections.abc import Callable
from dataclasses import dataclass

from certificates.logic.terms import Sort, Term, variable


@dataclass(frozen=True)
class Citation:
    title: str
    source: str
    variables: tuple[Term, ...]
    instance: Callable[..., Term]

    @property
    def sorts(self) -> tuple[Sort, ...]:
        return tuple(name.sort for name in self.variables)


CITATIONS: dict[str, Citation] = {}


def citation(title: str, source: str, /, **sorts: Sort) -> Callable[[Callable[..., Term]], None]:
    """Enter a general theorem, with all its hypotheses, under the function's name. `sorts` lists its arguments."""

    def enter(instance: Callable[..., Term]) -> None:
        assert instance.__name__ not in CITATIONS
        variables = tuple(variable(name, sort) for name, sort in sorts.items())
        CITATIONS[instance.__name__] = Citation(title, source, variables, instance)

    return enter
