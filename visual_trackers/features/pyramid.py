"""Halved grey copies of a frame, from which large regions can be sampled without aliasing."""

import cv2

from visual_trackers.core.frame import Frame, as_frame


class Pyramid:
    """Builds each level when it is first needed. All levels share the frame's coordinates."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self._levels = [frame]

    def level_for(self, step: float) -> Frame:
        """Return the smallest level that has at least one and a half pixels to each `step` of the frame."""
        index = 0
        while step * self._levels[index].stored_width >= 3 * self.frame.width and self._levels[index].stored_height > 1:
            index += 1
            if index == len(self._levels):
                self._levels.append(self._halved(self._levels[-1]))
            if self._levels[index].stored_width == 1:
                break
        return self._levels[index]

    def _halved(self, level: Frame) -> Frame:
        pixels = level.to_array()
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if level.channels == 3 else pixels
        half = cv2.resize(pixels, (max(level.stored_width // 2, 1), level.stored_height // 2))
        return as_frame(half).seen_as(self.frame.width, self.frame.height)
