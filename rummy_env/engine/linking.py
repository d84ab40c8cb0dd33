"""Helpers as code that is only ever linked into kernels.

Numba's own `register_jitable` optimises each helper with all that it calls and makes machine code
of it, once for each width of integer that it is given. None of that code ever runs, since each
kernel is optimised whole, and making it takes most of the compiler's time.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global

F = TypeVar("F", bound=Callable[..., Any])
HELPERS: set[Callable[..., Any]] = set()


class _LinkedOnly(JITCodeLibrary):  # type: ignore[misc]
    attributes: tuple[str, ...] = ()

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            for attribute in () if function.is_declaration else self.attributes:
                function.attributes.add(attribute)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def link_into_kernels(function: F, options: dict[str, Any], *attributes: str) -> F:
    """Let compiled code call `function`, which is compiled with these options of `numba.njit`
    and these function attributes of LLVM."""

    @functools.cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags, target = Flags(), cpu_target.target_context
        cpu_target.options.parse_as_flags(flags, options | {"nopython": True})
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _LinkedOnly(target.codegen(), function.__qualname__)
        library.attributes, typing = attributes, cpu_target.typing_context
        return compile_extra(typing, target, function, arguments, None, flags, {}, library)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            signature = inspect.signature(function)
            ordered = signature.bind(*arguments, **dict(keywords)).args
            return compiled(tuple(map(_widened, ordered))).signature.replace(pysig=signature)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    HELPERS.add(function)
    return function


def _widened(kind: Any) -> Any:
    """Numba computes in 64 bits anyway, so one version serves all signed integers."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind
