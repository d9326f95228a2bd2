"""The time from publishing an image to receiving its result, across processes on this machine."""

from __future__ import annotations

import json
import os
import subprocess
from typing import NamedTuple

from visual_trackers.core.errors import InputError
from visual_trackers.ros.harness.camera_probe import LOAD_VARIABLE
from visual_trackers.ros.harness.local import confine_to_localhost, node_process
from visual_trackers.ros.launching.transport import (
    ALLOCATOR_ENVIRONMENT,
    PROFILE_VARIABLES,
    image_transport_environment,
)


class Load(NamedTuple):
    """The images of one measurement. With no targets, they go to a default node that does nothing."""

    width: int
    height: int
    targets: int
    rate: float
    frames: int


def delays(load: Load, method: str, tuned_camera: bool) -> list[float]:
    """Return the seconds that each answered frame took. A tuned camera has the image profile and allocator settings."""
    confine_to_localhost()
    plain = {
        name: value for name, value in os.environ.items() if name not in (*PROFILE_VARIABLES, *ALLOCATOR_ENVIRONMENT)
    }
    profiled = {**os.environ, **image_transport_environment()}
    camera = {
        **(profiled | ALLOCATOR_ENVIRONMENT if tuned_camera else plain),
        LOAD_VARIABLE: json.dumps(load._asdict()),
    }
    limit = 180 + 2 * load.frames / load.rate
    module, parameters, environment = (
        ('tracker_node', {'tracker': method}, profiled) if load.targets else ('harness.echo_probe', {}, plain)
    )
    with (
        node_process(module, parameters, limit, env=environment, stderr=subprocess.DEVNULL),
        node_process('harness.camera_probe', {}, limit, env=camera, stdout=subprocess.PIPE) as probe,
    ):
        printed = probe.communicate()[0]
    if probe.returncode:
        raise InputError(f'the measurement failed: is {module} able to start?')
    return list(json.loads(printed.splitlines()[-1]))
