"""Folders of pictures as frames."""

from collections.abc import Iterator
from pathlib import Path

from visual_trackers.core.errors import FileError, ImageError
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.outputs.files import natural_order
from visual_trackers.media.sources.source import Source, StampedFrame

_SUFFIXES = ('.jpg', '.jpeg', '.png', '.bmp', '.pgm', '.ppm', '.tif', '.tiff', '.webp')
# Where OTB and LaSOT, VOT, and MOT keep a sequence's pictures.
_SUBFOLDERS = ('img', 'color', 'img1', '.')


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
                frame = decoder.decode_file(path.read_bytes())
            except ImageError as error:
                raise FileError(f'{path}: {error}') from None
            yield StampedFrame(self.stamp_of(index), frame)
