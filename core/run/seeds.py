"""Seeds that depend on what a step is, not on when or where it runs."""

import zlib

import numpy as np


def child_seed(seed: int, *purpose: object) -> int:
    """An independent seed for one named purpose, so that adding a step moves no other step's numbers."""
    key = [zlib.crc32(str(part).encode()) for part in purpose]
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0])
