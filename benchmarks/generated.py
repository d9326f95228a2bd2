"""Generated footage of any size."""

import cv2

from visual_trackers import Box
from visual_trackers.core.frame import Array
from visual_trackers.media.sources.scene import paste, texture


def swaying(size: tuple[int, int], box: Box, count: int = 12) -> tuple[list[Array], Array]:
    """Return images of a target that sways from a box and back, so that they can be looped; and the empty scene."""
    empty, images = cv2.resize(texture(640, 480, 20, seed=0) // 2 + 60, size), []
    for index in range(count):
        shift = min(index, count - index) * box.side / 30
        paste(image := empty.copy(), texture(48, 48, 12, seed=1), box.moved(shift, shift / 2))
        images.append(image)
    return images, empty
