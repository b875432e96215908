"""Random streams, keyed by the seed and by names, never by job or position."""

import hashlib
import json

import numpy as np


def key(*names: object) -> int:
    """A 64-bit number that depends on these names and on nothing else."""
    return int.from_bytes(hashlib.blake2b(json.dumps(names).encode(), digest_size=8).digest())


def generator(*names: object) -> np.random.Generator:
    return np.random.default_rng(key(*names))


def seeds(count: int, *names: object) -> np.ndarray:
    """One seed per tree. Asking for more leaves the first ones as they were."""
    return np.uint64(key(*names)) + np.arange(count, dtype=np.uint64)


def estimator_seeds(count: int, random_state: int) -> np.ndarray:
    """Like `seeds`, for the scikit-learn estimators, whose only key is their `random_state`."""
    return np.random.PCG64(random_state).random_raw(count)
