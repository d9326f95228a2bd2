"""Nodes as child processes on this machine alone, for the demo, the benchmarks and the tests."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from visual_trackers.ros.launching.transport import image_transport_environment
from visual_trackers.ros.lifecycle.process import log_arguments

START_UP_LIMIT = 300.0  # Seconds, with time to compile.


def confine_to_localhost() -> None:
    """Keep this process and its children on loopback, in a ROS domain that others are unlikely to use."""
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE='LOCALHOST', ROS_DOMAIN_ID=str(20 + os.getpid() % 80))
    os.environ.pop('ROS_STATIC_PEERS', None)
    os.environ.pop('ROS_DISCOVERY_SERVER', None)
    if os.environ.get('ROS_DISTRO') == 'humble':
        os.environ['ROS_LOCALHOST_ONLY'] = '1'


@contextmanager
def node_process(
    module: str,
    parameters: Mapping[str, Any],
    time_limit: float,
    remappings: Sequence[str] = (),
    prefix: Sequence[str] = (),
    **popen_options: Any,
) -> Iterator[subprocess.Popen[Any]]:
    """Run the `main` of a module under `ros` until the block ends, and never beyond the time limit."""
    program = (
        f'import signal, sys; del sys.path[0]; signal.alarm({round(time_limit)}); '
        f'from visual_trackers.ros.{module} import main; sys.exit(main())'
    )
    popen_options.setdefault('env', {**os.environ, **image_transport_environment()})
    command = [*prefix, sys.executable, '-c', program, '--ros-args']
    for name, value in parameters.items():
        command += ['-p', f'{name}:={json.dumps(value, ensure_ascii=False)}']
    for remapping in remappings:
        command += ['-r', remapping]
    process = subprocess.Popen(command, **popen_options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Client:
    """A node in a context of its own that waits for things, spinning meanwhile."""

    def __init__(self, name: str, namespace: str = '') -> None:
        self.context = rclpy.Context()
        self.context.init(args=log_arguments())
        self.node = Node(name, namespace=namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self._clients: dict[str, Any] = {}

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self.executor.get_nodes():
            node.destroy_node()
        self.executor.shutdown()
        self.context.try_shutdown()

    def wait(self, condition: Callable[[], Any], seconds: float) -> bool:
        """Spin until the condition holds or the time is up, and say whether it holds."""
        deadline = time.monotonic() + seconds
        while not condition():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self.executor.spin_once(timeout_sec=min(left, 0.05))
        return True

    def call(self, service_type: Any, name: str, seconds: float = 30, **fields: Any) -> Any:
        """Call a service, and return its response."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        if self.wait(self._clients[name].service_is_ready, seconds):
            future = self._clients[name].call_async(service_type.Request(**fields))
            if self.wait(future.done, seconds):
                return future.result()
        raise TimeoutError(f'{name} did not answer within {seconds:g} s')

    def collect(self, message_type: Any, topic: str, qos: Any = 500) -> list[Any]:
        """Return a list that grows with each message on a topic."""
        messages: list[Any] = []
        self.node.create_subscription(message_type, topic, lambda message: messages.append(message), qos)
        return messages
