"""The yardstick of the latency benchmark: a default rclpy node that only echoes each image's header."""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header


def main() -> None:
    """Run the node."""
    rclpy.init()
    node = Node('echo')
    publisher = node.create_publisher(Header, '~/header', 10)
    node.create_subscription(Image, 'image', lambda message: publisher.publish(message.header), 10)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
