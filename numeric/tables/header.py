"""Find a table's header among its rows, and set each cell under its heading."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from certificates.errors import InputError
from numeric.tables.cells import is_missing, is_number, is_word
from numeric.tables.delimited import DELIMITERS
from numeric.tables.table import Row, Table, counted, heading_key, listed, unskipped

HEADER_WITHIN = 50
COMMENT = re.compile(r"#|```")
RULE = re.compile(r"(:?[-=_]{3,}:?)?")


@dataclass(frozen=True)
class Layout:
    """What is known of a file before it is read."""

    heading: str
    """One that its header holds."""
    header: int | bool = True
    """The header's row. True to look for it, and False where there is none."""
    skip_rows: Collection[int] = ()
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str = ""
    """To take where the file leaves it open."""
    flag_prefix: str = ""

    def names_heading(self, row: Row) -> bool:
        return heading_key(self.heading) in map(heading_key, row.cells)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def choose_delimiter(first_rows: Callable[[str], list[Row]], layout: Layout) -> str:
    """The one that parts the heading from the most others. Failing that, the one that gives rows of numbers."""
    tops = {d: first_rows(d) for d in dict.fromkeys(layout.delimiter.strip(" ") + DELIMITERS + " ")}

    def headings(delimiter: str) -> int:
        return max((_filled(row) for row in tops[delimiter] if layout.names_heading(row)), default=0)

    def numbers(delimiter: str) -> tuple[int, bool]:
        """Commas split 1,5;2,5 into numbers too, but leave a word between them."""
        rows = tops[delimiter]
        clean = (row for row in rows if not any(d in cell for cell in row.cells for d in ";\t|"))
        return sum(len(row.cells) > 1 and any(map(is_number, row.cells)) for row in clean), delimiter != " "

    best = max((d for d in tops if d != " "), key=headings)
    return best if layout.header is not False and headings(best) else max(tops, key=numbers)


def table_of(
    name: str, delimiter: str, rows: list[Row], layout: Layout, tell: Callable[[str], None]
) -> Table:
    rows = unskipped(name, rows, layout.skip_rows)
    header = Row(0, []) if layout.header is False else _find_header(name, rows, layout, delimiter)
    body = [row for row in rows if row.line > header.line and not _is_comment(row, delimiter)]
    if repeats := {row.line for row in body if row.cells == header.cells and any(map(is_word, row.cells))}:
        tell(f"Left out of {name}: the header again, in {counted('row', sorted(repeats))}.")
        body = [row for row in body if row.line not in repeats]
    if not body:
        raise InputError(f"{name} has no rows below its header")
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    headings = _headings(header.cells, body, usual, delimiter) if header.cells else [""] * usual
    _check_widths(name, delimiter, len(headings), body, usual)
    for row in body:
        row.cells.extend([""] * (len(headings) - len(row.cells)))
    used = [k for k, heading in enumerate(headings) if heading or any(row.cells[k] for row in body)]
    columns = tuple(headings[k] or f"#{position}" for position, k in enumerate(used, 1))
    rows = [Row(row.line, [row.cells[k] for k in used]) for row in body]
    return Table(name, delimiter if len(columns) > 1 else "", columns, rows, has_header=bool(header.cells))


def _is_comment(row: Row, delimiter: str) -> bool:
    first = row.cells[0]
    if (delimiter == " " and first == "#") or all(map(RULE.fullmatch, row.cells)):
        return True
    return bool(delimiter and COMMENT.match(first)) and len(row.cells) == 1 and not is_missing(first)


