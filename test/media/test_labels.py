import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from footage import DATA, needs_real_footage
from visual_trackers import FileError
from visual_trackers.media.labels.reading import read_labels

NAN = [np.nan] * 4
CLEAN = '11,21.5,30,40\nNaN,NaN,NaN,NaN\n13,23,30.25,40\n'
EXPECTED = np.array([[10, 20.5, 30, 40], NAN, [12, 22, 30.25, 40]])
OWN = 'frame,stamp,x,y,width,height,state\n1,1700000000.5,10,20.5,30,40,TRACKING\n4,1700000001.25,,,,,LOST\n'
SAVED_AS = {
    'windows': lambda text: '\ufeff' + text.replace('\n', '\r\n'),
    'old mac': lambda text: text.replace('\n', '\r'),
    'tabs': lambda text: text.replace(',', '\t'),
    'padded': lambda text: text.replace(',', ' , '),
    'decimal commas': lambda text: text.replace(',', ';').replace('.', ','),
    'quoted': lambda text: '"' + text.replace(',', '","').replace('\n', '"\n"')[:-1],
    'blank rows': lambda text: '\n' + text.replace('\n', '\n\n,,,\n'),
    'title': lambda text: 'Labels for run 3\n' + text,
    'upper case': str.upper,
    'trailing separator': lambda text: text.replace('\n', ',\n'),
}


def labels_of(folder, text, name='groundtruth_rect.txt', identity=''):
    (folder / name).write_bytes(text.encode())
    return read_labels(folder / name)[identity]


@pytest.mark.parametrize('how', SAVED_AS)
def test_files_as_people_save_them_read_the_same(tmp_path, how):
    np.testing.assert_equal(labels_of(tmp_path, SAVED_AS[how](CLEAN)).boxes, EXPECTED)
    own = labels_of(tmp_path, SAVED_AS[how](OWN), 'labels.csv')
    np.testing.assert_equal(own.boxes, EXPECTED[:2])
    assert own.keys.tolist() == [1_700_000_000_500_000_000, 1_700_000_001_250_000_000]


@pytest.mark.parametrize(
    ('name', 'text'),
    [
        ('groundtruth_rect.txt', '11 21.5  30 40\n0,0,0,0\n13\t23\t30.25\t40'),
        ('boat1.txt', 'w,h,x,y\n30,40,11,21.5\nnan,nan,nan,nan\n30.25,40,13,23'),
        ('gt.txt', '11,21.5,40,60.5\nNaN,NaN,NaN,NaN\n13,23,42.25,62'),
        ('groundtruth.txt', '10,20.5,30,40\nnan,nan,nan,nan\n12,22,30.25,40'),
        ('groundtruth.txt', '10,30,20,20.5,40,50,30,60.5\n0\n12,22,42.25,22,42.25,62,12,62'),
    ],
    ids=['otb', 'header', 'tld', 'vot', 'vot polygons'],
)
def test_benchmark_layouts(tmp_path, name, text):
    np.testing.assert_equal(labels_of(tmp_path, text, name).boxes, EXPECTED)


@pytest.mark.parametrize(
    'text',
    [
        'frame,x1,y1,x2,y2\n1201,1010,20.5,1040,60.5',
        'Frame,xmin,ymin,xmax,ymax,width,height\n1201,1010,20.5,1040,60.5,1920,1080',
        '# frame left top right bottom\n1201 1010 20.5 1040 60.5',
        'frame,x_center,y_center,W (px),H (px)\n1201,1025,40.5,30,40',
        'frame,x,y,width,height,id\n1201,1010,20.5,30,40,7',
        'frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n1201,7,1011,21.5,30,40,1,-1,-1,-1',
        'frame,x,y,w,h\n"1,201","1,010",20.5,30,40',
        'frame;x;y;w;h\n1.201;1.010;20,5;30;40',
        'frame\tx\ty\tw\th\n1 201\t1,010.00\t20.5\t30\t40',
        'frame,stamp,x,y,w,h' + '\n1201,1.7E+09,1010,20.5,30,40' * 5,
    ],
)
def test_a_header_decides_what_the_columns_mean(tmp_path, text):
    labels = labels_of(tmp_path, text, 'labels.csv')
    assert (labels.keys.tolist(), labels.boxes.tolist()) == ([1200], [[1010, 20.5, 30, 40]])


def test_vot_masks_give_their_bounds(tmp_path):
    random, lines, bounds = np.random.default_rng(0), [], []
    for _ in range(100):
        mask = random.random((5, 7)) < random.uniform(0, 0.4)
        edges = np.flatnonzero(np.diff(mask.ravel(), prepend=False, append=False))
        lines.append(','.join(map(str, ['m10', 20, 7, 5, *np.diff(edges, prepend=0), 0])))
        rows, columns = np.nonzero(mask)
        bounds.append(
            [10 + columns.min(), 20 + rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1] if mask.any() else NAN
        )
    np.testing.assert_equal(labels_of(tmp_path, '\n'.join(lines), 'groundtruth.txt').boxes, np.array(bounds))


def test_a_negative_size_in_lasot_is_an_absence(tmp_path):
    (tmp_path / 'out_of_view.txt').write_text('0,0,0')
    text = CLEAN.replace('NaN,NaN,NaN,NaN', '90,121,40,-7')
    np.testing.assert_equal(labels_of(tmp_path, text, 'groundtruth.txt').boxes, EXPECTED)


