"""From what a user typed to a source of frames."""

import re
from pathlib import Path

from visual_trackers.core.errors import FileError
from visual_trackers.media.sources.pictures import PictureSource, find_pictures
from visual_trackers.media.sources.scene import Scene
from visual_trackers.media.sources.source import Source
from visual_trackers.media.sources.storage import storage_files
from visual_trackers.media.sources.webcam import Webcam

SCENE = 'scene'
_VIDEO_SUFFIXES = ('.mp4', '.avi', '.mkv', '.mov', '.mpg', '.mpeg', '.webm', '.m4v')


def open_source(name: str | Path, topic: str | None = None) -> Source:
    """Open a video, a picture folder, a bag, a webcam (`/dev/video0` or `0`), or the built-in `scene`."""
    path = Path(name).expanduser()
    if path.is_dir() and not (storage_files(path) or find_pictures(path)) and len(inner := find_recordings(path)) == 1:
        path = inner[0]
    if path.exists() and storage_files(path):
        from visual_trackers.media.sources.bag_source import BagSource  # rosbags is slow to import.

        return BagSource(path, topic)
    if topic and path.exists():
        raise FileError(f'{name} is not a bag, so it has no topic {topic}')
    if name == SCENE:
        return Scene()
    if (webcam := re.fullmatch(r'(?:/dev/video)?([0-9]{1,3})', str(name))) and not (path.is_file() or path.is_dir()):
        return Webcam(int(webcam[1]))
    if not path.exists():
        raise FileError(f'{name} does not exist')
    if not path.is_dir():
        from visual_trackers.media.sources.video import VideoSource  # A launch process may lack PyAV.

        return VideoSource(path)
    if pictures := find_pictures(path):
        return PictureSource(pictures)
    raise FileError(f'{name} holds no pictures, and {len(find_recordings(path))} videos or bags; name the one to use')


def is_recording(path: Path) -> bool:
    """Say whether a path is a video or a bag, by names alone."""
    return path.suffix.lower() in _VIDEO_SUFFIXES or bool(storage_files(path))


def find_recordings(folder: Path) -> list[Path]:
    """Return the videos and bags directly inside a folder."""
    return list(filter(is_recording, sorted(folder.glob('[!.]*'))))
