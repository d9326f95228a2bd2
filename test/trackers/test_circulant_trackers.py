import pytest

from footage import START, centre_error, drift, follow
from visual_trackers.learning.circulant import KERNEL_NAMES


@pytest.mark.parametrize('name', ['csk', 'kcf'])
@pytest.mark.parametrize('kernel', KERNEL_NAMES)
def test_every_kernel_follows_to_under_a_pixel(name, kernel):
    images, boxes = drift(25, step=(0.7, -0.4))
    assert centre_error(follow(name, images, START, kernel=kernel)[-1].box, boxes[-1]) < 1


def test_kcf_works_on_the_full_hog():
    images, boxes = drift(25)
    assert centre_error(follow('kcf', images, START, full_hog=True)[-1].box, boxes[-1]) < 1
