"""Operations on bitboards that processors have and numba does not name."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic, overload

_PLANE, _LANES = 52, 32


def count(cards: int) -> int:
    """How many cards a bitboard holds."""
    return int(cards).bit_count()


def lowest(cards: int) -> int:
    """The lowest-numbered card of a bitboard that is not empty."""
    return int(cards & -cards).bit_length() - 1


def highest(cards: int) -> int:
    """The highest-numbered card of a bitboard that is not empty."""
    return int(cards).bit_length() - 1


@intrinsic  # type: ignore[untyped-decorator]
def _population(typing_context: Any, cards: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


overload(count)(lambda cards: lambda cards: _population(cards))
overload(lowest)(lambda cards: lambda cards: trailing_zeros(cards))
overload(highest)(lambda cards: lambda cards: 63 - leading_zeros(cards))


@intrinsic  # type: ignore[untyped-decorator]
def put_plane(typing_context: Any, row: Any, start: Any, boards: Any) -> Any:
    """Set `row[start + card]` to how many of the `boards` hold that card, for all 52 cards.

    It is a handful of vector instructions, where a loop would dominate the cost of a step.
    """
    if not (row.ndim == 1 and row.layout == "C" and row.dtype == types.int8):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array = context.make_array(row)(context, builder, args[0])
        if context.enable_boundscheck:
            last = builder.add(args[1], args[1].type(_PLANE - 1))
            cgutils.do_boundscheck(context, builder, last, array.nitems)
        flags, counts = (ir.VectorType(ir.IntType(width), _LANES) for width in (1, 8))
        # Two overlapping stores of a native width: LLVM builds one of 52 bytes bit by bit.
        for first in map(args[1].type, (0, _PLANE - _LANES)):
            total = ir.Constant(counts, None)
            for board in cgutils.unpack_tuple(builder, args[2]):
                bits = builder.trunc(builder.lshr(board, first), ir.IntType(_LANES))
                total = builder.add(total, builder.zext(builder.bitcast(bits, flags), counts))
            target = builder.gep(array.data, [builder.add(args[1], first)])
            builder.store(total, builder.bitcast(target, counts.as_pointer()), align=1)

    return types.void(row, types.int64, types.UniTuple(types.int64, len(boards))), generate