def _find_header(name: str, rows: Sequence[Row], layout: Layout, delimiter: str) -> Row:
    if layout.header is not True:
        for row in rows:
            if row.line == layout.header:
                return row
        raise InputError(f"--{layout.flag_prefix}header: {name} has nothing in row {layout.header}")
    top, option = rows[:HEADER_WITHIN], f"--{layout.flag_prefix}header"
    without = f"if it has none, give {option} none, which calls the columns #1, #2 and so on"
    widest = sorted(top, key=_filled, reverse=True)
    first = next(filter(layout.names_heading, top), None)
    if first is None:
        likely = next((row for row in widest if not any(map(is_number, row.cells))), None)
        if likely and _filled(likely) >= max(2, _filled(widest[0]) - 1):
            return likely
        raise InputError(
            f"{name} has no column {layout.heading!r}; it needs a header row, with commas, semicolons, tabs or "
            f"spaces between the names. Its first row is {listed(rows[0].cells)}: {without}"
        )
    named = filter(layout.names_heading, widest)
    header = next((row for row in named if _is_worded(row, _numbers_below(row, rows))), None)
    if header is None:
        raise InputError(
            f"{name} seems to have no header row: {layout.heading!r} is in row {first.line}, which looks like "
            f"data. If that is the header, give {option} {first.line}; {without}"
        )
    numbered = [k for k, cell in enumerate((_numbers_below(header, rows) or header).cells) if is_number(cell)]
    for row in top:
        like_data = numbered and all(k < len(row.cells) and is_number(row.cells[k]) for k in numbered)
        mostly_numbers = sum(map(is_number, row.cells)) * 2 > max(_filled(row), 2)
        if row.line < header.line and (like_data or mostly_numbers) and not _is_comment(row, delimiter):
            raise InputError(
                f"{name}: row {row.line} looks like data, and is above the header in row {header.line}. "
                f"Move the header to the top, or pass over the rows above it with {option} {header.line}"
            )
    return header


def _numbers_below(header: Row, rows: Sequence[Row]) -> Row | None:
    return next((row for row in rows if row.line > header.line and any(map(is_number, row.cells))), None)


def _is_worded(header: Row, below: Row | None) -> bool:
    """Whether this row cannot be data. Headings may be years, or the numbers that pandas gives columns."""
    numbers = [cell for cell in header.cells if is_number(cell)]
    if not numbers or (
        below and any(is_word(a) and is_number(b) for a, b in zip(header.cells, below.cells, strict=False))
    ):
        return True
    if len(numbers) < 2 or not all(re.fullmatch("[0-9]{1,4}", number) for number in numbers):
        return False
    rising = all(int(b) == int(a) + 1 for a, b in pairwise(numbers))
    return rising and (1900 <= int(numbers[0]) <= 2100 or header.cells[:2] == ["", "0"])


def _headings(cells: list[str], body: Sequence[Row], usual: int, delimiter: str) -> list[str]:
    first, *others = cells
    if delimiter == " ":
        # NumPy sets # before the names, and may join it to the first.
        if first == "#" and len(others) >= usual:
            return others
        first = first.removeprefix("#") or first
    elif not first.lower().startswith("# of "):
        first = first.removeprefix("# ")
    # R writes no heading over its row numbers. Between commas, the extra cell may be half of a number.
    numbered = usual == len(cells) + 1 and all(row.cells[0] == str(k) for k, row in enumerate(body, 1))
    if numbered and delimiter not in ("", ",") and all(row.cells[-1] for row in body[:-1]):
        return ["", first, *others]
    return [first, *others]


def _check_widths(name: str, delimiter: str, width: int, body: Sequence[Row], usual: int) -> None:
    """A row of another length is refused if its cells may have slid under the wrong headings."""
    ends = [row.cells[width - 1] for row in body if len(row.cells) >= width]
    ends_in_numbers = all(map(is_number, ends))
    for row in body:
        count = len(row.cells)
        too_long = any(row.cells[width:])
        if delimiter and count > max(usual, width) and row.cells[width - 1]:
            too_long |= not ends_in_numbers or row is body[-1]
        if too_long:
            quote = f", or quote any cell that holds {delimiter!r}" if delimiter else ""
            raise InputError(
                f"{name}, row {row.line}: {count} cells under {width} headings; add the missing heading{quote}"
            )
        # The last row may lack its target, and a row of words is named later for what it is.
        too_short = count < width and row is not body[-1] and any(map(is_number, row.cells))
        if delimiter and too_short and ends and ends_in_numbers:
            raise InputError(
                f"{name}, row {row.line}: {count} cells under {width} headings, so it is unclear which is "
                f"missing; complete the row, or delete it"
            )
