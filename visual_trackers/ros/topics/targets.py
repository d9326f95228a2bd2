"""The tracker node's targets: starting one from a box, a file or a rule, and which one is the chosen one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import InputError
from visual_trackers.core.limits import MAX_DETECTIONS
from visual_trackers.core.target import Target
from visual_trackers.media.target_file import load_target
from visual_trackers.robot.choosing import NothingToChooseError, check_rule, choose
from visual_trackers.ros.topics.history import FrameHistory
from visual_trackers.trackers.multi import MultiTracker

_LONGEST_LABEL = 256
_OLDEST_DETECTIONS = 2 * 10**9  # Nanoseconds before the newest image.


class Targets:
    """Each way to start a target returns its id. `detected` is any detector's latest stamp and objects."""

    def __init__(self, trackers: MultiTracker, chosen_id: int) -> None:
        self.trackers, self.chosen_id, self.history = trackers, chosen_id, FrameHistory()
        self.detected: tuple[int, Sequence[Detection]] | None = None

    def start(
        self, box: Box, stamp: int = 0, label: str = '', keep_others: bool = False, automatic: bool = False
    ) -> int:
        """Start on the image of a stamp, and catch up."""
        first, *later = self.history.since(stamp)
        target = self.trackers.new_target(label)
        target.start(first.time, first.frame, box)
        for missed in later:
            target.follow(missed.time, missed.frame)
        if stamp == self.history.held:
            self.history.held = 0
        return self._adopt(target, keep_others, automatic)

    def load(self, path: str, label: str = '', keep_others: bool = False) -> int:
        """Search for a saved target."""
        tracker, saved = load_target(path, only=self.trackers.method)
        return self._adopt(Target(tracker, self.trackers.method, label=label or saved), keep_others, False)

    def choose(self, rule: str, among: Sequence[Detection] | None = None, stamp: int = 0) -> tuple[Detection, int]:
        """Apply a rule to some objects, or else to the detector's or depth's. Return the choice and its stamp."""
        check_rule(rule)
        if len(among or ()) > MAX_DETECTIONS:
            raise InputError(f'there are more detections than the limit of {MAX_DETECTIONS}')
        if not self.history:
            raise NothingToChooseError('no image has arrived yet')
        if among is None and self.detected:
            stamp, among = self.detected
            if stamp and abs(self.history.since(0)[0].stamp - stamp) > _OLDEST_DETECTIONS:
                raise NothingToChooseError("the detector's latest objects are too old")
        return choose(rule, self.history.since(stamp)[0].frame, among), stamp

    def start_by_rule(self, rule: str, label: str = '') -> int:
        """Replace all targets by the one that a rule chooses."""
        found, stamp = self.choose(rule)
        return self.start(found.box, stamp, label or found.label)

    def _adopt(self, target: Target[Any], keep_others: bool, automatic: bool) -> int:
        if len(target.label) > _LONGEST_LABEL:
            raise InputError(f'the label is longer than {_LONGEST_LABEL} characters')
        if not keep_others:
            self.trackers.targets.clear()
        self.trackers.adopt(target)
        if len(self.trackers.targets) == 1 and not automatic:
            self.chosen_id = target.id
        return target.id
