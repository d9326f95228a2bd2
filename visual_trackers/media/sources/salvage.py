"""Reading bag files that lack their index, as a power loss leaves them, from the front for as long as they last."""

from __future__ import annotations

import bz2
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.stream_reader import StreamReader

_ROS1_CHUNK, _ROS1_CONNECTION, _ROS1_MESSAGE = b'\x05', b'\x07', b'\x02'
_LARGEST_RECORD = 2**30
_DAMAGE = (
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
    sqlite3.DatabaseError,
    struct.error,
    zstandard.ZstdError,
    McapError,
)


class Record(NamedTuple):
    """One serialised message."""

    topic: str
    type_name: str
    time: int
    data: bytes


def salvage(path: Path) -> Iterator[Record]:
    """Yield the whole messages that come before the damage in an mcap, sqlite3 or ROS 1 file."""
    with suppress(*_DAMAGE), path.open('rb') as file:
        magic = file.read(8)
        if magic == b'\x89MCAP0\r\n':
            yield from _mcap_messages(file)
        elif magic == b'SQLite f':
            yield from _sqlite_records(path)
        elif magic + file.read(5) == b'#ROSBAG V2.0\n':
            yield from _ros1_records(file, {})


def unpack_file(packed: Path, unpacked: Path) -> bool:
    """Unpack a zstd file as far as it goes, and say whether it was whole."""
    stream = zstandard.ZstdDecompressor().decompressobj()
    with packed.open('rb') as source, unpacked.open('wb') as target, suppress(zstandard.ZstdError):
        while not stream.eof and (data := source.read(2**14)):
            target.write(stream.decompress(data))
    return bool(stream.eof)


def unpack_message(data: bytes) -> bytes:
    """Undo rosbag2's per-message compression, if the message has it."""
    return _unpacked(b'zstd', data) if data[:4] == b'\x28\xb5\x2f\xfd' else data


def _unpacked(method: bytes, data: bytes) -> bytes:
    """Unpack as much as there is of data that may be cut short."""
    if method == b'zstd':
        reader = zstandard.ZstdDecompressor().stream_reader(data)
        return b''.join(islice(iter(lambda: reader.read(2**20), b''), _LARGEST_RECORD // 2**20))
    if method in (b'', b'none'):
        return data
    unpacker = {b'lz4': lz4.frame.LZ4FrameDecompressor, b'bz2': bz2.BZ2Decompressor}[method]()
    return bytes(unpacker.decompress(data, _LARGEST_RECORD))


def _take(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _sized(file: BinaryIO) -> bytes:
    (size,) = _take(file, '<I')
    if len(data := file.read(min(size, _LARGEST_RECORD))) < size:
        raise EOFError
    return data


def _mcap_messages(file: BinaryIO) -> Iterator[Record]:
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    for record in _mcap_records(file):
        if isinstance(record, records.Schema):
            types[record.id] = record.name
        elif isinstance(record, records.Channel):
            channels[record.id] = (record.topic, types.get(record.schema_id, ''))
        elif isinstance(record, records.Message):
            yield Record(*channels[record.channel_id], record.log_time, record.data)


def _mcap_records(file: Any) -> Iterator[Any]:
    whole = file.tell()
    with suppress(*_DAMAGE):
        for record in StreamReader(file, skip_magic=True, record_size_limit=_LARGEST_RECORD).records:
            whole = file.tell()
            yield record
    # The library gives nothing of a chunk that is cut short, which in a brief recording is everything.
    file.seek(whole)
    if file.read(9)[:1] == bytes([Opcode.CHUNK]):
        chunk = records.Chunk.read(ReadDataStream(BytesIO(file.read(_LARGEST_RECORD))))
        yield from _mcap_records(BytesIO(_unpacked(chunk.compression.encode(), chunk.data)))


def _sqlite_records(path: Path) -> Iterator[Record]:
    with TemporaryDirectory() as scratch:
        address = f'{path.resolve().as_uri()}?immutable=1'
        if (log := path.with_name(path.name + '-wal')).exists():
            # Replaying the write-ahead log changes the database, so it is done on a copy.
            shutil.copyfile(log, Path(scratch, log.name))
            address = Path(shutil.copyfile(path, Path(scratch, path.name))).as_uri()
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            database.execute('PRAGMA writable_schema = ON')  # Accepts a file shorter than its header says.
            topics = {key: (name, kind) for key, name, kind in database.execute('SELECT id, name, type FROM topics')}
            # One query a row, since a cursor reads ahead and would lose the last good one to the damage.
            query, key = 'SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1', -1
            while row := database.execute(query, (key,)).fetchone():
                key, topic, time, data = row
                yield Record(*topics[topic], time, data)


def _ros1_fields(data: bytes) -> dict[bytes, bytes]:
    file, fields = BytesIO(data), {}
    while file.tell() < len(data):
        name, _, value = _sized(file).partition(b'=')
        fields[name] = value
    return fields


def _ros1_records(file: BinaryIO, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while file.read(1):
        file.seek(-1, 1)
        header = _ros1_fields(_sized(file))
        if header[b'op'] == _ROS1_CHUNK:
            (size,) = _take(file, '<I')  # Still 0 in the chunk that was being written.
            chunk = file.read(min(size or _LARGEST_RECORD, _LARGEST_RECORD))
            yield from _ros1_records(BytesIO(_unpacked(header[b'compression'], chunk)), connections)
            continue
        data = _sized(file)
        if header[b'op'] == _ROS1_CONNECTION:
            type_name = _ros1_fields(data)[b'type'].decode().replace('/', '/msg/')
            connections[header[b'conn']] = (header[b'topic'].decode(), type_name)
        elif header[b'op'] == _ROS1_MESSAGE:
            seconds, nanoseconds = struct.unpack('<II', header[b'time'])
            yield Record(*connections[header[b'conn']], seconds * 10**9 + nanoseconds, data)
