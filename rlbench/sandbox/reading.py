"""Turns what an agent returns, in any reasonable form, into plain numbers."""

import operator
import reprlib
from contextlib import suppress
from typing import Any

import numpy as np

from rlbench.contracts.arrays import Floats
from rlbench.sandbox.faults import Breach
from rlbench.sandbox.interface import Shape


def as_action(returned: Any, act: object) -> int:
    if not isinstance(returned, bool | np.bool_) and not getattr(returned, "ndim", 0):
        with suppress(TypeError):
            return operator.index(returned)
    raise Breach("action", f"it returned {_show(returned)}, which is not an integer", act)


def as_values(returned: Any, shape: Shape, source: object) -> Floats:
    """A copy of what the function `source` returned, with NaN for None and masked entries."""
    return _fitted(returned, _numbers(returned), shape, f"an array of shape {shape}", source)


def as_policy(returned: Any, shape: Shape, source: object) -> Floats:
    """S×A probabilities. An action per state gives one-hot rows, or NaN where it is no action."""
    values = _numbers(returned)
    if values is not None and values.shape == shape[:1]:
        chosen = values[:, None] == np.arange(shape[1])
        return np.where(chosen.any(axis=1, keepdims=True), chosen, np.nan)
    wanted = f"actions of shape {shape[:1]} or probabilities of shape {shape}"
    return _fitted(returned, values, shape, wanted, source)


def as_pair(returned: Any, source: object) -> tuple[Any, Any]:
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise _misshapen(returned, None, "the pair `values, policy`", source)
    return returned[0], returned[1]


def _numbers(returned: Any) -> Floats | None:
    try:
        array = np.asarray(returned)
        if array.dtype.kind not in "biufO" or array.ndim == 0:
            return None
        values = array.astype(np.float64, order="C")
    except TypeError, ValueError, OverflowError:
        return None
    if isinstance(returned, np.ndarray) and hasattr(returned, "mask"):
        values[np.ma.getmaskarray(returned)] = np.nan
    return values


def _fitted(
    returned: Any, values: Floats | None, shape: Shape, wanted: str, source: object
) -> Floats:
    if values is None or shape not in (values.shape, (1, *values.shape)):
        raise _misshapen(returned, values, wanted, source)
    return values.reshape(shape)  # a bandit's one row may come alone


def _misshapen(returned: Any, values: Floats | None, wanted: str, source: object) -> Breach:
    if values is not None:
        got = f"shape {values.shape}"
    elif isinstance(returned, list) and len({operator.length_hint(row) for row in returned}) > 1:
        got = "rows of different lengths"
    else:
        got = _show(returned)
    name = getattr(source, "__name__", "it")
    return Breach("report", f"{name}() must give {wanted}, but gave {got}", source)


def _show(value: Any) -> str:
    return "None" if value is None else f"the {type(value).__name__} {reprlib.repr(value)}"
