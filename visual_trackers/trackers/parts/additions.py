"""The switches for what we add to the papers' methods, each declared once."""

from dataclasses import dataclass

from visual_trackers.core.parameters import Settings, Value, parameter


@dataclass(frozen=True)
class Scaled(Settings):
    """Of a method that takes its size from the scale filter."""

    scale_filter: bool = parameter(True, 'Estimate the size with our scale filter.')


@dataclass(frozen=True)
class Checked(Scaled):
    """Of one whose score the pixels must also bear out."""

    likeness_check: bool = parameter(True, 'Lower the score of a match that does not resemble the recent pixels.')


@dataclass(frozen=True)
class Aligned(Checked):
    """Of one whose match is also aligned."""

    aligner: bool = parameter(True, "Align each match to the previous frame's pixels.")


@dataclass(frozen=True)
class Adapted(Settings):
    """Of a method whose authors' own code is known."""

    as_published: bool = parameter(False, "Use the authors' sampling, features and constants: see the method's page.")


NO_ADDITIONS: dict[str, Value] = {'scale_filter': False, 'likeness_check': False, 'aligner': False}
