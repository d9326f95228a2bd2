"""Labelling frames in a window: one target, or every object."""

from abc import ABC, abstractmethod

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.media.outputs.results import LABELS_HEADER, class_name, label_row, mot_row
from visual_trackers.media.sources.source import StampedFrame
from visual_trackers.viz.overlay import canvas, draw_detections
from visual_trackers.viz.selection import ESCAPE, BoxWindow

_NEXT = (' ', '\r', '\n')


class Labeller(ABC):
    """Gathers the rows of a label file, frame by frame, until the user has `ended`."""

    header: tuple[str, ...] = ()

    def __init__(self, window: BoxWindow) -> None:
        self.ended = False
        self.rows: list[str] = []
        self._window = window

    @property
    def text(self) -> str:
        """The file so far."""
        return ''.join(f'{line}\n' for line in (*self.header, *self.rows))

    @abstractmethod
    def label(self, stamped: StampedFrame) -> None:
        """Show a frame until the user moves on."""

    def _show(self, stamped: StampedFrame, objects: list[Detection], hint: str) -> tuple[Box | None, str]:
        draw_detections(image := canvas(stamped.frame), objects, scores=False)
        box, key = self._window.show(image, f'Frame {stamped.position + 1}: {hint}, U undo, Space next, Esc end')
        self.ended = key == ESCAPE
        if key.lower() == 'u':
            del objects[-1:]
        return box, key.lower()


class TargetLabeller(Labeller):
    """One box a frame, or a mark that the target is absent. A frame with neither stays unlabelled."""

    header = (LABELS_HEADER,)

    def label(self, stamped: StampedFrame) -> None:
        """Show a frame until the user moves on."""
        drawn: list[Detection] = []
        key = ''
        while key not in (*_NEXT, 'a', ESCAPE):
            box, key = self._show(stamped, drawn, 'drag round the target. A absent')
            drawn = [Detection(box, 1.0, 'target')] if box else drawn
        if drawn or key == 'a':
            self.rows.append(label_row(stamped, None if key == 'a' else drawn[0].box))


class ObjectLabeller(Labeller):
    """Every object with its class, as MOT rows."""

    _class = class_name(1)

    def label(self, stamped: StampedFrame) -> None:
        """Show a frame until the user moves on."""
        drawn: list[Detection] = []
        key = ''
        while key not in (*_NEXT, ESCAPE):
            box, key = self._show(stamped, drawn, f'drag round every {self._class}. 1-9 class')
            drawn += [Detection(box, 1.0, self._class)] if box else []
            self._class = class_name(int(key)) if key.isdecimal() else self._class
        self.rows += [mot_row(stamped.position, one, is_label=True) for one in drawn]
