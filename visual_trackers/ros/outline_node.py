"""The outline node: boxes as an `ImageMarker`, which Foxglove draws over the camera's own image."""

from typing import Any

from visualization_msgs.msg import ImageMarker

from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import ConsumerSettings, Results
from visual_trackers.ros.topics.markers import image_marker


class OutlineNode(ManagedNode[ConsumerSettings]):
    """Costs far less bandwidth than the annotated image."""

    def __init__(self, node_name: str = 'outlines', **node_options: Any) -> None:
        super().__init__(node_name, {'': ConsumerSettings}, **node_options)

    def activate(self) -> None:
        """Turn each image's results into a marker."""
        self._markers = self.own_publisher(ImageMarker, '~/image_marker')
        self._drawn = False
        Results(self, self._outline)

    def _outline(self, results: Any) -> None:
        if results.objects or self._drawn:
            self._markers.publish(image_marker(results))
        self._drawn = bool(results.objects)


def main() -> int:
    """Run the node."""
    return run_nodes(OutlineNode)
