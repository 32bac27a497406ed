from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

from certificates.errors import InputError
from verify.arguments import exact_number, keyed, names_a_file
from verify.bounds import FAMILIES, Bounds, bounds
from verify.terminal import JsonFlag, print_json, print_table, say

SWEEP_POINTS = 25


def command(
    name: Annotated[str, typer.Argument(help=f"{', '.join(FAMILIES)}, universal, or your own FILE.py:NAME.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY=VALUE]...",
            help="Like kappa=10 eps=1e-6. For universal, the expression comes first.",
        ),
    ] = None,
    box: Annotated[
        list[str] | None, typer.Option(help="For universal: a variable's range, like x=-1:1.")
    ] = None,
    causal: Annotated[bool, typer.Option("--causal", help="For universal: the masked transformer.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw a sweep over the key that is given as a range, like kappa=1:1e4."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Derive the layers, heads and widths that a theorem needs. Keys left out stay symbolic."""
    with _subject(name) as subject:
        _derive(name, subject, list(arguments or ()), box, causal, plot, as_json)


@contextmanager
def _subject(name: str) -> Iterator[Any]:
    """A file is loaded once, however many points a sweep has."""
    if not names_a_file(name):
        yield name
        return
    from verify.construction.files import opened
    from verify.construction.proofs import cached_proofs

    with cached_proofs(), opened(name) as construction:
        yield construction


def _derive(
    name: str,
    subject: Any,
    words: list[str],
    box: list[str] | None,
    causal: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    if name != "universal" and (box or causal):
        raise InputError("--box and --causal go with `bounds universal`")
    if name == "universal" and not words:
        raise InputError('give the expression: bounds universal "E(x**2)" --box x=-1:1')
    expression = words.pop(0) if name == "universal" else ""
    # `--box u=-1:1 v=-1:1` leaves its later ranges among the arguments.
    boxes = [*(box or ()), *(word for word in words if expression and not word.startswith("eps="))]
    values = keyed([word for word in words if word not in boxes])

    def at(given: dict[str, str]) -> Bounds:
        if not expression:
            return bounds(subject, **given)
        from verify.bounds import universal

        eps = exact_number("eps", given["eps"]) if given else None
        return Bounds(name, universal.derive(expression, boxes, eps=eps, causal=causal))

    swept = [key for key, value in values.items() if ":" in value]
    if len(swept) != (plot is not None):
        raise InputError("--plot FILE goes with one key given as a range, like kappa=1:1e4")
    if plot is not None:
        points = _sweep(swept[0], values[swept[0]])
        _draw(plot, swept[0], points, [at(values | {swept[0]: str(point)}) for point in points])
        return print_json({"plot": str(plot)}) if as_json else say(f"Wrote {plot}.")
    found = at(values)
    return print_json(found.to_json()) if as_json else _print(found)


def _sweep(key: str, span: str) -> list[Fraction]:
    """Evenly spaced on a log scale, in three digits."""
    from verify.bounds.methods import NATURAL

    start, stop = sorted(exact_number(key, end) for end in span.split(":", 1))
    if not 1e-300 < start < stop < 1e300:
        raise InputError(f"{key}: a range needs two different positive ends")
    inner = (
        float(start) ** (1 - i / SWEEP_POINTS) * float(stop) ** (i / SWEEP_POINTS)
        for i in range(1, SWEEP_POINTS)
    )
    points = {Fraction(round(point) if key in NATURAL else f"{point:.3g}") for point in inner}
    return sorted({start, stop} | {point for point in points if start < point < stop})


def _draw(path: Path, key: str, points: list[Fraction], found: list[Bounds]) -> None:
    from verify.report.plots import save_sweep

    size = "mlp_depth" if found[0].name == "universal" else found[0].table()[0][1].replace(" ", "_")

    def height(value: object) -> float:
        try:
            return float("nan" if value is None else Fraction(str(value)))
        except (ValueError, OverflowError):
            raise InputError(f"a plot needs a value for every key of {str(value)[:200]}") from None

    series = {method: [height(each.methods[method][size]) for each in found] for method in found[0].methods}
    save_sweep(path, key, [float(point) for point in points], series, size.replace("_", " "))


def _print(found: Bounds) -> None:
    print_table(*found.table())
    for name, method in found.methods.items():
        say(f"\n{name}")
        for step in method.get("steps", ()):
            say(f"  {step}")
        for size, formula in method.get("formulas", {}).items():
            if formula != str(method.get(size)):
                say(f"  {size.replace('_', ' ')} = {formula}")
    if remarks := found.to_json().get("remarks"):
        say("\n" + "\n".join(remarks))
