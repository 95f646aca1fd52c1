"""Seeds. Each is a keyed hash, so that knowing one tells nothing of another."""

import struct
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

PUBLIC = b"rlbench"  # the secret of `check` and `run`, which have nothing to hide


def derive(secret: bytes, *purpose: object) -> bytes:
    """A secret of its own for `purpose`."""
    return blake2b(repr(purpose).encode(), key=secret[:64], digest_size=32).digest()


class Seeds(NamedTuple):
    """The independent seeds of one run."""

    agent: int
    environment: int
    guide: int
    instance: int
    labels: int

    @classmethod
    def of(cls, secret: bytes, run: int) -> Seeds:
        return cls.of_each(secret, [run])[0]

    @classmethod
    def of_each(cls, secret: bytes, runs: Iterable[int]) -> list[Seeds]:
        keyed, digests = blake2b(key=secret[:64], digest_size=40), []
        for run in runs:
            hasher = keyed.copy()
            hasher.update(run.to_bytes(8, "little"))
            digests.append(hasher.digest())
        return list(map(cls._make, struct.iter_unpack("<5Q", b"".join(digests))))


def instance_generators(runs: Iterable[Seeds]) -> Iterator[np.random.Generator]:
    """The generator that draws each run's world, which is good only until the next is taken.

    Making one takes ten times as long as setting its state, and a hash needs no further mixing.
    """
    rng, words = None, {"state": 0, "inc": 1}
    state: Any = {"bit_generator": "PCG64", "state": words, "has_uint32": 0, "uinteger": 0}
    for run in runs:
        rng = rng or np.random.default_rng(run.instance)
        words["state"], words["inc"] = run.instance, run.instance | 1
        rng.bit_generator.state = state
        yield rng
