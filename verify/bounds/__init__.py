"""Derived sizes. Each family is a module with `KEYS` and `derive(values) -> Json`."""

import importlib
from dataclasses import dataclass
from html import escape
from os import PathLike
from typing import TYPE_CHECKING

from certificates.errors import InputError
from certificates.fields import Json
from verify.arguments import Number, exact_number, names_a_file

if TYPE_CHECKING:
    from symbolic.language import Network
    from verify.construction import Construction

FAMILIES = ("ridge", "lasso", "pgd", "logistic", "select", "generalization")
PROSE = ("formulas", "latex", "steps")


@dataclass(frozen=True)
class Bounds:
    name: str
    document: Json

    @property
    def methods(self) -> dict[str, Json]:
        """By method, its sizes: a count or a number in a string where the keys fix it, else a formula."""
        return dict(self.document["methods"])

    def to_json(self) -> Json:
        return self.document

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings and rows, with the methods side by side."""
        sizes = dict.fromkeys(
            size for method in self.methods.values() for size in method if size not in PROSE
        )
        rows = [[name, *(_cell(method.get(size)) for size in sizes)] for name, method in self.methods.items()]
        return ["method", *(size.replace("_", " ") for size in sizes)], rows

    def _repr_html_(self) -> str:
        from verify.notation import mathml

        headings, rows = self.table()
        formulas = [method.get("latex", {}).get("layers") for method in self.methods.values()]
        lines = ["".join(f"<th>{escape(heading)}</th>" for heading in headings)]
        for row, formula in zip(rows, formulas, strict=True):
            lines.append(
                "".join(f"<td>{escape(cell)}</td>" for cell in row)
                + (f"<td>{mathml(formula)}</td>" if formula else "")
            )
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _cell(value: Json) -> str:
    return "–" if value is None else str(value)


def bounds(name: "str | PathLike[str] | Construction | Network", /, **values: Number) -> Bounds:
    """The sizes that a family's theorems need, or those of a construction, a network or FILE.py:NAME.

    A key left out stays symbolic. `lambda_` may stand for `lambda`.
    """
    if not isinstance(name, str) or names_a_file(name):
        from verify.bounds.constructions import derive
        from verify.construction.files import opened
        from verify.construction.values import stated

        with opened(name) as construction:
            return Bounds(construction.id, derive(construction, stated(values)))
    if name not in FAMILIES:
        choices = ", ".join(FAMILIES)
        raise InputError(f"there are no bounds for {name!r}; choose from {choices}, universal, FILE.py:NAME")
    family = importlib.import_module(f"verify.bounds.{name}")
    given = {key.removesuffix("_"): exact_number(key, value) for key, value in values.items()}
    if unknown := [key for key in given if key not in family.KEYS]:
        raise InputError(f"{name} has no key {unknown[0]!r}; its keys are {' '.join(family.KEYS)}")
    return Bounds(name, family.derive(given))


derive_bounds = bounds
"""Its name in `verify`, where `bounds` is this package."""
