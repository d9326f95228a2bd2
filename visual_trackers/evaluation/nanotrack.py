"""NanoTrack v3 (Honglin Chu) as a peer on OpenVINO, from the user's ONNX files, with its author's constants."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array

_TEMPLATE, _SEARCH, _STRIDE, _PLACES = 127, 255, 16, 15
_WINDOW_SHARE, _CHANGE_PENALTY, _SIZE_RATE = 0.455, 0.138, 0.348
_LEAST_SIDE = 10
_WINDOW = np.outer(*[np.hanning(_PLACES)] * 2).ravel()
_POINTS = (np.indices((_PLACES, _PLACES))[::-1].reshape(2, -1) - _PLACES // 2) * _STRIDE


def import_openvino() -> Any:
    """Return OpenVINO, without its model converter, which reports each import to its makers."""
    sys.modules.setdefault('openvino.tools.ovc', cast(Any, None))
    try:
        return import_module('openvino')
    except ImportError:
        raise InputError('nano3 needs OpenVINO: pip install openvino') from None


@cache
def _networks(backbone: Path, head: Path) -> list[Any]:
    """Compile for one thread at the default precision, which is bfloat16 where the processor has it."""
    core = import_openvino().Core()
    try:
        models = [core.read_model(path) for path in (backbone, backbone, head)]
        models[0].reshape([1, 3, _TEMPLATE, _TEMPLATE])
    except RuntimeError:
        raise InputError(f'{backbone} and {head} are not both ONNX models of NanoTrack') from None
    if list(models[2].outputs[0].shape) != [1, 2, _PLACES, _PLACES]:
        raise InputError(f'{head} is not the head of NanoTrack v3')
    settings = {'INFERENCE_NUM_THREADS': 1, 'PERFORMANCE_HINT': 'LATENCY', 'ENABLE_CPU_PINNING': False}
    return [core.compile_model(model, 'CPU', settings) for model in models]


class NanoTrack:
    """A Siamese network that regresses a box at each place of a search region."""

    def __init__(self, backbone: Path, head: Path) -> None:
        self._template_net, self._search_net, self._head = _networks(backbone, head)

    def start(self, image: Array, box: Box) -> None:
        """Describe the template."""
        self._centre, self._size, self._fill = np.array(box.centre), np.array(box[2:]), cv2.mean(image)
        self._template = self._template_net(self._crop(image, _TEMPLATE))[0]

    def follow(self, image: Array) -> tuple[Box, float]:
        """Return the next box, and its probability of being the target."""
        features = self._search_net(self._crop(image, _SEARCH), share_inputs=True, share_outputs=True)[0]
        logits, reaches = self._head([self._template, features], share_inputs=True, share_outputs=True).to_tuple()
        scores, zoom = 0.5 + 0.5 * np.tanh((logits[0, 1] - logits[0, 0]).ravel() / 2), _TEMPLATE / _padded(self._size)
        before, after = reaches.reshape(2, 2, -1)
        sizes = np.maximum(before + after, 1e-3) / zoom
        changes = np.abs(
            np.log([_padded(sizes) / _padded(self._size), sizes[0] / sizes[1] * self._size[1] / self._size[0]])
        )
        trust = scores * np.exp(-_CHANGE_PENALTY * np.expm1(changes.sum(axis=0)))
        best = int((trust + _WINDOW_SHARE * (_WINDOW - trust)).argmax())
        bounds = image.shape[1::-1]
        self._centre = np.clip(self._centre + (_POINTS + (after - before) / 2)[:, best] / zoom, 0, bounds)
        self._size = np.clip(self._size + _SIZE_RATE * trust[best] * (sizes[:, best] - self._size), _LEAST_SIDE, bounds)
        return Box.around(*self._centre.tolist(), *self._size.tolist()), float(scores[best])

    def _crop(self, image: Array, side: int) -> Array:
        step = float(_padded(self._size)) / _TEMPLATE
        x, y = self._centre - 0.5 - step * (side - 1) / 2
        warp, flags = np.array([[step, 0, x], [0, step, y]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.dnn.blobFromImage(cv2.warpAffine(image, warp, (side, side), flags=flags, borderValue=self._fill))
        )


def _padded(sizes: Array) -> Array:
    """Return the side of a square that holds a box and half its perimeter's worth of context."""
    return np.asarray(np.sqrt((sizes + sizes.sum(axis=0) / 2).prod(axis=0)))
