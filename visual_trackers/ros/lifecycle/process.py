"""Running nodes as a process."""

import ctypes
import os
import platform
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rclpy
import rclpy.logging
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from visual_trackers.core.errors import FileError
from visual_trackers.media.outputs.files import prepare_folder
from visual_trackers.ros.launching import LAUNCHED_VARIABLE
from visual_trackers.ros.lifecycle.managed import ManagedNode

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LAST_SPINS = 5
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def tune_allocator() -> None:
    """Make glibc reuse image-sized blocks. Mapping each afresh costs more than tracking does."""
    if platform.libc_ver()[0] == 'glibc':
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)


def log_arguments() -> list[str]:
    """Return the ROS arguments that keep the log to the console and /rosout, if its folder cannot be written."""
    try:
        prepare_folder(Path(rclpy.logging.get_logging_directory()))
    except (FileError, RuntimeError):
        return ['--ros-args', '--disable-external-lib-logs']
    return []


def run_nodes(*factories: Callable[[], ManagedNode[Any]]) -> int:
    """Spin nodes on one executor until a signal ends them or one finishes. Return the exit status."""
    tune_allocator()
    stopping = spinning = False
    # `ros2 launch` leaves its nodes running when it is hung up or killed, and a follower would drive on.
    launcher = os.getppid() if os.environ.get(LAUNCHED_VARIABLE) else None

    def stop(*_: Any) -> None:
        nonlocal stopping
        interrupt, stopping = not (stopping or spinning), True
        if interrupt:
            raise KeyboardInterrupt  # Compiling may go on for a while yet.

    with ExitStack() as stack:
        try:
            for number in _ENDING_SIGNALS:
                if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup is a user's choice.
                    signal.signal(number, stop)
            # The matrices are small, and idle BLAS threads spin on cores that the robot needs.
            stack.enter_context(threadpool_limits(1))
            rclpy.init(args=sys.argv + log_arguments(), signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(rclpy.try_shutdown)
            executor = SingleThreadedExecutor()
            nodes = []
            for factory in factories:
                nodes.append(node := factory())
                stack.callback(node.destroy_node)
                executor.add_node(node)
                if not node.start():
                    return 1
            spinning = True
        except KeyboardInterrupt:
            return 0
        while not stopping and not any(node.finished for node in nodes) and launcher in (None, os.getppid()):
            executor.spin_once(timeout_sec=0.2)
        for node in reversed(nodes):
            node.end()
        # A goal's result reaches its planner through tasks of the executor.
        for _ in range(_LAST_SPINS):
            executor.spin_once(timeout_sec=0.01)
    return 0
