"""The simulator node: a robot with an RGB-D camera among walking people, on simulated time."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import PointStamped, Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from visual_trackers.core.parameters import parameter
from visual_trackers.media.sources.source import NANOSECONDS
from visual_trackers.robot.steering import Command
from visual_trackers.ros.lifecycle.managed import ManagedNode, ManagedSettings
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.conversion import image_message, time_message
from visual_trackers.ros.topics.transforms import Broadcaster
from visual_trackers.simulation.model import PERSON_HEIGHT
from visual_trackers.simulation.setup import CAMERA_HEIGHT, RATE
from visual_trackers.simulation.world import World

_FIXED, _BASE, _OPTICAL = 'odom', 'base_link', 'camera_optical'
_OPTICAL_TURN = (-0.5, 0.5, -0.5, 0.5)
_COMMAND_TIMEOUT = NANOSECONDS // 2


@dataclass(frozen=True)
class SimulatorSettings(ManagedSettings):
    """Which room, and how it is seen."""

    seed: int = parameter(0, 'Chooses the room, the clothes and the walks.', (0, 2**31 - 1))
    twin: bool = parameter(False, "One of the others wears exactly the target's clothes.")
    with_depth: bool = parameter(True, 'Publish `depth`.', live=True)
    speed: float = parameter(1.0, 'The most simulated seconds in a real one.', (0.01, 10))


class SimulatorNode(ManagedNode[SimulatorSettings]):
    """People wait for the first `cmd_vel`, and then walk for a minute."""

    def __init__(self, node_name: str = 'simulator', **node_options: Any) -> None:
        super().__init__(node_name, {'': SimulatorSettings}, **node_options)

    def configure(self) -> None:
        """Build the room, and create the outputs."""
        self._world = World(self.settings.seed, twin=self.settings.twin)
        self.on_release(self._world.close)
        self._stamp, self._commanded_at, self._command = NANOSECONDS, 0, Command()
        self._ticks, self._odometry = self.own_publisher(Clock, '/clock'), self.own_publisher(Odometry, 'odom')
        self._images, self._depths, self._above = (
            self.own_publisher(Image, one, 2) for one in ('image', 'depth', '~/above')
        )
        self._infos, self._truths = (
            self.own_publisher(CameraInfo, 'camera_info'),
            self.own_publisher(PointStamped, '~/person'),
        )
        self._base = Broadcaster(self, _BASE)
        Broadcaster(self, _OPTICAL, static=True).send(Header(frame_id=_BASE), (0, 0, CAMERA_HEIGHT), _OPTICAL_TURN)

    def activate(self) -> None:
        """Let time run."""
        self.own_subscription(Twist, 'cmd_vel', self._obey, 1)
        self.own_timer(1 / RATE / self.settings.speed, self._step)

    def _obey(self, twist: Any) -> None:
        speeds = (twist.linear.x, 0.0, twist.angular.z)
        self._command, self._commanded_at = (
            Command(*speeds) if all(map(math.isfinite, speeds)) else Command(),
            self._stamp,
        )

    def _step(self) -> None:
        world, fresh = self._world, self._stamp - self._commanded_at < _COMMAND_TIMEOUT
        world.step(1 / RATE, self._command if fresh else Command(), walking=self._commanded_at > 0)
        self._stamp += NANOSECONDS // RATE
        fixed, optical = (Header(stamp=time_message(self._stamp), frame_id=frame) for frame in (_FIXED, _OPTICAL))
        image, depth = world.see()
        self._ticks.publish(Clock(clock=fixed.stamp))
        self._publish_places(fixed)
        lens = {name: getattr(world.calibration, name) for name in ('width', 'height', 'distortion_model', *'dkrp')}
        self._infos.publish(CameraInfo(header=optical, **lens))
        if self.settings.with_depth:
            self._depths.publish(image_message(depth, optical))
        self._images.publish(image_message(image, optical))
        if self._above.get_subscription_count():
            self._above.publish(image_message(world.from_above(), fixed))

    def _publish_places(self, header: Any) -> None:
        world, odometry, person = (
            self._world,
            Odometry(header=header, child_frame_id=_BASE),
            PointStamped(header=header),
        )
        pose, twist, heading = odometry.pose.pose, odometry.twist.twist, world.robot.item(2)
        pose.position.x, pose.position.y = world.robot[:2].tolist()
        pose.orientation.z, pose.orientation.w = turn = math.sin(heading / 2), math.cos(heading / 2)
        twist.linear.x, twist.angular.z = world.speeds.tolist()
        (person.point.x, person.point.y), person.point.z = world.people[0].tolist(), PERSON_HEIGHT / 2
        self._base.send(header, (*world.robot[:2], 0), (0, 0, *turn))
        self._odometry.publish(odometry)
        self._truths.publish(person)


def main() -> int:
    """Run the node."""
    return run_nodes(SimulatorNode)
