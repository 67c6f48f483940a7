"""Numba, set up one way for every hot loop. Importing this is slow, so do it late."""

from numba import njit

# Kernels release the GIL and are cached on disk.
kernel = njit(cache=True, nogil=True, error_model="numpy")

# For kernels that allocate nothing: they skip reference counting, and may reorder their sums.
_LEAN = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}, "_nrt": False}
lean_kernel = njit(cache=True, **_LEAN)
# The same, when only other kernels call it. It compiles faster.
lean_part = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN)
# The same, with its sums in the order written, for code that bounds their rounding.
ordered_part = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN | {"fastmath": False})
# The same, for finite numbers that only guide a search. A loop for a maximum is then vectorised.
rough_part = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN | {"fastmath": True})
