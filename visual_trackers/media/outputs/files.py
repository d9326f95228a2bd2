"""Output files that appear whole or not at all, and never replace an input."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from visual_trackers.core.errors import FileError

# Only a number as long as a Unix time can have a fraction: in take1.10 the dot parts two counters.
_NAME_PARTS = re.compile(r'([^0-9]*)([0-9]{9,}\.[0-9]+|[0-9]*)')


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Raise if an output is an input, a file inside an input folder, or another output."""
    sources = [path.resolve() for path in inputs if path and path.exists()]
    seen = set()
    for output in filter(None, outputs):
        resolved = output.resolve()
        if resolved in seen:
            raise FileError(f'{output} is named for two outputs')
        seen.add(resolved)
        if output.exists() and any(output.samefile(source) or source in resolved.parents for source in sources):
            raise FileError(f'{output} is an input, or part of one, and will not be overwritten')


def prepare_folder(folder: Path) -> None:
    """Create an output folder, or say before any long work that it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f'cannot create the folder {folder}: {error.strerror}') from None
    if not os.access(folder, os.W_OK):
        raise FileError(f'cannot write in {folder}: permission denied')


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it to `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        raise FileError(f'cannot write {path}: it exists and is not a regular file')
    path = path.resolve()
    prepare_folder(path.parent)
    scratch = Path(tempfile.mkdtemp(prefix='.unfinished-', dir=path.parent))
    try:
        draft = scratch / path.name
        yield draft
        for written in draft.iterdir() if draft.is_dir() else [draft]:
            with written.open('rb') as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sort paths so that frame2 comes before frame10, and time stamps are in order of time."""

    def key(path: Path) -> list[tuple[str, Decimal]]:
        return [(text, Decimal(number or -1)) for text, number in _NAME_PARTS.findall(path.stem.lower())]

    return sorted(paths, key=lambda path: (key(path), path.name))
