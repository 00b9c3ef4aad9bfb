"""Giving freed memory back."""

import ctypes
import platform

import pyarrow as pa

_GLIBC = platform.libc_ver()[0] == "glibc"


def release_memory() -> None:
    """Arrow and glibc keep what a thread has freed for that thread. After a large step, that is gigabytes."""
    pa.default_memory_pool().release_unused()
    if _GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
