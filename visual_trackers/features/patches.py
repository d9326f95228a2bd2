"""Resampling of image regions to a working resolution."""

import math

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel


def sample_patch(frame: Frame, region: Box, out: Array) -> Array:
    """Resample a region into `out`, float32 (channels, rows, columns), and return it.

    One channel gives grey and three give BGR, whichever the frame holds. Values are 0 to 255,
    and the frame's border is repeated outwards.
    """
    if frame.angle:
        return sample_turned(frame, np.array([region], float), np.array([frame.angle]), out)
    pixels, x, y, width, height = _source(frame, region)
    _resample(pixels, frame.channels, x, y, width, height, out, 0, out.shape[1])
    return _lit(frame, out)


def sample_boxes(frame: Frame, boxes: Array, out: Array) -> Array:
    """Resample each of the float64 (n, 4) boxes, one below the other, into `out` as for `sample_patch`."""
    if frame.angle:
        return sample_turned(frame, boxes, np.full(len(boxes), frame.angle), out)
    pixels, x, y, width, height = _source(frame, Box(*_hull(boxes)))
    _resample_boxes(pixels, frame.channels, x, y, width, height, boxes, out)
    return _lit(frame, out)


def sample_turned(frame: Frame, boxes: Array, angles: Array, out: Array) -> Array:
    """Do as `sample_boxes`, with each box turned anticlockwise about its centre by its own angle."""
    hull, across, down = (
        _turned_hull(boxes, angles),
        frame.stored_width / frame.width,
        frame.stored_height / frame.height,
    )
    pixels, x, y, _, _ = _source(frame, Box(*hull))
    left, top = round(hull[0] * across - x), round(hull[1] * down - y)
    _resample_turned(pixels, frame.channels, left, top, across, down, boxes, angles, out)
    return _lit(frame, out)


def sample_zooms(frame: Frame, region: Box, zooms: Array, out: Array) -> Array:
    """Do as `sample_boxes` for the region scaled about its centre by each (across, down) row of `zooms`."""
    x, y, width, height = map(float, region)
    return sample_boxes(frame, _zoomed(x, y, width, height, zooms), out)


def _lit(frame: Frame, patch: Array) -> Array:
    if frame.gains:
        _multiply(patch, frame.gains)
    return patch


def _source(frame: Frame, region: Box) -> tuple[Array, float, float, float, float]:
    """Return read-only rows of bytes that cover the region, and the region's place in them."""
    stored_width, stored_height = frame.stored_width, frame.stored_height
    if frame.width != stored_width or frame.height != stored_height:
        region = region.zoomed(stored_width / frame.width, stored_height / frame.height)
    x, y, width, height = region
    pixels, left, top = frame.read(*_covering(x, y, width, height, stored_width, stored_height))
    lines = pixels.reshape(len(pixels), -1)
    lines.setflags(write=False)  # Writable and read-only arrays would each compile their own kernel.
    return lines, x - left, y - top, float(width), float(height)


def _covering(x: float, y: float, width: float, height: float, limit_x: int, limit_y: int) -> tuple[int, int, int, int]:
    """Return the non-empty part of the image that the taps can reach: left, top, right, bottom."""
    left, top = int(x) - 2, int(y) - 2
    right, bottom = int(x + width) + 3, int(y + height) + 3
    return (
        0 if left < 0 else left if left < limit_x else limit_x - 1,
        0 if top < 0 else top if top < limit_y else limit_y - 1,
        1 if right < 1 else right if right < limit_x else limit_x,
        1 if bottom < 1 else bottom if bottom < limit_y else limit_y,
    )


@kernel
def _zoomed(x: float, y: float, width: float, height: float, zooms: Array) -> Array:
    boxes = np.empty((len(zooms), 4))
    for i in range(len(zooms)):
        boxes[i, 2], boxes[i, 3] = width * zooms[i, 0], height * zooms[i, 1]
        boxes[i, 0], boxes[i, 1] = x + (width - boxes[i, 2]) / 2, y + (height - boxes[i, 3]) / 2
    return boxes


