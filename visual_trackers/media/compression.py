"""The bytes of a `CompressedImage`: JPEG, PNG, and the depth formats of compressed_depth_image_transport."""

from __future__ import annotations

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from PIL import Image

from visual_trackers.core.errors import ImageError
from visual_trackers.core.frame import Array, check_image_size
from visual_trackers.core.limits import MAX_IMAGE_SIDE

_FORMATS = ('JPEG', 'PNG', 'TIFF', 'BMP', 'PPM', 'WEBP', 'JPEG2000')
_REDUCTIONS = {
    1: cv2.IMREAD_ANYDEPTH,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
}
# The codec's number, and a and b of depth = a / (value - b).
_DEPTH_HEADER = struct.Struct('<iff')


@contextmanager
def open_picture(data: Any) -> Iterator[Image.Image]:
    """Read a picture's header, so that a huge one is refused before it is unpacked."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')  # Of odd metadata, and of sizes for which we have a limit of our own.
            picture = Image.open(BytesIO(data), formats=_FORMATS)
        check_image_size(*picture.size)
        yield picture
    except Image.DecompressionBombError:
        raise ImageError(f'the image is huge; the limit is {MAX_IMAGE_SIDE} pixels a side') from None
    except ImageError:
        raise
    except (OSError, SyntaxError, ValueError, cv2.error):
        raise ImageError(f'{len(data)} bytes of compressed data are not a whole picture') from None


def decompress(data: Any, oriented: bool = False, factor: int = 1) -> Array:
    """Return a picture's (rows, columns, channels) pixels. Unless `oriented`, they are as a calibration sees them.

    A JPEG can be decoded 2, 4 or 8 times smaller, which skips most of the work.
    """
    flags = _REDUCTIONS[factor] | cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION * (not oriented)
    with open_picture(data):
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
        if pixels is None or pixels.dtype.kind != 'u':
            raise ValueError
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
