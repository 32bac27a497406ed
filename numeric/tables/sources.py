"""Open a file, a data frame or an array as a table."""

import gzip
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import chardet
import numpy as np

from certificates.errors import InputError, LimitError
from numeric.tables import delimited
from numeric.tables.cells import cell_text
from numeric.tables.header import HEADER_WITHIN, Layout, choose_delimiter, table_of
from numeric.tables.table import Row, Table, listed, unskipped

MAX_BYTES = 40_000_000
MAX_UNPACKED_BYTES = 400_000_000
"""Of a workbook or a Parquet file."""
MAX_CELLS_READ = 10_000_000
"""Of a table that is not text, in all its columns."""
# With every code page to choose from, a table of few words is often taken for a rare one.
ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 cp949 gb18030".split()


def name_of(source: object, role: str = "the table") -> str:
    return Path(source).name if isinstance(source, str | PathLike) else role


def read_table(source: Any, layout: Layout, tell: Callable[[str], None], role: str = "the table") -> Table:
    """`role` names a table that is no file. `tell` is given a sentence for whatever is passed over."""
    name = name_of(source, role)
    content: Table | list[Row] | str
    if isinstance(source, str | PathLike):
        with _reading(str(source), f"a {Path(source).suffix} file"):
            content = _of_file(Path(source), layout)
    else:
        with _reading(name, "a data frame or an array"):
            content = _of_object(name, source)
    if isinstance(content, Table):
        return replace(content, rows=unskipped(name, content.rows, layout.skip_rows))
    if isinstance(content, list):
        return table_of(name, "", content, layout, tell)
    lines = delimited.lines_of(content)
    delimiter = choose_delimiter(lambda d: delimited.first_rows(lines, d, HEADER_WITHIN), layout)
    return table_of(name, delimiter, delimited.all_rows(name, lines, delimiter), layout, tell)


def _of_file(path: Path, layout: Layout) -> Table | list[Row] | str:
    _require_at_most(path.name, path.stat().st_size, MAX_BYTES, "bytes")
    match path.suffix.lower():
        case ".npy":
            return _of_object(path.name, np.load(path, mmap_mode="r", allow_pickle=False))
        case ".parquet" | ".pq":
            return _of_parquet(path)
        case ".xlsx" | ".xlsm":
            return _sheet_rows(path, layout)
        case _:
            return _text(path, layout.encoding)


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The libraries have no common class for a damaged file.
        cause = getattr(error, "strerror", None) or f"it is not {kind} that can be opened ({error})"
        raise InputError(f"cannot read {name}: {cause}") from None


def _require_at_most(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise LimitError(f"{name} is over the limit of {limit:,} {unit}; take a sample of its rows")


def _text(path: Path, encoding: str | None) -> str:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    _require_at_most(path.name, len(raw), MAX_BYTES, "bytes")
    found = encoding or chardet.detect(raw, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    try:
        return raw.decode(found or "ascii").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise InputError(
            f"{path.name} is not text in {encoding or 'a known encoding'}; name its encoding, like "
            "--encoding cp1250, or save it as CSV, .csv.gz, .xlsx, .parquet or .npy"
        ) from None


def _sheet_rows(path: Path, layout: Layout) -> list[Row]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    _require_at_most(path.name, unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")
    # Its warnings are of styles and charts, which are not read.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        sheets = [sheet for sheet in book.worksheets if layout.sheet in (None, sheet.title)]
        if not sheets:
            raise InputError(f"{path.name} has no sheet {layout.sheet!r}; it has {listed(book.sheetnames)}")
        tops = {sheet: _rows_of_sheet(path.name, sheet, HEADER_WITHIN) for sheet in sheets}
        filled = [sheet for sheet in sheets if tops[sheet]]
        likely = (
            [sheet for sheet in filled if any(map(layout.names_heading, tops[sheet]))] or filled or sheets
        )
        if len(likely) > 1:
            raise InputError(
                f"{path.name} has tables on the sheets {listed(sheet.title for sheet in likely)}; "
                f"choose one with --{layout.flag_prefix}sheet"
            )
        return _rows_of_sheet(path.name, likely[0])


def _rows_of_sheet(name: str, sheet: Any, last: int | None = None) -> list[Row]:
    # Some programs record a sheet's size wrongly, which would cut it short.
    sheet.reset_dimensions()
    rows, count = [], 0
    for line, values in enumerate(sheet.iter_rows(max_row=last, values_only=True), 1):
        count += len(values) or 1
        _require_at_most(name, count, MAX_CELLS_READ, "cells")
        if any(cells := list(map(cell_text, values))):
            rows.append(Row(line, cells))
    return rows


def _of_parquet(path: Path) -> Table:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        sizes = file.metadata
        _require_at_most(path.name, sizes.num_rows * sizes.num_columns, MAX_CELLS_READ, "cells")
        unpacked = sum(sizes.row_group(k).total_byte_size for k in range(sizes.num_row_groups))
        _require_at_most(path.name, unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")
        return _of_object(path.name, file.read())


def _of_object(name: str, source: Any) -> Table:
    if hasattr(source, "column_names"):
        return _of_columns(name, source.column_names, [_of_arrow(column) for column in source.columns])
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        headings = list(getattr(source, "columns", source))
        if len(set(headings)) < len(headings):
            raise InputError(f"{name} has several columns of one name; rename all but one")
        return _of_columns(name, headings, [source[heading] for heading in headings])
    array = np.asanyarray(source)
    if array.dtype.names and array.ndim == 1:
        return _of_columns(name, array.dtype.names, [array[field] for field in array.dtype.names])
    if array.ndim != 2:
        raise InputError(
            f"{name} must be a file's path, a data frame or an array with a row for each example, "
            f"not a {type(source).__name__} of shape {array.shape}"
        )
    _require_at_most(name, array.size, MAX_CELLS_READ, "cells")
    return _of_columns(name, [""] * array.shape[1], list(array.T))


def _of_arrow(column: Any) -> Any:
    """Python's floats would lengthen those of 32 bits, and NumPy would make floats of integers beside a gap."""
    import pyarrow

    return column.to_numpy() if pyarrow.types.is_floating(column.type) else column.to_pylist()


def _of_columns(name: str, headings: Sequence[object], columns: Sequence[Any]) -> Table:
    """Rows are numbered from 0."""
    _require_at_most(name, sum(map(len, columns)), MAX_CELLS_READ, "cells")
    if len(set(map(len, columns))) > 1:
        raise InputError(f"the columns of {name} differ in length")
    if not columns or not len(columns[0]):
        raise InputError(f"{name} is empty")
    texts = [list(map(cell_text, c if isinstance(c, list) else np.asanyarray(c).flat)) for c in columns]
    names = tuple(str(heading).strip() or f"#{k}" for k, heading in enumerate(headings, 1))
    rows = [Row(k, list(cells)) for k, cells in enumerate(zip(*texts, strict=True))]
    return Table(name, "", names, rows, has_header=any(map(str, headings)))
