"""An object as numba sees it: a C struct, with the objects that it holds laid out inside it."""

import hashlib
import inspect
from functools import cache
from pathlib import Path
from typing import Any

from numba import extending, types
from numba.core import cgutils
from pydantic import BaseModel

from rlbench.engine.compiler import Index, is_compiled

CLASSES: dict[str, type] = {}  # kept out of the types, which numba pickles into its cache
CHANGEABLE = types.Number | types.Boolean | types.UniTuple  # what a method may assign to
Fields = tuple[tuple[str, Any], ...]


class NotMarked(Exception):
    pass


class Table(types.Array):
    """A table whose number of columns is compiled in."""

    def __init__(self, array: types.Array, width: int) -> None:
        self.width = width
        name = f"{array.name} of {width} columns"
        super().__init__(array.dtype, 2, array.layout, not array.mutable, name)

    @property
    def key(self) -> tuple[Any, ...]:
        return *super().key, self.width

    def __repr__(self) -> str:
        return str(self.name)  # digests are taken of this


class Instance(types.Type):
    """Its name is a digest of source and layout, so numba's cache misses when either changes."""

    def __init__(self, cls: type, fields: Fields, constants: Fields = ()) -> None:
        self.fields = dict(fields)
        self.constants = dict(constants)  # numbers to compile in
        integers = (name for name, field in fields if isinstance(field, types.Integer))
        self.indices = [name for name in integers if declared(cls).get(name) == Index]
        self.frozen = issubclass(cls, BaseModel)
        super().__init__(f"{cls.__name__}_{digest([*map(source, cls.__mro__), fields, constants])}")
        CLASSES[self.name] = cls

    def struct(self, context: Any) -> Any:
        return cgutils.ir.LiteralStructType(
            field.struct(context) if isinstance(field, Instance) else context.get_value_type(field)
            for field in self.fields.values()
        )

    def slot(self, context: Any, builder: Any, pointer: Any, name: str) -> Any:
        """The address of a field."""
        struct = builder.bitcast(pointer, self.struct(context).as_pointer())
        return cgutils.gep_inbounds(builder, struct, 0, list(self.fields).index(name))


class Instances(types.Type):
    def __init__(self, item: Instance) -> None:
        self.item = item
        super().__init__(f"Flock_{item.name}")


extending.register_model(Table)(extending.models.ArrayModel)
extending.register_model(Instance)(extending.models.OpaqueModel)
extending.register_model(Instances)(extending.models.OpaqueModel)
instance_type = cache(Instance)


@cache
def declared(cls: type) -> dict[str, Any]:
    """The annotations of a class and of its bases."""
    return {k: v for base in cls.__mro__[::-1] for k, v in inspect.get_annotations(base).items()}


def digest(parts: list[Any]) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()


@cache
def source(cls: type) -> str:
    file = getattr(inspect.getmodule(cls), "__file__", None)
    if file is None and is_compiled(cls):
        raise NotMarked  # defined in a notebook: nothing would tell the cache that it changed
    return digest([cls.__qualname__, file and Path(file).read_bytes()])
