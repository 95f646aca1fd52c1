"""Finds the numba types of Python objects."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, Final, get_origin

import numba
import numpy as np
from numba import types
from numba.np import numpy_support
from pydantic import BaseModel

from rlbench.engine.compiler import Bits, Flock, is_compiled, lowering, primitives, vectors  # noqa: F401
from rlbench.engine.compiler.layout import (
    Instance,
    Instances,
    NotMarked,
    Table,
    declared,
    instance_type,
)
from rlbench.engine.compiler.pipeline import entry_point

_LEFT_OUT = (str, tuple, type(None))
_table_type = cache(Table)


def specialize(function: Callable[..., Any], examples: tuple[Any, ...]) -> Callable[..., Any]:
    try:
        return entry_point(function, tuple(map(_type_of, examples)))
    except NotMarked:
        return function


def _type_of(value: Any, width: int | None = None) -> Any:
    cls: type = type(value)
    if (number := _number_type(cls)) is not None:
        return number
    if isinstance(value, np.ndarray):
        flags, tailored = value.flags, value.shape[1:] == (width,)
        array = _array_type(value.dtype, value.ndim, flags.c_contiguous, flags.writeable)
        return _table_type(array, width) if tailored else array
    if _is_point(value):
        return types.UniTuple(types.float64, len(value))
    if isinstance(value, Flock):
        return _pack(value)
    marked = is_compiled(cls)
    if not (marked or isinstance(value, BaseModel)):
        raise NotMarked
    hints, fields, constants = declared(cls), [], []
    for name, field in vars(value).items():
        if name[0] == "_" or (isinstance(field, _LEFT_OUT) and not (marked and _is_point(field))):
            continue
        hint = hints.get(name)
        fields.append((name, types.uint64 if hint is Bits else _type_of(field, width)))
        if width and isinstance(field, int) and get_origin(hint) is Final:
            constants.append((name, field))
    return instance_type(cls, tuple(fields), tuple(constants))


def _is_point(value: Any) -> bool:
    """A state of a continuous world."""
    return type(value) is tuple and len(value) > 0 and all(isinstance(x, float) for x in value)


@cache  # numba.typeof takes ten times as long
def _array_type(dtype: np.dtype[Any], ndim: int, contiguous: bool, writeable: bool) -> Any:
    return types.Array(numba.from_dtype(dtype), ndim, "C" if contiguous else "A", not writeable)


@cache
def _number_type(kind: type) -> Any:
    is_number = issubclass(kind, np.number | np.bool_ | int | float)
    return numba.typeof(kind()) if is_number else None


def _pack(flock: Flock[Any]) -> Any:
    if flock.kind is not None:
        return flock.kind
    kinds = {_type_of(member, flock.width) for member in flock[: 1 if flock.alike else None]}
    if len(kinds) > 1:
        raise NotMarked
    item = kinds.pop()
    flock.memory = np.array([_record(item, member) for member in flock], _dtype(item))
    flock.address, flock.kind = flock.memory.ctypes.data, Instances(item)
    return flock.kind


@cache
def _dtype(kind: Any) -> np.dtype[Any]:
    """The same layout as `Instance.struct`."""
    if isinstance(kind, Instance):
        return np.dtype([(name, _dtype(field)) for name, field in kind.fields.items()], align=True)
    if isinstance(kind, types.Array):
        return np.dtype((np.intp, 5 + 2 * kind.ndim))
    if isinstance(kind, types.UniTuple):
        return np.dtype((np.float64, (kind.count,)))
    return np.dtype(numpy_support.as_dtype(kind))


def _record(kind: Any, value: Any) -> Any:
    if type(kind) is Instance:
        return tuple(_record(field, getattr(value, name)) for name, field in kind.fields.items())
    if isinstance(value, np.ndarray):  # numba's array, less its reference count and its owner
        return 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
    return value


def own_bytes(instance: Any, twin: Any) -> float:
    def count(kind: Any, one: Any, other: Any) -> float:
        if one is other or not isinstance(kind, Instance | types.Array):
            return 0
        if isinstance(kind, Instance):
            return sum(count(f, getattr(one, n), getattr(other, n)) for n, f in kind.fields.items())
        return one.nbytes if kind.layout == "C" and one.shape == other.shape else math.inf

    try:
        return count(_type_of(instance), instance, twin)
    except NotMarked:
        return math.inf
