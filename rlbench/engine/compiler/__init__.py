"""One class, two speeds: ordinary Python objects whose methods also run as machine code.

A `@compiled` class sets every field in `__init__`, which always runs as Python. Its fields are
numbers, tuples of floats, NumPy arrays, pydantic models and other compiled objects, none of which
it shares with another. Compiled methods keep to numba's subset of Python and allocate nothing.
"""

from collections.abc import Callable
from typing import Annotated, Any

lazy from rlbench.engine.compiler import signatures  # numba is slow to import

Bits = Annotated[int, "unsigned, 64 bits"]
"""Declares a field whose arithmetic wraps around."""

Index = Annotated[int, "never negative"]
"""Declares a field that is never negative, so that indexing by it need not check."""

_COMPILED: set[type] = set()


def compiled[Class: type](cls: Class) -> Class:
    """Mark a class as fit to compile. A subclass needs its own mark."""
    _COMPILED.add(cls)
    return cls


def is_compiled(cls: type) -> bool:
    return cls in _COMPILED


class Flock[Item](list[Item]):
    """Compiled objects of one type, copied to native memory once and for all.

    That makes a call cost the same however many there are. Once compiled code has run, only
    their arrays are current in Python; their numbers are not.
    """

    width: int | None = None
    """If set, the code is tailored: to `Final` fields, and to tables with so many columns.

    That is quicker, but is compiled again for other values.
    """
    alike = False
    """If set, the members were built alike, so their types need not be compared."""
    memory: Any = None
    kind: Any = None
    address = 0


def rarely(condition: bool) -> bool:
    """The condition itself. Compiled code is arranged to be quickest when it is false."""
    return condition


def either(condition: bool, if_true: int, if_false: int) -> int:
    """One of the two. Compiled code takes no branch on the condition."""
    return if_true if condition else if_false


def plain_maximum(table: Any, row: int) -> int:
    """The column of the row's one greatest entry, if that can be seen at once, or else −1.

    Only tailored code can see it, and only in a narrow row of floats with no tie and no NaN.
    """
    return -1


def restore[Item](target: Item, source: Item) -> None:
    """In compiled code only: make an array, or an object and its own arrays, equal to its like.

    Arrays that the two share are left alone. The others must be contiguous, and of equal sizes.
    """
    raise NotImplementedError("in Python, build the object again")


def swap[Item](one: Item, other: Item) -> None:
    """In compiled code only: two members of a flock change places."""
    raise NotImplementedError("in Python, swap the items of the list")


def own_bytes(instance: Any, twin: Any) -> float:
    """How much `restore` would copy between two objects built alike; infinite if it cannot."""
    return signatures.own_bytes(instance, twin)


def specialize[Result](function: Callable[..., Result], *examples: Any) -> Callable[..., Result]:
    """`function`, compiled for arguments built just like `examples`.

    It comes back unchanged if any of them holds an object that is not marked.
    """
    return signatures.specialize(function, examples)


def call[Result](method: Callable[..., Result], *args: Any) -> Result:
    """Call a bound method, compiled if it can be."""
    function, instance = method.__func__, method.__self__  # type: ignore[attr-defined]
    result: Result = specialize(function, instance, *args)(instance, *args)
    return result
