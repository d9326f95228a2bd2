"""The bytes of a `CompressedImage`: JPEG, PNG, and the depth formats of compressed_depth_image_transport."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np

from visual_trackers.core.errors import ImageError
from visual_trackers.core.frame import Array, check_image_size

_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
# The codec's number, and a and b of depth = a / (value - b).
_DEPTH_HEADER = struct.Struct('<iff')


def decompress(data: Any) -> Array:
    """Return the (rows, columns, channels) pixels of a JPEG or PNG, as the sensor has them."""
    encoded = np.frombuffer(data, np.uint8)
    if size := _declared_size(encoded.data):
        check_image_size(*size)
    try:
        pixels = cv2.imdecode(encoded, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION)
    except cv2.error:
        pixels = None
    if pixels is None or pixels.dtype.kind != 'u':
        raise ImageError(f'{len(encoded)} bytes of compressed data are not a whole JPEG or PNG picture')
    return np.asarray(pixels.reshape(*pixels.shape[:2], -1))


def is_compressed_depth(message: Any) -> bool:
    """Say whether a CompressedImage is in the `compressedDepth` transport's format."""
    return 'compresseddepth' in message.format.lower()


def compressed_depth(message: Any) -> Array:
    """Return (rows, columns) of depth: uint16 millimetres, or float32 metres. 0 is no reading."""
    described, data = message.format.lower(), memoryview(message.data)
    body = data[_DEPTH_HEADER.size :] if is_compressed_depth(message) else data
    values = _decode_rvl(body) if 'rvl' in described else decompress(body)[:, :, 0]
    if values.dtype != np.uint16:
        raise ImageError(f'{message.format!r} holds 8-bit pixels, not depth: use the compressedDepth topic')
    if not described.startswith('32f'):
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all='ignore'):
        return np.where(values > 0, np.float32(scale) / (values - np.float32(offset)), np.float32(0))


def _decode_rvl(data: memoryview) -> Array:
    """Undo RVL (Wilson, 2017): runs of zeros and of zigzag differences, as numbers of three bits a nibble."""
    try:
        width, height = struct.unpack_from('<II', data)
        check_image_size(width, height)
        octets = np.frombuffer(data, '<u4', len(data) // 4 - 2, 8).astype('>u4').view(np.uint8)
        nibbles = np.column_stack([octets >> 4, octets & 15]).ravel().astype(np.int32)
        starts = np.flatnonzero(np.concatenate([[True], nibbles[:-1] < 8]))
        places = np.arange(len(nibbles)) - starts.repeat(np.diff(starts, append=len(nibbles)))
        numbers = np.add.reduceat((nibbles & 7) << (3 * places), starts)
        steps, valid = np.zeros(width * height, np.int64), np.zeros(width * height, bool)
        pixel = at = 0
        while pixel < width * height:
            zeros, count = numbers[at : at + 2].tolist()
            run = slice(pixel + zeros, pixel + zeros + count)
            steps[run], valid[run] = numbers[at + 2 : at + 2 + count], True
            pixel, at = run.stop, at + 2 + count
    except ImageError:
        raise
    except (ValueError, IndexError, struct.error):
        raise ImageError(f'{len(data)} bytes of compressed depth are not a whole RVL image') from None
    return np.asarray((((steps >> 1) ^ -(steps & 1)).cumsum() * valid).astype(np.uint16).reshape(height, width))


def _declared_size(data: memoryview) -> tuple[int, int] | None:
    """Read a PNG's or JPEG's size from its header, so that a huge one is refused before it is unpacked."""
    if data[:4] == b'\x89PNG' and len(data) >= 24:
        width, height = struct.unpack_from('>II', data, 16)
        return width, height
    at = 2 if data[:2] == b'\xff\xd8' else len(data)
    while at + 9 <= len(data) and data[at] == 0xFF:
        marker, length, _, height, width = struct.unpack_from('>BHBHH', data, at + 1)
        if marker in _JPEG_FRAME_MARKERS:
            return width, height
        at += 1 if marker == 0xFF else 2 + length
    return None
