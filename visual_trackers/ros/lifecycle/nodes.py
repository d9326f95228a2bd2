"""The nodes by the names of their executables."""

from importlib import import_module
from typing import Any

from visual_trackers.core.errors import unknown_name

# Executable, which is also the module: the node's class and its settings' class.
NODES = {
    'tracker_node': ('TrackerNode', 'TrackerSettings'),
    'player_node': ('PlayerNode', 'PlayerSettings'),
    'simulator_node': ('SimulatorNode', 'SimulatorSettings'),
    'click_node': ('ClickNode', 'ClickSettings'),
    'window_node': ('WindowNode', 'ConsumerSettings'),
    'bridge_node': ('BridgeNode', 'HandoverSettings'),
    'locator_node': ('LocatorNode', 'LocatorSettings'),
    'outline_node': ('OutlineNode', 'ConsumerSettings'),
    'follower_node': ('FollowerNode', 'FollowerSettings'),
    'detector_node': ('DetectorNode', 'DetectorSettings'),
    'counter_node': ('CounterNode', 'CounterSettings'),
    'scorer_node': ('ScorerNode', 'ScorerSettings'),
}


def node_types(name: str) -> tuple[Any, Any]:
    """Return a node's class and the class of its settings."""
    if name not in NODES:
        raise unknown_name('node', name, NODES)
    module = import_module(f'visual_trackers.ros.{name}')
    return getattr(module, NODES[name][0]), getattr(module, NODES[name][1])
