"""Folders of pictures as frames."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageOps

from visual_trackers.core.errors import FileError, ImageError
from visual_trackers.core.frame import Array
from visual_trackers.media.compression import decompress, open_picture
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.sources.ordering import natural_order
from visual_trackers.media.sources.source import Source, StampedFrame

_SUFFIXES = ('.jpg', '.jpeg', '.png', '.bmp', '.pgm', '.ppm', '.tif', '.tiff', '.webp')
# Where OTB and LaSOT, VOT, and MOT keep a sequence's pictures.
_SUBFOLDERS = ('img', 'color', 'img1', '.')
_ORIENTATION = 0x0112


def find_pictures(folder: Path) -> list[Path]:
    """Return a sequence's pictures in natural order, or nothing if the folder has none."""
    for place in (folder / name for name in _SUBFOLDERS):
        found = [path for path in place.glob('[!.]*') if path.suffix.lower() in _SUFFIXES]
        if found:
            return natural_order(found)
    return []


class PictureSource(Source):
    """Picture files, one a frame."""

    def __init__(self, paths: list[Path]) -> None:
        self.paths = paths
        self.count = len(paths)

    def __iter__(self) -> Iterator[StampedFrame]:
        decoder = ImageDecoder()
        for index, path in enumerate(self.paths):
            try:
                frame = decoder.frame_of(_as_shown(path.read_bytes()))
            except ImageError as error:
                raise FileError(f'{path}: {error}') from None
            yield StampedFrame(index, self.stamp_of(index), frame)


def _as_shown(data: bytes) -> Array:
    """Return a picture's grey or BGR pixels, with the orientation, palette and colour model that its file names."""
    with open_picture(data) as file:
        picture: Any = file
        # Pillow would cut 16-bit colour down to its upper byte.
        if picture.mode.startswith('RGB') and ';16' in str(picture.tile):
            return decompress(data, oriented=True)
        if picture.getexif().get(_ORIENTATION, 1) != 1:
            picture = ImageOps.exif_transpose(picture) or picture
        if picture.mode.startswith('I'):
            return np.asarray(picture).clip(0, 65535).astype(np.uint16)[:, :, None]
        if picture.mode == 'F':
            raise ImageError('its pixels are floating-point numbers: convert them to 8 or 16 bits')
        if picture.mode in ('1', 'L', 'LA'):
            return np.asarray(picture.convert('L'))[:, :, None]
        colour = picture if picture.mode == 'RGB' else picture.convert('RGBA').convert('RGB')
        return np.frombuffer(colour.tobytes('raw', 'BGR'), np.uint8).reshape(colour.height, colour.width, 3)
