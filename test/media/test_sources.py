import shutil
import sqlite3
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from bags import FIRST_STAMP, PERIOD, write_bag
from footage import DATA, needs_real_footage
from visual_trackers import FileError
from visual_trackers.media.sources.opening import open_source
from visual_trackers.media.sources.ordering import natural_order

IMAGES = np.random.default_rng(0).integers(0, 256, (20, 240, 320, 3), np.uint8)
KINDS = {
    'mcap': ('run', {}),
    'mcap with zstd chunks': ('run', {'compression': 'STORAGE'}),
    'mcap with zstd messages': ('run', {'compression': 'MESSAGE'}),
    'zstd file': ('run', {'compression': 'FILE', 'storage': 'SQLITE3'}),
    'sqlite3': ('run', {'storage': 'SQLITE3'}),
    'compressed images': ('run', {'compressed': True}),
    'ros1': ('run.bag', {}),
    'ros1 with bz2': ('run.bag', {'compression': 'BZ2'}),
    'ros1 with lz4': ('run.bag', {'compression': 'LZ4'}),
}


def bag_and_file(folder, kind):
    name, options = KINDS[kind]
    bag = write_bag(folder / name, IMAGES, **options)
    return bag, bag if bag.is_file() else next(bag.glob('run*'))


def pixels(path, topic=None):
    return [stamped.frame.to_array() for stamped in open_source(path, topic)]


@pytest.mark.parametrize('kind', KINDS)
def test_bags_and_bare_files_give_their_frames_and_header_stamps(tmp_path, kind, caplog):
    for path in bag_and_file(tmp_path, kind):
        source = open_source(path)
        assert np.array_equal(pixels(path), IMAGES)
        assert [stamped.stamp for stamped in source] == [FIRST_STAMP + index * PERIOD for index in range(20)]
        assert (source.count, source.rate) == (20, 20)
    assert not caplog.text


@pytest.mark.parametrize('kind', KINDS)
def test_a_bag_cut_short_gives_what_can_be_read_and_says_so(tmp_path, kind, caplog):
    bag, file = bag_and_file(tmp_path, kind)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    if bag.is_dir():
        (bag / 'metadata.yaml').unlink()
    frames = pixels(bag)
    assert 8 <= len(frames) < 20
    assert np.array_equal(frames, IMAGES[: len(frames)])
    assert 'cut short' in caplog.text


def test_messages_still_in_the_write_ahead_log_are_read(tmp_path):
    _, file = bag_and_file(tmp_path, 'sqlite3')
    database = sqlite3.connect(file)
    database.execute('PRAGMA journal_mode = WAL')
    database.execute(
        'INSERT INTO messages SELECT id + 20, topic_id, timestamp + 1000000000, data FROM messages LIMIT 3'
    )
    database.commit()
    shutil.copytree(file.parent, tmp_path / 'at power loss')
    database.close()
    assert len(pixels(tmp_path / 'at power loss')) == 23


def test_a_split_bag_is_read_in_order(tmp_path):
    (tmp_path / 'split').mkdir()
    for part in range(11):
        bag = write_bag(tmp_path / str(part), IMAGES[part : part + 1], first=part)
        next(bag.glob('*.mcap')).rename(tmp_path / 'split' / f'split_{part}.mcap')
    assert np.array_equal(pixels(tmp_path / 'split'), IMAGES[:11])


def test_several_image_topics_are_listed(tmp_path):
    bag = write_bag(tmp_path / 'run', IMAGES[:2], topics=['/left', '/right'])
    for topic in (None, '/middle'):
        with pytest.raises(FileError, match='/left, /right'):
            open_source(bag, topic)
    assert len(pixels(bag, 'right')) == 2


@pytest.mark.parametrize('name', ['junk.mp4', 'junk.mcap', 'junk.db3', 'junk.bag', 'junk.db3.zstd'])
def test_junk_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b'junk' * 100)
    with pytest.raises(FileError, match='not a readable'):
        open_source(tmp_path / name)


@pytest.mark.parametrize(
    'names',
    [
        ['a2.png', 'A10.png', 'b1.png'],
        ['1700000000.25.png', '1700000000.5.png'],
        ['0.0.png', '0.05.png', '0.4.png', '10.0.png'],
        ['take1.9.png', 'take1.10.png'],
    ],
)
def test_natural_order(names):
    assert [path.name for path in natural_order(map(Path, names[::-1]))] == names


@pytest.mark.parametrize('compression', ['NONE', 'STORAGE'])
def test_a_recording_cut_inside_its_only_chunk_gives_its_frames(tmp_path, compression):
    images = IMAGES[:, :100, :120]
    file = next(write_bag(tmp_path / 'run', images, compression=compression).glob('*.mcap'))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    frames = pixels(file)
    assert len(frames) >= 10
    assert np.array_equal(frames, images[: len(frames)])


def test_a_recording_of_the_realsense_sdk_opens(tmp_path):
    assert np.array_equal(pixels(write_bag(tmp_path / 'run.bag', IMAGES[:3], tail=bytes(4))), IMAGES[:3])


@pytest.mark.parametrize('suffix', ['jpg', 'png', 'tiff', 'webp'])
@pytest.mark.parametrize('orientation', range(1, 9))
def test_pictures_come_out_as_viewers_show_them(tmp_path, suffix, orientation):
    shown = cv2.resize(IMAGES[0, :2, :3], (96, 64), interpolation=cv2.INTER_NEAREST)
    turned = shown.swapaxes(0, 1)
    stored = [
        shown,
        shown[:, ::-1],
        shown[::-1, ::-1],
        shown[::-1],
        turned,
        turned[::-1],
        turned[::-1, ::-1],
        turned[:, ::-1],
    ]
    (exif := Image.Exif())[0x0112] = orientation
    Image.fromarray(stored[orientation - 1][:, :, ::-1]).save(tmp_path / f'1.{suffix}', exif=exif, quality=98)
    assert np.median(np.abs(pixels(tmp_path)[0].astype(int) - shown)) < 4


@pytest.mark.parametrize(('mode', 'suffix'), [('P', 'png'), ('RGBA', 'png'), ('CMYK', 'jpg'), ('CMYK', 'tiff')])
def test_palettes_and_colour_models_are_applied(tmp_path, mode, suffix):
    Image.new('RGB', (16, 16), (204, 102, 0)).convert(mode).save(tmp_path / f'1.{suffix}')
    assert pixels(tmp_path)[0][8, 8] == pytest.approx((0, 102, 204), abs=3)


@pytest.mark.parametrize('channels', [1, 3])
def test_ten_bits_in_a_16_bit_picture_are_stretched(tmp_path, channels):
    cv2.imwrite(str(tmp_path / '1.png'), IMAGES[0, :, :, :channels].astype(np.uint16) * 4)
    assert np.abs(np.atleast_3d(pixels(tmp_path)[0]).astype(int) - IMAGES[0, :, :, :channels]).max() <= 2


@pytest.mark.parametrize('side', [9000, 30000])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side):
    Image.new('L', (77, 77)).save(path := tmp_path / '1.tiff')
    path.write_bytes(path.read_bytes().replace(struct.pack('<I', 77), struct.pack('<I', side)))
    with pytest.raises(FileError, match='limit is 8192'):
        pixels(tmp_path)


@needs_real_footage
def test_bags_recorded_by_others():
    assert [image.shape[:2] for image in pixels(DATA / 'formats/ros2_sqlite_bag')] == [(2, 2)] * 3
    assert pixels(DATA / 'formats/ros1_compressed.bag')[0].std() > 10
