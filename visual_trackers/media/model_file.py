"""The container of everything learned: an .npz of plain arrays, with a JSON header that names its kind and version."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.core.limits import MAX_MODEL_BYTES
from visual_trackers.media.outputs.files import Kind, atomic_output, writing

MODEL_FORMAT = 1
_MOST_HEADER_BYTES = 2**20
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


def model_kind(kind: str) -> Kind:
    """Return the kind of output that a model of a `target` or of a `detector` is."""

    def recognises(path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as packed, packed.open('header.npy') as member:
                header = json.loads(np.lib.format.read_array(BytesIO(member.read(_MOST_HEADER_BYTES))).tobytes())
            return bool(header['kind'] == kind and header['format_version'])
        except _DAMAGE:
            return False

    return Kind(f'a model of a {kind}', recognises)


def check_remote_path(path: str) -> Path:
    """Return where a service's caller asks to save. A caller may neither make folders nor fill an empty file."""
    place = Path(path).expanduser().resolve()
    if not place.parent.is_dir():
        raise FileError(f'the folder {place.parent} does not exist')
    refuse_empty_file(place)
    return place


def refuse_empty_file(path: Path) -> None:
    """Raise for an empty file, which may be a marker or a lock."""
    if path.is_file() and not path.stat().st_size:
        raise FileError(f'{path} exists and is not a model, so it will not be overwritten')


def write_model(path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write a model atomically. Only an earlier model of the same kind, or an empty file, may be replaced."""
    if sum(array.nbytes for array in arrays.values()) > MAX_MODEL_BYTES - 2**20:
        raise FileError(f'this {kind} is over the limit of {MAX_MODEL_BYTES // 2**20} MB for a model file')
    text = json.dumps({'format_version': MODEL_FORMAT, 'kind': kind, **header})
    contents: dict[str, Any] = {'header': np.frombuffer(text.encode(), np.uint8), **arrays}
    with atomic_output(path, model_kind(kind)) as draft, writing(path), draft.open('wb') as file:
        np.savez(file, **contents)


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
