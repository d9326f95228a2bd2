import csv
import json

import pytest
from rosbags.rosbag2 import Reader

from bags import FIRST_STAMP, write_bag
from footage import ROOT, START, drift, follow, picture
from visual_trackers.media.sources.opening import open_source
from visual_trackers.trackers import DEFAULT_TRACKER

IMAGES = drift(10)[0] + [picture() * 0] * 6


def test_a_bag_gives_the_boxes_of_the_api(command, tmp_path):
    write_bag(tmp_path / 'run', IMAGES)
    assert command('track', 'run', '--box', START, '--out', 'boxes.csv', '--video', 'out.mp4')[0] == 0
    header, first, *rows = csv.reader((tmp_path / 'boxes.csv').read_text().splitlines())
    assert header == ['frame', 'stamp', 'x', 'y', 'width', 'height', 'confidence', 'state']
    assert (first[:2], [*map(float, first[2:6])]) == (['1', '1700000000.123456789'], list(START))
    for row, estimate in zip(rows, follow(DEFAULT_TRACKER, IMAGES, START), strict=True):
        assert row[7] == estimate.state.name
        assert [float(cell) for cell in row[2:6] if cell] == pytest.approx(estimate.box or [], abs=1e-3)
    assert rows[-1][7] == 'LOST'
    assert open_source(tmp_path / 'out.mp4').count == len(IMAGES)


def test_ros_reads_the_bag_of_results(command, tmp_path):
    messages = pytest.importorskip('visual_trackers.msg')
    from rclpy.serialization import deserialize_message

    write_bag(tmp_path / 'run', IMAGES)
    assert command('track', 'run', '--box', START, '--bag', 'results')[0] == 0
    with Reader(tmp_path / 'results') as reader:
        results = [deserialize_message(bytes(data), messages.TrackedObject) for _, _, data in reader.messages()]
    assert (len(results), results[0].header.stamp.nanosec, results[0].box.x) == (16, FIRST_STAMP % 10**9, START.x)
    assert (results[5].state, results[-1].state) == (messages.TrackedObject.TRACKING, messages.TrackedObject.LOST)
    assert results[5].learning_state.details


def test_without_a_box_it_takes_the_first_label(command, make_sequence):
    make_sequence('walk')
    assert command('track', 'walk')[1] == command('track', 'walk', '--box', START)[1] != ''


def test_a_box_may_start_off_the_left_edge(command, make_sequence):
    assert command('track', make_sequence('walk'), '--box', '-5,10,40,40')[0] == 0


@pytest.mark.parametrize(
    ('arguments', 'cause'),
    [
        (['missing.mp4', '--box', START], 'missing.mp4 does not exist'),
        (['run', '--box', START, '--topic', '/wrong'], '/camera/image'),
        (['run', '--box', '900,0,10,10', '--out', 'boxes.csv'], 'outside the 320x240 image'),
        (['run', '--box', '1,2,3'], 'four numbers'),
        (['run'], 'give --box'),
        (['run', '--box', START, '--tracker', 'kcf', '--set', 'lerning_rate=1'], "did you mean 'learning_rate'"),
        (['run', '--box', START, '--tracker', 'kfc'], "did you mean 'kcf'"),
        (['run', '--box', START, '--out', 'run/metadata.yaml'], 'will not be overwritten'),
        (['run', '--box', START, '--bag', 'run'], 'will not be overwritten'),
        (['run', '--box', START, '--video', 'out.txt'], 'a video name ends in'),
        (['run', '--bx'], 'unrecognized'),
    ],
)
def test_a_mistake_gives_one_line_and_writes_nothing(command, tmp_path, arguments, cause):
    write_bag(tmp_path / 'run', IMAGES[:2])
    status, _, errors = command('track', *arguments)
    assert status != 0
    assert cause in errors
    assert errors.count('\n') == 1
    assert [path.name for path in tmp_path.iterdir()] == ['run']


@pytest.mark.parametrize(
    'text',
    [
        'tracker: csk\nregularisation: 1e-3\n',
        '\ufeff/**:\r\n  ros__parameters:\r\n    tracker: csk\r\n    compressed: true\r\n'
        '    csk.regularisation: 0.001\r\n',
        (ROOT / 'config/csk.yaml').read_text().replace('regularisation: 0.025', 'regularisation: 0.001'),
    ],
)
def test_parameter_files_and_set(command, make_sequence, tmp_path, text):
    (tmp_path / 'mine.yaml').write_bytes(text.encode())
    assert (
        command('evaluate', make_sequence('walk', 3), '--config', 'mine.yaml', '--set', 'cells=40', '--report', 'out')[
            0
        ]
        == 0
    )
    resolved = json.loads((tmp_path / 'out/results.json').read_text())['parameters']['csk']
    assert (resolved['regularisation'], resolved['cells'], resolved['window']) == (0.001, 40, 2.3)