def test_empty_cells_are_an_absence_where_the_count_of_frames_says_so(tmp_path):
    labels = labels_of(tmp_path, SAVED_AS['quoted'](CLEAN.replace('NaN', '')))
    np.testing.assert_equal(labels.fitted_to(3).boxes, EXPECTED)
    np.testing.assert_equal(labels.fitted_to(2).boxes, EXPECTED[::2])


def test_large_ids_stay_apart(tmp_path):
    (tmp_path / 'gt.txt').write_text('1,1000001,5,5,9,9,1\n1,1000002,7,5,9,9,1\n')
    assert list(read_labels(tmp_path / 'gt.txt')) == ['1000001', '1000002']


def test_a_large_file_takes_a_few_times_its_size_in_memory(tmp_path):
    text = ''.join(f'{n // 20 + 1},{n % 20 + n // 4000},499.2,157.7,31.5,75.2,1,-1,-1,-1\n' for n in range(40_000))
    (tmp_path / 'gt.txt').write_text(text)
    tracemalloc.start()
    count = sum(len(one.keys) for one in read_labels(tmp_path / 'gt.txt').values())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 8 * len(text)) == (40_000, True)


@pytest.mark.parametrize(('marks', 'text'), [('absence.label', '0\n1\n0\n'), ('out_of_view.txt', '0,1,0')])
def test_absence_files_of_got10k_and_lasot(tmp_path, marks, text):
    (tmp_path / marks).write_text(text)
    np.testing.assert_equal(labels_of(tmp_path, CLEAN.replace('NaN', '5'), 'groundtruth.txt').boxes, EXPECTED)
    (tmp_path / marks).write_text('0')
    with pytest.raises(FileError, match='each of 3 labels'):
        read_labels(tmp_path / 'groundtruth.txt')


def test_mot_gives_each_identity_without_its_ignored_rows(tmp_path):
    text = '3,7,13,23,30.25,40,1,-1,-1,-1\n1,7,11,21.5,30,40,1,-1,-1,-1\n2,7,1,1,5,5,0,-1,-1,-1\n1,8,1,1,5,5,1,-1,-1,-1'
    labels = labels_of(tmp_path, text, 'gt.txt', '7')
    assert (labels.keys.tolist(), labels.boxes.tolist()) == ([0, 2], EXPECTED[::2].tolist())


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('', 'no rows'),
        ('1,2,3,4\n1,2,3\n', 'line 2: expected 4 numbers, found 3'),
        ('1,2,3,4\n1,2,x,4\n', "line 2: 'x' is not"),
        ('1,2,x,4\n1,2,3,4\n', "line 1: 'x' is not"),
        ('#DIV/0!,2,3,4\n1,2,3,4\n', "line 1: '#DIV/0!' is not"),
        ('#REF!;#REF!;#REF!;#REF!\n1;2;3;4\n', "line 1: '#REF!' is not"),
        ('frame;x;y;w;h\n1;1,201;5;5;5\n', 'line 2: 1,201 could be 1.201 or 1201'),
        ('frame,x,y,w,h\n"1,201",1,5,5,5\n', 'line 2: 1,201 could be'),
        ('a,b,c,d\n1,2,3,4\n', 'does not name a box'),
        ('x,y,w,h,width\n1,2,3,4,5\n', 'several columns that mean width'),
        ('cx,cy,w,h\n0.5,0.5,0.1,0.2\n', 'shares of the image'),
        ('1,1,2,3,4\n', 'give the file a header'),
        (''.join(f'{n},{n + 9},5,20,20,1\n' for n in range(1, 20)), 'add a header'),
        ('frame,stamp,x,y,width,height,confidence,state\n1,0,1,1,5,5,1,TRACKING\n', 'holds results'),
        ('1,-1,5,5,9,9,0.83,1,-1\n', 'holds results'),
        ('1,2,3,4\n1,2,-3,4\n', 'line 2: .* is not a box'),
        ('stamp,x,y,width,height\n1.7E+09,1,1,5,5\n1.7E+09,2,1,5,5\n', 'were the stamps rounded'),
        ('stamp,x,y,width,height\n1,5,1,1,5,5\n', 'decimal point'),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        labels_of(tmp_path, text)


def test_mutated_files_are_read_or_refused(tmp_path):
    random, read = np.random.default_rng(0), 0
    pieces = ['', ',', ';', '\n', '"', '-', 'e99', 'e999', '\0', ' ', 'nan', '#', '9' * 30, '.', '\t', '٣', 'x']
    for _ in range(2500):
        characters = list(random.choice([CLEAN, OWN, '1,1,5,5,9,9,1\n2,1,5,5,9,9,1\n']))
        for place in random.integers(len(characters), size=3):
            characters[place] = pieces[random.integers(len(pieces))]
        (tmp_path / 'labels.txt').write_text(''.join(characters))
        with suppress(FileError):
            for labels in read_labels(tmp_path / 'labels.txt').values():
                assert not (labels.boxes[:, 2:] <= 0).any()
                read += 1
    assert read > 50


@needs_real_footage
@pytest.mark.parametrize(
    ('original', 'converted'),
    [
        ('otb_Crossing/groundtruth_rect.txt', 'otb/Crossing'),
        ('vot_bag/groundtruth.txt', 'field/vot_bag'),
        ('tld_pedestrian1/gt.txt', 'longterm/pedestrian1'),
    ],
)
def test_untouched_samples_agree_with_their_conversions(original, converted):
    expected = read_labels(DATA / converted / 'groundtruth_rect.txt')[''].boxes
    assert read_labels(DATA / 'formats' / original)[''].boxes == pytest.approx(expected, abs=0.06)
