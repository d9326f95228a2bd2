"""The errors that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the caller supplied cannot be used. The message names the cause."""


class BoxError(InputError):
    """A box is malformed or does not lie on the image."""


class ImageError(InputError):
    """An image has the wrong type, shape, size or encoding."""


class ParameterError(InputError):
    """A name is unknown, or a value is of the wrong type or out of range."""


class FileError(InputError):
    """A file is missing, damaged, ambiguous or must not be overwritten."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> ParameterError:
    """Build the error for a misspelt name, suggesting the nearest known one."""
    names = sorted(known)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    hint = f'did you mean {nearest[0]!r}?' if nearest else f'choose from {", ".join(names)}'
    return ParameterError(f'unknown {kind} {name!r}; {hint}')
