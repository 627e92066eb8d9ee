"""Keeps the memory of one block's arrays for the next block's."""

import ctypes
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST_REUSED = 32 << 20


@cache
def reuse_freed_memory() -> None:
    """Set glibc's malloc to the limits that it would at best grow to by itself.

    Below them it hands each freed array back to the system, and the next must be faulted in page
    by page. Dask's workers start with the lowest limits, which nearly doubles a job's time.
    """
    if platform.libc_ver()[0] == "glibc":
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
        set_option(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED)
