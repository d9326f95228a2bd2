import numpy as np
import pytest
from std_msgs.msg import Header

from footage import picture
from visual_trackers.ros.topics.conversion import image_message


@pytest.mark.parametrize(
    'image', [picture(), picture()[::2, 5:, 0], picture()[:, :, 1] * np.uint16(9), picture()[:, :, 1] / np.float32(7)]
)
def test_cv_bridge_reads_our_images(image):
    bridge = pytest.importorskip('cv_bridge').CvBridge()
    assert np.array_equal(bridge.imgmsg_to_cv2(image_message(image, Header())), image)


def test_cv_bridge_reads_our_compressed_images():
    bridge = pytest.importorskip('cv_bridge').CvBridge()
    read = bridge.compressed_imgmsg_to_cv2(image_message(picture(), Header(), compressed=True))
    assert np.abs(read - picture().astype(int)).mean() < 8
