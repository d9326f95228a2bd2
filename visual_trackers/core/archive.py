"""Named arrays read from a file, handed out only in the shape and type that the reader expects."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array


class Archive:
    """Kernels check no bounds, so nothing stored reaches them unchecked."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def take(
        self,
        name: str,
        shape: tuple[int | None, ...],
        dtype: DTypeLike = np.float32,
        bounds: tuple[float, float] = (-1e12, 1e12),
    ) -> Array:
        """Return an array whose values lie within bounds. None in `shape` allows any length."""
        if name not in self._arrays:
            raise FileError(f'it holds no {name}')
        array = self._arrays[name]
        fits = array.ndim == len(shape) and all(wanted in (None, length) for wanted, length in zip(shape, array.shape))
        if not fits or array.dtype != dtype:
            raise FileError(f'its {name} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}')
        sizes = np.abs(array) if array.dtype.kind == 'c' else array
        if not ((sizes >= bounds[0]) & (sizes <= bounds[1])).all():
            raise FileError(f'its {name} holds a value out of range')
        return array.copy()

    def fill(self, name: str, array: Array, bounds: tuple[float, float] = (-1e12, 1e12)) -> None:
        """Overwrite an array with the stored one of the same shape and type."""
        array[...] = self.take(name, array.shape, array.dtype, bounds)


class Stored(Protocol):
    """A part of a model that can be saved and loaded."""

    def state_dict(self) -> dict[str, Array]:
        """Return what has been learned, as named arrays."""

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored `state_dict`."""
