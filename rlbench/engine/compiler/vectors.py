"""The machine code of `plain_maximum`, in vector instructions."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from rlbench.engine.compiler import plain_maximum
from rlbench.engine.compiler.layout import Table

_WIDEST = 32


@extending.type_callable(plain_maximum)
def _type_plain_maximum(context: Any) -> Any:
    return lambda table, row: types.intp(table, types.intp)


@extending.lower_builtin(plain_maximum, types.Array, types.intp)
def _plain_maximum(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, unknown = signature.args[0], cgutils.intp_t(-1)
    narrow = isinstance(table, Table) and table.width <= _WIDEST
    if not (narrow and table.layout == "C" and isinstance(table.dtype, types.Float)):
        return unknown
    entries = context.make_array(table)(context, builder, args[0]).data
    row = builder.gep(entries, [builder.mul(args[1], cgutils.intp_t(table.width))])
    maxima = _maxima(builder, row, table.width)
    others = builder.and_(maxima, builder.sub(maxima, maxima.type(1)))
    first = builder.cttz(maxima, cgutils.true_bit)
    return builder.select(cgutils.is_null(builder, others), first, unknown)


def _maxima(builder: Any, row: Any, width: int) -> Any:
    """A bit for each entry that is not below the greatest. A NaN anywhere sets two or more."""
    size = 1 << (width.bit_length() - 1)
    vector = ir.VectorType(row.type.pointee, size).as_pointer()
    # Two vectors cover the row, overlapping where they must.
    parts = {
        start: builder.load(builder.bitcast(cgutils.gep(builder, row, start), vector), align=1)
        for start in (0, width - size)
    }

    def greater(a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), a, b)

    most = greater(parts[0], parts[width - size])
    for bit in range(size.bit_length() - 1):
        partners = ir.VectorType(cgutils.int32_t, size)([i ^ (1 << bit) for i in range(size)])
        most = greater(most, builder.shuffle_vector(most, most, partners))
    maxima = cgutils.intp_t(0)
    for start, part in parts.items():
        bits = builder.bitcast(builder.fcmp_unordered(">=", part, most), ir.IntType(size))
        placed = builder.shl(builder.zext(bits, maxima.type), maxima.type(start))
        maxima = builder.or_(maxima, placed)
    return maxima
