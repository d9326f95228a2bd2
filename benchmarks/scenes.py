"""The fixed-camera scenes, split into frames to learn from and frames to score on."""

from pathlib import Path

import numpy as np

from visual_trackers.core.frame import as_frame
from visual_trackers.detectors.footage import Footage, gather_footage
from visual_trackers.media.labels.reading import by_frame, read_objects
from visual_trackers.media.sources.opening import open_source

SPLITS = {'PETS09-S2L1': (range(500), range(500, 795)), 'highway': (range(469, 1300), range(1300, 1700))}
CHOICES = range(3)
_BOXES = 48


class StaticScene:
    """All images and labels of a scene, in memory."""

    def __init__(self, data: Path, name: str) -> None:
        self.name = name
        self.learning, self.scoring = SPLITS[name]
        self.images = [stamped.frame.to_array() for stamped in open_source(data / 'static' / name)]
        self.labels = by_frame(read_objects(data / 'static' / name / 'gt.txt'))

    def footage(self, choice: int) -> Footage:
        """Label random frames until they hold about 50 boxes."""
        order = np.random.default_rng(choice).permutation([index for index in self.learning if index in self.labels])
        boxes = np.cumsum([sum(one.score > 0 for one in self.labels[index]) for index in order])
        chosen = {index: self.labels[index] for index in order[: boxes.searchsorted(_BOXES) + 1].tolist()}
        return gather_footage(enumerate(map(as_frame, self.images)), chosen, self.learning)
