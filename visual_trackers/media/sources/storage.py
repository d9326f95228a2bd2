"""Telling bags by their file names, which needs no bag library."""

from pathlib import Path

_ROS1_ENDINGS = ('.bag', '.bag.active')
_ROS2_ENDINGS = ('.mcap', '.db3', '.mcap.zstd', '.db3.zstd')


def is_ros1(file: Path) -> bool:
    """Say whether a storage file is a ROS 1 bag."""
    return file.name.endswith(_ROS1_ENDINGS)


def storage_files(path: Path) -> list[Path]:
    """Return the files of the bag at a path, or nothing if it is not a bag."""
    if not path.is_dir():
        return [path] if path.name.endswith(_ROS1_ENDINGS + _ROS2_ENDINGS) else []
    files = {file for file in path.glob('[!.]*') if file.name.endswith(_ROS2_ENDINGS)}
    # A folder of unrelated recordings is no bag: the parts of one differ only in their numbers.
    if not (path / 'metadata.yaml').exists() and len({file.name.rpartition('_')[0] or file.name for file in files}) > 1:
        return []
    # `ros2 bag play` leaves an unpacked copy beside a compressed file.
    return [file for file in files if not (file.suffix == '.zstd' and file.with_suffix('') in files)]
