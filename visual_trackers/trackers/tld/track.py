"""TLD's frame loop: flow and detector each propose, the integrator decides, and valid trajectories teach."""

import math

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.tracker import Track
from visual_trackers.features.median_flow import MedianFlow
from visual_trackers.features.overlap import overlaps
from visual_trackers.features.pyramid import Pyramid
from visual_trackers.learning.templates import relative_similarity
from visual_trackers.trackers.parts.geometry import BoxBounds
from visual_trackers.trackers.parts.size_filter import SizeFilter
from visual_trackers.trackers.tld.config import TldConfig
from visual_trackers.trackers.tld.detector import Detector, Scan
from visual_trackers.trackers.tld.experts import Experts
from visual_trackers.trackers.tld.grid import ScanningGrid, tile_around
from visual_trackers.trackers.tld.validation import Validation

_STAGES = ('windows', 'after_variance', 'after_ferns', 'detections')
_NEAR_REACH = 12
_NEAR_STEP = 1.084
_BORDER_ZOOM = 1.3
_SCALE_STEP = 1.13
_SCALE_RATE = 0.03


class TldTrack(Track[TldConfig]):
    """Follows a target by flow, and finds it anywhere by a detector that learns as it goes."""

    def __init__(self, config: TldConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box)
        self.detector = Detector(config)
        self._experts = Experts(self.detector, box, config)
        self._validation = Validation(config, frame, box)
        self._grid = ScanningGrid(frame, box)
        self._bounds = BoxBounds(frame, box)
        self._scale = SizeFilter(frame, box, _SCALE_STEP)
        self._flow = MedianFlow(scaling=not config.scale_filter)
        self._flow.start(frame, box)
        self._held = self._seen_whole = True
        self._unlearned_frames = 0
        self._updates = 1
        tiles = [tile_around(box, 2 * _NEAR_REACH), *self._grid.next_tiles(box, config.windows_lost)]
        self._experts.teach_first_frame(Pyramid(frame), box, tiles)

    def update(self, frame: Frame) -> Estimate:
        """Find the target in the next frame."""
        pyramid, config, templates = Pyramid(frame), self.config, self.detector.templates
        flowed, rules = self._flow.follow(frame), config.rules
        if flowed and self._bounds.has_left(flowed):
            flowed = None
        self.scan = scan = self._scan(pyramid, flowed)
        box = self._integrate(frame, flowed, scan)
        if box and self._validation.valid and config.scale_filter:
            box = self._scale.resize(frame, box, _SCALE_RATE)
        similarity, conservative, training_sets = 0.0, 0.0, []
        if box := box and self._bounds.confine(box):
            target, early_target, background = templates.correlations(self.detector.describe(frame, np.array([box])))[
                :, 0
            ].tolist()
            similarity = relative_similarity(target, background) * (target > rules.least_correlation)
        if box and similarity:
            conservative = relative_similarity(early_target, background)
            training_sets = self._validation.approve(
                frame, box, similarity, conservative, lambda: self._experts.training_set(pyramid, box, scan)
            )
        else:
            self._validation.interrupt()
        for samples in training_sets:
            self._experts.teach(samples, config.experts)
        self._updates += bool(training_sets)
        self._unlearned_frames = 0 if training_sets else self._unlearned_frames + 1
        needed = min(config.lost_threshold + rules.penalty_a_frame * self._unlearned_frames, config.found_threshold)
        similarity += rules.early_share * (conservative - similarity) * (similarity > 0)
        unbroken = self._held and not self._validation.elsewhere
        self._held = bool(training_sets) or similarity > (needed if unbroken else config.found_threshold)
        self.box = box if box and self._held else self.box
        self._flow.start(frame, box if similarity > rules.similar_to_flow_on else None)
        inside = not _at_border(self.box, frame)
        self._seen_whole = self._held and (self._seen_whole or inside)
        claimed = self._seen_whole or (self._held and similarity >= rules.similar_at_border)
        state = State.LOST if not claimed else State.TRACKING if training_sets else State.UNCERTAIN
        confidence = 1 / (1 + math.exp(15 * (config.lost_threshold - similarity)))
        return Estimate(
            self.box if claimed else None,
            confidence if claimed else confidence / 2,
            state,
            self._learning(bool(training_sets), scan),
        )

    def state_dict(self) -> dict[str, Array]:
        """Return the detector and the scale filter."""
        return {
            'updates': np.array(self._updates, np.int64),
            'first_patch': self._validation.first_patch,
            **self.detector.state_dict(),
            **self._scale.state_dict('scale'),
        }

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored detector, and search with it."""
        self.detector.load_state_dict(archive)
        self._scale.load_state_dict(archive, 'scale')
        archive.fill('first_patch', self._validation.first_patch, (-1, 1))
        self._updates = int(archive.take('updates', (), np.int64, (1, 2**31)))
        self._held = self._seen_whole = False
        self._flow.stop()
        self._grid.restart(self.box)

    def _scan(self, pyramid: Pyramid, flowed: Box | None) -> Scan:
        """Scan round the box, and as much of the rest of the grid as the budget allows."""
        config, rules, following = self.config, self.config.rules, self._held and flowed
        if self._held and not flowed:
            self._grid.restart(self.box)
        near = [
            tile_around((flowed or self.box).scaled(zoom, zoom), _NEAR_REACH)
            for zoom in (1, _NEAR_STEP, 1 / _NEAR_STEP)
        ]
        far = self._grid.next_tiles(self.box, config.windows_held if following else config.windows_lost)
        return self.detector.scan(
            pyramid, near + far, rules.most_windows if following else rules.most_windows_lost, config.fern_threshold
        )

    def _integrate(self, frame: Frame, flowed: Box | None, scan: Scan) -> Box | None:
        """Jump to a lone detection that beats the flow's box, or else pull that box towards better detections on it."""
        templates, rules = self.detector.templates, self.config.rules
        if not len(boxes := scan.boxes):
            return flowed
        scores = templates.similarity(scan.descriptors, conservative=True)
        own = (
            templates.similarity(self.detector.describe(frame, np.array([flowed])), conservative=True)[0]
            if flowed
            else 0.0
        )
        on_flow = overlaps(boxes, flowed) > rules.same_place if flowed else np.zeros(len(boxes), bool)
        if (
            better_placed := (scan.similarities > templates.threshold) & ~on_flow & (scores > own + rules.jump_margin)
        ).any():
            best = np.where(better_placed, scores, 0).argmax()
            together = overlaps(boxes, boxes[best]) > 0.5
            if scores[better_placed & ~together].max(initial=-1) < scores[best] - rules.lone_margin:
                self._validation.interrupt()
                return Box(*np.average(boxes[together], axis=0, weights=np.exp(30 * (scores[together] - 1))).tolist())
        if not flowed:
            return None
        better = boxes[(scores > own) & (overlaps(boxes, flowed) > rules.near_place)]
        return Box(
            *((rules.flow_weight * np.array(flowed) + better.sum(axis=0)) / (rules.flow_weight + len(better))).tolist()
        )

    def _learning(self, learned: bool, scan: Scan) -> Learning:
        templates, corrections = self.detector.templates, self._experts.corrections
        figures = {
            'valid': self._validation.valid,
            'p_corrections': corrections.positive,
            'n_corrections': corrections.negative,
        }
        details = {name: float(value) for name, value in (*figures.items(), *zip(_STAGES, scan.stages))}
        return Learning(learned, self._updates, len(templates.positives), len(templates.negatives), details)


def _at_border(box: Box, frame: Frame) -> bool:
    """Say whether a box is near an edge of the image, although there is room for it elsewhere."""
    roomy = box.scaled(_BORDER_ZOOM, _BORDER_ZOOM)
    fits = roomy.width < frame.width / 2 and roomy.height < frame.height / 2
    return fits and roomy.share_inside(frame.width, frame.height) < 0.999
