"""Maps of a box and its surroundings that say what is figure and what is ground, whatever the object's colours."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

SIDE, CHANNELS = 32, 6
# Places of the channels.
BRIGHTNESS, HUES, MOTION = 0, slice(1, 3), 4
_RADII = np.abs(np.arange(SIDE) - (SIDE - 1) / 2) / (SIDE / 4)
_CENTRE = np.maximum(1 - _RADII**2 - _RADII[:, None] ** 2, 0).ravel()
_BORDER = (np.maximum(_RADII, _RADII[:, None]) > 1.25).ravel()
_CENTRE, _BORDER = (_CENTRE / _CENTRE.sum()).astype(np.float32), (_BORDER / _BORDER.sum()).astype(np.float32)


@kernel
def figure_maps(planes: Array, x: float, y: float, width: float, height: float, out: Array) -> None:
    """Describe twice a box, centred at (x, y) of float32 planes, in `out` (SIDE, SIDE, CHANNELS).

    The planes are blue, green, red, the likelihood of the target's colours, and motion. The channels are brightness,
    two hues, that likelihood, motion, and a likelihood from this picture alone: its centre against its border.
    """
    _, rows, columns = planes.shape
    maps, line = np.empty((CHANNELS, SIDE * SIDE), np.float32), np.empty(columns, np.float32)
    lefts, shares = np.empty(SIDE, np.uint32), np.empty(SIDE, np.float32)
    for i in range(SIDE):
        place = min(max(x + width * ((2 * i + 1) / SIDE - 1) - 0.5, 0.0), columns - 1.001)
        lefts[i], shares[i] = int(place), place - int(place)
    for row in range(SIDE):
        place = min(max(y + height * ((2 * row + 1) / SIDE - 1) - 0.5, 0.0), rows - 1.001)
        top, share = int(place), np.float32(place - int(place))
        for plane in range(5):
            upper, lower, target = planes[plane, top], planes[plane, top + 1], maps[plane, row * SIDE :]
            for i in range(columns):
                line[i] = upper[i] + share * (lower[i] - upper[i])
            for i in range(SIDE):
                target[i] = line[lefts[i]] + shares[i] * (line[lefts[i] + np.uint32(1)] - line[lefts[i]])
    _standardise(maps)
    _own_likelihood(maps)
    flat = out.reshape(SIDE * SIDE, CHANNELS)
    for channel in range(CHANNELS):
        for i in range(SIDE * SIDE):
            flat[i, channel] = maps[channel, i]


@kernel
def _standardise(maps: Array) -> None:
    """Turn BGR into brightness and opponent hues of no mean and joint unit deviation, and centre the next two maps."""
    first, second, third, likelihood, motion = maps[0], maps[1], maps[2], maps[3], maps[4]
    a = b = c = squares = np.float32(0)
    for i in range(SIDE * SIDE):
        blue, green, red = first[i], second[i], third[i]
        light, u, v = (blue + green + red) / np.float32(3), red - green, np.float32(0.5) * (red + green) - blue
        first[i], second[i], third[i] = light, u, v
        a, b, c, squares = a + light, b + u, c + v, squares + light * light + u * u + v * v
    a, b, c = a / np.float32(SIDE**2), b / np.float32(SIDE**2), c / np.float32(SIDE**2)
    gain = np.float32(1 / (np.sqrt(max(float(squares / SIDE**2 - a * a - b * b - c * c), 0.0)) + 4))
    for i in range(SIDE * SIDE):
        first[i], second[i], third[i] = (first[i] - a) * gain, (second[i] - b) * gain, (third[i] - c) * gain
    for i in range(SIDE * SIDE):
        likelihood[i] = np.float32(3) * likelihood[i] - np.float32(1.2)
        motion[i] = np.float32(3) * motion[i]


@kernel
def _own_likelihood(maps: Array) -> None:
    """Fill the last map from the first three."""
    light, u, v, own = maps[0], maps[1], maps[2], maps[5]
    bins, counts = np.empty(SIDE * SIDE, np.uint32), np.zeros((2, 9 * 25), np.float32)
    zero, two = np.float32(0), np.float32(2)
    for i in range(SIDE * SIDE):
        level = np.int32(min(max(two * light[i] + np.float32(4.5), zero), np.float32(8)))
        first = np.int32(min(max(two * u[i] + np.float32(2.5), zero), np.float32(4)))
        bins[i] = 25 * level + 5 * first + np.int32(min(max(two * v[i] + np.float32(2.5), zero), np.float32(4)))
    for i in range(SIDE * SIDE):
        counts[0, bins[i]] += _CENTRE[i]
        counts[1, bins[i]] += _BORDER[i]
    for i in range(counts.shape[1]):
        counts[0, i] = 3 * (counts[0, i] + 0.001) / (counts[0, i] + counts[1, i] + 0.003) - 1.2
    for i in range(SIDE * SIDE):
        own[i] = counts[0, bins[i]]
