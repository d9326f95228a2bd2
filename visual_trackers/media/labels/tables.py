"""Tables of numbers in text files, as benchmarks publish them and as people and spreadsheets save them."""

from __future__ import annotations

import csv
import math
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.core.limits import MAX_TEXT_FILE_BYTES
from visual_trackers.media.labels.numbers import NumberStyle, is_value

_LINES_SAMPLED = 200
_LARGEST = 1e20
_FILLING = ' \t\r\n,;|"`'
_ANY_SEPARATOR = re.compile(r'[,;\s]+')
_COMMENT = re.compile(r'[ "]*(%|#(?![A-Z/0]+[!?]|N/?[AV]\b|#+"?\s*[,;\t]))')


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file."""
    try:
        if path.stat().st_size > MAX_TEXT_FILE_BYTES:
            raise FileError(f'{path} is larger than the limit of {MAX_TEXT_FILE_BYTES >> 20} MB')
        with path.open(encoding='utf-8-sig') as file:
            yield file
    except UnicodeDecodeError:
        raise FileError(f'{path} is not UTF-8 text: save it as UTF-8') from None
    except OSError as error:
        raise FileError(f'cannot read {path}: {error.strerror}') from None


def read_text(path: Path) -> str:
    """Read a UTF-8 file."""
    with open_text(path) as file:
        return file.read()


class Table:
    """A file's rows of numbers. Blank rows, comments and titles are passed over.

    `titles` holds the cells of the lines above the first row. `gaps` lists the rows before which a line of separators
    stood. `rewrite` may turn a line of another notation into numbers.
    """

    def __init__(self, path: Path, rewrite: Callable[[str], str] = str) -> None:
        self.path = path
        self.titles: list[list[str]] = []
        self.gaps: list[int] = []
        self._text: dict[int, tuple[int, str]] = {}
        self._values, self._widths, self._lines = array('d'), array('I'), array('I')
        with open_text(path) as file:
            head = [rewrite(line) for line in islice(file, _LINES_SAMPLED)]
            self.separator = _separator([line for line in head if line.strip(_FILLING)])
            self._style = NumberStyle(self.separator)
            self._read(chain(head, map(rewrite, file)))
        self.widths = np.array(self._widths, np.int32)
        self._starts = np.cumsum(self.widths, dtype=np.int64) - self.widths
        self._cells = np.frombuffer(self._values)
        if unclear := self._style.settle(self._cells):
            raise self.error(int(self._starts.searchsorted(unclear[0], 'right')) - 1, unclear[1])

    def __len__(self) -> int:
        return len(self._widths)

    def error(self, row: int, problem: str) -> FileError:
        """Build an error that names a row's line."""
        return FileError(f'{self.path}, line {self._lines[row]}: {problem}')

    def require(self, good: Array, problem: Callable[[int], str] | str) -> None:
        """Raise for the first row that is not good."""
        if not good.all():
            row = int(good.argmin())
            raise self.error(row, problem if isinstance(problem, str) else problem(row))

    def numbers(self, columns: Sequence[int]) -> Array:
        """Return some columns, NaN where a cell is empty."""
        if text := [self._text[column] for column in columns if column in self._text]:
            raise self.error(min(text)[0], f'{min(text)[1][:40]!r} is not a usable number')
        found = np.empty((len(self), len(columns)))
        for place, column in enumerate(columns):
            found[:, place] = np.where(
                self.widths > column, self._cells.take(self._starts + column, mode='clip'), np.nan
            )
            self.require(~(np.abs(found[:, place]) > _LARGEST), 'it holds a number that is too large')
        return found

    def _read(self, lines: Iterator[str]) -> None:
        values, separator, style = self._values, self.separator, self._style
        for number, line in enumerate(lines, 1):
            if self._widths and style.is_plain(line):
                try:
                    row = list(map(float, line.split(None if separator == ' ' else separator)))
                except ValueError:
                    row = self._row(number, line)
            else:
                row = self._row(number, line)
            if row:
                values.extend(row)
                self._widths.append(len(row))
                self._lines.append(number)

    def _row(self, number: int, line: str) -> list[float]:
        """Read a line that is more than plain numbers. Return nothing if it is no row."""
        if not line.strip(_FILLING):
            self.gaps += [len(self)] * (self.separator != ' ' and line.count(self.separator) >= 3)
            return []
        comment = _COMMENT.match(line)
        try:
            cells = _cells(line.lstrip('#% ') if comment else line, self.separator)
        except csv.Error as error:
            raise FileError(f'{self.path}, line {number}: {error}') from None
        if not self._widths and (comment or not self._is_first_row(cells)):
            self.titles = [*self.titles[-_LINES_SAMPLED:], cells]
            return []
        row: list[float] = []
        for column, cell in enumerate(() if comment else cells):
            value = self._style.read(cell, len(self._values) + column, column)
            if value is None:
                self._text.setdefault(column, (len(self), cell))
            row.append(math.nan if value is None else value)
        return row

    def _is_first_row(self, cells: list[str]) -> bool:
        values = sum(is_value(cell) for cell in cells)
        under_header = bool(self.titles) and len(self.titles[-1]) >= max(len(cells), 4)
        return 2 * values > len(cells) or values >= 4 or (under_header and bool(cells[0]) and is_value(cells[0]))


def _separator(lines: list[str]) -> str:
    """Return the mark that most lines hold. A comma comes late, as it may be a decimal point."""
    lines = [line for line in lines if sum(map(str.isdigit, line[:200])) >= 4] or lines
    counts = Counter(mark for line in lines for mark in ';\t|,' if mark in line.strip())
    return next((mark for mark in ';\t|,' if 2 * counts[mark] > len(lines)), ' ')


def _cells(line: str, separator: str) -> list[str]:
    text = line.strip() if separator == ' ' else line.rstrip('\n')
    cells = [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])]
    # OTB mixes commas, tabs and spaces in one file.
    if len(cells) < 4 and len(mixed := _ANY_SEPARATOR.split(line.strip(_FILLING))) >= 4 and all(map(is_value, mixed)):
        return mixed if separator in ', ' or len(cells) == 1 else cells
    while cells and not cells[-1]:
        cells.pop()
    return cells
