"""The one way in which kernels are compiled.

A kernel calls only kernels and constants of its own file, because numba does not notice that a
cached kernel's callee in another file has changed.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

__all__ = ['kernel', 'on_compiling', 'rocket_fft']

_F = TypeVar('_F', bound=Callable[..., Any])

# numba 0.62 and later fail on import beside coverage older than 7.6.1, which Ubuntu 24.04 ships.
_hide_coverage = 'coverage' not in sys.modules
if _hide_coverage:
    sys.modules['coverage'] = cast(Any, None)
try:
    import numba
    import rocket_fft
    from numba.core import event
finally:
    if _hide_coverage:
        del sys.modules['coverage']

# These flags let sums vectorise while NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    'nogil': True,
    # A callee has several compiled copies, which round differently. Which one is linked depends on the cache.
    'forceinline': True,
    'error_model': 'numpy',
    'fastmath': {'reassoc', 'contract', 'nsz', 'arcp'},
}


def kernel(function: _F) -> _F:
    """Compile a function on first use, caching it on disk if there is anywhere to write."""
    # numba files its cache under this name, and code cached for another rocket-fft would crash.
    function.__qualname__ += '_' + rocket_fft.__version__.replace('.', '_')
    try:
        return cast(_F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(_F, numba.njit(**_OPTIONS)(function))


@contextmanager
def on_compiling(announce: Callable[[], object]) -> Iterator[None]:
    """Call back once if, within the block, a kernel is not in the cache and must be compiled."""
    pending = [announce]

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            # numba and rocket-fft compile a few trifles of their own at every start.
            if pending and started.data['dispatcher'].py_func.__module__.startswith('visual_trackers.'):
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener('numba:compile', Listener()):
        yield
