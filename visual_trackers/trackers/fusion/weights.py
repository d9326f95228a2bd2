"""The fitted part of `fusion`, and the file that holds it."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.learning.convnet import ConvNet, Layer
from visual_trackers.learning.network import Network
from visual_trackers.trackers.fusion.cues import CUES
from visual_trackers.trackers.fusion.outline import new_outline

WEIGHTS_FORMAT = 1
# What the confidence takes beside the cues.
HISTORY = {'evidence': 1, 'belief': 1, 'record': 1, 'age': 0}
_LARGEST_FILE = 2**22
_TIGHT = (',', ':')


class Weights(NamedTuple):
    """Log odds that a candidate is the target, while that is `held` or `lost`; and that a reported box is right.

    The `outline` network places the box's edges.
    """

    held: Network
    lost: Network
    confidence: Network
    outline: ConvNet

    def to_json(self, notes: dict[str, Any]) -> str:
        """Return the file's text. `notes` say where the weights came from."""
        networks = {
            name: {part: values.round(5).tolist() for part, values in network._asdict().items()}
            for name, network in zip(self._fields, self[:3])
        }
        outline = [[array.astype(float).round(4).ravel().tolist() for array in one[:2]] for one in self.outline.layers]
        entries = {'format_version': WEIGHTS_FORMAT, 'cues': list(CUES), **notes, **networks, 'outline': outline}
        return (
            '{'
            + ',\n'.join(f'"{key}": {json.dumps(value, separators=_TIGHT)}' for key, value in entries.items())
            + '}\n'
        )


def load_weights(name: str) -> Weights:
    """Read a user's file, or the shipped one if the name is empty."""
    return _read(Path(name).expanduser()) if name else _shipped()


@cache
def _shipped() -> Weights:
    return _read(Path(__file__).with_name('weights.json'))


def _read(path: Path) -> Weights:
    if not path.is_file():
        raise FileError(f'the weights file {path} does not exist')
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError('it is too large')
        document = json.loads(path.read_bytes())
        if document['format_version'] != WEIGHTS_FORMAT:
            raise ValueError(
                f'its format is version {document["format_version"]}, and this release reads {WEIGHTS_FORMAT}'
            )
        cues = list(document['cues'])
        if unknown := set(cues) - set(CUES):
            raise ValueError(f'it weighs cues that this release lacks: {", ".join(sorted(unknown))}')
        return Weights(
            _network(document['held'], cues, list(CUES)),
            _network(document['lost'], cues, list(CUES)),
            _network(document['confidence'], [*cues, *HISTORY], [*CUES, *HISTORY]),
            _outline(document['outline']) if 'outline' in document else _shipped().outline,
        )
    except (OSError, ValueError, LookupError, TypeError, RecursionError, OverflowError) as error:
        raise FileError(f'{path} is not a file of weights from `visual-trackers fit`: {error}') from None


def _network(stored: dict[str, Any], names: list[str], wanted: list[str]) -> Network:
    """Check a stored network, and give no weight to the cues that it does not know."""
    network = Network(*(np.array(stored[part], float) for part in Network._fields))
    inputs, units = len(names), len(network.offsets)
    shapes = [(inputs,), (inputs,), (inputs, units), (units,), (units,), (inputs,), (1,)]
    if [part.shape for part in network] != shapes or not all((np.abs(part) < 1e6).all() for part in network):
        raise ValueError('its arrays have the wrong shapes, or hold values that are not finite')
    if not (network.deviation > 0).all():
        raise ValueError('a deviation is not positive')
    rows = [names.index(name) if name in names else inputs for name in wanted]
    padded = {
        part: np.concatenate([values, np.full((1, *values.shape[1:]), part == 'deviation')])[rows]
        for part, values in network._asdict().items()
        if part in ('mean', 'deviation', 'hidden', 'direct')
    }
    return network._replace(**padded)


def _outline(stored: list[list[list[float]]]) -> ConvNet:
    layers = tuple(
        Layer(
            np.array(weights, np.float32).reshape(like.weights.shape),
            np.array(biases, np.float32).reshape(like.biases.shape),
            like.stride,
        )
        for (weights, biases), like in zip(stored, new_outline().layers, strict=True)
    )
    if not all((np.abs(array) < 1e3).all() for layer in layers for array in layer[:2]):
        raise ValueError('its outline holds values that are not finite, or far too large')
    return ConvNet(layers)
