import os
import struct

import av
import numpy as np
import pytest

from footage import drift
from visual_trackers.media.outputs.video import video_writer
from visual_trackers.media.sources.opening import open_source

IMAGES = drift(30, step=(6, 2))[0]


def nearest(stamped):
    return np.argmin([np.abs(stamped.frame.to_array().astype(int) - image).mean() for image in IMAGES])


def encode(path, codec, damaged=None):
    with av.open(str(path), 'w') as container:
        stream = container.add_stream(codec, 25, width=320, height=240)
        stream.codec_context.pix_fmt = 'yuvj420p' if codec == 'mjpeg' else 'yuv420p'
        frames = [av.VideoFrame.from_ndarray(image, 'bgr24') for image in IMAGES]
        for frame in (*frames, None):
            container.mux(stream.encode(frame))
    if damaged:
        with av.open(str(path)) as container:
            packet = bytes(list(container.demux())[damaged])
        path.write_bytes(path.read_bytes().replace(packet, bytes(len(packet))))
    return path


@pytest.mark.parametrize('suffix', ['mp4', 'mkv', 'mov'])
def test_uneven_stamps_survive_writing_and_reading(tmp_path, suffix):
    stamps = np.cumsum([0] + [20] * 15 + [130] * 14) * 10**6
    with video_writer(path := tmp_path / f'clip.{suffix}', 30) as write:
        for image, stamp in zip(IMAGES, stamps):
            write(image, 10**18 + int(stamp))
    frames = list(open_source(path))
    assert [one.stamp for one in frames] == pytest.approx(stamps, abs=10**6)
    assert list(map(nearest, frames)) == list(range(30))
    with av.open(str(path)) as container:
        assert (container.streams[0].codec_context.name, container.streams[0].codec_context.format.name) == (
            'h264',
            'yuv420p',
        )


@pytest.mark.parametrize('name', ['clip.avi', 'clip.mp4', 'clip.ts', 'clip.h264'])
def test_reordered_frames_are_evenly_stamped(tmp_path, name):
    frames = list(open_source(encode(tmp_path / name, 'libx264')))
    assert [(one.position, one.stamp) for one in frames] == [(index, index * 40_000_000) for index in range(30)]


@pytest.mark.parametrize(('name', 'codec'), [('clip.avi', 'mjpeg'), ('clip.mkv', 'mjpeg'), ('clip.mp4', 'libx264')])
def test_frames_after_a_damaged_one_keep_their_numbers(tmp_path, name, codec, caplog):
    frames = list(open_source(encode(tmp_path / name, codec, damaged=11)))
    assert (len(frames), frames[-1].position, frames[-1].stamp) == (29, 29, 29 * 40_000_000)
    assert codec != 'mjpeg' or [one.position for one in frames] == list(map(nearest, frames))
    assert 'skipped 1 damaged' in caplog.text


@pytest.mark.parametrize('turns', [1, 2, 3])
def test_a_phones_video_is_upright(tmp_path, turns):
    data = bytearray(encode(path := tmp_path / 'clip.mp4', 'libx264').read_bytes())
    cos, sin = (round(65536 * one(turns * np.pi / 2)) for one in (np.cos, np.sin))
    struct.pack_into('>5i', data, data.index(b'tkhd') + 44, cos, sin, 0, -sin, cos)
    path.write_bytes(data)
    assert np.abs(next(iter(open_source(path))).frame.to_array().astype(int) - np.rot90(IMAGES[0], -turns)).mean() < 5


def test_odd_sizes_and_names_that_are_not_text(tmp_path):
    with video_writer(path := tmp_path / os.fsdecode(b'caf\xe9.avi'), 30) as write:
        for image in IMAGES:
            write(image[:239, :319])
    assert list(map(nearest, open_source(path))) == list(range(30))
