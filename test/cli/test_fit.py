import pytest

from footage import START, centre_error, drift, follow


@pytest.mark.parametrize(('names', 'how'), [(['one'], 'NOT cross-validated'), (['one', 'two'], 'cross-validated by')])
def test_fitted_weights_track(command, make_sequence, tmp_path, names, how):
    for name in names:
        make_sequence(f'set/{name}', 40)
    status, printed, _ = command('fit', 'set', '--out', 'mine.json', '--rounds', 1)
    assert (status, how in printed, 'mean confidence' in printed) == (0, True, True)
    images, boxes = drift(20)
    assert centre_error(follow('fusion', images, START, weights=str(tmp_path / 'mine.json'))[-1].box, boxes[-1]) < 2
    assert command('evaluate', 'set', '--set', 'weights=mine.json')[0] == 0


def test_it_replaces_no_other_file(command, make_sequence, tmp_path):
    (tmp_path / 'mine.json').write_text('{}')
    assert 'will not be overwritten' in command('fit', make_sequence('one'), '--out', 'mine.json')[2]
