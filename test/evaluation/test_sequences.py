import cv2
import numpy as np
import pytest

from visual_trackers import FileError
from visual_trackers.evaluation.sequences import find_sequences


def numbered_pictures(folder, count):
    folder.mkdir(parents=True)
    for number in range(1, count + 1):
        cv2.imwrite(str(folder / f'{number:04}.png'), np.array([divmod(number, 256)], np.uint8))


def picture_numbers(sequence):
    frames = sequence.labelled_frames(sequence.open())
    return [int(stamped.frame.to_array()[0] @ (256, 1)) for stamped, _ in frames]


@pytest.mark.parametrize(
    ('name', 'pictures', 'labels', 'first', 'last'),
    [('David', 770, 471, 300, 770), ('Football1', 81, 74, 1, 74), ('Tiger1', 354, 354, 6, 354)],
)
def test_known_otb_offsets(tmp_path, name, pictures, labels, first, last):
    numbered_pictures(tmp_path / name / 'img', pictures)
    (tmp_path / name / 'groundtruth_rect.txt').write_text('1,1,2,1\n' * labels)
    (sequence,) = find_sequences(str(tmp_path))
    assert picture_numbers(sequence) == list(range(first, last + 1))


@pytest.mark.parametrize('labels', [4, 6])
def test_any_other_mismatch_is_an_error(tmp_path, labels):
    numbered_pictures(tmp_path / 'img', 5)
    (tmp_path / 'groundtruth_rect.txt').write_text('1,1,2,1\n' * labels)
    with pytest.raises(FileError, match=f'{labels} labels, but .* 5 frames'):
        picture_numbers(next(find_sequences(str(tmp_path))))


def test_uav123_parts(tmp_path):
    numbered_pictures(tmp_path / 'data_seq/UAV123/bird1', 9)
    (tmp_path / 'anno/UAV123').mkdir(parents=True)
    (tmp_path / 'anno/UAV123/bird1_2.txt').write_text('1,1,2,1\n' * 3)
    (tmp_path / 'configSeqs.m').write_text("struct('name','bird1_2','path','x','startFrame',5,'endFrame',7,'nz',6)")
    (sequence,) = find_sequences(str(tmp_path))
    assert (sequence.name, picture_numbers(sequence)) == ('bird1_2', [5, 6, 7])


def test_each_target_of_a_sequence_is_its_own(tmp_path):
    numbered_pictures(tmp_path / 'Jogging/img', 1)
    for number, text in enumerate(['', '1,1,2,1', '1,1,1,1'], 1):
        (tmp_path / f'Jogging/groundtruth_rect.{number}.txt').write_text(text)
    numbered_pictures(tmp_path / 'Street/img1', 1)
    (tmp_path / 'Street/gt').mkdir()
    (tmp_path / 'Street/gt/gt.txt').write_text('1,4,1,1,2,1,1,1,1\n1,5,1,1,1,1,1,1,1\n')
    assert [one.name for one in find_sequences(str(tmp_path))] == ['Jogging.2', 'Jogging.3', 'Street#4', 'Street#5']
