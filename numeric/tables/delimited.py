"""Rows of cells from text, such that no quote swallows a row."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

from certificates.errors import InputError
from numeric.tables.cells import is_missing, is_number
from numeric.tables.table import Row

DELIMITERS = ",;\t|"
OPEN_QUOTE = 'close the quote or delete it, and write out what a ditto mark (") stands for'


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()


def first_rows(lines: Sequence[str], delimiter: str, count: int) -> list[Row]:
    """To look for the header, before the delimiter is known. So no fault is reported."""
    rows: list[Row] = []
    try:
        rows.extend(islice((row for row, _ in _records(lines, delimiter) if any(row.cells)), count))
    except csv.Error:
        return rows
    return rows


def all_rows(name: str, lines: Sequence[str], delimiter: str) -> list[Row]:
    rows: list[Row] = []
    last = 0
    try:
        # Only an open quote takes in the added line.
        for row, last in _records([*lines, "\n"], delimiter):
            if row.line <= len(lines) < last:
                raise InputError(f"{name}, line {row.line}: a quote opens and is never closed; {OPEN_QUOTE}")
            if last > row.line and _holds_rows(row, lines[row.line - 1 : last], delimiter):
                raise InputError(
                    f"{name}, line {row.line}: a quote runs on to line {last}, and would make one row of "
                    f"several; {OPEN_QUOTE}. If that is one cell, join its lines"
                )
            if delimiter in row.cells and rows and len(row.cells) < len(rows[-1].cells):
                raise InputError(f"{name}, line {row.line}: two quotes make one cell of two; {OPEN_QUOTE}")
            if any(row.cells):
                rows.append(row)
    except csv.Error as error:
        raise InputError(f"{name}, line {last + 1}: {error}; is a quote left open there?") from None
    return rows


def _records(lines: Sequence[str], delimiter: str) -> Iterator[tuple[Row, int]]:
    """Each with its last line."""
    spaced = (line.strip() + "\n" for line in lines) if delimiter == " " else lines
    reader, first = csv.reader(spaced, delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        yield Row(first, [cell.strip() for cell in cells]), reader.line_num
        first = reader.line_num + 1


def _holds_rows(record: Row, lines: Sequence[str], delimiter: str) -> bool:
    """Whether these lines are rows of their own, and not the lines of a cell."""
    try:
        next(
            csv.reader(
                [line.rstrip() + "\n" for line in lines],
                delimiter=delimiter,
                skipinitialspace=True,
                strict=True,
            )
        )
    except csv.Error:
        return True
    numbered = [place for place, cell in enumerate(record.cells) if is_number(cell)]
    first, *others = ([cell.strip(' "\n') for cell in line.split(delimiter)] for line in lines)

    def is_row(cells: list[str]) -> bool:
        values = [cells[place] for place in numbered] if numbered else cells
        return any(map(is_number, values)) and (
            not numbered or all(is_number(v) or is_missing(v) for v in values)
        )

    reach = max(numbered, default=1) + 1
    whole = [cells for cells in others if len(cells) >= reach and is_row(cells)]
    return len(whole) > (len(first) < reach)
