"""The machine code of `rarely`, `either`, `restore` and `swap`."""

from typing import Any

from numba import extending, types
from numba.core import cgutils

from rlbench.engine.compiler import either, rarely, restore, swap
from rlbench.engine.compiler.layout import Instance


def _type_alike(context: Any) -> Any:
    return lambda one, other: types.none if one == other else None


extending.type_callable(swap)(_type_alike)
extending.type_callable(restore)(_type_alike)
extending.type_callable(rarely)(lambda context: lambda condition: types.boolean)


@extending.lower_builtin(rarely, types.Boolean)
def _rarely(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = cgutils.ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
    expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
    return builder.call(expect, [args[0], cgutils.false_bit])


@extending.type_callable(either)
def _type_either(context: Any) -> Any:
    return lambda condition, one, other: types.intp(types.boolean, types.intp, types.intp)


@extending.lower_builtin(either, types.boolean, types.intp, types.intp)
def _either(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    chosen = builder.select(*args)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    # Empty assembly hides the choice from later tests, for which LLVM would branch after all.
    unchanged = cgutils.ir.FunctionType(chosen.type, [chosen.type])
    return builder.asm(unchanged, "", "=r,0", [chosen], side_effect=False)


@extending.lower_builtin(swap, Instance, Instance)
def _swap(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    struct, (one, other) = signature.args[0].struct(context), args
    spare = builder.bitcast(cgutils.alloca_once(builder, struct), cgutils.voidptr_t)
    size = cgutils.intp_t(context.get_abi_sizeof(struct))
    for target, source in (spare, one), (one, other), (other, spare):
        cgutils.raw_memmove(builder, target, source, size, 1)
    return context.get_dummy_value()


@extending.lower_builtin(restore, types.Array, types.Array)
@extending.lower_builtin(restore, Instance, Instance)
def _restore(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    def copy_array(kind: Any, arrays: Any) -> None:
        own, given = (context.make_array(kind)(context, builder, array) for array in arrays)
        shared = builder.icmp_unsigned("==", own.data, given.data)
        count = builder.select(shared, own.nitems.type(0), own.nitems)
        cgutils.raw_memcpy(builder, own.data, given.data, count, own.itemsize)

    def copy_object(owner: Instance, pointers: Any) -> None:
        for name, field in owner.fields.items():
            slots = [owner.slot(context, builder, pointer, name) for pointer in pointers]
            if isinstance(field, Instance):
                copy_object(field, slots)
            elif isinstance(field, types.Array):
                if field.mutable:
                    copy_array(field, map(builder.load, slots))
            elif not owner.frozen:
                builder.store(builder.load(slots[1]), slots[0])

    kind = signature.args[0]
    (copy_object if isinstance(kind, Instance) else copy_array)(kind, args)
    return context.get_dummy_value()
