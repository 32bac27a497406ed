"""Find the rows that sum up other rows: totals, subtotals, means and the like.

A label names a suspect, and arithmetic convicts it. With no label, the arithmetic must be unlikely to be chance.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import TRUTH
from numeric.tables.table import Table

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

TOTAL = (
    r"(?:grand|sub|sous)?[ -]?tota(?:ls?|le|al|ux)|sums?|summe|somme|suma|soma|(?:ins)?gesamt\w*|zwischensumme"
    r"|итого|всего|合计|总计|小计|合計|小計|합계|σ"
    r"|means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|среднее|平均"
)
TOTAL_ALONE = re.compile(rf"\W*(?:{TOTAL})\W*")
TOTAL_WITHIN = re.compile(rf"\b(?:{TOTAL}|all|overall)\b")
STATISTICS: Mapping[str, Sequence[Callable[[Floats], Any]]] = {
    r"min(imum)?": [np.min],
    r"max(imum)?": [np.max],
    r"median|50%": [np.median],
    r"25%": [partial(np.quantile, q=0.25)],
    r"75%": [partial(np.quantile, q=0.75)],
    r"count|n": [len],
    r"sd|std|st(d|andard)?\.? ?dev(iation)?": [np.std, partial(np.std, ddof=1)],
    r"var(iance)?": [np.var, partial(np.var, ddof=1)],
}
STATISTIC = re.compile(rf"(?:{'|'.join(STATISTICS)})[.:]?")
# Odds are counted in digits: 3 is one chance in a thousand.
UNLIKELY, CERTAIN = 2.5, 5
SMALL_TABLE = 12
WINDOW = 2048
"""Rows that are fitted at once."""
RELATIVE_SLACK = 1e-6


class Summary(NamedTuple):
    line: int
    what: str
    """Completes "the row …"."""
    certain: bool
    labelled: bool = False


def find_summaries(
    table: Table, numbers: Mapping[str, Sequence[str | None]], target: str, keep: Collection[int]
) -> list[Summary]:
    """`numbers` holds the columns in use. The rows in `keep` are data, whatever they look like."""
    lines = np.array([row.line for row in table.rows])
    cells = _Cells.of(table, numbers, target, ~np.isin(lines, list(keep)))
    labels = {k: label for k, label in _labels(table) if cells.suspect[k]}
    found = list(_labelled(cells, labels))
    rest = np.delete(np.arange(len(lines)), [summary.line for summary in found])
    cells = cells[rest] if found else cells
    found += [summary._replace(line=rest[summary.line]) for summary in _unlabelled(cells)]
    return sorted(summary._replace(line=int(lines[summary.line])) for summary in found)


@dataclass(frozen=True)
class _Cells:
    """Each field has an entry for each row. Below, a `Summary.line` is an index into them."""

    values: Floats
    """NaN where there is no number."""
    rounding: Floats
    """Half a unit in the cell's last place."""
    grain: Floats
    """A unit in the last place of the column's finest cell."""
    spread: Floats
    commonness: Floats
    """The share of other rows with this value. At least 0.1 for the target, which the features may fix."""
    counts_on: Flags
    """Whether the cell continues a column that rises evenly, as 3 follows 1 and 2 without being their total."""
    unnamed: Flags
    """Whether the row lacks a name where nearly all others have one."""
    suspect: Flags

    @staticmethod
    def of(
        table: Table, numbers: Mapping[str, Sequence[str | None]], target: str, suspect: Flags
    ) -> "_Cells":
        values, places = np.empty((2, len(suspect), len(numbers)))
        for k, (name, found) in enumerate(numbers.items()):
            # Beside their count, True and False have not been read yet.
            pairs = zip(found, table.cells(name), strict=True)
            texts = [number or TRUTH.get(cell.lower(), "nan") for number, cell in pairs]
            values[:, k], places[:, k] = list(map(float, texts)), list(map(_places, texts))
        unit, commonness, spread = 10.0**-places, np.ones_like(values), np.ones(len(numbers))
        for k, name in enumerate(numbers):
            distinct, which, counts = np.unique(values[:, k], return_inverse=True, return_counts=True)
            if not np.isnan(distinct[0]):
                commonness[:, k] = np.maximum((counts[which] - 1) / len(values), 0.1 * (name == target))
                spread[k] = np.ptp(np.nanquantile(values[:, k], [0.1, 0.9]))
        steps = np.diff(values, axis=0)
        even = np.isclose(steps[1:], steps[:-1], rtol=1e-9, atol=0) & (steps[1:] != 0)
        counts_on = np.zeros_like(values, dtype=bool)
        counts_on[2:] = even
        counts_on[:1] |= even[:1].any(axis=0)
        unnamed = np.zeros_like(suspect)
        for column in (column for column in table.columns if column not in numbers):
            blank = np.array([not cell for cell in table.cells(column)])
            unnamed |= blank & (blank.mean() <= 1 / 3)
        grain, spreads = (np.broadcast_to(row, values.shape) for row in (unit.min(axis=0), spread))
        return _Cells(values, unit / 2, grain, spreads, commonness, counts_on, unnamed, suspect)

    def __getitem__(self, rows: Any) -> "_Cells":
        return _Cells(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.values)

    def terms(self) -> Floats:
        """What each row adds to a sum, and to the counts of its numbers and of those that are not 0."""
        values = np.nan_to_num(self.values)
        return np.stack([values, ~np.isnan(self.values), values != 0], axis=1)

    def near(self, expected: Any, slack: Any = 0) -> Flags:
        tolerance = np.maximum(self.rounding, slack) + RELATIVE_SLACK * np.abs(self.values)
        return np.asarray(np.abs(self.values - expected) <= tolerance)


