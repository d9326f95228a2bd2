"""Output files. Each appears whole or not at all, and replaces only an empty file or an earlier one of its kind."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from visual_trackers.core.errors import FileError

_HEAD_BYTES = 2**16


class Kind(NamedTuple):
    """A kind of output: its name in messages, and how to tell an earlier one."""

    name: str
    recognises: Callable[[Path], bool]


def starts_with(pattern: bytes) -> Callable[[Path], bool]:
    """Return a test of whether a file's start matches a regular expression."""

    def recognises(path: Path) -> bool:
        with path.open('rb') as file:
            return bool(re.match(pattern, file.read(_HEAD_BYTES), re.DOTALL))

    return recognises


def check_outputs(outputs: Iterable[tuple[Path | None, Kind]], inputs: Iterable[str | Path | None] = ()) -> None:
    """Raise, before any long work, if an output would replace an input, another output or a file of another kind."""
    sources = [path.resolve() for name in inputs if name and (path := Path(name).expanduser()).exists()]
    seen = set()
    for output, kind in outputs:
        if output is None:
            continue
        resolved = output.resolve()
        if resolved in seen:
            raise FileError(f'{output} is named for two outputs')
        seen.add(resolved)
        if not output.exists():
            continue
        if any(output.samefile(source) or source in resolved.parents for source in sources):
            raise FileError(f'{output} is an input, or part of one, and will not be overwritten')
        if not output.is_file() or (output.stat().st_size and not kind.recognises(output)):
            raise FileError(f'{output} exists and is not {kind.name}, so it will not be overwritten')


def prepare_folder(folder: Path) -> None:
    """Create an output folder, or say before any long work that it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f'cannot create the folder {folder}: {error.strerror}') from None
    if not os.access(folder, os.W_OK):
        raise FileError(f'cannot write in {folder}: permission denied')


@contextmanager
def writing(path: Path, errors: type[Exception] | tuple[type[Exception], ...] = OSError) -> Iterator[None]:
    """Report a failed write, as on a full disk, with the name of its file."""
    try:
        yield
    except errors as error:
        raise FileError(f'cannot write {path}: {getattr(error, "strerror", None) or error}') from None


@contextmanager
def atomic_output(path: Path, kind: Kind) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it to `path` if the block succeeds."""
    check_outputs([(path, kind)])
    final = path.resolve()
    prepare_folder(final.parent)
    with writing(path):
        scratch = Path(tempfile.mkdtemp(prefix='.unfinished-', dir=final.parent))
    try:
        draft = scratch / final.name
        yield draft
        check_outputs([(path, kind)])  # The work may have taken hours.
        with writing(path):
            for written in draft.iterdir() if draft.is_dir() else [draft]:
                with written.open('rb') as file:
                    os.fsync(file.fileno())
            draft.replace(final)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_file(path: Path, kind: Kind, contents: str | bytes) -> None:
    """Write a whole file."""
    with atomic_output(path, kind) as draft, writing(path):
        draft.write_bytes(contents if isinstance(contents, bytes) else contents.encode(errors='backslashreplace'))


@contextmanager
def line_writer(path: Path, kind: Kind) -> Iterator[Callable[[str], None]]:
    """Yield a function that appends a line to a text file, which appears once the block ends."""

    def write(line: str) -> None:
        with writing(path):
            file.write(line + '\n')

    with atomic_output(path, kind) as draft:
        with writing(path):
            file = draft.open('w', encoding='utf-8', errors='backslashreplace')
        try:
            yield write
        finally:
            with writing(path):
                file.close()
