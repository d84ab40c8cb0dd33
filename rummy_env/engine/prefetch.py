"""Asking the processor for memory ahead of time: a large batch would spend most of it waiting."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_CACHE_LINE = 64


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, items: Any, index: Any) -> Any:
    """Start loading `items[index]`. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array, word = context.make_array(items)(context, builder, args[0]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        load = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.mul(args[1], builder.extract_value(array.strides, 0))
        for offset in range(0, context.get_abi_sizeof(array.data.type.pointee), _CACHE_LINE):
            distance = builder.add(start, start.type(offset))
            line = cgutils.pointer_add(builder, array.data, distance, cgutils.voidptr_t)
            builder.call(load, [line, word(0), word(3), word(1)])  # data to read, and to keep

    return types.void(items, types.int64), generate
