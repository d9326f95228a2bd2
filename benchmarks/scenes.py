"""The fixed-camera scenes, each split in two ways into frames to learn from and frames to score on."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Frame, as_frame
from visual_trackers.detectors.footage import LEAST_BOXES, Footage, Labelled, gather_footage, labelled_picture
from visual_trackers.media.labels.reading import by_frame, read_objects
from visual_trackers.media.sources.opening import open_source


class Split(NamedTuple):
    """Frames, counted from 0."""

    learning: range
    scoring: range


SPLITS = {
    'PETS09-S2L1': (Split(range(500), range(500, 795)), Split(range(295, 795), range(295))),
    'highway': (Split(range(469, 1300), range(1300, 1700)), Split(range(869, 1700), range(469, 869))),
}
DRAWS = 5


class StaticScene:
    """All images and labels of a scene, in memory."""

    def __init__(self, data: Path, name: str) -> None:
        self.name, self.splits = name, SPLITS[name]
        self.images = [stamped.frame.to_array() for stamped in open_source(data / 'static' / name)]
        self.labels = by_frame(read_objects(data / 'static' / name / 'gt.txt'))

    def frames(self) -> Iterator[tuple[int, Frame]]:
        """Yield every frame with its index."""
        return enumerate(map(as_frame, self.images))

    def footage(self, split: Split, draw: int, count: int) -> Footage:
        """Label some random frames, drawing again until they hold enough boxes to train on."""
        random, frames = np.random.default_rng(draw), [index for index in split.learning if index in self.labels]
        while True:
            chosen = {index: self.labels[index] for index in random.choice(frames, count, replace=False).tolist()}
            if sum(one.score > 0 for found in chosen.values() for one in found) >= LEAST_BOXES:
                return gather_footage(self.frames(), chosen, split.learning)

    def labelled(self, index: int, footage: Footage) -> Labelled:
        """Return a frame with its objects, all of the footage's first class, at the footage's working size."""
        objects = [one._replace(label=footage.classes[0]) for one in self.labels.get(index, [])]
        return labelled_picture(as_frame(self.images[index]), index, footage.background.size, objects, footage.classes)
