"""The Fast DDS profile that carries large images quickly."""

import os
import shutil
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

PROFILE_VARIABLES = ('FASTRTPS_DEFAULT_PROFILES_FILE', 'FASTDDS_DEFAULT_PROFILES_FILE')
# What Fast DDS 2 and 3 read from the working directory.
_PROFILE_FILES = ('DEFAULT_FASTRTPS_PROFILES.xml', 'DEFAULT_FASTDDS_PROFILES.xml')
# The profile's 64 MB for each node of the largest launch. A container has 64 MB in all, unless told otherwise.
_SHARED_MEMORY_NEEDED = 10 * 64 * 2**20
# What `tune_allocator` does in our nodes, for a camera that is somebody else's.
ALLOCATOR_ENVIRONMENT = {'MALLOC_MMAP_THRESHOLD_': str(32 * 2**20), 'MALLOC_TRIM_THRESHOLD_': str(256 * 2**20)}


def shared_file(name: str) -> Path:
    """Return the path of one of this package's installed files, such as config/kcf.yaml."""
    return Path(get_package_share_directory('visual_trackers'), name)


def image_transport_environment() -> dict[str, str]:
    """Return the variable that applies the profile. Return nothing if the user has their own, or it would not fit."""
    chosen = any(map(os.environ.get, (*PROFILE_VARIABLES, 'FASTDDS_BUILTIN_TRANSPORTS')))
    if chosen or any(Path(name).exists() for name in _PROFILE_FILES):
        return {}
    if not Path('/dev/shm').is_dir() or shutil.disk_usage('/dev/shm').free < _SHARED_MEMORY_NEEDED:
        return {}
    # Fast DDS 3 renamed the variable and a tag, and reports errors at the old names.
    renamed = os.environ.get('ROS_DISTRO') not in ('humble', 'iron', 'jazzy')
    return {PROFILE_VARIABLES[renamed]: str(shared_file(f'config/fastdds{2 + renamed}_images.xml'))}
