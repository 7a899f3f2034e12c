"""CSV files as spreadsheets save them. What we do not change is written back as it came."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from grader.errors import UsageError

MAX_BYTES = 100 * 2**20
_HEADER_WITHIN = 30  # lines
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")
_FORMULA = re.compile(r"\s*[-=+@']")
_NUMBER_OR_DATE = re.compile(
    r"[\d.($]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W?\d+$", re.I
)


@dataclass
class Row:
    sheet: Sheet
    number: int  # as a spreadsheet counts
    cells: list[str]
    raw: str

    def __getitem__(self, column: int | None) -> str:
        """A cell's text, without the apostrophe that `as_text` adds."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column].strip().removeprefix("'")

    def number_in(self, column: int | None) -> float | None:
        """A cell's number, with either decimal mark, or None if it is blank."""
        text = unicodedata.normalize("NFKC", self[column]).replace("\N{MINUS SIGN}", "-")
        if text and not is_number(text):
            raise self.error(f"{text!r} is not a number such as 2 or 1.5")
        return float(text.replace(",", ".")) if text else None

    def put(self, column: int, text: str) -> None:
        """Change one cell and nothing else. `text` needs no quotes but for a decimal comma."""
        delimiter = self.sheet.delimiter
        body = self.raw.rstrip("\r\n")
        cell = rf'( *"(?:[^"]|"")*"|[^{delimiter}]*){delimiter}'
        cells = re.findall(cell, body + delimiter)
        cells += [""] * (column + 1 - len(cells))
        cells[column] = f'"{text}"' if delimiter in text else text
        self.raw = delimiter.join(cells) + self.raw[len(body) :]
        self.cells += [""] * (column + 1 - len(self.cells))
        self.cells[column] = text

    def error(self, message: str) -> UsageError:
        return UsageError(f"{self.sheet.path}, row {self.number}: {message}")


class Sheet:
    """A table whose header is the first line that `is_header` accepts, given its `key`s."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> None:
        self.path = path
        self.content = _read(path)
        match = from_bytes(self.content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"])
        decoded = match.best()
        if decoded is None or self.content.startswith(b"PK\x03\x04"):
            raise UsageError(f"{path} is not a CSV file. Save it as CSV UTF-8.")
        self.encoding = decoded.encoding
        if decoded.bom and self.encoding == "utf_8":
            self.encoding = "utf_8_sig"
        lines = io.StringIO(str(decoded), newline="").readlines()
        try:
            start, self.delimiter = next(
                (index, delimiter)
                for index, line in enumerate(lines[:_HEADER_WITHIN])
                for delimiter in ",;\t|"
                if is_header([key(name) for name in next(csv.reader([line], delimiter=delimiter))])
            )
        except (StopIteration, csv.Error):
            raise UsageError(f"{path} has no header row with {wanted}.") from None
        self.preamble = "".join(lines[:start])
        self.header, *self.rows = self._parse(lines[start:], start + 1)
        self.names = [key(name) for name in self.header.cells]
        for row in self.rows:
            if any(cell.strip() for cell in row.cells[len(self.names) :]):
                raise row.error(
                    f"it has more cells than the header. Put quotes around a cell that "
                    f"contains {self.delimiter!r}."
                )

    def _parse(self, lines: list[str], first: int) -> list[Row]:
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        rows: list[Row] = []
        start = 0
        try:
            for cells in reader:
                raw = "".join(lines[start : reader.line_num])
                rows.append(Row(self, first + len(rows), cells, raw))
                start = reader.line_num
        except csv.Error as error:
            place = f"{self.path}, row {first + len(rows)}"
            raise UsageError(f"{place}: its quotation marks do not pair up ({error})") from None
        return rows

    def column(self, *names: str) -> int | None:
        """The position of the first of these columns that the sheet has."""
        for name in names:
            if self.names.count(name) > 1:
                raise self.header.error(f"there are two columns called {name!r}")
            if name in self.names:
                return self.names.index(name)
        return None

    def filled_rows(self) -> list[Row]:
        """All but the empty rows and repeats of the header."""
        return [
            row
            for row in self.rows
            if "".join(row.cells).strip() and row.cells != self.header.cells
        ]

    def text(self) -> str:
        return self.preamble + "".join(row.raw for row in [self.header, *self.rows])


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a sheet.")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def key(name: str) -> str:
    """A column's name, whatever its case and spacing."""
    return " ".join(name.replace("_", " ").casefold().split()).strip('"')


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def points(value: float) -> str:
    return f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


def as_text(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_identifier(text: str) -> str:
    """Also keep it from saving 00123 as 123, or mar12 as a date."""
    return f"'{text}" if _NUMBER_OR_DATE.match(text) else as_text(text)


def to_csv(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()