def _places(number: str) -> int:
    mantissa, _, exponent = number.partition("e")
    return len(mantissa.partition(".")[2]) - int(exponent or 0)


class _Fit:
    """How nearly each row is the sum or the mean of some others, given the sums of their `terms`."""

    def __init__(self, cells: _Cells, terms: Floats) -> None:
        sums, counts, nonzero = np.moveaxis(terms, -2, 0)
        means, values = sums / np.maximum(counts, 1), cells.values
        # A spreadsheet adds before it rounds.
        slack = np.minimum(cells.grain * np.sqrt(counts), np.abs(values) / 500)
        is_sum, is_mean = cells.near(sums, slack) & (counts > 0), cells.near(means) & (counts > 0)
        self.fits, self.filled = is_sum | is_mean, ~np.isnan(values)
        error = np.abs(values - np.where(is_sum, sums, means))
        finest = np.where(is_sum, cells.grain, cells.grain / np.maximum(counts, 1))
        scale = np.maximum(np.where(is_sum, np.abs(values), 0), np.maximum(cells.spread, cells.grain))
        chance = np.maximum(np.maximum(2 * error, finest) / scale, cells.commonness)
        telling = self.fits & ~cells.counts_on & (values != 0) & (nonzero >= 2)
        misfits = (self.filled & ~self.fits & ~cells.counts_on).sum(axis=-1)
        self.rows = counts.max(axis=-1) + np.zeros(len(cells))
        self.is_sum = (telling & is_sum).sum(axis=-1) * 2 >= telling.sum(axis=-1)
        self.plausible = cells.suspect & (telling.sum(axis=-1) >= np.maximum(2, misfits))
        self.complete = self.plausible & (misfits == 0)
        close = error <= np.where(is_sum, slack, 0) + RELATIVE_SLACK * np.abs(values)
        self.exact = self.complete & (close | ~telling).all(axis=-1)
        digits = -np.log10(np.where(telling, np.minimum(chance, 1), 1)).sum(axis=-1)
        self.odds = np.where(self.plausible, digits - misfits + 2 * cells.unnamed, 0)

    def what(self, row: int, others: str) -> str:
        return f"holds the {'sums' if self.is_sum[row] else 'means'} of {others}"


