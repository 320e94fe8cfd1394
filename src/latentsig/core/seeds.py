"""Random streams named by their purpose, so that no result depends on the order in which tasks run."""

import zlib

import numpy as np


def derive(seed: int, *path: str | int) -> int:
    """A 32-bit seed for the task that `path` names."""
    key = [zlib.crc32(part.encode()) if isinstance(part, str) else int(part) for part in path]
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0])


def generator(seed: int, *path: str | int) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *path))
