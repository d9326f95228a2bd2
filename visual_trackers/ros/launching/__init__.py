"""What the launch files share. It runs in the launch process, whose Python may lack our pip packages."""

# Set for the nodes that a launch file starts, which then end with it.
LAUNCHED_VARIABLE = 'VISUAL_TRACKERS_LAUNCHED'


def view_frame(locator_name: str) -> str:
    """Name the upright frame that a locator hangs on the camera's, for rviz2."""
    return f'{locator_name}_view'