def _labels(table: Table) -> Iterator[tuple[int, str]]:
    for column in table.columns:
        cells = table.cells(column)
        words = {cell for cell in cells if not cell[-1:].isdigit() or " " in cell}
        found = {w for w in words if TOTAL_WITHIN.search(w.casefold()) or STATISTIC.fullmatch(w.casefold())}
        yield from ((k, cell) for k, cell in enumerate(cells) if cell in found)


def _labelled(cells: _Cells, labels: Mapping[int, str]) -> Iterator[Summary]:
    if not labels:
        return
    places = np.array(sorted(labels))
    terms, data = cells.terms(), np.delete(cells.values, places, axis=0)
    terms[places] = 0
    upto = np.cumsum(terms, axis=0)
    above, whole = upto[places], upto[-1]
    # Labelled rows that touch, as a total and a mean do, share their group.
    ends = np.unique(places - np.arange(len(places)), return_index=True, return_inverse=True)
    edges = np.concatenate([[0 * whole], above[ends[1]], [whole]])
    groups = [above - edges[ends[2]], edges[ends[2] + 2] - above, above, whole]
    marked = cells[places]
    filled = (~np.isnan(marked.values) & ~marked.counts_on).sum(axis=1)
    fitting = np.max([(_Fit(marked, group).fits & ~marked.counts_on).sum(axis=1) for group in groups], axis=0)
    confirmed = (fitting > 0) & (fitting >= filled - (filled > 2))
    uses = Counter(labels.values())
    for k, place in enumerate(places):
        if STATISTIC.fullmatch(labels[place].casefold()):
            confirmed[k] = uses[labels[place]] == 1 and _is_statistic(
                marked[k], labels[place].casefold(), data
            )
    confirmations = Counter(labels[place] for place in places[confirmed])
    for place, holds in zip(places, confirmed, strict=True):
        label = labels[place]
        alone = TOTAL_ALONE.fullmatch(label.casefold())
        at_the_end = place == len(cells) - 1 and TOTAL_WITHIN.match(label.casefold())
        # A label on many rows that mostly sum up nothing is a category, like "average" beside "good".
        if uses[label] > 1 and confirmations[label] * 2 < uses[label] and "total" not in label.casefold():
            continue
        if holds and confirmations[label] == uses[label] and len(data) > 2:
            yield Summary(place, f"is labelled {label!r} and sums up other rows", certain=True, labelled=True)
        elif holds or alone or at_the_end:
            yield Summary(place, f"is labelled {label!r}", certain=False, labelled=True)


def _is_statistic(row: _Cells, label: str, data: Floats) -> bool:
    columns = [
        (k, column[~np.isnan(column)]) for k, column in enumerate(data.T) if not np.isnan(row.values[k])
    ]
    if len(columns) < 2 or min(len(column) for _, column in columns) < 2:
        return False
    functions = next(found for name, found in STATISTICS.items() if re.fullmatch(name, label.rstrip(".:")))
    return any(all(row.near(function(column))[k] for k, column in columns) for function in functions)


def _unlabelled(cells: _Cells) -> list[Summary]:
    if len(cells) < 3:
        return []
    magnitudes = np.abs(np.nan_to_num(cells.values))
    # A total stands out, though a second one may stand beside it.
    large = (magnitudes > np.sort(magnitudes, axis=0)[-3]).sum(axis=1) >= 2
    found = {summary.line: summary for summary in _of_all_others(cells, large)}
    for order, side in ((slice(None), "above"), (slice(None, None, -1), "below")):
        for summary in _of_groups(cells[order], large[order], side):
            row = range(len(cells))[order][summary.line]
            found.setdefault(row, summary._replace(line=row))
    for summary in _of_one_column(cells):
        found.setdefault(summary.line, summary)
    return list(found.values())


def _odds_anywhere(count: int) -> float:
    """The more rows are tried, the more fit by chance."""
    return UNLIKELY + 1.5 + math.log10(count)


