"""What the launch files share: common arguments, and nodes that honour them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from visual_trackers.core.errors import FileError, ParameterError
from visual_trackers.core.parameters import Parameter
from visual_trackers.ros.launching import LAUNCHED_VARIABLE, view_frame
from visual_trackers.ros.launching.transport import image_transport_environment, shared_file

_COMMON = {
    'namespace': ('', 'The namespace of the nodes.'),
    'params_file': ('', 'A ROS parameter file. Launch arguments that are given override it.'),
    'use_sim_time': ('', 'true: take the time from /clock.'),
    'autostart': ('', 'false: leave the transitions to a lifecycle manager.'),
}
_SWITCHES = ('autostart', 'compressed', 'loop', 'on_ground', 'rectified', 'tilt', 'use_sim_time')
_NUMBERS = ('camera_height', 'distance', 'min_score', 'object_height', 'speed')
TRACKER_ARGUMENTS = {
    'tracker': ('', "The tracking method. Empty: the parameter file's, or else the default."),
    'topic': ('image', 'The image topic, without /compressed.'),
    'compressed': ('', 'true: listen on TOPIC/compressed.'),
    'name': ('tracker', "The tracker node's name."),
    'initial_box': ('', 'X,Y,W,H of a target on the first image.'),
    'initial_target': ('', 'A saved target to search for from the start.'),
    'initial_rule': ('', 'nearest, largest or central: choose the first target by this rule.'),
    'depth': ('depth', 'A depth topic that is aligned with the images.'),
}


class Given:
    """The values of a launch file's arguments."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> str:
        return self._values[name]

    def switch(self, name: str) -> bool:
        """Return an argument that is true or false."""
        if self[name].lower() not in ('', 'true', 'false'):
            raise ParameterError(f'{name} must be true or false, not {self[name]!r}')
        return self[name].lower() == 'true'

    def parameters(self, *names: str) -> dict[str, Any]:
        """Return those of these arguments that are not empty, as node parameters."""
        return {name: self._typed(name) for name in names if self[name]}

    def tracker(self, more_parameters: Mapping[str, Any] | None = None) -> Node:
        """Describe the tracker node of TRACKER_ARGUMENTS."""
        parameters = self.parameters('tracker', 'compressed', 'initial_box', 'initial_target', 'initial_rule')
        return self.node(
            'tracker_node', self['name'], {**parameters, **(more_parameters or {})}, {'depth': self['depth']}
        )

    def attached(
        self, executable: str, name: str, *arguments: str, fixed: Mapping[str, Any] | None = None, **remappings: str
    ) -> Node:
        """Describe a node that works with that tracker node, and takes these arguments as parameters."""
        parameters = {'attach_to': self['name'], **self.parameters(*arguments), **(fixed or {})}
        return self.node(executable, self.companion_name(name), parameters, remappings)

    def companion_name(self, role: str) -> str:
        """Name a tracker's companion after it, as in front_locator, so that two trackers can share a namespace."""
        return role if self['name'] == TRACKER_ARGUMENTS['name'][0] else f'{self["name"]}_{role}'

    def rviz(self, parameters: Mapping[str, Any] | None = None) -> Node:
        """Describe rviz2 with this package's layout."""
        locator = self.companion_name('locator')
        frame = self['fixed_frame'] or self['target_frame'] or view_frame(locator)
        return Node(
            package='rviz2',
            executable='rviz2',
            namespace=self['namespace'] or None,
            arguments=['-d', str(shared_file('resource/tracker.rviz')), '-f', frame],
            parameters=[{**self.parameters('use_sim_time'), **(parameters or {})}],
            remappings=[
                ('tracker/image_annotated', f'{self["name"]}/image_annotated'),
                ('locator/markers', f'{locator}/markers'),
            ],
            additional_env=image_transport_environment(),
        )

    def node(
        self,
        executable: str,
        name: str | None,
        parameters: Mapping[str, Any],
        remappings: Mapping[str, str] | None = None,
        required: bool = False,
    ) -> Node:
        """Describe one of this package's nodes. The launch ends when a `required` one does."""
        files = [Path(self['params_file']).expanduser()] if self['params_file'] else []
        if files and not files[0].is_file():
            raise FileError(f'params_file {files[0]} does not exist')
        values = {**self.parameters('use_sim_time', 'autostart'), **parameters}
        # Without a stated type, launch would read text such as a file's name as YAML.
        typed = {key: ParameterValue(value, value_type=type(value)) for key, value in values.items()}
        return Node(
            package='visual_trackers',
            executable=executable,
            name=name,
            namespace=self['namespace'] or None,
            parameters=[*files, typed],
            remappings=list({'image': self['topic'], **(remappings or {})}.items()),
            output='screen',
            additional_env={**image_transport_environment(), LAUNCHED_VARIABLE: '1'},
            on_exit=[Shutdown()] if required else None,
        )

    def _typed(self, name: str) -> Any:
        if name in _NUMBERS or name == 'seed':
            return Parameter(0.0 if name in _NUMBERS else 0, '').parsed(name, self[name])
        return self.switch(name) if name in _SWITCHES or (name == 'stamped' and self[name] != 'auto') else self[name]


class LaunchFile:
    """A launch file's own arguments, as name=(default, description)."""

    def __init__(self, **arguments: tuple[str, str]) -> None:
        self._arguments = {**arguments, **_COMMON}

    def describe(self, actions: Callable[[Given], list[Any]]) -> LaunchDescription:
        """Declare the arguments, and add the actions that follow from their values."""

        def resolve(context: Any) -> list[Any]:
            values = {name: context.launch_configurations[name] for name in self._arguments}
            # A parent's `namespace` argument reaches us too, and the parent may have pushed it already.
            if f'/{values["namespace"].strip("/")}/' in f'{context.launch_configurations.get("ros_namespace", "")}/':
                values['namespace'] = ''
            return actions(Given(values))

        declarations = [
            DeclareLaunchArgument(name, default_value=default, description=description)
            for name, (default, description) in self._arguments.items()
        ]
        return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=resolve)])])
