"""Teaches numba to take objects in, to read and set their fields, and to call their methods.

An object is copied to the stack. With methods inlined and reference counting off, its numbers end
up in registers. They are written back when the call returns; arrays are shared all along.
"""

import inspect
import operator
from functools import cache
from typing import Any, get_origin

from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from rlbench.contracts.agent import Transition
from rlbench.engine.compiler.layout import CHANGEABLE, CLASSES, Instance, Instances, Table
from rlbench.engine.compiler.pipeline import MethodCompiler, jit


@extending.unbox(Instance)
def _unbox(instance: Instance, obj: Any, c: Any) -> Any:
    pointer = cgutils.alloca_once(c.builder, instance.struct(c.context))
    numbers = []

    def fill(owner: Instance, obj: Any, pointer: Any) -> None:
        for name, field in owner.fields.items():
            slot = owner.slot(c.context, c.builder, pointer, name)
            attribute = c.pyapi.object_getattr_string(obj, name)
            if isinstance(field, Instance):
                fill(field, attribute, slot)
            else:
                c.builder.store(c.unbox(field, attribute).value, slot)
            c.pyapi.decref(attribute)  # its owner keeps it alive
            if isinstance(field, CHANGEABLE) and not owner.frozen:
                numbers.append((obj, name, field, slot))

    def write_back() -> None:
        for obj, name, field, slot in numbers:
            number = c.pyapi.from_native_value(field, c.builder.load(slot))
            c.pyapi.object_setattr_string(obj, name, number)
            c.pyapi.decref(number)

    fill(instance, obj, pointer)
    return extending.NativeValue(
        c.builder.bitcast(pointer, cgutils.voidptr_t), c.pyapi.c_api_error(), write_back
    )


@extending.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = Instance

    def generic_resolve(self, instance: Instance, name: str) -> Any:
        if name in instance.fields:
            return instance.fields[name]
        function = getattr(CLASSES[instance.name], name, None)
        return _bind(function, instance) if inspect.isfunction(function) else None


@cache
def _bind(function: Any, instance: Instance) -> Any:
    # numba returns an array only with reference counting on. Ours have no counts to keep.
    returned = function.__annotations__.get("return", Any)
    counted = (get_origin(returned) or returned) not in (None, bool, int, float, tuple, Transition)
    method = types.Dispatcher(
        jit(
            function,
            _nrt=counted,
            pipeline_class=MethodCompiler,
            no_cpython_wrapper=True,
            forceinline=True,
        )
    )

    class Call(templates.AbstractTemplate):
        key = (instance, function)

        def generic(self, args: Any, kws: Any) -> Any:
            args = (instance, *map(types.unliteral, args))
            return method.get_call_type(self.context, args, kws).as_method()

    @extending.lower_builtin(Call.key, instance, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_function(method, signature)(builder, args)

    return types.BoundFunction(Call, instance)


@extending.lower_getattr_generic(Instance)
def _get(context: Any, builder: Any, instance: Instance, pointer: Any, name: str) -> Any:
    slot = instance.slot(context, builder, pointer, name)
    if isinstance(instance.fields[name], Instance):
        return builder.bitcast(slot, cgutils.voidptr_t)
    value = builder.load(slot)
    if isinstance(field := instance.fields[name], types.Array):
        array = context.make_array(field)(context, builder, value)
        array.meminfo = array.meminfo.type(None)  # a constant, so that counting folds away
        if isinstance(field, Table):
            array.shape = builder.insert_value(array.shape, cgutils.intp_t(field.width), 1)
        return array._getvalue()
    if name in instance.constants:
        return context.get_constant(field, instance.constants[name])
    if name in instance.indices:
        value.set_metadata(
            "range", builder.module.add_metadata([value.type(0), value.type(-(2**63))])
        )
    return value


@extending.lower_setattr_generic(Instance)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    instance, (pointer, value) = signature.args[0], args
    slot = instance.slot(context, builder, pointer, name)
    builder.store(value, slot)


@extending.unbox(Instances)
def _unbox_flock(instances: Instances, obj: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(obj, "address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return extending.NativeValue(pointer)


@extending.type_callable(operator.getitem)
def _type_member(context: Any) -> Any:
    return lambda flock, index: flock.item if isinstance(flock, Instances) else None


@extending.lower_builtin(operator.getitem, Instances, types.Integer)
def _member(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first = builder.bitcast(args[0], signature.return_type.struct(context).as_pointer())
    return builder.bitcast(builder.gep(first, [args[1]]), cgutils.voidptr_t)
