"""What the detectors share: the background, the working size, and the form of training and of results."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import ImageError
from visual_trackers.core.estimate import Learning
from visual_trackers.core.frame import Array, Frame, as_frame
from visual_trackers.core.parameters import Settings, parameter
from visual_trackers.detectors.background import Background, moving_share, working_picture
from visual_trackers.detectors.footage import Footage

_VIEW_CHECK_GAP = 10
_SUSPECT_SHARE = 0.2


@dataclass(frozen=True)
class DetectorConfig(Settings):
    """What every detector's training accepts."""

    seed: int = parameter(0, 'Seed of the random numbers.', (0, 2**31 - 1))
    rounds: int = parameter(2, 'Rounds on the unlabelled frames. 0 trains on the labels alone.', (0, 50))
    teaching: str = parameter('co', '`self` lets each classifier teach itself, for comparison.', choices=('co', 'self'))
    constraints: bool = parameter(True, 'Let objects that persist and move smoothly teach. Off, as in the papers.')


DetectorConfigT = TypeVar('DetectorConfigT', bound=DetectorConfig)


class Found(NamedTuple):
    """A picture's (n, 4) boxes in working pixels, with their scores and class indices."""

    boxes: Array
    scores: Array
    classes: Array


# Told after each round, the first being 0, what each view finds in each validation picture.
RoundListener = Callable[[int, Mapping[str, list[Found]]], None]


class Detector(ABC, Generic[DetectorConfigT]):
    """Finds objects in a fixed camera's frames, which must be given in order."""

    name: ClassVar[str]
    config_type: type[DetectorConfigT]

    def __init__(self, config: DetectorConfigT, classes: list[str], background: Background) -> None:
        self.config = config
        self.classes = classes
        self.background = background
        self.strange_view = False
        self._frames = 0

    @abstractmethod
    def train(self, footage: Footage, listener: RoundListener) -> None:
        """Learn from labelled pictures, then from unlabelled ones."""

    @abstractmethod
    def find(self, picture: Array, difference: Array, learn: bool) -> Found:
        """Find the objects in a picture of the working size."""

    @abstractmethod
    def learning(self) -> Learning:
        """Report what has been learned."""

    @abstractmethod
    def state_dict(self) -> dict[str, Array]:
        """Return the model, without the background."""

    @abstractmethod
    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`, in place of training."""

    def detect(self, image: Array | Frame, learn: bool = True) -> list[Detection]:
        """Return the objects in the next frame, best first. With `learn`, a method that can goes on learning.

        While the camera is moved or covered, `strange_view` is true, and nothing is found or learned.
        """
        frame = as_frame(image)
        picture = self._picture(frame)
        difference = self.background.difference(picture)
        upheaval = moving_share(difference) > _SUSPECT_SHARE
        if upheaval or self.strange_view or self._frames % _VIEW_CHECK_GAP == 0:
            self.strange_view = not self.background.shows_same_view(picture)
        self._frames += 1
        if self.strange_view:
            return []
        boxes, scores, classes = self.find(picture, difference, learn)
        self.background.update(picture, difference)
        across, down = frame.width / picture.shape[1], frame.height / picture.shape[0]
        order = np.argsort(-scores, kind='stable').tolist()
        return [
            Detection(Box(*boxes[i].tolist()).zoomed(across, down), float(scores[i]), self.classes[classes[i]])
            for i in order
        ]

    def warm_up(self) -> None:
        """Compile or load the kernels that detecting needs, by running a copy of the model."""
        picture, spare = self.background.picture.clip(0, 255).astype(np.uint8), copy.deepcopy(self)
        spare.detect(picture)
        for image in (255 - picture, np.roll(picture, 5, axis=0)):
            spare.find(image, spare.background.difference(image), learn=True)

    def _picture(self, frame: Frame) -> Array:
        width, height = self.background.size
        if abs(frame.width / frame.height * height - width) > 0.03 * width + 1:
            raise ImageError(
                f'the image is {frame.width}x{frame.height}, but the model is for a shape like {width}x{height}'
            )
        return working_picture(frame, (width, height))
