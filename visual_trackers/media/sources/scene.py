"""The built-in scene: generated footage whose ground truth is known."""

from collections.abc import Iterator

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, as_frame
from visual_trackers.media.sources import aquarium
from visual_trackers.media.sources.source import Source, StampedFrame

WIDTH, HEIGHT = 640, 480

# Frame, centre x, centre y, zoom: it grows, passes its look-alike, goes behind the wall, leaves and returns.
_PATH = np.array(
    [
        (0, 90, 120, 1.0),
        (50, 200, 190, 1.35),
        (90, 150, 300, 1.1),
        (140, 300, 335, 1.0),
        (200, 560, 300, 1.0),
        (225, 570, 200, 1.05),
        (255, 730, 170, 1.0),
        (275, 730, 150, 1.0),
        (305, 560, 110, 1.0),
        (359, 300, 90, 1.2),
    ]
)
_TARGET_SIZE = (64, 52)
_LOOK_ALIKE = Box(205, 352, *_TARGET_SIZE)
_WALL = Box(385, 220, 100, 260)
_LEAST_VISIBLE_SHARE = 0.5


def texture(width: int, height: int, grain: float, seed: int) -> Array:
    """Return BGR blobs about `grain` pixels across, with finer detail on top."""
    random = np.random.default_rng(seed)
    layers = [
        cv2.resize(
            random.normal(0, contrast, (int(height / size) + 2, int(width / size) + 2, channels)).astype(np.float32),
            (width, height),
            interpolation=cv2.INTER_CUBIC,
        ).reshape(height, width, channels)
        for size, contrast, channels in ((grain, 35, 3), (grain, 35, 1), (grain / 3, 18, 1))
    ]
    return np.clip(128 + layers[0] + layers[1] + layers[2], 0, 255).astype(np.uint8)


def paste(image: Array, sprite: Array, box: Box) -> None:
    """Draw a BGR or BGRA sprite over a box of the image, at sub-pixel position and size."""
    across, down = box.width / sprite.shape[1], box.height / sprite.shape[0]
    left, top = max(int(box.x) - 1, 0), max(int(box.y) - 1, 0)
    region = image[top : max(int(box.y + box.height) + 2, 0), left : max(int(box.x + box.width) + 2, 0)]
    if region.size:
        warp = np.array([[across, 0, box.x - left + (across - 1) / 2], [0, down, box.y - top + (down - 1) / 2]])
        size = region.shape[1::-1]
        opacity = sprite[:, :, 3] / np.float32(255) if sprite.shape[2] == 4 else np.ones(sprite.shape[:2], np.float32)
        cover = cv2.warpAffine(opacity, warp, size)[:, :, None]
        drawn = cv2.warpAffine(sprite, warp, size, borderMode=cv2.BORDER_REPLICATE)[:, :, :3]
        region[:] = np.rint(cover * drawn + (1 - cover) * region)


class Scene(Source):
    """A fish that moves, changes size, passes a look-alike, is hidden, leaves and returns."""

    count: int = 360

    def __init__(self) -> None:
        self._target = aquarium.fish(_TARGET_SIZE, (20, 120, 250), (32, 55, 75))
        self._wall = aquarium.tower((int(_WALL.width), int(_WALL.height)))
        self._background = aquarium.tank((WIDTH, HEIGHT))
        paste(self._background, aquarium.fish(_TARGET_SIZE, (30, 170, 245), (45, 72)), _LOOK_ALIKE)
        self._noise = np.random.default_rng(4).integers(0, 6, (HEIGHT + 64, WIDTH, 3), np.uint8)

    def __iter__(self) -> Iterator[StampedFrame]:
        return (StampedFrame(index, self.stamp_of(index), as_frame(self.image(index))) for index in range(self.count))

    def image(self, index: int) -> Array:
        """Render a frame, counting from 0."""
        image = self._background.copy()
        paste(image, self._target, _place(index))
        paste(image, self._wall, _WALL)
        offset = index * 37 % 64
        return np.asarray(cv2.add(image, self._noise[offset : offset + HEIGHT]))


def true_box(index: int) -> Box | None:
    """Return the target's box on a frame, or None if less than half of it shows."""
    box = _place(index)
    visible = box.share_inside(WIDTH, HEIGHT) - box.intersection(_WALL) / box.side**2
    return box if visible >= _LEAST_VISIBLE_SHARE else None


def _place(index: int) -> Box:
    x, y, zoom = (float(np.interp(index, _PATH[:, 0], _PATH[:, column])) for column in (1, 2, 3))
    return Box.around(x, y, _TARGET_SIZE[0] * zoom, _TARGET_SIZE[1] * zoom)