@kernel
def _hull(boxes: Array) -> tuple[float, float, float, float]:
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for i in range(len(boxes)):
        left, right = min(left, boxes[i, 0]), max(right, boxes[i, 0] + boxes[i, 2])
        top, bottom = min(top, boxes[i, 1]), max(bottom, boxes[i, 1] + boxes[i, 3])
    return left, top, right - left, bottom - top


@kernel
def _taps(start: float, length: float, count: int, limit: int) -> tuple[Array, Array, Array]:
    """Return two source indices and the second one's weight for each of `count` samples.

    When shrinking, the taps move half a step apart, which averages away most aliasing at a
    cost that does not grow with the region.
    """
    first, second = np.empty(count, np.uint32), np.empty(count, np.uint32)
    weights = np.empty(count, np.float32)
    step = length / count
    gap = max(1, int(step / 2 + 0.5))
    for i in range(count):
        position = start + (i + 0.5) * step - 0.5
        index = math.floor(position - (gap - 1) / 2)
        weights[i] = (position - index) / gap
        first[i] = min(max(index, 0), limit - 1)
        second[i] = min(max(index + gap, 0), limit - 1)
    return first, second, weights


@kernel
def _resample(
    lines: Array, channels: int, x: float, y: float, width: float, height: float, out: Array, top: int, rows: int
) -> None:
    """Write rows `top` to `top + rows` of `out` from uint8 `lines` (H, W * channels)."""
    columns = out.shape[2]
    lefts, rights, across = _taps(x, width, columns, lines.shape[1] // channels)
    uppers, lowers, down = _taps(y, height, rows, lines.shape[0])
    origin = np.int64(lefts[0])
    span = np.int64(rights[columns - 1]) + 1 - origin
    colour = channels == 3 and out.shape[0] == 3
    for i in range(columns):
        lefts[i] = (lefts[i] - origin) * (3 if colour else 1)
        rights[i] = (rights[i] - origin) * (3 if colour else 1)
    line = np.empty(span * channels, np.float32)
    grey = np.empty(span, np.float32) if channels == 3 else line
    for row in range(rows):
        upper, lower = lines[uppers[row], origin * channels :], lines[lowers[row], origin * channels :]
        weight = down[row]
        for i in range(span * channels):
            value = np.float32(upper[i])
            line[i] = value + weight * (np.float32(lower[i]) - value)
        if colour:
            blue, green, red = out[0, top + row], out[1, top + row], out[2, top + row]
            for i in range(columns):
                left, right, share = np.int64(lefts[i]), np.int64(rights[i]), across[i]
                b, g, r = line[left], line[left + 1], line[left + 2]
                b, g, r = (
                    b + share * (line[right] - b),
                    g + share * (line[right + 1] - g),
                    r + share * (line[right + 2] - r),
                )
                blue[i], green[i], red[i] = b, g, r
            continue
        if channels == 3:
            for i in range(span):
                grey[i] = (
                    np.float32(0.114) * line[3 * i]
                    + np.float32(0.587) * line[3 * i + 1]
                    + np.float32(0.299) * line[3 * i + 2]
                )
        for channel in range(out.shape[0]):
            target = out[channel, top + row]
            for i in range(columns):
                value = grey[lefts[i]]
                target[i] = value + across[i] * (grey[rights[i]] - value)


@kernel
def _resample_boxes(
    lines: Array, channels: int, x: float, y: float, width: float, height: float, boxes: Array, out: Array
) -> None:
    """Resample boxes whose hull lies at (x, y, width, height) in `lines`."""
    left, top, hull_width, hull_height = _hull(boxes)
    across, down, rows = width / hull_width, height / hull_height, out.shape[1] // len(boxes)
    for i in range(len(boxes)):
        box_x, box_y = x + (boxes[i, 0] - left) * across, y + (boxes[i, 1] - top) * down
        _resample(lines, channels, box_x, box_y, boxes[i, 2] * across, boxes[i, 3] * down, out, i * rows, rows)


@kernel
def _multiply(patch: Array, gains: tuple[float, float, float]) -> None:
    for channel in range(len(patch)):
        plane, gain = patch[channel].reshape(patch[channel].size), np.float32(gains[channel + (len(patch) == 1)])
        for i in range(len(plane)):
            plane[i] = min(plane[i] * gain, np.float32(255))


@kernel
def _turned_hull(boxes: Array, angles: Array) -> tuple[float, float, float, float]:
    upright = np.empty_like(boxes)
    for i in range(len(boxes)):
        cos, sin, width, height = abs(math.cos(angles[i])), abs(math.sin(angles[i])), boxes[i, 2], boxes[i, 3]
        across, down = width * cos + height * sin, width * sin + height * cos
        upright[i, 0], upright[i, 1] = boxes[i, 0] + (width - across) / 2, boxes[i, 1] + (height - down) / 2
        upright[i, 2], upright[i, 3] = across, down
    return _hull(upright)


@kernel
def _resample_turned(
    lines: Array, channels: int, x: int, y: int, across: float, down: float, boxes: Array, angles: Array, out: Array
) -> None:
    """Resample turned boxes, whose point (u, v) is the image's (u * across, v * down). `lines` start at its (x, y).

    Places are reckoned in the whole image, so that they round alike whichever part of it was read.
    """
    rows, columns, pitch = out.shape[1] // len(boxes), out.shape[2], lines.shape[1]
    flat, last_x, last_y = lines.reshape(lines.size), np.float32(pitch // channels - 1), np.float32(len(lines) - 1)
    taps, shares, zero = np.empty((4, columns), np.uint32), np.empty((2, columns), np.float32), np.float32(0)
    fetched, colour = np.empty((4, columns), np.int32), channels == len(out) == 3
    green = flat[int(channels == 3) :]  # It stands for grey.
    for index in range(len(boxes)):
        cos, sin = math.cos(angles[index]), math.sin(angles[index])
        wide, tall = boxes[index, 2] / columns, boxes[index, 3] / rows
        step_x, step_y = np.float32(wide * cos * across), np.float32(-wide * sin * down)
        gap = np.float32(max(1, int(math.sqrt(wide * across * tall * down) / 2 + 0.5)))  # As in `_taps`.
        lead, share = (gap - np.float32(1)) / np.float32(2), np.float32(1) / gap
        for row in range(rows):
            u, v = wide * (0.5 - columns / 2), tall * (row + 0.5 - rows / 2)
            start_x = np.float32((boxes[index, 0] + boxes[index, 2] / 2 + u * cos + v * sin) * across - 0.5)
            start_y = np.float32((boxes[index, 1] + boxes[index, 3] / 2 - u * sin + v * cos) * down - 0.5)
            for i in range(columns):
                at_x, at_y = start_x + np.float32(i) * step_x, start_y + np.float32(i) * step_y
                left, top = np.floor(at_x - lead), np.floor(at_y - lead)
                shares[0, i], shares[1, i] = (at_x - left) * share, (at_y - top) * share
                left, top = left - np.float32(x), top - np.float32(y)
                taps[0, i] = np.int32(min(max(left, zero), last_x)) * channels
                taps[1, i] = np.int32(min(max(left + gap, zero), last_x)) * channels
                taps[2, i] = np.int32(min(max(top, zero), last_y)) * pitch
                taps[3, i] = np.int32(min(max(top + gap, zero), last_y)) * pitch
            # Fetching alone cannot be vectorised, so it packs each tap's channels into one word.
            for corner in range(4):
                words, lefts, tops = fetched[corner], taps[corner % 2], taps[2 + corner // 2]
                if colour:
                    for i in range(columns):
                        at = np.uint64(lefts[i] + tops[i])
                        words[i] = flat[at] | flat[at + np.uint64(1)] << 8 | flat[at + np.uint64(2)] << 16
                else:
                    for i in range(columns):
                        words[i] = green[np.uint64(lefts[i] + tops[i])]
            for channel in range(len(out)):
                target, bits = out[channel, index * rows + row], np.int32(8 * channel * colour)
                for i in range(columns):
                    a, b = _byte(fetched[0, i], bits), _byte(fetched[1, i], bits)
                    c, d = _byte(fetched[2, i], bits), _byte(fetched[3, i], bits)
                    upper, lower = a + shares[0, i] * (b - a), c + shares[0, i] * (d - c)
                    target[i] = upper + shares[1, i] * (lower - upper)


@kernel
def _byte(word: np.int32, bits: np.int32) -> np.float32:
    return np.float32(np.int32(word >> bits & 255))
