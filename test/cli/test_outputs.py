"""An output replaces only an empty file or an earlier output of the same kind."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from footage import START, drift
from visual_trackers.media.outputs.files import atomic_output
from visual_trackers.media.outputs.results import BOXES
from visual_trackers.media.outputs.video import video_writer


@pytest.fixture
def clip(tmp_path):
    images, boxes = drift(12)
    with video_writer(tmp_path / 'clip.mp4', 30) as write:
        for image in images:
            write(image)
    return 'frame,x,y,width,height\n' + ''.join(f'{number},{box}\n' for number, box in enumerate(boxes, 1))


@pytest.mark.parametrize(
    ('arguments', 'name'),
    [
        (f'track clip.mp4 --box {START} --out', 'out.csv'),
        (f'track clip.mp4 --box {START} --video', 'out.mp4'),
        ('evaluate clip.mp4 --report .', 'results.json'),
        ('evaluate clip.mp4 --report .', 'report.html'),
        ('evaluate clip.mp4 --report .', 'frames.csv'),
        ('bench clip.mp4 --tracker csk --peers --report .', 'speed.png'),
        ('detect STREET/frames --model STREET/progressive.npz --frames 1:30 --out', 'found.txt'),
        ('detect STREET/frames --model STREET/progressive.npz --frames 1:3 --save', 'later.npz'),
    ],
)
def test_a_users_file_stays_and_an_empty_or_earlier_one_goes(command, clip, street, tmp_path, arguments, name):
    arguments = arguments.replace('STREET', str(street)).split()
    arguments += [name] * arguments[-1].startswith('--')
    (tmp_path / 'clip.csv').write_text(clip)
    for mine in (clip.encode(), (street / 'seed.txt').read_bytes(), (street / 'frames/0.png').read_bytes()):
        (tmp_path / name).write_bytes(mine)
        status, _, errors = command(*arguments)
        assert (status, 'will not be overwritten' in errors, (tmp_path / name).read_bytes()) == (1, True, mine)
    (tmp_path / name).write_bytes(b'')
    assert [command(*arguments)[0] for _ in range(2)] == [0, 0]
    assert (tmp_path / name).stat().st_size


def test_an_input_is_safe_under_any_of_its_names(command, clip, tmp_path, monkeypatch):
    monkeypatch.setenv('HOME', str(tmp_path))
    (tmp_path / 'link.mp4').symlink_to('clip.mp4')
    for source, video in (('~/clip.mp4', 'clip.mp4'), ('clip.mp4', '~/clip.mp4'), ('clip.mp4', 'link.mp4')):
        assert 'is an input' in command('track', source, '--box', START, '--video', video)[2]


def test_results_are_never_taken_for_labels(command, clip, tmp_path):
    assert command('track', 'clip.mp4', '--box', '10,10,40,40', '--out', 'clip.csv')[0] == 0
    for more in ((), ('--labels', 'clip.csv')):
        status, _, errors = command('evaluate', 'clip.mp4', *more)
        assert (status, 'holds results, not labels' in errors) == (1, True)
    (tmp_path / 'clip.txt').write_text(clip)
    assert command('evaluate', 'clip.mp4')[0] == 0


@pytest.mark.parametrize('output', [('--video', 'old.mp4'), ('--out', 'old.csv'), ('--bag', 'new')])
def test_a_full_disk_gives_one_line_and_keeps_the_old_file(command, clip, tmp_path, output):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    track = ['track', 'clip.mp4', '--box', str(START), '--tracker', 'csk']
    assert command(*track, '--video', 'old.mp4', '--out', 'old.csv')[0] == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    program = [sys.executable, '-m', 'visual_trackers.cli.main', *track, *output]
    done = subprocess.run(program, cwd=tmp_path, preexec_fn=fill_disk, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count('\n')) == (1, 1), done.stderr
    assert done.stderr.startswith(f'error: cannot write {output[1]}')
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / 'out').touch()
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / 'out', BOXES) as draft:
        draft.write_text('half')
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ['']


def test_a_name_that_is_not_text_is_scored_and_reported(command, clip, tmp_path):
    (tmp_path / 'clip.mp4').rename(tmp_path / os.fsdecode(b'=$caf\xe9$.mp4'))
    (tmp_path / os.fsdecode(b'=$caf\xe9$.csv')).write_text(clip)
    assert command('evaluate', '.', '--report', 'out')[0] == 0
    assert '=$caf\\xe9$' in (tmp_path / 'out/report.html').read_text()
    assert (tmp_path / 'out/frames.csv').read_text().splitlines()[1].startswith("'=$caf")
