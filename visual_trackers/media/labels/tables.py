"""Tables of numbers in text files, as benchmarks publish them and as people and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.core.limits import MAX_TEXT_FILE_BYTES

_NUMBER = re.compile(r'[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?|-?nan', re.IGNORECASE)
_MISSING = ('', 'na', 'n/a', '#n/a', 'null', 'none')
_LINES_SAMPLED = 50


@dataclass(frozen=True)
class Table:
    """Rows of trimmed cells with their line numbers, and the lower-cased header if there is one."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]

    def error(self, row: int, problem: str) -> FileError:
        """Build an error that names a row's line."""
        return FileError(f'{self.path}, line {self.lines[row]}: {problem}')

    def cell(self, row: int, column: int) -> str:
        """Return a cell as Python writes numbers: 'nan' if it is empty."""
        text = self.rows[row][column] if column < len(self.rows[row]) else ''
        if text.lower() in _MISSING:
            return 'nan'
        if not _NUMBER.fullmatch(text) or abs(float(text.replace(',', '.'))) > 1e20:
            raise self.error(row, f'{text[:40]!r} is not a usable number')
        return text.replace(',', '.')

    def numbers(self, columns: list[int] | range) -> Array:
        """Return some columns as floats, NaN where a cell is empty."""
        cells = [[float(self.cell(row, column)) for column in columns] for row in range(len(self.rows))]
        return np.array(cells, float).reshape(len(self.rows), len(columns))


def read_text(path: Path) -> str:
    """Read a UTF-8 file."""
    try:
        if path.stat().st_size > MAX_TEXT_FILE_BYTES:
            raise FileError(f'{path} is larger than the limit of {MAX_TEXT_FILE_BYTES >> 20} MB')
        return path.read_text(encoding='utf-8-sig')
    except UnicodeDecodeError:
        raise FileError(f'{path} is not UTF-8 text: save it as UTF-8') from None
    except OSError as error:
        raise FileError(f'cannot read {path}: {error.strerror}') from None


def read_table(path: Path) -> Table:
    """Read a table, passing over blank rows, comments and title lines."""
    lines = [(number, line) for number, line in enumerate(read_text(path).split('\n'), 1) if line.strip(' \t,;|"`')]
    separator = _separator([line for _, line in lines[-_LINES_SAMPLED:]])
    table = Table(path, [], [], [])
    for number, line in lines:
        try:
            cells = _cells(line.lstrip('#% ') if line[0] in '#%' else line, separator)
        except csv.Error as error:
            raise FileError(f'{path}, line {number}: {error}') from None
        is_data = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)
        comment = line.lstrip(' "')[0] in '#%' and not line.upper().startswith('#N/A')
        is_data |= bool(table.header and cells and _NUMBER.fullmatch(cells[0]) and 'x' in table.header)
        if not comment and (table.rows or is_data):
            table.rows.append(cells)
            table.lines.append(number)
        elif not table.rows and len(cells) >= len(table.header) * ('x' in table.header):
            table.header[:] = [cell.lower() for cell in cells]
    return table


def _separator(lines: list[str]) -> str:
    """Return the mark that most lines hold. A comma comes late, as it may be a decimal point."""
    counts = Counter(mark for line in lines for mark in ';\t|,' if mark in line.strip())
    return next((mark for mark in ';\t|,' if 2 * counts[mark] > len(lines)), ' ')


def _cells(line: str, separator: str) -> list[str]:
    cells = next(
        csv.reader([line.strip() if separator == ' ' else line], delimiter=separator, skipinitialspace=True), []
    )
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) < 4 and len(mixed := re.split(r'[,;\s]+', line.strip(' \t,;'))) >= 4:
        # OTB mixes commas, tabs and spaces in one file.
        return mixed if separator in ', ' or len(cells) == 1 else cells
    return cells
