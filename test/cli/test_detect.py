import json

import cv2
import pytest

from visual_trackers.media.detector_file import load_detector


def test_detect_then_evaluate(command, street, tmp_path):
    model = street / 'two_view.npz'
    status, _, errors = command(
        'detect', street / 'frames', '--model', model, '--frames', '101:150', '--out', 'found.txt', '--video', 'v.mp4'
    )
    assert (status, '50 frames' in errors) == (0, True)
    rows = [line.split(',') for line in (tmp_path / 'found.txt').read_text().splitlines()]
    assert (rows[0][0], rows[-1][0], all(0 <= float(row[6]) <= 1 for row in rows)) == ('101', '150', True)
    assert command('evaluate', street, '--detections', 'found.txt', '--frames', '101:150', '--report', 'r')[0] == 0
    assert json.loads((tmp_path / 'r/detections.json').read_text())['scores']['average_precision'] > 0.9
    assert cv2.imread(str(street / 'two_view.curves.png')).shape[1] > 800


def test_mistakes_get_one_line(command, street, tmp_path):
    frames, model = street / 'frames', street / 'progressive.npz'
    (tmp_path / 'few.txt').write_text('1,1,5,5,20,20,1,-1,-1,-1\n')
    (tmp_path / 'elsewhere').mkdir()
    cv2.imwrite(str(tmp_path / 'elsewhere/0.png'), cv2.imread(str(frames / '0.png'))[::-1])
    train = ('train-detector', frames, '--labels', 'few.txt')
    for arguments, cause in [
        ((*train, '--out', 'm.npz'), 'too few labels'),
        ((*train, '--out', 'few.txt'), 'is an input'),
        ((*train, '--out', 'm.npz', '--method', 'twoview'), "did you mean 'two_view'"),
        ((*train, '--out', 'm.npz', '--rounds', '-1'), 'rounds must be'),
        (('detect', frames, '--model', 'few.txt'), 'not a model file'),
        (('detect', frames, '--model', model, '--frames', '9:3'), 'A:B'),
        (('detect', frames, '--model', model, '--frames', '900:'), 'ends before frame 900'),
        (('detect', 'elsewhere', '--model', model, '--out', 'found.txt'), 'camera moved'),
        (('label', frames, '--out', 'few.txt'), 'never overwritten'),
        (('label', frames, '--out', 'new.txt'), 'no display'),
    ]:
        status, _, errors = command(*arguments)
        assert (status > 0, len(errors.splitlines()), cause in errors) == (True, 1, True), errors
    assert {path.name for path in tmp_path.iterdir()} == {'few.txt', 'elsewhere'}


@pytest.mark.parametrize('frozen', [True, False])
def test_progressive_learns_while_detecting_unless_frozen(command, street, frozen):
    model = street / 'progressive.npz'
    assert command('detect', street / 'frames', '--model', model, '--save', 'later.npz', *['--frozen'] * frozen)[0] == 0
    assert (load_detector('later.npz').learning().details == load_detector(model).learning().details) == frozen
