"""Each detector's time on PETS09 at several resolutions: in the API, the command line and the node."""

import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from harness import begin
from scenes import StaticScene
from speed_grid import milliseconds
from visual_trackers import msg
from visual_trackers.cli.console import print_table
from visual_trackers.core.frame import Array
from visual_trackers.detectors import DETECTOR_NAMES, detector_type
from visual_trackers.media.detector_file import load_detector, save_detector
from visual_trackers.media.outputs.video import video_writer
from visual_trackers.ros.harness.local import Client, confine_to_localhost, node_process
from visual_trackers.ros.lifecycle.process import tune_allocator
from visual_trackers.ros.topics.conversion import image_message

SIZES = ((320, 240), (1440, 1080), (2880, 2160))
FRAMES = 60


def command_seconds(model: Path, images: list[Array]) -> float:
    """Time `detect` on a video of the images, from start to exit."""
    with video_writer(video := model.with_name('clip.mp4'), 30) as write:
        for image in images:
            write(image)
    started = time.perf_counter()
    subprocess.run(['visual-trackers', 'detect', video, '--model', model], check=True, capture_output=True)
    return time.perf_counter() - started


def node_milliseconds(model: Path, images: list[Array]) -> Array:
    """Time each image from a camera of default settings to its detections."""
    with node_process('detector_node', {'model': str(model)}, 200, stderr=subprocess.DEVNULL), Client('eye') as client:
        camera, found = (
            client.node.create_publisher(Image, 'image', 1),
            client.collect(msg.Detections, 'detector/detections'),
        )
        client.wait(camera.get_subscription_count, 120)

        def show(message: Image) -> None:
            found.clear()
            camera.publish(message)
            client.wait(lambda: found, 1)

        return milliseconds(show, [image_message(image, Header()) for image in images])


def main() -> None:
    """Print a row for each detector and size."""
    scene = StaticScene(begin(__doc__).parse_args().data, 'PETS09-S2L1')
    confine_to_localhost()
    tune_allocator()
    table = [['detector', 'images', 'API ms', f'detect, s for {FRAMES} frames', 'node ms']]
    for method in map(detector_type, DETECTOR_NAMES):
        footage = scene.footage(scene.splits[0], 0, 9)
        (detector := method(method.config_type(), footage.classes, footage.background)).train(footage, lambda *_: None)
        with tempfile.TemporaryDirectory() as folder:
            save_detector(detector, model := Path(folder, 'model.npz'))
            for size in SIZES:
                images = [cv2.resize(scene.images[index], size) for index in scene.splits[0].scoring[:FRAMES]]
                api = np.median(milliseconds(load_detector(model).detect, images))
                times = (api, command_seconds(model, images), np.median(node_milliseconds(model, images)))
                table.append([method.name, f'{size[0]}x{size[1]}', *(f'{value:.1f}' for value in times)])
    print_table(table)


if __name__ == '__main__':
    main()
