"""Tell a column that only numbers the rows from a feature that happens to count up."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from numeric.tables.table import Table

# What pandas, R and Polars call the row numbers when a table is saved and read again.
SAVED_INDEX = re.compile(
    r"unnamed:? ?0(\.\d+)*|__index_level_\d+__|level_0|\.\.\.1|row\.?names?|row_nr", re.I
)
IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|uid)|row_?id)|.*[a-z](Id|ID)")
COUNTER = re.compile(
    r"#|№|n°|(.*[ _.-])?(no|nr|num|number|#)\.?|s/?no?|index|idx|row|line|obs|observation|record|serial|seq",
    re.I,
)
MEASURE = re.compile(
    r"[a-hm-z]|[a-z]_?\d+|(.*[ _.-])?(time|timestep|step|second|minute|hour|day|week|month|quarter|year|period"
    r"|epoch|age|dose|level|size|depth|degree)s?([ _.(-].*)?",
    re.I,
)
FEWEST_TO_DOUBT = 4
"""Rows. Fewer count up by chance."""
FEWEST_SHUFFLED = 8


class Role(Enum):
    FEATURE = auto()
    COUNTING_FEATURE = auto()
    NUMBERING = auto()
    UNCLEAR = auto()


def is_saved_index(table: Table, column: str) -> bool:
    """By its heading, or as a first column that has none and names each row."""
    headed = table.has_heading(column)
    if not (SAVED_INDEX.fullmatch(column) if headed else column == "#1" and table.has_header):
        return False
    numbers = table.numbers(column, ".")
    present = [number for number in numbers if number]
    if headed or not all(map(str.isdigit, present)):
        return all(map(str.isdigit, present))
    # A sample of a frame's rows has gaps in its index, and joined frames each count from 0.
    distinct = len(set(table.cells(column))) == len(numbers)
    return (distinct and all(int(n) < 4 * len(numbers) for n in present)) or _counts_in_runs(numbers)


def _counts_in_runs(numbers: Sequence[str | None]) -> bool:
    expected = 0
    for number in numbers:
        if number not in ("0", str(expected)):
            return False
        expected = int(number or 0) + 1
    return "2" in numbers


def _counts_up(values: list[int]) -> bool:
    """These distinct numbers, allowing for a few deleted rows and for a table sorted by another column."""
    in_order = values in (sorted(values), sorted(values, reverse=True))
    enough = len(values) >= (FEWEST_TO_DOUBT if in_order else FEWEST_SHUFFLED)
    return enough and max(values) - min(values) < len(values) + len(values) // 5


def role(column: str, numbers: Sequence[str | None], *, first: bool) -> Role:
    """`numbers` are the column's cells, with None for one that is missing."""
    present = [number for number in numbers if number]
    if len(present) < 2 or not all(map(str.isdigit, present)) or len(set(present)) < len(present):
        return Role.FEATURE
    if IDENTIFIER.fullmatch(column):
        return Role.NUMBERING
    values = list(map(int, present))
    if COUNTER.fullmatch(column):
        from_the_start = min(values) <= 1 and max(values) - min(values) < len(numbers)
        return Role.NUMBERING if from_the_start and len(values) >= FEWEST_TO_DOUBT else Role.UNCLEAR
    # The held-out row is often typed in later, with any number.
    if not _counts_up(values) and not _counts_up(values[:-1]):
        return Role.FEATURE
    # R calls the row numbers X when it reads its own file.
    measured = MEASURE.fullmatch(column) and column.lower() != "n" and not (first and column == "X")
    return Role.COUNTING_FEATURE if measured or 1900 <= values[0] <= 2100 else Role.UNCLEAR
