"""Reads a sheet about students, as CSV or xlsx, however it was saved."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import openpyxl
lazy from charset_normalizer import from_bytes

from rlbench.contracts.errors import InputError
from rlbench.intake.entries import MB

MAX_SHEET = 50 * MB
MAX_ROWS = 100_000
MAX_COLUMNS = 2_000

Rows = dict[int, list[str]]
"""Cells by the line that their row starts on."""


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: Rows
    """Those below the header that are not empty, each at least as wide as it."""
    delimiter: str
    byte_order_mark: bool

    @property
    def headings(self) -> list[str]:
        return [plain(heading) for heading in self.header]


def plain(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def read_table(path: Path, is_heading: Callable[[str], bool]) -> Table | None:
    """The table under the row that has the most known headings; None if no row has any."""
    try:
        if path.stat().st_size > MAX_SHEET:
            raise InputError(f"{path} is larger than {MAX_SHEET // MB} MB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    readings = _workbook(path, content) if content.startswith(b"PK\3\4") else _text(path, content)

    best, table = 0, None
    for delimiter, rows in readings:
        for line in list(rows)[:30]:
            known = len({heading for heading in map(plain, rows[line]) if is_heading(heading)})
            if known > best:
                width = len(rows[line])
                below = {n: row + [""] * (width - len(row)) for n, row in rows.items() if n > line}
                best = known
                table = Table(path, rows[line], below, delimiter, content[:3] == b"\xef\xbb\xbf")
    return table


def _text(path: Path, content: bytes) -> Iterator[tuple[str, Rows]]:
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is neither CSV nor xlsx; save it as one of those")
    for delimiter in ",;\t|":
        lines = io.StringIO(str(text), newline="")
        reader = csv.reader(lines, delimiter=delimiter)
        try:
            yield delimiter, _numbered(path, ((reader.line_num, row) for row in reader))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def _workbook(path: Path, content: bytes) -> Iterator[tuple[str, Rows]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                rows = ([_shown(cell) for cell in row] for row in sheet.iter_rows())
                yield ",", _numbered(path, enumerate(rows, start=1))
    except InputError:
        raise
    except Exception:  # openpyxl lets the errors of its zip and XML readers through
        raise InputError(f"{path} is not a workbook that can be read; save it as CSV") from None


def _shown(cell: Any) -> str:
    """A cell as text. An id typed as a number keeps the zeros that its format shows."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        padded = re.fullmatch("0+", cell.number_format)
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value)


def _numbered(path: Path, rows: Iterable[tuple[int, list[str]]]) -> Rows:
    """Takes each row with the line that it ends on."""
    numbered: Rows = {}
    start = 1
    for end, row in rows:
        if len(numbered) == MAX_ROWS or len(row) > MAX_COLUMNS:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
        if any(cell.strip() for cell in row):
            numbered[start] = row
        start = end + 1
    return numbered
