from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from footage import centre_error, picture
from visual_trackers import TRACKER_NAMES, Box, ImageError, MultiTracker, create_tracker
from visual_trackers.media import jpeg
from visual_trackers.media.encodings import ImageDecoder

SIZE, LARGE = (960, 540), Box(300, 200, 144, 120)


def message(image, described='jpeg'):
    return SimpleNamespace(format=described, data=cv2.imencode('.jpg', image)[1].tobytes())


@pytest.fixture
def factors(monkeypatch):
    used, real = [], jpeg.decompress
    monkeypatch.setattr(jpeg, 'decompress', lambda data, factor: used.append(factor) or real(data, factor=factor))
    return used


@pytest.mark.parametrize('name', TRACKER_NAMES)
def test_a_large_target_is_followed_on_a_quarter_of_the_resolution(name, factors):
    decoder, tracker, boxes = ImageDecoder(), create_tracker(name), [LARGE.moved(5 * at, 3 * at) for at in range(12)]
    tracker.init(decoder.decode(message(picture(LARGE, SIZE))), LARGE)
    factors.clear()
    found = [tracker.update(decoder.decode(message(picture(box, SIZE)))).box for box in boxes[1:]]
    assert centre_error(found[-1], boxes[-1]) < 5
    assert factors == [4] * 11


def test_the_smallest_target_sets_the_size_for_all(factors):
    decoder, targets, sent = ImageDecoder(), MultiTracker('kcf'), message(picture(LARGE, SIZE))
    for box in (LARGE, Box(600, 100, 60, 60)):
        targets.add(decoder.decode(sent), box)
    factors.clear()
    targets.update(decoder.decode(sent))
    assert factors == [2]


@pytest.mark.parametrize('size', [(64, 48), (66, 48), (63, 47)])
@pytest.mark.parametrize('described', ['jpeg', 'rgb8; jpeg compressed rgb8', 'mono8'])
def test_pixels_do_not_depend_on_what_was_asked_before(size, described):
    image = cv2.resize(picture(), size)
    sent, used = message(image[:, :, 0] if described == 'mono8' else image, described), ImageDecoder()
    used.decode(sent).reduced(8)
    assert np.array_equal(used.decode(sent).to_array(), ImageDecoder().decode(sent).to_array())
    small, fresh = (decoder.decode(sent).reduced(4) for decoder in (used, ImageDecoder()))
    assert np.array_equal(small.to_array(), fresh.to_array())
    assert (small.width, small.height, small.channels) == (*size, np.atleast_3d(small.to_array()).shape[2])
    assert size[0] / small.stored_width == size[1] / small.stored_height == np.gcd.reduce([4, *size])


def test_a_cut_picture_is_refused_on_arrival_at_any_size():
    decoder, sent = ImageDecoder(), message(picture())
    decoder.decode(sent).reduced(8)
    with pytest.raises(ImageError, match='not a whole picture'):
        decoder.decode(SimpleNamespace(format='jpeg', data=sent.data[:100]))
