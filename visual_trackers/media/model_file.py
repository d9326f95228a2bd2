"""The container of everything learned: an .npz of plain arrays, with a JSON header that names its kind and version."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.core.limits import MAX_MODEL_BYTES
from visual_trackers.media.outputs.files import atomic_output

MODEL_FORMAT = 1
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    MemoryError,
    OverflowError,
    SyntaxError,
    TokenError,
    OSError,
)


def write_model(path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write a model atomically. Only an earlier model may be replaced."""
    refuse_replacing_other_file(path)
    if sum(array.nbytes for array in arrays.values()) > MAX_MODEL_BYTES - 2**20:
        raise FileError(f'this {kind} is over the limit of {MAX_MODEL_BYTES // 2**20} MB for a model file')
    text = json.dumps({'format_version': MODEL_FORMAT, 'kind': kind, **header})
    contents: dict[str, Any] = {'header': np.frombuffer(text.encode(), np.uint8), **arrays}
    with atomic_output(path) as draft, draft.open('wb') as file:
        np.savez(file, **contents)


def refuse_replacing_other_file(path: Path) -> None:
    """Raise if a model written to this path would destroy something that is not one."""
    if path.is_file() and path.stat().st_size:
        with path.open('rb') as file:
            if b'header.npy' not in file.read(64):
                raise FileError(f'{path} exists and is not a model file, so it will not be overwritten')


@contextmanager
def read_model(path: Path, kind: str) -> Iterator[tuple[dict[str, Any], Archive]]:
    """Yield the header and the arrays. A value that the block cannot use is reported as a fault of the file."""
    if not path.is_file():
        raise FileError(f'{path} is not a file' if path.exists() else f'{path} does not exist')
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > MAX_MODEL_BYTES:
                raise FileError(f'it unpacks to over the limit of {MAX_MODEL_BYTES // 2**20} MB')
            if packed.testzip():
                raise FileError('it is damaged: a checksum is wrong')
            arrays = {
                name.removesuffix('.npy'): np.lib.format.read_array(packed.open(name), allow_pickle=False)
                for name in packed.namelist()
            }
        header = json.loads(arrays['header'].tobytes())
        if header['format_version'] != MODEL_FORMAT:
            raise FileError(
                f'its format is version {header["format_version"]}, and this release reads {MODEL_FORMAT}: upgrade'
            )
        if header['kind'] != kind:
            raise FileError(f'it holds a {header["kind"]}')
        yield header, Archive(arrays)
    except _DAMAGE as error:
        cause = (
            error
            if isinstance(error, (FileError, PermissionError))
            else f'it is damaged, or not a model file ({error})'
        )
        raise FileError(f'cannot load a {kind} from {path}: {cause}') from None