def _of_all_others(cells: _Cells, large: Flags) -> Iterator[Summary]:
    count, whole = len(cells), cells.terms().sum(axis=0)
    for start in range(0, count, WINDOW):
        rows = np.arange(start, min(start + WINDOW, count))
        part, at_an_end = cells[rows], np.isin(rows, [0, count - 1])
        fit = _Fit(part, whole - part.terms())
        likely = fit.odds >= np.where(at_an_end, UNLIKELY, _odds_anywhere(count) - 2 * fit.exact)
        # Few small numbers give low odds, but an exact fit among them is still worth a question.
        likely |= fit.exact & ((fit.is_sum & large[rows]) | (at_an_end & (count <= SMALL_TABLE)))
        if count == 3:
            likely = fit.odds >= CERTAIN
        certain = fit.complete & fit.is_sum & (fit.odds >= CERTAIN) & (count > 5)
        for k in map(int, np.flatnonzero(likely)):
            if fit.is_sum[k] or not _is_centre(cells.values, start + k):
                yield Summary(start + k, fit.what(k, "the other rows"), bool(certain[k]))


def _of_one_column(cells: _Cells) -> Iterator[Summary]:
    """One column is evidence enough if its largest number is the sum of many others, to many digits."""
    values = np.nan_to_num(cells.values)
    for column, grain in zip(values.T, cells.grain[0], strict=True):
        row = int(np.abs(column).argmax())
        size, error = abs(column[row]), abs(column.sum() - 2 * column[row])
        if (
            cells.suspect[row]
            and np.count_nonzero(column) > 4
            and error <= 1e-9 * size
            and size >= 1e3 * grain
        ):
            yield Summary(row, "holds the sum of the other rows in one column", certain=False)


def _of_groups(cells: _Cells, large: Flags, side: str) -> Iterator[Summary]:
    def unlikely(fit: _Fit, rows: slice) -> Flags:
        by_size = fit.exact & fit.is_sum & large[rows]
        return np.asarray((fit.rows >= 3) & (by_size | (fit.odds >= _odds_anywhere(len(cells)))))

    yield from _scan(cells, side, unlikely)
    # Small subtotals prove nothing one by one, but do if they are larger than the rest and reach the table's end.
    chain = list(_scan(cells, side, lambda fit, _: fit.exact & fit.is_sum))
    rows = [summary.line for summary in chain]
    if len(chain) >= 2 and rows[-1] >= len(cells) - 1 - (len(chain) > 2):
        sizes = np.abs(np.nan_to_num(cells.values))
        others = np.delete(sizes, rows, axis=0)
        usual = others.sum(axis=0) / np.maximum(np.count_nonzero(others, axis=0), 1)
        if np.median(sizes[rows].mean(axis=0) - 1.3 * usual) > 0:
            yield from chain


def _is_centre(values: Floats, row: int) -> bool:
    """The middle of an even grid is its mean, and is data."""
    deviations = np.sort(np.nan_to_num(values - values[row]), axis=0)
    return bool(np.allclose(deviations, -deviations[::-1], atol=1e-9 * np.abs(deviations).max()))


def _scan(cells: _Cells, side: str, accepts: Callable[[_Fit, slice], Flags]) -> Iterator[Summary]:
    """Rows that sum up their group, or all rows so far. The window doubles, so that the time stays linear."""
    group = so_far = np.zeros_like(cells[:1].terms()[0])
    start, size = 0, 16
    while start < len(cells):
        rows = slice(start, start + size)
        terms = cells[rows].terms()
        before = np.cumsum(terms, axis=0) - terms
        fits = [_Fit(cells[rows], base + before) for base in (group, so_far)]
        hits = [
            (int(k), which) for which, fit in enumerate(fits) for k in np.flatnonzero(accepts(fit, rows))[:1]
        ]
        taken, which = min(hits, default=(size, 0))
        passed = terms[:taken].sum(axis=0)
        group, so_far = group + passed, so_far + passed
        if hits:
            yield Summary(start + taken, fits[which].what(taken, f"rows {side} it"), certain=False)
            group, start, size = 0 * group, start + taken + 1, 16
        else:
            start, size = start + size, min(2 * size, WINDOW)
