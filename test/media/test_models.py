import json
import shutil
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest

from footage import ROOT, START, centre_error, drift, picture
from visual_trackers import FileError, InputError, State, create_tracker
from visual_trackers.media.target_file import load_target, save_target


def trained(name):
    images, tracker = drift(25)[0], create_tracker(name, seed=5)
    tracker.init(images[0], START)
    for image in images[1:]:
        tracker.update(image)
    return tracker


@pytest.fixture(scope='module', params=['fusion', 'tld'])
def saved(request, tmp_path_factory):
    save_target(tracker := trained(request.param), path := tmp_path_factory.mktemp('models') / 'mug.target', 'mug')
    return tracker, path


def rewritten(path, new, **changes):
    with np.load(path) as stored, new.open('wb') as file:
        np.savez(file, **{**stored, **changes})
    return new


def test_a_loaded_target_is_whole_and_is_searched_for(saved):
    tracker, label = load_target(saved[1])
    assert (label, tracker.config) == ('mug', saved[0].config)
    np.testing.assert_equal(tracker.state_dict(), saved[0].state_dict())
    assert {tracker.update(picture(None)).state for _ in range(10)} == {State.LOST}
    elsewhere = START.moved(120, -50)
    assert centre_error([tracker.update(picture(elsewhere)) for _ in range(10)][-1].box, elsewhere) < 4


def test_damage_is_refused(saved, tmp_path):
    whole, random, path = saved[1].read_bytes(), np.random.default_rng(0), tmp_path / 'damaged'
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for data in (b'', b'text', whole[:-30], whole[: len(whole) // 2], flipped):
        path.write_bytes(data)
        with pytest.raises(FileError, match='damaged'):
            load_target(path)
    for _ in range(60):
        fuzzed = np.frombuffer(whole, np.uint8).copy()
        fuzzed[random.integers(-1500, 400, 3)] = random.integers(0, 256, 3)
        path.write_bytes(fuzzed.tobytes())
        try:
            state_dict = load_target(path)[0].state_dict()
        except FileError:
            continue
        np.testing.assert_equal(state_dict, saved[0].state_dict())


def test_every_array_is_checked(saved, tmp_path):
    for name, array in saved[0].state_dict().items():
        for bad in (np.zeros((3, 1, 2, 2, 2), array.dtype), np.full(array.shape, np.nan), np.array([print])):
            with pytest.raises(FileError, match=f'{name}|pickle'):
                load_target(rewritten(saved[1], tmp_path / 'bad', **{name: bad}))


@pytest.mark.parametrize(
    ('change', 'cause'),
    [({'format_version': 2}, 'upgrade'), ({'kind': 'detector'}, 'holds a detector'), ({'tracker': 'kfc'}, 'kfc')],
)
def test_other_files_are_named_for_what_they_are(saved, tmp_path, change, cause):
    with np.load(saved[1]) as stored:
        header = json.dumps(json.loads(stored['header'].tobytes()) | change)
    with pytest.raises(FileError, match=cause):
        load_target(rewritten(saved[1], tmp_path / 'other', header=np.frombuffer(header.encode(), np.uint8)))


def test_a_file_that_unpacks_too_far_is_refused(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / 'bomb', 'w', zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
        packed.open('header.npy', 'w') as member,
    ):
        for _ in range(257):
            member.write(bytes(2**20))
    with pytest.raises(FileError, match='limit of 256 MB'):
        load_target(tmp_path / 'bomb')


def test_saving_replaces_only_a_model(saved, tmp_path):
    (notes := tmp_path / 'notes.txt').write_text('mine')
    with pytest.raises(FileError, match='not a model'):
        save_target(saved[0], notes)
    np.savez(tmp_path / 'other.npz', header=np.arange(3))
    shutil.copy(ROOT / 'test/stored/two_view-1.npz', tmp_path / 'detector.npz')
    (tmp_path / 'COLCON_IGNORE').touch()
    for name in ('other.npz', 'detector.npz', 'COLCON_IGNORE'):
        with pytest.raises(FileError, match='not a model'):
            save_target(saved[0], tmp_path / name)
        (tmp_path / name).unlink()
    with pytest.raises(InputError, match='cannot save'):
        save_target(trained('kcf'), tmp_path / 'kcf')
    for label in ('old', 'new'):
        save_target(saved[0], tmp_path / 'model', label)
    assert (notes.read_text(), load_target(tmp_path / 'model')[1]) == ('mine', 'new')
    assert {path.name for path in tmp_path.iterdir()} == {'notes.txt', 'model'}


def test_a_kill_during_a_save_leaves_a_whole_file(saved, tmp_path):
    program = (
        'import sys; from visual_trackers.media.target_file import *; tracker, label = load_target(sys.argv[1])\n'
        'while True: save_target(tracker, "model", label); print(flush=True)'
    )
    for delay in (0.001, 0.013):
        with subprocess.Popen([sys.executable, '-c', program, saved[1]], cwd=tmp_path, stdout=subprocess.PIPE) as saver:
            saver.stdout.readline()
            time.sleep(delay)
            saver.kill()
        assert load_target(tmp_path / 'model')[1] == 'mug'
