"""Numbers as spreadsheets write them, with decimal commas and marks between thousands."""

from __future__ import annotations

import math
import re
from array import array

from visual_trackers.core.frame import Array

_MISSING = ('', 'na', 'n/a', '#n/a', '#nv', 'null', 'none', 'nan', '-nan')
_SPREADSHEET_ERROR = re.compile(r'#[A-Z/0]+[!?]|#+|Err:[0-9]+')
_DECIMAL = re.compile(r'[-+]?(?=[.,]?[0-9])([0-9]*)([.,]?)([0-9]*)(e[-+]?[0-9]+)?', re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,' \xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([.,])[0-9]+)?")
_THOUSANDS = re.compile(r'\.[0-9]{3}(?![0-9])')


def is_value(cell: str) -> bool:
    """Say whether a cell is meant as a number, even one that is missing or that a formula failed to give."""
    patterns = (_DECIMAL, _GROUPED, _SPREADSHEET_ERROR)
    return cell.lower() in _MISSING or any(pattern.fullmatch(cell) for pattern in patterns)


class NumberStyle:
    """Reads one file's cells. Whether 1,201 is over a thousand depends on the decimal mark that its other cells use."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._decimal_marks: set[str] = set()
        self._unclear = {',': array('q'), '.': array('q')}

    def is_plain(self, line: str) -> bool:
        """Say whether a line's numbers, if it is all numbers, are as Python writes them."""
        if '_' in line or (self._separator != ',' and (',' in line or _THOUSANDS.search(line))):
            return False
        if '.' in line and line[0].isdigit():
            self._decimal_marks.add('.')
        return True

    def read(self, cell: str, place: int, column: int) -> float | None:
        """Return the value of the file's `place`-th cell: NaN if it is missing, and None if it is text."""
        if cell.lower() in _MISSING:
            return math.nan
        if decimal := _DECIMAL.fullmatch(cell):
            whole, mark, fraction, exponent = decimal.groups()
            # Frames and ids come first and run to any size, but no image is 10,000 pixels wide.
            digits = range(1, 4 if column < 2 else 2)
            if len(fraction) == 3 and mark and len(whole) in digits and whole[0] != '0' and not exponent:
                self._unclear[mark].append(place)
            elif mark:
                self._decimal_marks.add(mark)
            return float(cell.replace(',', '.'))
        if grouped := _GROUPED.fullmatch(cell):
            self._decimal_marks.add(grouped[2] or {',': '.', '.': ','}.get(grouped[1], ''))
            return float(cell.replace(grouped[1], '').replace(',', '.'))
        return None

    def settle(self, values: Array) -> tuple[int, str] | None:
        """Correct the values whose mark turned out to part thousands. Return a place that stays unclear, and why."""
        for mark, other in ('.,', ',.'):
            places = self._unclear[mark]
            if not places or mark in self._decimal_marks:
                continue
            if other in self._decimal_marks:
                values[places] = (values[places] * 1000).round()
            elif mark == ',' or self._separator == ';':
                small = values[places[0]]
                return places[0], (
                    f'{f"{small:.3f}".replace(".", mark)} could be {small:g} or {small * 1000:.0f}: '
                    'save the file without marks between thousands, and with decimal points'
                )
        return None
