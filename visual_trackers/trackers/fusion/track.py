"""The frame loop of `fusion`: observe, predict, propose, describe, associate and commit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from visual_trackers.core.archive import Archive, Stored
from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.observation import Observation, Proposal
from visual_trackers.core.tracker import Track
from visual_trackers.trackers.fusion.appearance import appearances
from visual_trackers.trackers.fusion.association import APART_IOU, associate
from visual_trackers.trackers.fusion.candidates import Candidate, Describer, Prediction
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.cues import CUES, PLACES
from visual_trackers.trackers.fusion.distractors import Distractors, Sighting
from visual_trackers.trackers.fusion.glance import Glances
from visual_trackers.trackers.fusion.independent_motion import Backdrop
from visual_trackers.trackers.fusion.memory import Memory
from visual_trackers.trackers.fusion.motion import Looming, Motion
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.ranging import Ranging
from visual_trackers.trackers.fusion.refinement import Refinement
from visual_trackers.trackers.fusion.rest import Rest
from visual_trackers.trackers.fusion.scene import Scene
from visual_trackers.trackers.fusion.search import Place, Search, scout
from visual_trackers.trackers.fusion.short_term import ShortTerm
from visual_trackers.trackers.fusion.sizing import DetectorSizing
from visual_trackers.trackers.fusion.weights import Weights, load_weights
from visual_trackers.trackers.parts.presence import Presence

# Evidence, in log odds.
_SEARCH_BELOW = 1.0
# A target among others is seldom beyond doubt, and that is where they must be learned.
_SURE_ABOVE, _BEYOND_DOUBT = 1.4, 2.6
_FOLLOW_ABOVE = -3.0  # While lost, the focus stays on a candidate this good.
_STRANGE_SCENE = 4.0  # Footage has too few cuts and kidnappings to fit this by.
_MOST_CARRIED = 4.0
_CARRIED_SHARE = 0.4
_LOOKALIKE_COST = 1.5  # A find needs this much more once a look-alike is known.
_CROSSING_COST = 2.5  # Learning needs this much more while a look-alike touches the target.
# Each frame of a search tries more strangers, so a find needs up to this much more after so many frames in vain.
_VAIN_COST, _LONGEST_VAIN = 1.0, 50
# A box with under a quarter of its usual `detail` is a finger or a wall, and loses this much for each unit below.
_BLANK, _BLANK_COST = -1.4, 12.0
# Look-alikes have the same evidence for a box, so it stays with its holder, or goes to the one whose course it is on.
_TENURE, _COURSE_COST = 4.0, 3.0
# Frames.
_BRIEF_LOSS = 3
_PROBATION, _LOOKALIKE_PROBATION = 3, 5
_LONG_AGO = 1000
_SCOUTING_GAP = 10  # Glances do not count.
# Similarities.
# Depth gives a returning target its true size, and so more evidence, which affords more suspicion.
_LOOKALIKE, _LOOKALIKE_WITH_DEPTH = 0.93, 0.8
_LIKE_SHAPE = 0.6  # In a grey picture much has the target's colours, so a look-alike needs its shape too.
_WATCHED = 0.3  # A scene this familiar is the one in which the target should show.
_UNCHANGED = 0.55
_CROSSING_FADE = 0.9
_RECORD_RATE = 0.03
_NEAR_SEARCH_SHARE = 0.4  # Of the windows, until a loss is no longer brief.


class FusionTrack(Track[FusionConfig]):
    """`survey` weighs a frame's candidates, and `commit` alone acts on them. `box` holds the target's own sides."""

    uses_blas = True

    def __init__(self, config: FusionConfig, frame: Frame, box: Box, weights: Weights | None = None) -> None:
        super().__init__(config, frame, box)
        self._weights = weights or load_weights(config.weights)
        self._short_term, self._memory = ShortTerm(config, frame, box), Memory(frame, box, config.templates)
        self._describer = Describer(frame, box, self._short_term, self._memory, self._weights)
        self._refinement = Refinement(config, frame, Pose(box), self._describer.first_outline)
        self._presence = Presence(patience=1)
        self._pose = self._focus = Pose(box)
        self._motion, self._angle, self._looming = Motion(box, box), 0.0, Looming()
        self._distractors = Distractors.none()
        self._search: Search | None = None
        self._rest, self._sizing = Rest(frame, self._pose), DetectorSizing()
        self._scene, self._ranging = Scene.first(frame), Ranging.first(frame, self._pose)
        self._belief = self._record = _MOST_CARRIED
        self._crossing, self._frames_unsure, self._glances = 0.0, 0, Glances()
        self._frames_in_vain = 0
        self.confidence_inputs: tuple[float, ...] = ()

    def update(self, frame: Frame) -> Estimate:
        """Find the target in the next frame."""
        return self.propose(Observation(frame)).commit(())

    def propose(self, observation: Observation) -> Proposal:
        """Claim the candidates that would be held."""
        prediction, candidates = self.survey(observation)
        config = self.config
        least = config.found_threshold if prediction.frames_lost else config.lost_threshold - _MOST_CARRIED / 2
        tenure = 0.0 if prediction.frames_lost else _TENURE
        claims = [
            (one.evidence + tenure - _COURSE_COST * one.cues[PLACES['off_course']], one.sighting.box)
            for one in candidates
            if one.evidence > least and not one.peak.swept
        ]
        return Proposal(claims, partial(self.commit, observation, prediction, candidates))

    def survey(self, observation: Observation) -> tuple[Prediction, list[Candidate]]:
        """Look where the target is expected, and further afield if that is not convincing. The best comes first."""
        prediction, short_term = self._predict(observation), self._short_term
        look = short_term.look(prediction.frame, prediction.focus)
        if carried := self._glances.carried(prediction, short_term, look):
            return prediction, [carried]
        frame, camera, (pixels, (region, angle)) = prediction.frame, prediction.scene.camera, short_term.backdrop
        before = Backdrop(pixels, Pose(region.moved(*camera.shift_of(region)), angle + camera.roll))
        describe = partial(self._describer.describe, prediction)
        candidates = describe(short_term.peaks(look, before))
        if self.config.search_windows and max(map(_evidence, candidates)) < _SEARCH_BELOW:
            places = self._places(observation, prediction)
            swept = describe([short_term.sweep(frame, Pose(box, prediction.angle), turning) for box, turning in places])
            # A sweep's window is neither centred nor turned, so its best find gets a second look.
            look = short_term.look(frame, max(swept, key=_evidence).peak.pose)
            candidates += swept + describe(short_term.peaks(look, None)[:1])
        return prediction, sorted(candidates, key=_evidence, reverse=True)

    def commit(
        self, observation: Observation, prediction: Prediction, candidates: list[Candidate], others: Sequence[Box] = ()
    ) -> Estimate:
        """Decide whether the best candidate is the target, and if so learn from it. `others` are other targets."""
        best, evidence = associate(prediction, candidates, others, self._short_term.bounds)
        evidence, confidence, state = self._decide(prediction, best, evidence)
        self._scene, self._distractors = prediction.scene, prediction.distractors
        self._motion, self._angle = prediction.motion, prediction.angle
        self._short_term.backdrop = Backdrop(best.peak.window.colours[1], best.peak.window.region)
        sure = state is State.TRACKING and evidence > _SURE_ABOVE
        claimed = best.sighting.box if state or evidence > _FOLLOW_ABOVE else None
        rest = [] if best.carried else self._watch_others(prediction.frame, claimed, candidates, others, sure)
        if state is State.LOST:
            self._lose(prediction, best, evidence)
            self._glances = Glances()
            return Estimate(None, _probability(min(evidence, -1.0)), state, self._learning(best, evidence, False))
        self._record += _RECORD_RATE * (min(evidence, 2 * _MOST_CARRIED) - self._record)
        if state is State.TRACKING:
            self._search = None
            self._scene = self._scene.with_target() if evidence > _SEARCH_BELOW else self._scene
        learned = self._hold(prediction, best, rest, state is State.TRACKING, sure)
        self._glances = (
            self._glances.after(best, evidence, self._pose) if sure and evidence > _BEYOND_DOUBT else Glances()
        )
        if sure and learned and not best.carried and self._memory.looks % _SCOUTING_GAP == 2:
            self._memory.learn_others(prediction.frame, scout(prediction.frame, self._pose, self._short_term))
        box = self._sizing.resize(self._pose.bounds, observation.detections)
        return Estimate(box, confidence, state, self._learning(best, evidence, learned))

    def state_dict(self) -> dict[str, Array]:
        """Return what has been learned."""
        return {name: array for part in self._stored for name, array in part.state_dict().items()}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored `state_dict`, and search as after a long loss."""
        for part in self._stored:
            part.load_state_dict(archive)
        self._short_term.trust()
        self._pose = self._focus = Pose(self.box)
        self._motion, self._frames_unsure = Motion(self.box, self.box), _LONG_AGO
        self._presence, self._scene = Presence(1, _LONG_AGO), self._scene._replace(sighted=None)

    @property
    def _stored(self) -> tuple[Stored, ...]:
        return self._short_term.filter, self._short_term.colours, self._refinement, self._memory

    def _predict(self, observation: Observation) -> Prediction:
        frames_lost, before = self._presence.frames_lost, self._motion.expected
        scene = self._scene.next(observation, frames_lost > 0)
        camera, steps = scene.camera, scene.clock.steps
        motion = self._motion.predicted(*camera.shift_of(before), steps, self.config.momentum, frames_lost > 0)
        # The small errors of a long pan would add up to a roll, and the search covers every angle anyway.
        roll = camera.roll * (frames_lost <= _BRIEF_LOSS)
        box = self._focus.box.moved(motion.expected.x - before.x, motion.expected.y - before.y)
        growth = 1.0 if frames_lost else self._looming.growth(camera.zoom)
        middle = Box.around(observation.frame.width / 2, observation.frame.height / 2, *before[2:])
        return Prediction(
            scene.exposure.applied(observation.frame),
            motion.restarted(middle) if frames_lost > _BRIEF_LOSS and scene.far else motion,
            self._angle + roll,
            self._distractors.predicted(camera, steps),
            Pose(self._short_term.bounds.confine(box.scaled(growth, growth)), self._focus.angle + roll),
            scene,
            frames_lost,
            self._crossing,
            self._frames_unsure,
            self._ranging.predicted(scene.clock.elapsed),
        )

    def _places(self, observation: Observation, prediction: Prediction) -> list[Place]:
        frame, short_term, wide = prediction.frame, self._short_term, prediction.frames_lost > _BRIEF_LOSS
        expected = short_term.bounds.confine(prediction.motion.expected)
        self._search = self._search or Search(frame, short_term.layout, expected, short_term.colours.likelihood)
        hints = [*observation.detections, *(prediction.ranging.places(observation, expected) if wide else ())]
        count = math.ceil(self.config.search_windows * (1 if wide else _NEAR_SEARCH_SHARE))
        return self._search.places(frame, hints, (expected, self.box), prediction.focus.box, count, wide)

    def _decide(self, prediction: Prediction, best: Candidate, evidence: float) -> tuple[float, float, State]:
        """Step the state machine, and return the evidence and the confidence that it went by."""
        config, was_lost = self.config, prediction.frames_lost
        # A flash or a blur looks like a cut too, so a target that still looks like itself gets through one.
        if was_lost > _BRIEF_LOSS or ((was_lost or prediction.scene.cut) and best.cues[PLACES['recent']] < _UNCHANGED):
            evidence -= _STRANGE_SCENE * prediction.scene.elsewhere
        evidence -= _BLANK_COST * max(_BLANK - best.cues[PLACES['detail']], 0)
        continues = best.peak.pose.box.iou(prediction.focus.box) > APART_IOU
        # Trust in the track so far does not pass to a box somewhere else.
        self._belief = min(evidence + _CARRIED_SHARE * self._belief * (continues and not was_lost), _MOST_CARRIED)
        if not continues:
            self._presence.matches = 0
        should_show = prediction.scene.familiar > _WATCHED and best.cues[PLACES['expected_inside']] > 0.5
        self._frames_in_vain = min(self._frames_in_vain + should_show, _LONGEST_VAIN) if was_lost else 0
        lookalike = evidence < _BEYOND_DOUBT and self._knows_lookalike(prediction)
        to_learn = config.learn_threshold + _CROSSING_COST * prediction.crossing
        to_find = config.found_threshold + _VAIN_COST * self._frames_in_vain / _LONGEST_VAIN
        to_find += _LOOKALIKE_COST * (lookalike and was_lost > _BRIEF_LOSS)
        self.confidence_inputs = (*best.cues, evidence, self._belief, self._record, math.log(self._memory.updates))
        confidence = _probability(self._weights.confidence(np.array([self.confidence_inputs])).item())
        # Models that have learned the wrong thing give it good evidence. The confidence knows such tracks.
        astray = confidence < config.least_confidence
        state = self._presence.step(
            weak=astray or self._belief < config.lost_threshold,
            learnable=evidence >= to_learn and not prediction.ranging.hides(best.reading),
            matched=evidence >= to_find and not astray,
            probation=1 if was_lost <= _BRIEF_LOSS and continues else _LOOKALIKE_PROBATION if lookalike else _PROBATION,
        )
        return evidence, confidence, state

    def _knows_lookalike(self, prediction: Prediction) -> bool:
        colours = self._memory.identity.lookalike
        if prediction.ranging.range:
            return colours > _LOOKALIKE_WITH_DEPTH
        return colours > _LOOKALIKE and self._memory.resemblance > _LIKE_SHAPE

    def _lose(self, prediction: Prediction, best: Candidate, evidence: float) -> None:
        if not prediction.frames_lost:
            self._short_term.roll_back()
            self._memory.identity.roll_back()
            self._rest.moved(prediction.frame, self._pose, None)
        if prediction.frames_lost == _BRIEF_LOSS:
            self._memory.templates.roll_back()
        self._ranging = prediction.ranging.lost(prediction.frame, prediction.motion.expected)
        if evidence > _FOLLOW_ABOVE:
            # The target may be back at another size or angle, which the focus climbs to over a few frames.
            self._focus = self._refined(prediction, best, False)
        else:
            self._focus = Pose(prediction.motion.expected, prediction.angle)

    def _hold(self, prediction: Prediction, best: Candidate, rest: list[Sighting], learning: bool, sure: bool) -> bool:
        """Move to a candidate, and say whether it was learned."""
        frame, motion, pose = prediction.frame, prediction.motion, self._pose
        if self._rest.holds(frame, pose, best.peak.pose):
            learning = False
        else:
            pose = self._refined(prediction, best, learning)
            # A glance's box is unrefined, so it is no place to rest.
            self._rest.moved(frame, self._pose, None if best.carried else pose)
            if not best.carried:
                self._memory.templates.follow(best.sighting.descriptor[None], learning)
        if learning:
            self._short_term.learn(best.peak, pose.box, sure)
            self._memory.updates += 1
        if learning and not best.carried:
            self._memory.learn(frame, pose, best.sighting, best.cues, rest, sure)
        if not prediction.frames_lost:
            self._looming = self._looming.corrected(prediction.scene.camera.zoom, pose.box.side / self.box.side)
        self._pose = self._focus = self.box, self._angle = box, _ = pose
        self._ranging = prediction.ranging.held(frame, pose, best.reading, learning)
        on_path = not prediction.frames_lost and math.dist(box.centre, motion.expected.centre) < 2 * box.side
        steps = prediction.scene.clock.steps
        self._motion = motion.corrected(box, steps, self.config.momentum) if on_path else motion.restarted(box)
        return learning

    def _refined(self, prediction: Prediction, best: Candidate, learning: bool) -> Pose:
        if best.carried:
            return best.peak.pose
        box, angle = self._refinement.refine(
            prediction.frame, best.peak.pose, best.outline, prediction.scene.upright, learning, self._glances.taken + 1
        )
        box = prediction.ranging.sized(box, best.reading)
        return Pose(self._short_term.bounds.confine(box), math.remainder(angle, math.tau))

    def _watch_others(
        self, frame: Frame, claimed: Box | None, candidates: list[Candidate], others: Sequence[Box], sure: bool
    ) -> list[Sighting]:
        """Update the distractors' tracks with all that is apart from the claimed box, and return that."""
        rest = [one.sighting for one in candidates if not claimed or one.sighting.box.iou(claimed) < APART_IOU]
        if sure and claimed and others:
            near = sorted(others, key=lambda other: math.dist(other.centre, claimed.centre))[:2]
            near = [other for other in near if other.iou(claimed) < APART_IOU]
            rest += map(Sighting, near, *appearances(frame, list(map(Pose, near)))[:2]) if near else ()
        self._distractors.update(rest, sure)
        self._frames_unsure = 0 if sure else self._frames_unsure + 1
        touch = self._distractors.crossing(self._motion.expected, self._memory.templates.recent)
        self._crossing = max(self._crossing * (_CROSSING_FADE if sure else 0.99), touch)
        return rest

    def _learning(self, best: Candidate, evidence: float, learned: bool) -> Learning:
        store, updates = self._memory.templates.store, self._memory.updates
        details = dict(zip(CUES, best.cues))
        details.update(
            evidence=evidence,
            angle=self._pose.angle,
            colour_weight=self._short_term.colours.weight,
            frames_lost=self._presence.frames_lost,
            probation=self._presence.matches,
            distractors=self._distractors.live,
        )
        if self._ranging.range:
            details.update(range=self._ranging.range, nearer=best.reading.nearer, depth_evidence=best.reading.evidence)
        return Learning(learned, updates, len(store.positives), len(store.negatives), details)


def _probability(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def _evidence(candidate: Candidate) -> float:
    return candidate.evidence
