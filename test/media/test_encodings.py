import struct
import zlib
from itertools import takewhile
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import ImageError
from visual_trackers.media.compression import decompress
from visual_trackers.media.encodings import ImageDecoder, depth_view

BAYER_CHANNELS = {'r': 2, 'g': 1, 'b': 0}
EIGHT_BIT = ['bgr8', '8UC3', 'rgb8', 'bgra8', 'rgba8', 'yuv422', 'uyvy', 'yuv422_yuy2', 'yuyv', 'nv12', 'nv21']
EIGHT_BIT += [f'bayer_{pattern}8' for pattern in ('rggb', 'bggr', 'gbrg', 'grbg')]


def raw_message(pixels, encoding, padding=0, height=None):
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    return SimpleNamespace(
        height=height or len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=pixels.dtype.byteorder == '>',
        step=rows.shape[1] + padding,
        data=np.pad(rows, ((0, 0), (0, padding)), constant_values=99).tobytes(),
    )


def encode(image, encoding, padding=0):
    height, width, _ = image.shape
    planar = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    luma, (u, v) = planar[:height], planar[height:].reshape(2, height // 2, width // 2)
    chroma = np.dstack([v, u] if encoding == 'nv21' else [u, v]).reshape(height // 2, width)
    if encoding.startswith('nv'):
        return raw_message(np.vstack([luma, chroma]), encoding, padding, height)
    if encoding.startswith('bayer'):
        pixels = np.empty_like(luma)
        for (row, column), colour in zip(np.ndindex(2, 2), encoding[6:10]):
            pixels[row::2, column::2] = image[row::2, column::2, BAYER_CHANNELS[colour]]
    elif 'y' in encoding:
        pixels = np.dstack([luma, chroma.repeat(2, 0)][:: 1 if 'yuy' in encoding else -1])
    else:
        pixels = image[:, :, ::-1] if encoding.startswith('rgb') else image
        pixels = np.dstack([pixels, luma]) if 'a' in encoding else pixels
    return raw_message(pixels, encoding, padding)


@pytest.mark.parametrize('padding', [0, 5])
@pytest.mark.parametrize('encoding', EIGHT_BIT)
def test_colours_survive_and_a_region_equals_the_whole(encoding, padding):
    image = picture()
    frame = ImageDecoder().decode(encode(image, encoding, padding))
    whole = frame.to_array()
    assert np.abs(whole - image.astype(int)).mean() < 1.5
    for left, top, right, bottom in [(0, 0, 1, 1), (101, 77, 160, 131), (319, 239, 320, 240)]:
        pixels, x, y = frame.read(left, top, right, bottom)
        assert (pixels[top - y : bottom - y, left - x : right - x] == whole[top:bottom, left:right]).all()


@pytest.mark.parametrize('encoding', ['bgr8', 'rgb8', 'bgra8', 'rgba8', 'mono8'])
def test_agrees_with_cv_bridge(encoding):
    bridge = pytest.importorskip('cv_bridge').CvBridge()
    channels = {'mono8': 1, 'bgr8': 3, 'rgb8': 3}.get(encoding, 4)
    pixels = np.random.default_rng(0).integers(0, 256, (9, 7, channels), np.uint8).squeeze()
    message = bridge.cv2_to_imgmsg(pixels, encoding)
    expected = bridge.imgmsg_to_cv2(message, 'mono8' if channels == 1 else 'bgr8')
    assert (ImageDecoder().decode(message).to_array() == expected).all()


@pytest.mark.parametrize(('black', 'gain', 'order'), [(0, 257, '<'), (0, 4, '>'), (29000, 1, '<')])
def test_a_narrow_16_bit_range_tracks_as_well_as_8_bits(black, gain, order):
    images, boxes = drift(30)
    decoder, frames = ImageDecoder(), []
    for image in images:
        deep = black + gain * image[:, :, 1].astype(np.uint16)
        deep[0, 0], deep[0, 5] = 0, 65535
        frames.append(decoder.decode(raw_message(deep.astype(order + 'u2'), 'mono16', padding=3)))
    assert frames[0].to_array().std() > 0.9 * images[0][:, :, 1].std()
    assert centre_error(follow('kcf', frames, START)[-1].box, boxes[-1]) < 1


@pytest.mark.parametrize('suffix', ['.jpg', '.png'])
def test_compressed_images_are_taken_by_their_decoded_shape(suffix):
    for image in (picture(), picture()[:, :, 0]):
        message = SimpleNamespace(format='bgr8; compressed', data=cv2.imencode(suffix, image)[1].tobytes())
        assert np.abs(ImageDecoder().decode(message).to_array() - image.astype(int)).mean() < 2


@pytest.mark.parametrize(
    ('change', 'cause'),
    [
        ({'encoding': '32FC1'}, 'unsupported encoding'),
        ({'step': 5}, 'step is 5'),
        ({'data': b'short'}, 'holds 5 bytes'),
        ({'width': 0}, 'empty'),
        ({'height': 2**31}, 'limit is 8192'),
        ({'encoding': 'nv12', 'height': 7}, 'even'),
    ],
)
def test_a_bad_message_is_refused_with_its_cause(change, cause):
    with pytest.raises(ImageError, match=cause):
        ImageDecoder().decode(SimpleNamespace(**{**vars(encode(picture(), 'bgr8')), **change}))


def test_a_huge_or_corrupt_picture_is_refused():
    png, jpeg = (bytearray(cv2.imencode(suffix, picture())[1]) for suffix in ('.png', '.jpg'))
    struct.pack_into('>II', png, 16, 30000, 30000)
    struct.pack_into('>I', png, 29, zlib.crc32(png[12:29]))
    struct.pack_into('>HH', jpeg, jpeg.index(b'\xff\xc0') + 5, 30000, 30000)
    for data, cause in ((png, 'limit'), (jpeg, 'limit'), (b'', 'not a whole'), (b'\xff\xd8junk', 'not a whole')):
        with pytest.raises(ImageError, match=cause):
            decompress(data)


def test_random_messages_are_decoded_or_refused():
    random, decoded = np.random.default_rng(0), 0
    for _ in range(2000):
        width, height, step = random.integers(0, (7, 7, 30)).tolist()
        encoding = str(random.choice([*EIGHT_BIT, 'mono16', 'rgb16', 'bayer_rggb16']))
        data = random.bytes(int(random.integers(200)))
        message = SimpleNamespace(
            width=width, height=height, step=step, encoding=encoding, is_bigendian=step % 2, data=data
        )
        try:
            image = ImageDecoder().decode(message).to_array()
        except ImageError:
            continue
        decoded += 1
        assert (image.shape[:2], image.dtype) == ((height, width), np.uint8)
    assert decoded > 200


def compressed(described, pixels, header=b''):
    return SimpleNamespace(format=described, data=header + cv2.imencode('.png', pixels)[1].tobytes())


@pytest.mark.parametrize(
    ('described', 'swapped'),
    [
        ('png', False),
        ('', False),
        ('rgb8; png compressed bgr8', False),
        ('rgb8; png compressed rgb8', True),
        ('png compressed rgb8', True),
    ],
)
def test_the_format_gives_the_order_of_the_colours(described, swapped):
    image = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    assert (
        ImageDecoder().decode(compressed(described, image[:, :, ::-1] if swapped else image)).to_array() == image
    ).all()


def test_a_compressed_mosaic_is_demosaiced():
    mosaic = np.tile(np.array([[200, 100], [100, 30]], np.uint8), (4, 4))
    assert (
        ImageDecoder().decode(compressed('bayer_rggb8; png compressed ', mosaic)).to_array() == (30, 100, 200)
    ).all()


def rvl(values):
    numbers, previous, left = [], 0, values.ravel().tolist()
    while left:
        zeros = len(list(takewhile(lambda value: not value, left)))
        run = list(takewhile(bool, left[zeros:]))
        steps = np.diff([previous, *run]).tolist()
        numbers += [zeros, len(run), *(2 * step if step >= 0 else -2 * step - 1 for step in steps)]
        previous, left = [previous, *run][-1], left[zeros + len(run) :]
    digits = ''.join(
        f'{int(digit) + 8 * (at < len(f"{one:o}") - 1):x}'
        for one in numbers
        for at, digit in enumerate(f'{one:o}'[::-1])
    )
    words = [int(digits[at : at + 8].ljust(8, '0'), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f'<{2 + len(words)}I', *values.shape[::-1], *words)


@pytest.mark.parametrize('codec', ['', ' png', ' rvl'])
@pytest.mark.parametrize('encoding', ['16UC1', '32FC1'])
def test_compressed_depth_is_read(encoding, codec):
    random = np.random.default_rng(0)
    values = (random.integers(500, 9000, (9, 12)) * (random.random((9, 12)) > 0.3)).astype(np.uint16)
    header = struct.pack('<iff', 0, 10100, -1009)
    message = compressed(f'{encoding}; compressedDepth{codec}', values, header)
    if 'rvl' in codec:
        message.data = header + rvl(values)
    readings, metres = depth_view(message)
    assert readings * metres == pytest.approx(
        values / 1000 if encoding == '16UC1' else (values > 0) * 10100 / (values + 1009.0)
    )
    assert ImageDecoder().decode(message).to_array().shape[:2] == (9, 12)
    message.data = message.data[:40]
    with pytest.raises(ImageError, match='not a whole'):
        depth_view(message)
