import json

import pytest

from bags import FIRST_STAMP, PERIOD, write_bag
from footage import START, drift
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
    assert command('evaluate', 'run', '--labels', 'boxes.csv', '--recorded', topic, '--report', 'out')[0] == 0
    assert results(tmp_path)['overall'][topic]['auc'] == pytest.approx(20 / 21)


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
