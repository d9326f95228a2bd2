"""The Fast DDS profile that carries large images quickly."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

PROFILE_VARIABLES = ('FASTRTPS_DEFAULT_PROFILES_FILE', 'FASTDDS_DEFAULT_PROFILES_FILE')


def shared_file(name: str) -> Path:
    """Return the path of one of this package's installed files, such as config/kcf.yaml."""
    return Path(get_package_share_directory('visual_trackers'), name)


def image_transport_environment() -> dict[str, str]:
    """Return the variable that applies the profile, or nothing if the user has chosen their own transport."""
    # Humble's ROS_LOCALHOST_ONLY confines only its own UDP transport, so the profile's would reach the network.
    chosen = (
        any(map(os.environ.get, (*PROFILE_VARIABLES, 'FASTDDS_BUILTIN_TRANSPORTS')))
        or Path('DEFAULT_FASTRTPS_PROFILES.xml').exists()
    )
    if chosen or os.environ.get('ROS_LOCALHOST_ONLY') == '1':
        return {}
    # Fast DDS 3 renamed the variable, and reports errors if both are set.
    renamed = os.environ.get('ROS_DISTRO') not in ('humble', 'iron', 'jazzy')
    return {PROFILE_VARIABLES[renamed]: str(shared_file('config/fastdds_images.xml'))}
