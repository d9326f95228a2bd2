"""The scorer node: scores a running tracker against a recording's labels, skipped frames and all."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from visual_trackers.core.errors import InputError
from visual_trackers.core.parameters import parameter
from visual_trackers.evaluation.contenders import Recorded
from visual_trackers.evaluation.replay import Moments, Protocol, replay
from visual_trackers.evaluation.scoreboard import Scoreboard
from visual_trackers.evaluation.sequences import first_sequence
from visual_trackers.media.files import refuse_overwriting
from visual_trackers.media.messages import stamp_of
from visual_trackers.media.results import line_writer
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import OneTargetSettings, chosen_target, on_results


@dataclass(frozen=True)
class ScorerSettings(OneTargetSettings):
    """The recording that is being played, and its labels."""

    source: str = parameter('scene', 'The bag, or whatever else a player with `publish_clock` is playing.')
    topic: str = parameter('', "The bag's image topic, if it has several.")
    labels: str = parameter('', 'A label file. Empty: the one beside the source.')
    out: str = parameter('', 'Write the scores here too, as JSON.')


class ScorerNode(ManagedNode[ScorerSettings]):
    """Logs the scores when it is deactivated or ended."""

    def __init__(self, node_name: str = 'scorer', **node_options: Any) -> None:
        super().__init__(node_name, {'': ScorerSettings}, **node_options)

    def configure(self) -> None:
        """Read the labels, and find each one's stamp."""
        settings = self.settings
        sequence = first_sequence(settings.source, settings.labels or None, settings.topic or None)
        self._sequence = replace(sequence, labels=sequence.stamped_labels())
        self._out = Path(settings.out).expanduser() if settings.out else None
        refuse_overwriting([self._out], [Path(settings.source), Path(sequence.labels.origin)])

    def activate(self) -> None:
        """Gather results."""
        self._results: dict[int, Any] = {}
        self.on_release(self._score)
        on_results(self, self._gather)

    def _gather(self, results: list[Any]) -> None:
        if result := chosen_target(results, self.settings):
            self._results[stamp_of(result.header.stamp)] = result

    def _score(self) -> None:
        if not self._results:
            raise InputError(f'there is nothing to score: no result came from {self.settings.attach_to}')
        contenders = [Recorded(self.settings.attach_to, self._results)]
        outcome = replay(self._sequence, contenders, Protocol(), Moments(self._sequence.labels.keys.tolist()))
        board = Scoreboard(contenders, Protocol(), 0.5, [outcome], [])
        scores = ', '.join(f'{heading} {cell}' for heading, cell in zip(*board.table([outcome])))
        self.get_logger().info(f'{len(self._results)} results: {scores}')
        if self._out:
            with line_writer(self._out) as write:
                write(board.to_json())


def main() -> int:
    """Run the node."""
    return run_nodes(ScorerNode)
