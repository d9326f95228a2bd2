"""Bags written for tests."""

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2

from visual_trackers.media.sources.bag import typestore

FIRST_STAMP = 1_700_000_000_123_456_789
PERIOD = 50_000_000


def write_bag(
    path, images, topics=('/camera/image',), storage='MCAP', compression='NONE', first=0, compressed=False, tail=b''
):
    """Write BGR images on each topic. A path that ends in .bag gives a ROS 1 bag."""
    ros1 = path.suffix == '.bag'
    store = typestore(ros1)
    type_name = 'sensor_msgs/msg/CompressedImage' if compressed else 'sensor_msgs/msg/Image'
    if ros1:
        writer = rosbag1.Writer(path)
        if compression != 'NONE':
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = [writer.add_connection(topic, type_name, typestore=store) for topic in topics]
        for index, image in enumerate(images, first):
            stamp = FIRST_STAMP + index * PERIOD
            time = store.types['builtin_interfaces/msg/Time'](*divmod(stamp, 10**9))
            header = store.types['std_msgs/msg/Header'](*[index] * ros1, time, 'eye')
            height, width, _ = image.shape
            raw = (height, width, 'rgb8', 0, 3 * width, np.ascontiguousarray(image[:, :, ::-1]).ravel())
            fields = ('png', cv2.imencode('.png', image)[1].ravel()) if compressed else raw
            data = (store.serialize_ros1 if ros1 else store.serialize_cdr)(
                store.types[type_name](header, *fields), type_name
            )
            for connection in connections:
                writer.write(connection, stamp + 7_000_000, bytes(data) + tail)
    return path
