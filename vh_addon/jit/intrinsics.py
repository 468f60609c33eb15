"""Two things that kernels need of the machine, and numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch `array[index]` into the cache, without waiting. An index that is out of range does no harm."""
    several = isinstance(index, types.BaseTuple)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts, number = context.make_array(array)(context, builder, values[0]), ir.IntType(32)
        address = builder.bitcast(parts.data, cgutils.voidptr_t)
        for axis, place in enumerate(cgutils.unpack_tuple(builder, values[1]) if several else values[1:]):
            address = builder.gep(address, [builder.mul(place, builder.extract_value(parts.strides, axis))])
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [address, number(0), number(3), number(1)])  # to read, to keep, and as data
        return context.get_dummy_value()

    return types.none(array, types.UniTuple(types.int64, len(index)) if several else types.int64), emit


def _scratch(_: Any, shape: Any, dtype: Any) -> Any:
    """As `np.empty` with a tuple, but small, on the stack, and gone when the function returns. Not for use in loops."""
    kind = types.Array(dtype.dtype, len(shape), "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes, item = cgutils.unpack_tuple(builder, values[0]), context.get_data_type(kind.dtype)
        strides, count = list[Any](), cgutils.intp_t(1)
        width = cgutils.intp_t(context.get_abi_sizeof(item))
        for size in reversed(sizes):
            strides.insert(0, builder.mul(count, width))
            count = builder.mul(count, size)
        array = context.make_array(kind)(context, builder)
        populate_array(array, builder.alloca(item, count), sizes, strides, width, None)
        return array._getvalue()

    return kind(types.UniTuple(types.int64, len(shape)), dtype), emit


prefetch, scratch = intrinsic(_prefetch), intrinsic(_scratch)
