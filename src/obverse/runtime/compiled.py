"""Numba, set up one way for every hot loop. Importing this is slow, so do it late."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    """Numba's own, which would end a fit if the disk were full."""

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def _cached(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        # With no folder to write in, it is compiled in each run.
        with suppress(RuntimeError):
            dispatcher._cache = _Cache(function)
        return dispatcher

    return compiled


# Kernels release the GIL and are cached on disk.
kernel = _cached(nogil=True, error_model="numpy")

# For kernels that allocate nothing: they skip reference counting, and may reorder their sums.
_LEAN = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}, "_nrt": False}
lean_kernel = _cached(**_LEAN)
# The same, when only other kernels call it. It compiles faster.
lean_part = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN)
# The same, with its sums in the order written, for code that bounds their rounding.
ordered_part = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN | {"fastmath": False})
# The same, for finite numbers that only guide a search. A loop for a maximum is then vectorised.
rough_part = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN | {"fastmath": True})
