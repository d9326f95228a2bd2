"""Labelled sequences, and how to find them in the benchmarks' folder layouts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from visual_trackers.core.errors import FileError, InputError
from visual_trackers.evaluation.matching import Matcher
from visual_trackers.media.labels.labels import Labels, keyed_labels
from visual_trackers.media.labels.reading import NotLabelsError, read_labels
from visual_trackers.media.labels.tables import read_text
from visual_trackers.media.outputs.results import BOXES
from visual_trackers.media.sources.opening import SCENE, find_recordings, is_recording, open_source
from visual_trackers.media.sources.pictures import PictureSource, find_pictures
from visual_trackers.media.sources.scene import Scene, true_box
from visual_trackers.media.sources.source import Source, StampedFrame
from visual_trackers.media.sources.storage import storage_files

_LABEL_FILE = re.compile(r'groundtruth(_rect(\.[0-9]+)?)?\.(txt|csv)|gt\.txt|labels\.csv', re.IGNORECASE)
_UAV_PART = re.compile(r"'name','(\w+)'.*?'startFrame',([0-9]+),'endFrame',([0-9]+)")
# OTB's sequences with more pictures than labels: the first and last picture that are labelled.
_OTB_RANGES = {
    'David': (300, 770),
    'Diving': (1, 215),
    'Football1': (1, 74),
    'Freeman3': (1, 460),
    'Freeman4': (1, 283),
}
_TIGER1_FRAMES, _TIGER1_SKIPPED = 354, 5


class NoLabelsError(FileError):
    """Footage has no labels beside it."""


@dataclass(frozen=True)
class LabelledSequence:
    """One target's labels and where its frames are. `pictures` is the part of a folder that they cover."""

    name: str
    group: str
    footage: str | Path
    labels: Labels
    topic: str | None = None
    pictures: tuple[int, int] | None = None

    def open(self) -> Source:
        """Open the frames."""
        source = open_source(self.footage, self.topic)
        if self.pictures and isinstance(source, PictureSource):
            return PictureSource(source.paths[self.pictures[0] - 1 : self.pictures[1]])
        return source

    def labelled_frames(self, source: Source) -> Iterator[tuple[StampedFrame, int | None]]:
        """Yield each frame with its row of the labels, as far as they go. Raise at the end if any label is left."""
        matcher = Matcher(self.labels, self.footage, source.rate)
        for stamped in source:
            yield stamped, matcher.row(stamped)
            if matcher.done:
                break
        matcher.finish()


def first_sequence(data: str, labels: str | None = None, topic: str | None = None) -> LabelledSequence:
    """Return the first of `find_sequences`, or raise the reason why it cannot be used."""
    first = next(find_sequences(data, labels, topic))
    if isinstance(first, InputError):
        raise first
    return first


def find_sequences(
    data: str, labels: str | None = None, topic: str | None = None
) -> Iterator[LabelledSequence | InputError]:
    """Yield every sequence at or below a path, or the reason why one cannot be used.

    `labels` names a file, or a `TrackedObject` topic of the bag, in place of the layout's own.
    """
    path = Path(data).expanduser()
    if data == SCENE:
        boxes = np.array([true_box(index) or [np.nan] * 4 for index in range(Scene.count)])
        yield LabelledSequence(SCENE, SCENE, SCENE, keyed_labels(SCENE, np.arange(len(boxes)), boxes))
        return
    if not path.exists():
        raise FileError(f'{data} does not exist')
    found = [(path, Path(labels).expanduser())] if labels else list(_pairs(path))
    if not found:
        raise NoLabelsError(f'found no labels for {data}: name them with --labels')
    for _, pairs in groupby(found, key=lambda pair: pair[0]):
        outcomes: list[LabelledSequence | InputError] = []
        for footage, label_file in pairs:
            try:
                outcomes += _sequences(footage, label_file, topic)
            except InputError as error:
                outcomes.append(error)
        # Results may lie beside the footage too. They are worth a word only where there is nothing else.
        yield from [one for one in outcomes if not isinstance(one, NotLabelsError)] or outcomes


