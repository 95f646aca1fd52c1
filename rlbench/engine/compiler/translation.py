"""From LLVM's code to the machine's, once for each entry point and not for each of its methods."""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding, ir
from numba.core import codegen, environment

# After 100 uses of a struct, LLVM would stop believing that no array overlaps it.
binding.set_option("rlbench", "-capture-tracking-max-uses-to-explore=10000")


class _Code(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """numba would optimise each function alone, before it does them all together."""
        module.data_layout = self._codegen._data_layout


class MethodCode(_Code):
    """It is neither optimised nor translated until an entry point inlines it.

    numba would do both at every level of calls, and unroll loops before it knows their length.
    """

    codegen = SimpleNamespace(set_env=lambda name, constants: None)  # `EntryCode` does that

    def add_ir_module(self, module: Any) -> None:
        """Forbid unrolling a loop of unknown length. Ours are short, so it only adds overhead."""
        hint = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        for function in module.functions:
            for place, block in enumerate(function.blocks):
                if any(
                    target in function.blocks[: place + 1] for target in block.terminator.operands
                ):
                    loop = ir.MDValue(module, [], str(len(module.metadata)))
                    loop.operands = (loop, hint)
                    block.terminator.set_metadata("llvm.loop", loop)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class EntryCode(_Code):
    def add_ir_module(self, module: Any) -> None:
        """The wrapper that takes in the arguments is long, and only calls Python: leave it be."""
        for function in module.functions:
            if module.name == "wrapper" and not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        """In one round. numba's other is for the sake of reference counts."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        """Also point each method to its Python constants, such as those that `print` needs."""
        super()._finalize_final_module()
        for variable in self._final_module.global_variables:
            if constants := environment.lookup_environment(variable.name):
                self._codegen.set_env(variable.name, constants)
