"""How functions are compiled: inlined, checked, and cached under a digest of their sources."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import compiler, compiler_machinery, errors, ir, typed_passes

from rlbench.contracts.code_cache import cached
from rlbench.engine.compiler.layout import CHANGEABLE, Instance, digest
from rlbench.engine.compiler.translation import EntryCode, MethodCode

_VERSION = digest([file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))])


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _CheckAssignments(compiler_machinery.FunctionPass):
    """Refuses what would differ from Python: numba would cut a float down to an integer field."""

    _name = "rlbench_check_assignments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for store in block.find_insts(ir.SetAttr):
                owner, given = state.typemap[store.target.name], state.typemap[store.value.name]
                field = owner.fields[store.attr] if isinstance(owner, Instance) else given
                if isinstance(given, types.Float) and not isinstance(field, types.Float):
                    raise errors.TypingError(f"{store.attr} is given a float, so start it as one")
                if isinstance(owner, Instance) and store.attr in owner.constants:
                    raise errors.TypingError(f"{store.attr} is Final; set it only in __init__")
                if not isinstance(field, CHANGEABLE):
                    raise errors.TypingError(f"{store.attr} is not a number; change it in place")
        return False


class _CheckingCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_CheckAssignments, typed_passes.NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


class MethodCompiler(_CheckingCompiler):
    def define_pipelines(self) -> Any:
        self.state.library = MethodCode(self.state.targetctx.codegen(), "method")
        return super().define_pipelines()


class _EntryCompiler(_CheckingCompiler):
    """Promises that no array overlaps an argument's struct, so its fields may stay in registers."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        self.state.library = EntryCode(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()
        return super().define_pipelines()


@cache
def entry_point(function: Any, signature: tuple[Any, ...]) -> Callable[..., Any]:
    # A name, and so a cache file, for each signature: processes that add different signatures
    # to one file at once can leave its index pointing at each other's code.
    twin = FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = f"{function.__qualname__}_{digest([_VERSION, signature])}"
    jitted = cached(jit(twin, _nrt=False, nogil=True, pipeline_class=_EntryCompiler))
    entry: Callable[..., Any] = jitted.compile(signature)
    return entry


@cache  # which also keeps the dispatcher, and so its machine code, alive
def jit(function: Any, **options: Any) -> Any:
    return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
