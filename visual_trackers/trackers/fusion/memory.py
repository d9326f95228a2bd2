"""The slow models of what the target looks like, and when they learn."""

from collections.abc import Sequence

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.patches import sample_patch
from visual_trackers.trackers.fusion.appearance import appearances
from visual_trackers.trackers.fusion.cues import PLACES
from visual_trackers.trackers.fusion.distractors import Sighting
from visual_trackers.trackers.fusion.identity import Identity
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.templates import Templates

_STORING_GAP, _SNAPSHOT_GAP = 3, 20  # Looks.
_SNAPSHOT_SIDE, _SNAPSHOTS = 64, 4
_OUTLINE_RATE = 0.03
_LIKE_COLOURS, _RESEMBLANCE_FADE = 0.8, 0.99


class Memory:
    """Templates, the identity, and a few pictures of the target from which other features could be derived.

    `updates` counts the frames that were learned, and `looks` those of them that were described too. `resemblance` is
    how like the target in shape the things of its colours have been.
    """

    def __init__(self, frame: Frame, box: Box, capacity: int) -> None:
        around = [box.moved(x * box.width, y * box.height) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
        descriptors, signatures, contrasts = appearances(frame, [Pose(one) for one in (box, *around)])
        self.templates, self.identity = Templates(descriptors, contrasts[0], capacity), Identity(signatures)
        self.updates, self.looks, self.usual_outline, self.resemblance = 1, 1, 1.0, 0.0
        self._snapshots = [_snapshot(frame, Pose(box))]

    def learn(
        self, frame: Frame, pose: Pose, target: Sighting, cues: Sequence[float], rest: Sequence[Sighting], sure: bool
    ) -> None:
        """Learn from a frame on which the target is tracked. Samples are stored only if it is `sure`."""
        self.looks += 1
        self.usual_outline += max(1 / (self.looks - 1), _OUTLINE_RATE) * (cues[PLACES['outline']] - self.usual_outline)
        self.templates.expect_detail(cues[PLACES['detail']], sure)
        self.identity.follow(target.signature, cues[PLACES['identity']], sure)
        if sure:
            self.templates.settle(target.descriptor)
        if sure and rest and self.looks % _STORING_GAP == 0:
            self.templates.learn(np.array([target.descriptor, rest[0].descriptor]))
        if sure and rest and self.looks % _STORING_GAP == 1:
            self._learn_most_alike(
                np.array([one.descriptor for one in rest]), np.array([one.signature for one in rest])
            )
        if sure and self.looks % _SNAPSHOT_GAP == 0:
            self._snapshots = [*self._snapshots[:1], *self._snapshots[1:][2 - _SNAPSHOTS :], _snapshot(frame, pose)]

    def learn_others(self, frame: Frame, poses: Sequence[Pose]) -> None:
        """Store the most alike of some poses that are surely not the target."""
        if poses:
            self._learn_most_alike(*appearances(frame, poses)[:2])

    def _learn_most_alike(self, descriptors: Array, signatures: Array) -> None:
        colours, shapes = signatures @ self.identity.recent, self.templates.likeness(descriptors)
        self.identity.learn(signatures[colours.argmax()], False)
        self.resemblance = max(self.resemblance * _RESEMBLANCE_FADE, float((shapes * (colours > _LIKE_COLOURS)).max()))

    def state_dict(self) -> dict[str, Array]:
        """Return all of it."""
        snapshots = np.array(self._snapshots, np.uint8).reshape(-1, 3, _SNAPSHOT_SIDE, _SNAPSHOT_SIDE)
        models = {**self.templates.state_dict(), **self.identity.state_dict()}
        figures = {'updates': np.array(self.updates, np.int64), 'resemblance': np.array(self.resemblance)}
        return {**figures, 'snapshots': snapshots, **models}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored `state_dict`."""
        self.templates.load_state_dict(archive)
        self.identity.load_state_dict(archive)
        shape = (None, 3, _SNAPSHOT_SIDE, _SNAPSHOT_SIDE)
        self._snapshots = list(archive.take('snapshots', shape, np.uint8)) if 'snapshots' in archive else []
        self.updates = self.looks = int(archive.take('updates', (), np.int64, (1, 2**31)))
        self.resemblance = float(archive.take('resemblance', (), float, (0, 2))) if 'resemblance' in archive else 1.0


def _snapshot(frame: Frame, pose: Pose) -> Array:
    """Return the uint8 pixels of a pose and half as much again on each side."""
    patch = np.empty((3, _SNAPSHOT_SIDE, _SNAPSHOT_SIDE), np.float32)
    return sample_patch(frame.turned(pose.angle), pose.box.scaled(2, 2), patch).astype(np.uint8)
