"""The frame loop of `fusion`: observe, predict, propose, describe, associate and commit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.observation import SAME_OBJECT_IOU, Observation, Proposal
from visual_trackers.core.tracker import Track
from visual_trackers.features.patches import sample_patch
from visual_trackers.trackers.fusion import distractors
from visual_trackers.trackers.fusion.appearance import appearances
from visual_trackers.trackers.fusion.candidates import Candidate, Describer, Prediction
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.cues import CUES, PLACES
from visual_trackers.trackers.fusion.distractors import Distractor, Sighting
from visual_trackers.trackers.fusion.identity import Identity
from visual_trackers.trackers.fusion.independent_motion import Backdrop
from visual_trackers.trackers.fusion.motion import Motion
from visual_trackers.trackers.fusion.scene import Scene
from visual_trackers.trackers.fusion.search import Search
from visual_trackers.trackers.fusion.short_term import ShortTerm
from visual_trackers.trackers.fusion.sizing import DetectorSizing
from visual_trackers.trackers.fusion.templates import Templates
from visual_trackers.trackers.fusion.weights import Weights, load_weights
from visual_trackers.trackers.parts.presence import Presence

# Evidence, in log odds.
_SEARCH_BELOW = 1.0
_SURE_ABOVE = 3.0
_FOLLOW_ABOVE = -3.0  # While lost, the search box stays on a candidate this good.
_STRANGE_SCENE = 4.0  # Footage has too few cuts and kidnappings to fit this by.
_IMPOSSIBLE = -20.0
_MOST_CARRIED = 4.0
_CARRIED_SHARE = 0.4
# Frames.
_BRIEF_LOSS = 3
_PROBATION, _LOOKALIKE_PROBATION = 3, 5
_STORING_GAP = 3
_LONG_AGO = 1000
# Similarities of signatures, and overlaps.
_LOOKALIKE = 0.93
_UNCHANGED = 0.3
_APART_IOU = 0.15
_CROSSING_FADE = 0.9
_ZOOM_STEPS = (0.87, 1.15, 0.72, 1.38)
_RECORD_RATE = 0.03
_SNAPSHOT_SIDE, _SNAPSHOTS = 64, 4


class FusionTrack(Track[FusionConfig]):
    """`survey` weighs a frame's candidates, and `commit` alone acts on them."""

    def __init__(self, config: FusionConfig, frame: Frame, box: Box, weights: Weights | None = None) -> None:
        super().__init__(config, frame, box)
        self._weights = weights or load_weights(config.weights)
        around = [box.moved(x * box.width, y * box.height) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
        descriptors, signatures, contrasts = appearances(frame, [box, *around])
        self._short_term = ShortTerm(config, frame, box)
        self._templates, self._identity = Templates(descriptors, contrasts[0], config.templates), Identity(signatures)
        parts = (self._short_term, self._templates, self._identity)
        self._describer = Describer(frame, box, parts, self._weights)
        self._presence = Presence(patience=1)
        self._motion, self._search_box = Motion(box, box), box
        self._distractors: list[Distractor] = []
        self._search: Search | None = None
        self._sizing = DetectorSizing()
        self._scene = Scene.first(frame)
        self._belief = self._record = _MOST_CARRIED
        self._updates = 1
        self._crossing, self._frames_unsure = 0.0, 0
        self._snapshots = [_snapshot(frame, box)]
        self.confidence_inputs: tuple[float, ...] = ()

    def update(self, frame: Frame) -> Estimate:
        """Find the target in the next frame."""
        return self.propose(Observation(frame)).commit(())

    def propose(self, observation: Observation) -> Proposal:
        """Claim the candidates that would be held."""
        prediction, candidates = self.survey(observation)
        least = (
            self.config.found_threshold if prediction.frames_lost else self.config.lost_threshold - _MOST_CARRIED / 2
        )
        claims = [(one.evidence, one.peak.box) for one in candidates if one.evidence > least and not one.peak.swept]
        return Proposal(claims, partial(self.commit, observation, prediction, candidates))

    def survey(self, observation: Observation) -> tuple[Prediction, list[Candidate]]:
        """Look where the target is expected, and further afield if that is not convincing. The best comes first."""
        frame, prediction = observation.frame, self._predict(observation)
        describe = partial(self._describer.describe, frame, prediction)
        before = self._short_term.backdrop
        before = before._replace(region=before.region.moved(*prediction.scene.camera[:2]))
        candidates = describe(self._short_term.peaks_near(frame, prediction.search_box, before))
        if max(one.evidence for one in candidates) < _SEARCH_BELOW and (
            places := self._places(observation, prediction)
        ):
            swept = describe([self._short_term.sweep(frame, place) for place in places])
            # A sweep's window is not centred, so its best find gets a second look.
            best = max(swept, key=_evidence).peak.box
            candidates += swept + describe(self._short_term.peaks_near(frame, best, None)[:1])
            if prediction.frames_lost > _BRIEF_LOSS:
                # The target may be back at another size, which the search box then climbs to over a few frames.
                best = max((one for one in candidates if not one.peak.swept), key=_evidence).peak.box
                zoom = _ZOOM_STEPS[prediction.frames_lost % len(_ZOOM_STEPS)]
                candidates += describe(self._short_term.peaks_near(frame, best.scaled(zoom, zoom), None)[:1])
        return prediction, sorted(candidates, key=_evidence, reverse=True)

    def commit(
        self, observation: Observation, prediction: Prediction, candidates: list[Candidate], others: Sequence[Box] = ()
    ) -> Estimate:
        """Decide whether the best candidate is the target, and if so learn from it. `others` are other targets."""
        config, presence, frame = self.config, self._presence, observation.frame
        best, evidence = self._associate(prediction, candidates, others)
        was_lost = prediction.frames_lost
        # A flash or a blur looks like a cut too, so a target that still looks like itself gets through one.
        if was_lost > _BRIEF_LOSS or ((was_lost or prediction.scene.cut) and best.cues[PLACES['recent']] < _UNCHANGED):
            evidence -= _STRANGE_SCENE * prediction.scene.strange
        self._belief = min(evidence + (0 if was_lost else _CARRIED_SHARE * self._belief), _MOST_CARRIED)
        continues = best.peak.box.iou(prediction.search_box) > _APART_IOU
        if not continues:
            presence.matches = 0
        lookalike = self._identity.lookalike > _LOOKALIKE and evidence < _SURE_ABOVE
        state = presence.step(
            weak=self._belief < config.lost_threshold,
            learnable=evidence >= config.learn_threshold,
            matched=evidence >= config.found_threshold,
            probation=1 if was_lost <= _BRIEF_LOSS and continues else _LOOKALIKE_PROBATION if lookalike else _PROBATION,
        )
        self._scene, self._motion, self._distractors = prediction.scene, prediction.motion, prediction.distractors
        self._short_term.backdrop = Backdrop(best.peak.window.colours[1], best.peak.window.region)
        if state is State.LOST:
            self._lose(prediction, best, evidence)
        else:
            box = (
                self._short_term.learn(frame, best.peak, evidence > _SURE_ABOVE)
                if state is State.TRACKING
                else best.peak.box
            )
            self._hold(prediction, box)
        self._remember(frame, best, evidence, state, candidates, others)
        reported = None if state is State.LOST else self._sizing.resize(self.box, observation.detections)
        return self._estimate(reported, state, best, evidence)

    def state_dict(self) -> dict[str, Array]:
        """Return what has been learned, and a few pictures of the target from which other features could be."""
        parts = (self._short_term.filter, self._short_term.colours, self._templates, self._identity)
        learned = {name: array for part in parts for name, array in part.state_dict().items()}
        snapshots = np.array(self._snapshots, np.uint8).reshape(-1, 3, _SNAPSHOT_SIDE, _SNAPSHOT_SIDE)
        return {'updates': np.array(self._updates, np.int64), 'snapshots': snapshots, **learned}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored `state_dict`, and search as after a long loss."""
        for part in (self._short_term.filter, self._short_term.colours, self._templates, self._identity):
            part.load_state_dict(archive)
        self._short_term.trust()
        shape = (None, 3, _SNAPSHOT_SIDE, _SNAPSHOT_SIDE)
        self._snapshots = list(archive.take('snapshots', shape, np.uint8)) if 'snapshots' in archive else []
        self._updates = int(archive.take('updates', (), np.int64, (1, 2**31)))
        self._motion, self._search_box = Motion(self.box, self.box), self.box
        self._presence, self._scene = Presence(1, _LONG_AGO), self._scene._replace(reference=None)
        self._frames_unsure = _LONG_AGO

    def _predict(self, observation: Observation) -> Prediction:
        frames_lost = self._presence.frames_lost
        scene = self._scene.next(observation, frames_lost > 0)
        step = (scene.camera.dx, scene.camera.dy, scene.steps)
        motion = self._motion.predicted(*step, self.config.momentum, frames_lost > 0)
        (x, y), (old_x, old_y) = motion.expected.centre, self._motion.expected.centre
        search_box = self._short_term.bounds.confine(self._search_box.moved(x - old_x, y - old_y))
        tracks = distractors.predict(self._distractors, *step)
        return Prediction(motion, tracks, search_box, scene, frames_lost, self._crossing, self._frames_unsure)

    def _places(self, observation: Observation, prediction: Prediction) -> list[Box]:
        """Return the windows of this frame's search: a detector's boxes first, and then the next of a sweep."""
        expected, count = self._short_term.bounds.confine(prediction.motion.expected), self.config.search_windows
        search = self._search = self._search or Search(observation.frame, self._short_term.layout, expected)
        places = search.among(observation.detections, expected, count)
        return places + [search.next_place() for _ in range(count - len(places))]

    def _associate(
        self, prediction: Prediction, candidates: list[Candidate], others: Sequence[Box]
    ) -> tuple[Candidate, float]:
        """Return the best free candidate, and its odds against all else: nobody, or another candidate."""
        free = [
            one
            for one in candidates
            if not one.peak.swept
            and not self._short_term.bounds.has_left(one.peak.box)
            and all(one.peak.box.iou(other) <= SAME_OBJECT_IOU for other in others)
            # Where the two coincide, only the cues can tell which is in front.
            and not (
                one.peak.box.iou(prediction.motion.expected) < _APART_IOU
                and distractors.is_taken(prediction.distractors, one.sighting)
            )
        ]
        if not free:
            return candidates[0], _IMPOSSIBLE
        best = free[0]
        rival = next((one.evidence for one in free[1:] if one.peak.box.iou(best.peak.box) < _APART_IOU), _IMPOSSIBLE)
        return best, best.evidence - math.log1p(math.exp(min(rival, 50)))

    def _lose(self, prediction: Prediction, best: Candidate, evidence: float) -> None:
        if not prediction.frames_lost:
            self._short_term.roll_back()
            self._identity.roll_back()
        # A weak match is followed for a frame or two, but must not keep the window from where the target is expected.
        following = evidence > (0 if prediction.frames_lost % 3 == 2 else _FOLLOW_ABOVE)
        self._search_box = best.peak.box if following else prediction.motion.expected

    def _hold(self, prediction: Prediction, box: Box) -> None:
        motion = prediction.motion
        on_path = not prediction.frames_lost and math.dist(box.centre, motion.expected.centre) < 2 * box.side
        self._motion = (
            motion.corrected(box, prediction.scene.steps, self.config.momentum) if on_path else motion.restarted(box)
        )
        self.box = self._search_box = box

    def _remember(
        self,
        frame: Frame,
        best: Candidate,
        evidence: float,
        state: State,
        candidates: list[Candidate],
        others: Sequence[Box],
    ) -> None:
        """Update the distractors' tracks, and the slow models as far as the evidence allows."""
        held, sure = state is not State.LOST, state is State.TRACKING and evidence > _SURE_ABOVE
        claimed = best.peak.box if held or evidence > _FOLLOW_ABOVE else None
        rest = [one.sighting for one in candidates if not claimed or one.peak.box.iou(claimed) < _APART_IOU]
        if sure and others:
            near = sorted(others, key=lambda other: math.dist(other.centre, self.box.centre))[:2]
            near = [other for other in near if other.iou(self.box) < _APART_IOU]
            rest += map(Sighting, near, *appearances(frame, near)[:2]) if near else ()
        self._distractors = distractors.update(self._distractors, rest, sure)
        self._frames_unsure = 0 if sure else self._frames_unsure + 1
        touch = distractors.crossing(self._distractors, self._motion.expected, self._templates.recent)
        self._crossing = max(self._crossing * (_CROSSING_FADE if sure else 0.99), touch)
        if not held:
            return
        self._record += _RECORD_RATE * (min(evidence, 2 * _MOST_CARRIED) - self._record)
        self._templates.follow(best.sighting.descriptor[None], state is State.TRACKING)
        if state is not State.TRACKING:
            return
        self._search, self._updates = None, self._updates + 1
        if evidence > _SEARCH_BELOW:
            self._scene = self._scene.with_target()
        self._templates.expect_detail(best.cues[PLACES['detail']], sure)
        self._identity.follow(best.sighting.signature, best.cues[PLACES['identity']], sure)
        if sure and rest:
            turn = self._updates % _STORING_GAP
            if turn == 0:
                self._templates.learn(np.array([best.sighting.descriptor, rest[0].descriptor]))
            elif turn == 1:
                self._identity.learn(max(rest, key=lambda one: one.signature @ self._identity.recent).signature, False)
        if sure and self._updates % (10 * _STORING_GAP) == 0:
            self._snapshots = [*self._snapshots[:1], *self._snapshots[1:][2 - _SNAPSHOTS :], _snapshot(frame, self.box)]

    def _estimate(self, box: Box | None, state: State, best: Candidate, evidence: float) -> Estimate:
        store, lost = self._templates.store, state is State.LOST
        details = dict(zip(CUES, best.cues))
        details.update(
            evidence=evidence,
            colour_weight=self._short_term.colours.weight,
            frames_lost=self._presence.frames_lost,
            probation=self._presence.matches,
            distractors=len(self._distractors),
        )
        self.confidence_inputs = (*best.cues, evidence, self._belief, self._record, math.log(self._updates))
        odds = min(evidence, -1.0) if lost else self._weights.confidence(np.array([self.confidence_inputs])).item()
        learning = Learning(state is State.TRACKING, self._updates, len(store.positives), len(store.negatives), details)
        return Estimate(box, 0.5 + 0.5 * math.tanh(odds / 2), state, learning)


def _evidence(candidate: Candidate) -> float:
    return candidate.evidence


def _snapshot(frame: Frame, box: Box) -> Array:
    """Return the uint8 pixels of a box and half as much again on each side."""
    return sample_patch(frame, box.scaled(2, 2), np.empty((3, _SNAPSHOT_SIDE, _SNAPSHOT_SIDE), np.float32)).astype(
        np.uint8
    )
