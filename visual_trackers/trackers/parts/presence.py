"""Whether a target is held: the state machine that trackers share."""

from visual_trackers.core.estimate import State


class Presence:
    """A held target is lost after `patience` weak frames in a row. A lost one is on probation once it is matched.

    held --weak, patience times--> lost --matched--> on probation --matched often enough--> held
                                     ^-------------- not matched -------'
    """

    def __init__(self, patience: int, frames_lost: int = 0) -> None:
        self.frames_lost = frames_lost
        self.weak_frames = self.matches = 0
        self._patience = patience

    def step(self, *, weak: bool, learnable: bool, matched: bool, probation: int = 1) -> State:
        """Take a frame's verdicts. `probation` is how many matches in a row end a loss."""
        if self.frames_lost:
            self.matches = self.matches + 1 if matched else 0
            if self.matches < probation:
                self.frames_lost += 1
                return State.LOST
        self.frames_lost = self.matches = 0
        self.weak_frames = self.weak_frames + 1 if weak else 0
        if self.weak_frames >= self._patience:
            self.frames_lost = 1
            return State.LOST
        return State.TRACKING if learnable and not weak else State.UNCERTAIN
