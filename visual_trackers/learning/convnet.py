"""A small convolutional network that estimates some numbers and how far off each is likely to be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.learning.adam import Adam

_RATE, _DECAY = 4e-3, 0.1


class Layer(NamedTuple):
    """An unpadded convolution. `weights` is (side, side, inputs, outputs)."""

    weights: Array
    biases: Array
    stride: int


class ConvNet(NamedTuple):
    """Layers with ReLU between them, which end in one place. Its outputs are means, then logarithms of spreads."""

    layers: tuple[Layer, ...]

    def __call__(self, pictures: Array) -> Array:
        """Return a row of outputs for each float32 square picture (count, side, side, channels)."""
        return self._forward(pictures)[0]

    def _forward(self, pictures: Array) -> tuple[Array, list[Array]]:
        """Also return each layer's input, as a row of patches for each place."""
        count, side, values, inputs = len(pictures), pictures.shape[1], pictures, list[Array]()
        for weights, biases, stride in self.layers:
            inputs.append(_patches(values.reshape(count, side, -1), len(weights), stride))
            values, side = inputs[-1] @ weights.reshape(-1, len(biases)), (side - len(weights)) // stride + 1
            _activate(values, biases, len(inputs) < len(self.layers))
        return values, inputs


def new_convnet(channels: int, shapes: Sequence[tuple[int, int, int]], random: np.random.Generator) -> ConvNet:
    """Return an untrained network, given each layer's side, stride and outputs."""
    layers = [
        Layer(
            random.normal(0, (2 / inputs) ** 0.5 / side, (side, side, inputs, outputs)).astype(np.float32),
            np.zeros(outputs, np.float32),
            stride,
        )
        for (_, _, inputs), (side, stride, outputs) in pairwise([(0, 0, channels), *shapes])
    ]
    layers[-1].weights[:] *= 0.05
    return ConvNet(tuple(layers))


def train_convnet(start: ConvNet, batches: Iterable[tuple[Array, Array]], steps: int) -> ConvNet:
    """Maximise the likelihood of the targets under Laplace distributions. A batch is pictures and their targets."""
    net = ConvNet(tuple(Layer(weights.copy(), biases.copy(), stride) for weights, biases, stride in start.layers))
    adam = Adam([array for layer in net.layers for array in layer[:2]], _RATE, steps)
    for _, (pictures, targets) in zip(range(steps), batches):
        pace = adam.step(gradients(net, pictures, targets))
        for layer in net.layers:
            layer.weights[:] *= 1 - _DECAY * pace
    return net


def gradients(net: ConvNet, pictures: Array, targets: Array) -> list[Array]:
    """Return the mean loss's gradient by each layer's weights and biases."""
    outputs, inputs = net._forward(pictures)
    means, logs = np.hsplit(outputs, 2)
    errors, gains = means - targets, np.exp(-logs.clip(-5, 5))
    back = (np.hstack([np.sign(errors) * gains, 1 - np.abs(errors) * gains]) / errors.size).astype(np.float32)
    found: list[Array] = []
    for index, (weights, biases, stride) in reversed(list(enumerate(net.layers))):
        found[:0] = (inputs[index].T @ back).reshape(weights.shape), back.sum(axis=0)
        if index:
            side, before = (round((len(inputs[at]) / len(pictures)) ** 0.5) for at in (index, index - 1))
            spread = back @ weights.reshape(-1, len(biases)).T
            spread *= inputs[index] > 0
            spread = spread.reshape(len(pictures), side, side, *weights.shape[:3])
            summed = np.zeros((len(pictures), before, before, weights.shape[2]), np.float32)
            for y, x in np.ndindex(weights.shape[:2]):
                summed[:, y : y + stride * side : stride, x : x + stride * side : stride] += spread[:, :, :, y, x]
            back = summed.reshape(-1, weights.shape[2])
    return found


@kernel
def _patches(pictures: Array, patch: int, stride: int) -> Array:
    """Return a row for each patch of square pictures (count, side, side * channels)."""
    count, side, line = pictures.shape
    places, run, step = (side - patch) // stride + 1, patch * line // side, stride * line // side
    rows = np.empty((count * places * places, patch * run), pictures.dtype)
    source, target, at = pictures.reshape(pictures.size), rows.reshape(rows.size), 0
    for index in range(count):
        for y in range(places):
            for x in range(places):
                for row in range(patch):
                    start = (index * side + y * stride + row) * line + x * step
                    for i in range(run):
                        target[np.uint64(at + i)] = source[np.uint64(start + i)]
                    at += run
    return rows


@kernel
def _activate(values: Array, biases: Array, rectify: bool) -> None:
    floor = np.float32(0 if rectify else -np.inf)
    for row in range(len(values)):
        for i in range(len(biases)):
            values[row, i] = max(values[row, i] + biases[i], floor)
