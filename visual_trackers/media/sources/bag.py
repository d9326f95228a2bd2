"""ROS 2 and ROS 1 bags, read without ROS through rosbags."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from visual_trackers.core.errors import FileError
from visual_trackers.media.sources.ordering import natural_order
from visual_trackers.media.sources.salvage import Record, salvage, unpack_file, unpack_message
from visual_trackers.media.sources.storage import is_ros1, storage_files

_log = logging.getLogger(__name__)


@cache
def typestore(ros1: bool = False) -> Any:
    """Return the standard message types, and for ROS 2 this package's too."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    package = Path(__file__).parents[2]
    # An install has the definitions inside the package, and a checkout has them beside it.
    for path in () if ros1 else (*package.glob('definitions/*.msg'), *package.parent.glob('msg/*.msg')):
        store.register(get_types_from_msg(path.read_text(), f'visual_trackers/msg/{path.stem}'))
    return store


class Bag:
    """A bag folder or a bare storage file. Of one that was cut short, it gives what can be read, and warns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.counts = Counter[str]()
        self._files = natural_order(storage_files(path))
        self._damaged: set[Path] = set()
        for file in self._files:
            with self._unpacked(file) as plain:
                self._survey(file, plain)
        if not self.types and self._damaged:
            raise FileError(f'{path} is not a readable bag')
        for file in sorted(self._damaged):
            _log.warning('%s is cut short or damaged: using the messages that can be read', file)
        if path.is_dir():
            self._check_against_metadata()

    def choose_topic(self, wanted: str | None, type_names: Collection[str], kind: str) -> str:
        """Return the wanted topic, or the only one of these types, or say which there are."""
        topics = sorted(topic for topic, name in self.types.items() if name in type_names and self.counts[topic])
        matches = [topic for topic in topics if not wanted or topic.lstrip('/') == wanted.lstrip('/')]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise FileError(f'{self.path} has several {kind} topics; choose one of {", ".join(topics)}')
        others = f'its {kind} topics are {", ".join(topics)}' if topics else f'it has {", ".join(self.types) or "none"}'
        raise FileError(f'{self.path} has no {kind} topic{f" {wanted}" if wanted else ""}; {others}')

    def messages(self, topic: str) -> Generator[tuple[int, int, Any], None, None]:
        """Yield a topic's messages, each after its index and the time in nanoseconds at which it was recorded."""
        indices = count()
        for file in self._files:
            with self._unpacked(file) as plain:
                for record, index in zip(self._records(file, plain, topic), indices):
                    try:
                        message = _deserialise(record, is_ros1(file))
                    except Exception as error:
                        _log.warning('%s: skipped a damaged message on %s: %r', file, topic, error)
                    else:
                        yield index, record.time, message

    def _survey(self, file: Path, plain: Path) -> None:
        try:
            with _reader(plain) as reader:
                found = [(one.topic, one.msgtype, one.msgcount) for one in reader.connections]
        except PermissionError:
            raise
        except Exception:  # Damage surfaces from rosbags as errors of many kinds.
            self._damaged.add(file)
            found = [(*key, total) for key, total in Counter(record[:2] for record in salvage(plain)).items()]
        for topic, type_name, total in found:
            self.types[topic] = type_name
            self.counts[topic] += total

    def _records(self, file: Path, plain: Path, topic: str) -> Iterator[Record]:
        done = 0
        try:
            if file not in self._damaged:
                with _reader(plain) as reader:
                    wanted = [one for one in reader.connections if one.topic == topic]
                    for connection, time, data in reader.messages(wanted) if wanted else ():
                        yield Record(topic, connection.msgtype, time, data)
                        done += 1
                return
        except Exception as error:
            _log.warning('%s is damaged (%s): using the messages that can be read', file, error)
        yield from islice((record for record in salvage(plain) if record.topic == topic), done, None)

    @contextmanager
    def _unpacked(self, file: Path) -> Iterator[Path]:
        if file.suffix != '.zstd':
            yield file
            return
        with TemporaryDirectory() as scratch:
            if not unpack_file(file, Path(scratch, file.stem)):
                self._damaged.add(file)
            yield Path(scratch, file.stem)

    def _check_against_metadata(self) -> None:
        try:
            metadata = yaml.safe_load((self.path / 'metadata.yaml').read_bytes())
            declared = int(metadata['rosbag2_bagfile_information']['message_count'])
        except (OSError, KeyError, TypeError, ValueError, yaml.YAMLError):
            if not self._damaged:
                _log.warning('%s has no readable metadata.yaml: the recording may have been cut short', self.path)
            return
        if declared > self.counts.total() and not self._damaged:
            _log.warning('%s is cut short: it holds %d of its %d messages', self.path, self.counts.total(), declared)


def _deserialise(record: Record, ros1: bool) -> Any:
    store = typestore(ros1)
    if not ros1:
        return store.deserialize_cdr(unpack_message(record.data), record.type_name)
    try:
        return store.deserialize_ros1(record.data, record.type_name)
    except Exception:
        if record.type_name != 'sensor_msgs/msg/Image':
            raise
        # The RealSense SDK appends a float32, its depth unit, to every Image.
        return store.deserialize_ros1(record.data[:-4], record.type_name)


def _reader(file: Path) -> Any:
    log = file.with_name(file.name + '-wal')
    if log.exists() and log.stat().st_size:
        raise FileError('rosbags would miss the messages in the write-ahead log')
    return rosbag1.Reader(file) if is_ros1(file) else rosbag2.Reader(file)
