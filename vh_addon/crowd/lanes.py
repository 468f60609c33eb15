"""Operations on LANES array items at once. numba leaves loops this short scalar, so they are written as LLVM vectors.

Each reads LANES items from `start`, so arrays need that much room past their last real item.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

LANES = 16


def _load(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    vector = ir.VectorType(context.get_value_type(kind.dtype), LANES)
    return builder.load(builder.bitcast(first, vector.as_pointer()), align=4)


def _in_every_lane(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


def _as_bits(builder: Any, answers: Any) -> Any:
    return builder.zext(builder.bitcast(answers, ir.IntType(LANES)), ir.IntType(64))


def _count_smaller(_: Any, keys: Any, start: Any, key: Any) -> Any:
    """How many of the int32 `keys` are below `key`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = _load(context, builder, keys, values[0], values[1])
        bits = _as_bits(builder, builder.icmp_signed("<", block, _in_every_lane(builder, values[2])))
        count = get_or_insert_function(builder.module, ir.FunctionType(bits.type, [bits.type]), "llvm.ctpop.i64")
        return builder.call(count, [bits])

    return types.int64(keys, types.int64, types.int32), emit


def _within(_: Any, xs: Any, ys: Any, start: Any, x: Any, y: Any, squared: Any) -> Any:
    """A bit for each of the float32 points whose squared distance from (x, y) is below `squared`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        across, along = (
            builder.fsub(
                _load(context, builder, xs, values[axis], values[2]), _in_every_lane(builder, values[3 + axis])
            )
            for axis in range(2)
        )
        apart = builder.fadd(builder.fmul(across, across), builder.fmul(along, along))
        return _as_bits(builder, builder.fcmp_ordered("<", apart, _in_every_lane(builder, values[5])))

    return types.int64(xs, ys, types.int64, types.float32, types.float32, types.float32), emit


def _lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


count_smaller, within, lowest_bit = intrinsic(_count_smaller), intrinsic(_within), intrinsic(_lowest_bit)
