"""The scorer node: scores a running tracker against a recording's labels, skipped frames and all."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from visual_trackers.core.errors import FileError, InputError
from visual_trackers.core.parameters import parameter
from visual_trackers.evaluation.contenders import Recorded
from visual_trackers.evaluation.replay import Moments, Protocol, replay
from visual_trackers.evaluation.scoreboard import SCORES, Scoreboard
from visual_trackers.evaluation.sequences import first_sequence
from visual_trackers.media.messages import stamp_of
from visual_trackers.media.outputs.files import check_outputs, write_file
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.choice import Choice, OneTargetSettings
from visual_trackers.ros.topics.consumer import Results, TargetRequests

_ROUNDING = 10  # Nanoseconds.


@dataclass(frozen=True)
class ScorerSettings(OneTargetSettings):
    """The recording that is being played, and its labels."""

    source: str = parameter('scene', 'The bag, or whatever else a player with `publish_clock` is playing.')
    topic: str = parameter('', "The bag's image topic, if it has several.")
    labels: str = parameter('', 'A label file. Empty: the one beside the source.')
    out: str = parameter('', 'Write the scores here too, as JSON.')
    player: str = parameter(
        '', 'A player node with `pause_at` 1, to be led to the first label, where the tracker is given its box.'
    )


class ScorerNode(ManagedNode[ScorerSettings]):
    """Logs the scores when it is deactivated or ended."""

    def __init__(self, node_name: str = 'scorer', **node_options: Any) -> None:
        super().__init__(node_name, {'': ScorerSettings}, **node_options)

    def configure(self) -> None:
        """Read the labels, and the stamp of every frame."""
        settings = self.settings
        sequence = first_sequence(settings.source, settings.labels or None, settings.topic or None)
        source, labels = sequence.open(), sequence.labels
        frames = [
            (stamped[:2], None if row is None else labels.box(row)) for stamped, row in sequence.labelled_frames(source)
        ]
        self._moments = Moments((moment for moment, _ in frames), source.rate)
        if not (first := next(((*moment, box) for moment, box in frames if box), None)):
            raise FileError(f'{labels.origin} shows the target on no frame')
        position, self._first_stamp, self._first_box = first
        # The player plays the whole folder, of which the labels may cover a part.
        skipped = (sequence.pictures or (1,))[0] - 1
        self._first_number, self._skipped = skipped + position + 1, source.stamp_of(skipped)
        self._sequence = sequence
        self._out = Path(settings.out).expanduser() if settings.out else None
        check_outputs([(self._out, SCORES)], [settings.source, labels.origin])

    def activate(self) -> None:
        """Gather results."""
        self._results: dict[int, Any] = {}
        self._choice = Choice(self)
        self._requests = TargetRequests(self)
        self._answer: Any = None
        self._pause_at = 1
        if self.settings.player:
            self._player = self.own_client(SetParameters, f'{self.settings.player}/set_parameters')
        self.on_release(self._score)
        Results(self, self._gather)

    def _gather(self, results: Any) -> None:
        stamp = stamp_of(results.header.stamp) - self._skipped
        if result := self._choice.pick(results):
            self._results.setdefault(stamp, result)
        if self.settings.player and self._pause_at and self._player.service_is_ready():
            self._lead(stamp, bool(result))

    def _lead(self, stamp: int, started: bool) -> None:
        """Take the next step: on to the first label, give the tracker its box there, and play on."""
        pause_at = 0 if started else self._first_number
        if pause_at != self._pause_at:
            self._pause_at = pause_at
            change = Parameter('pause_at', value=pause_at).to_parameter_msg()
            self._player.call_async(SetParameters.Request(parameters=[change]))
        elif abs(stamp - self._first_stamp) < _ROUNDING and not self._answer:
            self._answer = self._requests.start(self._first_box)
        elif self._answer and self._answer.done():
            self.finished = not self._answer.result().success

    def _score(self) -> None:
        if not self._results:
            raise InputError(f'there is nothing to score: no result came from {self.settings.attach_to}')
        contenders = [Recorded(self.settings.attach_to, self._results)]
        (outcome,) = replay([self._sequence], contenders, Protocol(), self._moments)
        if outcome.error:
            raise InputError(outcome.error)
        board = Scoreboard(contenders, Protocol(), 0.5, [outcome], [])
        scores = ', '.join(f'{heading} {cell}' for heading, cell in zip(*board.table([outcome])))
        self.get_logger().info(f'{len(self._results)} results: {scores}')
        if self._out:
            write_file(self._out, SCORES, board.to_json())


def main() -> int:
    """Run the node."""
    return run_nodes(ScorerNode)
