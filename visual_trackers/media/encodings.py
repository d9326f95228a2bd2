"""The pixels of `sensor_msgs/Image` and `CompressedImage`, for the nodes and the bag reader alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from visual_trackers.core.errors import ImageError
from visual_trackers.core.frame import Array, Frame, as_frame, check_image_size
from visual_trackers.media.compression import compressed_depth, decompress, is_compressed_depth
from visual_trackers.media.jpeg import JPEG_START, JpegStream

# Encoding: bytes per value, values per pixel, and OpenCV's conversion to BGR if it needs one.
_LAYOUTS: dict[str, tuple[int, int, int | None]] = {
    'mono8': (1, 1, None),
    '8uc1': (1, 1, None),
    'bgr8': (1, 3, None),
    '8uc3': (1, 3, None),
    'rgb8': (1, 3, cv2.COLOR_RGB2BGR),
    'bgra8': (1, 4, cv2.COLOR_BGRA2BGR),
    '8uc4': (1, 4, cv2.COLOR_BGRA2BGR),
    'rgba8': (1, 4, cv2.COLOR_RGBA2BGR),
    'mono16': (2, 1, None),
    '16uc1': (2, 1, None),
    'bgr16': (2, 3, None),
    'rgb16': (2, 3, cv2.COLOR_RGB2BGR),
    'yuv422': (1, 2, cv2.COLOR_YUV2BGR_UYVY),
    'uyvy': (1, 2, cv2.COLOR_YUV2BGR_UYVY),
    'yuv422_yuy2': (1, 2, cv2.COLOR_YUV2BGR_YUY2),
    'yuyv': (1, 2, cv2.COLOR_YUV2BGR_YUY2),
    'nv12': (1, 1, cv2.COLOR_YUV2BGR_NV12),
    'nv21': (1, 1, cv2.COLOR_YUV2BGR_NV21),
    # OpenCV names a Bayer pattern by the second row's second and third pixels.
    **{
        f'bayer_{pattern}{8 * depth}': (depth, 1, conversion)
        for depth in (1, 2)
        for pattern, conversion in (
            ('rggb', cv2.COLOR_BayerBG2BGR),
            ('bggr', cv2.COLOR_BayerRG2BGR),
            ('gbrg', cv2.COLOR_BayerGR2BGR),
            ('grbg', cv2.COLOR_BayerGB2BGR),
        )
    },
}
_TWO_PLANES = ('nv12', 'nv21')
_DEPTHS = {'16uc1': ('u2', 0.001), 'mono16': ('u2', 0.001), '32fc1': ('f4', 1.0)}
_RANGE_SAMPLES_A_SIDE = 96
_RANGE_RATE = 0.2
_PRIME_STRIDE = 1009
_NARROWED_WIDTH = 240


class ImageDecoder:
    """Decodes one camera's messages. It remembers the range of values that 16-bit images use."""

    def __init__(self) -> None:
        self._range: Array | None = None
        self._jpegs = JpegStream()

    def decode(self, message: Any) -> Frame:
        """Return an Image or a CompressedImage as a frame, which views the bytes of the former."""
        if not hasattr(message, 'encoding'):
            return self._decode_compressed(message)
        encoding = message.encoding.lower()
        if encoding not in _LAYOUTS:
            raise ImageError(f'unsupported encoding {message.encoding!r}; supported are {", ".join(_LAYOUTS)}')
        depth, channels, conversion = _LAYOUTS[encoding]
        if encoding in _TWO_PLANES:
            return _two_plane_frame(message, conversion)
        pixels = pixel_view(message, 'u1' if depth == 1 else 'u2', channels)
        if channels == 2 and message.width % 2:
            raise ImageError(f'{encoding} needs an even width, not {message.width}')
        return self._frame(pixels, conversion, len(message.data))

    def frame_of(self, pixels: Array) -> Frame:
        """Return (rows, columns, channels) of 8 or 16 bits, grey or BGR, as a frame."""
        return self._frame(pixels, None, pixels.nbytes)

    def _decode_compressed(self, message: Any) -> Frame:
        """Read `format` as ORIGINAL_ENCODING; CODEC compressed [STORED_ENCODING], any part of which may be missing."""
        described = message.format.lower()
        original = described.partition(';')[0].strip()
        bayer = original.startswith('bayer') and original in _LAYOUTS

        def frame_of(pixels: Array) -> Frame:
            if pixels.shape[2] == 3:
                return self._frame(pixels, cv2.COLOR_RGB2BGR if 'compressed rgb' in described else None, pixels.nbytes)
            return self._frame(pixels, _LAYOUTS[original][2] if bayer else None, pixels.nbytes)

        if is_compressed_depth(message):
            readings, metres = depth_view(message)
            return frame_of(np.nan_to_num(readings * (1000 * metres)).clip(0, 65535).astype(np.uint16)[:, :, None])
        if bytes(message.data[: len(JPEG_START)]) == JPEG_START and not bayer:
            return self._jpegs.frame(message.data, frame_of)
        return frame_of(decompress(message.data))

    def _frame(self, pixels: Array, conversion: int | None, nbytes: int) -> Frame:
        height, width, channels = pixels.shape
        narrow = self._narrowing(pixels) if pixels.itemsize == 2 else None
        if narrow is None and conversion is None:
            frame = as_frame(pixels[:, :, 0] if channels == 1 else pixels)
            frame.nbytes = nbytes
            return frame

        def read(left: int, top: int, right: int, bottom: int) -> tuple[Array, int, int]:
            left, top, right, bottom = _whole_blocks(left, top, right, bottom)
            region = pixels[top:bottom, left:right]
            region = narrow(region) if narrow else region
            return (region if conversion is None else cv2.cvtColor(region, conversion)), left, top

        preview = _preview(pixels, conversion)
        if narrow:
            step = max(width // _NARROWED_WIDTH, 1)
            preview = np.atleast_3d(narrow(preview[::step, ::step]))
        return Frame(width, height, channels if conversion is None else 3, read, nbytes, preview)

    def _narrowing(self, pixels: Array) -> Callable[[Array], Array]:
        """Return the map from the range in use to 8 bits. It moves slowly, so brightness does not flicker."""
        step = max(pixels.shape[:2]) // _RANGE_SAMPLES_A_SIDE | 1  # Odd, to meet every Bayer colour.
        values = np.sort(pixels[::step, ::step].astype(np.int32), axis=None)
        low, high = values[len(values) // 100], values[-1 - len(values) // 100]
        if high - low < 2:
            low, high = values[0], values[-1]
        # Dead pixels and hot spots may widen the range only so far.
        now = np.array([max(values[0], low - (high - low) / 2), min(values[-1], high + (high - low) / 2)], float)
        if self._range is None or np.abs(now - self._range).max() > np.ptp(self._range) / 2:
            self._range = now
        self._range = self._range + _RANGE_RATE * (now - self._range)
        black, gain = float(self._range[0]), 255 / max(float(np.ptp(self._range)), 32.0)

        def narrow(region: Array) -> Array:
            native = region.astype(np.uint16)
            return np.asarray(cv2.addWeighted(native, gain, native, 0, -black * gain, dtype=cv2.CV_8U))

        return narrow


def _preview(pixels: Array, conversion: int | None) -> Array:
    """Return a view in BGR, or of green or luma, which shows the whole picture without converting it."""
    if pixels.shape[2] > 2:
        return pixels[:, :, 2::-1] if conversion in (cv2.COLOR_RGB2BGR, cv2.COLOR_RGBA2BGR) else pixels[:, :, :3]
    if pixels.shape[2] == 2:
        return pixels[:, :, int(conversion != cv2.COLOR_YUV2BGR_YUY2), None]
    if conversion is None or min(pixels.shape[:2]) < 2:
        return pixels
    return pixels[::2, int(conversion in (cv2.COLOR_BayerBG2BGR, cv2.COLOR_BayerRG2BGR)) :: 2]


def pixel_view(message: Any, kind: str, channels: int, rows: int | None = None) -> Array:
    """Return a (rows, width, channels) view of an Image's bytes, honouring `step` and byte order."""
    check_image_size(message.width, message.height)
    rows = rows or message.height
    dtype = np.dtype(('>' if message.is_bigendian else '<') + kind)
    row_bytes = message.width * channels * dtype.itemsize
    what = f'a {message.width}x{message.height} {message.encoding} image'
    if message.step < row_bytes:
        raise ImageError(f'step is {message.step}, but a row of {what} takes {row_bytes} bytes')
    if len(message.data) < (needed := (rows - 1) * message.step + row_bytes):
        raise ImageError(f'data holds {len(message.data)} bytes, but {what} of step {message.step} takes {needed}')
    strides = (message.step, channels * dtype.itemsize, dtype.itemsize)
    return np.ndarray((rows, message.width, channels), dtype, message.data, strides=strides)


def depth_view(message: Any) -> tuple[Array, float]:
    """Return the readings of a depth Image or CompressedImage as (rows, columns), and the metres in their unit."""
    if not hasattr(message, 'encoding'):
        readings = compressed_depth(message)
        return readings, 1.0 if readings.dtype.kind == 'f' else 0.001
    if (encoding := message.encoding.lower()) not in _DEPTHS:
        raise ImageError(f'depth must be 16UC1 in millimetres or 32FC1 in metres, not {message.encoding!r}')
    kind, metres = _DEPTHS[encoding]
    return pixel_view(message, kind, 1)[:, :, 0], metres


def _two_plane_frame(message: Any, conversion: int | None) -> Frame:
    width, height = message.width, message.height
    if width % 2 or height % 2:
        raise ImageError(f'{message.encoding} needs an even width and height, not {width}x{height}')
    planes = pixel_view(message, 'u1', 1, height * 3 // 2)[:, :, 0]
    luma, chroma = planes[:height], planes[height:]

    def read(left: int, top: int, right: int, bottom: int) -> tuple[Array, int, int]:
        left, top, right, bottom = _whole_blocks(left, top, right, bottom)
        region = np.concatenate([luma[top:bottom, left:right], chroma[top // 2 : bottom // 2, left:right]])
        return cv2.cvtColor(region, conversion), left, top

    return Frame(width, height, 3, read, len(message.data), luma[:, :, None])


def _whole_blocks(left: int, top: int, right: int, bottom: int) -> tuple[int, int, int, int]:
    """Widen a region to even bounds, with a rim so that demosaicing inside it sees real neighbours."""
    return max(left - 2, 0) & ~1, max(top - 2, 0) & ~1, (right + 3) & ~1, (bottom + 3) & ~1


def same_pixels(one: Any, other: Any) -> bool:
    """Say whether two image messages hold the same bytes."""
    first, second = np.frombuffer(one.data, np.uint8), np.frombuffer(other.data, np.uint8)
    # A sample settles it for any live camera.
    return np.array_equal(first[::_PRIME_STRIDE], second[::_PRIME_STRIDE]) and np.array_equal(first, second)
