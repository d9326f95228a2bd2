import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from bags import FIRST_STAMP, PERIOD, write_bag
from footage import DATA, needs_real_footage
from visual_trackers import FileError
from visual_trackers.media.outputs.files import atomic_output, natural_order
from visual_trackers.media.sources.opening import open_source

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


@pytest.mark.parametrize('names', [['a2.png', 'A10.png', 'b1.png'], ['1700000000.25.png', '1700000000.5.png']])
def test_natural_order(names):
    assert [path.name for path in natural_order(map(Path, names[::-1]))] == names


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / 'out').write_text('old')
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / 'out') as draft:
        draft.write_text('half')
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ['old']


@needs_real_footage
def test_bags_recorded_by_others():
    assert [image.shape[:2] for image in pixels(DATA / 'formats/ros2_sqlite_bag')] == [(2, 2)] * 3
    assert pixels(DATA / 'formats/ros1_compressed.bag')[0].std() > 10
