"""Training's state in one .npz file: plain arrays and a JSON text, so reading it runs no code."""

import os
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from rlbench.contracts.afterstates import Weights
from rlbench.contracts.errors import InputError

_STATE = "rlbench-state"
_MOST_BYTES = 1 << 30


class Recipe(BaseModel):
    """What is being trained. Work on one recipe cannot be carried on under another."""

    agent: str
    game: str
    params: dict[str, Any]
    settings: dict[str, Any]
    seed: int


class State(BaseModel):
    format: Literal[1] = 1
    recipe: Recipe
    games: NonNegativeInt = 0
    curve: list[tuple[int, float]] = []
    """After each stretch: the games so far, and the share of a short test that was won."""
    generators: list[dict[str, Any]] = []


def write(path: Path, state: State, weights: Weights) -> None:
    """Whenever this process dies, `path` holds the old checkpoint or the new one, whole."""
    arrays: dict[str, Any] = {**weights, _STATE: np.array(state.model_dump_json())}
    try:
        handle, partial = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                np.savez(file, **arrays)
                file.flush()
                os.fsync(handle)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write the checkpoint {path}: {error.strerror}") from None


def read(path: Path) -> tuple[State, Weights]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
        with np.load(path, allow_pickle=False) as arrays:
            weights = dict(arrays)
        return State.model_validate_json(str(weights.pop(_STATE))), weights
    except OSError as error:
        raise InputError(f"cannot read the checkpoint {path}: {error.strerror}") from None
    except ValueError, KeyError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error:
        raise damaged(path) from None


def damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is not a checkpoint of `rlbench train`, or is damaged. It was left as it is: "
        "name another file."
    )
