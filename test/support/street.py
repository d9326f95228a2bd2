"""A generated fixed camera: two kinds of object pass, each in its own lane."""

from functools import cache

import cv2
import numpy as np

from visual_trackers import Box
from visual_trackers.core.detection import Detection
from visual_trackers.media.outputs.results import mot_row
from visual_trackers.media.sources.scene import paste, texture

FRAMES = 150
LABELLED = range(3, 100, 9)


def objects(index):
    found = []
    for lane, (label, size, speed) in enumerate([('pedestrian', (16, 34), 2), ('vehicle', (30, 24), 3)]):
        for number in range(-4, 8):
            box = Box(index * speed - 90 * number, 25 + 60 * lane, *size)
            found += [(Detection(box, float(box.share_inside(240, 140) == 1), label), 20 * lane + number + 4)]
    return [(one, seed) for one, seed in found if one.box.share_inside(240, 140)]


@cache
def image(index):
    picture = texture(240, 140, 12, seed=50) // 3 + 140
    for one, seed in objects(index):
        paste(picture, texture(20, 20, 7, seed) // 3, one.box)
    return picture + np.random.default_rng(index).integers(0, 5, picture.shape, np.uint8)


def write_street(folder):
    (folder / 'frames').mkdir()
    for index in range(FRAMES):
        cv2.imwrite(str(folder / 'frames' / f'{index}.png'), image(index))
    for name, frames in (('gt.txt', range(FRAMES)), ('seed.txt', LABELLED)):
        (folder / name).write_text(
            ''.join(mot_row(index, one, is_label=True) + '\n' for index in frames for one, _ in objects(index))
        )
