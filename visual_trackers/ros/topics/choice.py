"""Which target a consumer acts on. It stays with that one until a person or a planner chooses another."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from visual_trackers.core.estimate import State
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.consumer import ConsumerSettings
from visual_trackers.ros.topics.health import Health


@dataclass(frozen=True)
class OneTargetSettings(ConsumerSettings):
    """Which of the tracker's targets to work with."""

    target_id: int = parameter(0, 'The target to act on. 0: the one that was chosen last.', (0, 2**32 - 1), live=True)


class Choice:
    """Picks a node's target from each image's results. `key` tells targets apart, also across restarts."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self.key = (0, 0)
        self._node = node

    def pick(self, results: Any) -> Any:
        """Return the target's result, or None if the tracker has no such target."""
        wanted = self._node.settings.target_id or results.chosen_id
        # After a restart the same number names another object, unless somebody has chosen it anew.
        outdated = self.key[1] == wanted and self.key[0] != results.run and wanted != results.chosen_id
        result = None if outdated else next((one for one in results.objects if one.id == wanted), None)
        if result:
            self.key = (results.run, wanted)
        return result

    def pick_held(self, results: Any, health: Health) -> Any:
        """Return the target's result if its box can be acted on. Otherwise tell `health` why not."""
        result, wanted = self.pick(results), self._node.settings.target_id or results.chosen_id
        if not result:
            missing = f'target {wanted} is gone: choose another, or set `target_id`'
            health.waiting(missing if wanted else 'no target has been chosen')
        elif result.state == State.LOST:
            health.waiting(f'target {result.id} is lost')
        elif not has_usable_box(result):
            health.failing(f'the box of target {result.id} is not usable: {box_of(result.box)}')
        else:
            return result
        return None


def has_usable_box(result: Any) -> bool:
    """Say whether a result is held, with a finite box on an image of some size."""
    box = box_of(result.box)
    sized = all(map(math.isfinite, box)) and min(box.width, box.height, result.image_width, result.image_height) > 0
    return sized and result.state in (State.UNCERTAIN, State.TRACKING)
