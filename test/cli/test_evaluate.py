import csv
import json

import pytest

from bags import FIRST_STAMP, PERIOD, write_bag
from footage import START, drift
from visual_trackers.media.sources import pictures
from visual_trackers.trackers import DEFAULT_TRACKER


def results(folder):
    return json.loads((folder / 'out/results.json').read_text())


def test_a_bad_sequence_does_not_lose_the_others(command, make_sequence, tmp_path):
    make_sequence('set/<b>good')
    (make_sequence('set/short') / 'img/3.png').unlink()
    (make_sequence('set/unreadable') / 'groundtruth_rect.txt').write_text('1,2,3')
    status, table, errors = command('evaluate', 'set', '--tracker', 'csk', 'kcf', '--jobs', 2, '--report', 'out')
    assert (status, errors.count('error: ')) == (1, 2)
    assert 'set: 1 sequence' in table
    assert [one['name'] for one in results(tmp_path)['sequences']] == ['<b>good']
    assert results(tmp_path)['overall']['csk']['auc'] > 0.85
    page = (tmp_path / 'out/report.html').read_text()
    assert '<b>good' not in page
    assert '&lt;b&gt;good' in page
    assert page.count('src="') == page.count('src="data:image/') >= 3


def test_the_report_pictures_failures(command, make_sequence, tmp_path):
    labels = make_sequence('walk', 4) / 'groundtruth_rect.txt'
    labels.write_text(f'{START}\n{START}\n250,200,20,20\nNaN,NaN,NaN,NaN\n')
    assert command('evaluate', 'walk', '--report', 'out')[0] == 0
    page = (tmp_path / 'out/report.html').read_text()
    assert 'frame 3: off the target' in page
    assert 'frame 4: claims an absent target' in page


def test_a_few_labels_by_stamp_score_a_bag(command, tmp_path):
    images, boxes = drift(12)
    write_bag(tmp_path / 'run', images)
    rows = [f'{(FIRST_STAMP + index * PERIOD) / 1e9:.3f},{boxes[index]}\n' for index in (3, 7, 11)]
    (tmp_path / 'run.csv').write_text('stamp,x,y,width,height\n' + ''.join(rows))
    assert command('evaluate', 'run', '--report', 'out')[0] == 0
    assert results(tmp_path)['overall'][DEFAULT_TRACKER]['f'] == 1
    (tmp_path / 'run.csv').write_text('stamp,x,y,width,height\n' + ''.join(rows) + f'1800000000,{START}')
    assert 'match no frame' in command('evaluate', 'run')[2]


@pytest.mark.parametrize('with_images', [True, False])
def test_a_recorded_topic_is_scored_and_serves_as_labels(command, tmp_path, with_images):
    images = write_bag(tmp_path / 'images', drift(12)[0], storage='SQLITE3')
    assert command('track', 'images', '--box', START, '--bag', 'run', '--out', 'boxes.csv')[0] == 0
    topic = '/tracker/tracked_object'
    if with_images:
        next(images.glob('*.db3')).rename(tmp_path / 'run/run_1.db3')
        assert command('evaluate', 'run', '--labels', topic, '--report', 'out')[0] == 0
        assert results(tmp_path)['overall'][DEFAULT_TRACKER]['auc'] > 0.95
    rows = [line.rsplit(',', 2)[0] for line in (tmp_path / 'boxes.csv').read_text().splitlines()]
    (tmp_path / 'checked.csv').write_text('\n'.join(rows))
    assert command('evaluate', 'run', '--labels', 'checked.csv', '--recorded', topic, '--report', 'out')[0] == 0
    assert results(tmp_path)['overall'][topic]['auc'] == pytest.approx(20 / 21)


