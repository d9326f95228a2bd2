"""The order of numbered files."""

import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

_FRACTION = re.compile(r'[0-9]\.([0-9]+)')
_DECIMALS, _COUNTERS = re.compile(r'([^0-9]*)([0-9]+\.[0-9]+|[0-9]*)'), re.compile(r'([^0-9]*)([0-9]*)')


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sort paths so that frame2 comes before frame10, 0.05 before 0.4, and take1.9 before take1.10."""
    paths = list(paths)
    fractions = {digits for path in paths for digits in _FRACTION.findall(path.stem)}
    # Nobody prints a decimal as 1.10 beside 1.9, or a counter as 1.05.
    counted = any(digits[-1] == '0' != digits for digits in fractions) and not any(
        digits[0] == '0' != digits for digits in fractions
    )
    parts = _COUNTERS if counted else _DECIMALS

    def key(path: Path) -> list[tuple[str, Decimal]]:
        return [(text, Decimal(number or -1)) for text, number in parts.findall(path.stem.lower())]

    return sorted(paths, key=lambda path: (key(path), path.name))