def _pairs(path: Path, alone: bool | None = None) -> Iterator[tuple[Path, Path]]:
    """Yield footage with its label file. `alone` says whether a recording is the only one in its folder."""
    if (path / 'anno').is_dir() and (path / 'data_seq').is_dir():
        for file in sorted(path.glob('anno/UAV123*/*.txt')):
            folder = path / 'data_seq' / file.parent.name / file.stem
            yield folder if folder.exists() else folder.with_name(file.stem.rpartition('_')[0]), file
    elif own := _label_files(path):
        yield from ((path, file) for file in own)
    elif path.is_file() or storage_files(path):
        beside = [
            file for file in (path.with_suffix('.csv'), path.with_suffix('.txt')) if file.is_file() and file != path
        ]
        if all(map(BOXES.recognises, beside)) and (find_recordings(path.parent) == [path] if alone is None else alone):
            beside += _label_files(path.parent)
        yield from ((path, file) for file in beside)
    elif not find_pictures(path):
        alone = len(find_recordings(path)) == 1
        for child in sorted(path.glob('[!.]*')):
            if not (child.is_symlink() and child.resolve() in (path.resolve(), *path.resolve().parents)):
                yield from _pairs(child, alone) if child.is_dir() or is_recording(child) else ()


def _label_files(folder: Path) -> list[Path]:
    files = (*sorted(folder.glob('*')), folder / 'gt' / 'gt.txt')
    # OTB's Human4 has an empty file for its first target.
    return [
        file
        for file in files
        if _LABEL_FILE.fullmatch(file.name) and file.is_file() and (file.stat().st_size or len(file.suffixes) == 1)
    ]


def _sequences(footage: Path, label_file: Path, topic: str | None) -> Iterator[LabelledSequence]:
    place = footage.resolve()
    place = place.parent if place.stem == 'video' else place
    name, group = place.stem if place.is_file() else place.name, place.parent.name
    if storage_files(footage) and not label_file.exists() and not label_file.suffix:
        from visual_trackers.media.labels.recorded import recorded_labels  # rosbags is slow to import.

        yield LabelledSequence(name, group, footage, recorded_labels(footage, str(label_file)), topic)
        return
    pictures = None
    if label_file.parent.parent.name == 'anno':
        name, pictures = label_file.stem, _uav_part(label_file)
    elif _LABEL_FILE.fullmatch(label_file.name):
        name += ''.join(label_file.suffixes[:-1])
    name, group, count = printable(name), printable(group), len(find_pictures(footage))
    for identity, labels in read_labels(label_file).items():
        if labels.gaps:
            labels = labels.fitted_to(count or open_source(footage, topic).count)
        sequence = LabelledSequence(f'{name}#{identity}' if identity else name, group, footage, labels, topic, pictures)
        yield _with_otb_offsets(sequence, count)


def printable(name: str) -> str:
    """Return a file's name with any bytes that are not UTF-8 spelt out."""
    return os.fsencode(name).decode(errors='backslashreplace')


def _uav_part(label_file: Path) -> tuple[int, int] | None:
    """Return the pictures of a UAV123 sequence that is part of a longer flight."""
    table = label_file.parents[2] / 'configSeqs.m'
    parts = _UAV_PART.findall(read_text(table)) if table.exists() else []
    return next(((int(first), int(last)) for name, first, last in parts if name == label_file.stem), None)


def _with_otb_offsets(sequence: LabelledSequence, pictures: int) -> LabelledSequence:
    labels = sequence.labels
    first, last = _OTB_RANGES.get(sequence.name, (1, 0))
    if pictures >= last and pictures > len(labels.keys) == last - first + 1:
        return replace(sequence, pictures=(first, last))
    if sequence.name == 'Tiger1' and pictures == _TIGER1_FRAMES and len(labels.keys) >= pictures - _TIGER1_SKIPPED:
        kept = pictures - _TIGER1_SKIPPED
        labels = replace(labels, keys=labels.keys[:kept], boxes=labels.boxes[-kept:])
        return replace(sequence, labels=labels, pictures=(_TIGER1_SKIPPED + 1, pictures))
    return sequence