def test_result_files_settings_and_a_sweep_stand_in_one_report(command, make_sequence, tmp_path):
    make_sequence('Downloads/walk')
    assert command('track', 'Downloads/walk', '--tracker', 'kcf:cells=20', '--out', 'ours.csv')[0] == 0
    boxes = drift(12)[1]
    (tmp_path / 'other.txt').write_text(''.join(f'{box.moved(1, 1)}\n' for box in boxes[:6]) + 'NaN,NaN,NaN,NaN\n' * 6)
    trackers = ('--tracker', 'kcf', 'csk:window=3', '--sweep', 'kcf.cells=20,30')
    status, table, _ = command(
        'evaluate', 'Downloads/walk', *trackers, '--results', 'ours.csv', 'other.txt', '--report', 'out'
    )
    assert (status, 'Downloads' in table + (tmp_path / 'out/report.html').read_text()) == (0, False)
    scores, parameters = results(tmp_path)['overall'], results(tmp_path)['parameters']
    assert list(scores) == ['ours.csv', 'other.txt', 'kcf:cells=20', 'kcf:cells=30', 'csk:window=3']
    assert (parameters['kcf:cells=30']['cells'], parameters['csk:window=3']['window']) == (30, 3)
    assert scores['ours.csv']['auc'] == pytest.approx(scores['kcf:cells=20']['auc'])
    assert (scores['other.txt']['precision'], scores['other.txt']['recall']) == (1, 0.5)
    with (tmp_path / 'out/frames.csv').open() as file:
        rows = [row for row in csv.DictReader(file) if row['tracker'] == 'other.txt']
    assert [float(row['overlap']) for row in rows] == [1] * 6 + [0] * 6
    assert (rows[1]['frame'], float(rows[1]['x']), rows[7]['x']) == ('2', boxes[1].x, '')
    (tmp_path / 'other.txt').write_text(f'{START}\n' * 11)
    assert 'has 11 rows, but there are 12' in command('evaluate', 'Downloads/walk', '--results', 'other.txt')[2]


def test_a_crowds_footage_is_decoded_once(command, make_sequence, tmp_path, monkeypatch):
    (make_sequence('crowd') / 'groundtruth_rect.txt').unlink()
    rows = [
        f'{frame + 1},{id_},{box.moved(1, 1)},1'
        for id_ in range(8)
        for frame, box in enumerate(drift(12)[1])
        if frame >= id_
    ]
    (tmp_path / 'crowd/gt.txt').write_text('\n'.join(rows))
    decoded, decode = [], pictures._as_shown
    monkeypatch.setattr(pictures, '_as_shown', lambda data: decoded.append(data) or decode(data))
    assert command('evaluate', 'crowd', '--tracker', 'csk', '--report', 'out')[0] == 0
    assert (len(decoded), len(results(tmp_path)['sequences']), results(tmp_path)['overall']['csk']['f']) == (12, 8, 1)


@pytest.mark.parametrize(('labelled', 'precision'), [((1, 10, 20), 1), ([*range(1, 10), *range(12, 21)], 0.9)])
def test_detections_are_scored_only_where_labels_say_something(command, tmp_path, labelled, precision):
    (tmp_path / 'gt.txt').write_text(''.join(f'{frame},{frame // 10},5,5,9,9,1\n' for frame in labelled))
    (tmp_path / 'found.txt').write_text(''.join(f'{frame},-1,5,5,9,9,0.8\n' for frame in range(1, 21)))
    assert command('evaluate', 'gt.txt', '--detections', 'found.txt', '--report', 'out')[0] == 0
    assert json.loads((tmp_path / 'out/detections.json').read_text())['scores']['average_precision'] == pytest.approx(
        precision
    )


def test_runs_on_a_dask_cluster(command, make_sequence):
    distributed = pytest.importorskip('distributed')
    make_sequence('set/one'), make_sequence('set/two')
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host='127.0.0.1', dashboard_address=None
    ) as cluster:
        status, table, _ = command('evaluate', 'set', '--tracker', 'csk', '--dask', cluster.scheduler_address)
    assert (status, 'set: 2 sequence' in table) == (0, True)


def test_bench_compares_with_a_peer(command, make_sequence, tmp_path):
    status, table, _ = command(
        'bench', make_sequence('walk', 4), '--tracker', 'csk', '--peers', 'cv-mil', '--report', 'out'
    )
    assert (status, 'times faster' in table) == (0, True)
    assert results(tmp_path)['overall']['cv-mil']['auc'] > 0.6
    assert (tmp_path / 'out/speed.png').read_bytes().startswith(b'\x89PNG')
