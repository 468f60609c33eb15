"""Arrays over memory that another program owns."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


def _array_at(_: Any, address: Any, count: Any, dtype: Any) -> Any:
    """A flat array of `count` items at an address. Nothing checks that they are there."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item, array = context.get_data_type(kind.dtype), context.make_array(kind)(context, builder)
        width = cgutils.intp_t(context.get_abi_sizeof(item))
        populate_array(array, builder.inttoptr(values[0], item.as_pointer()), [values[1]], [width], width, None)
        return array._getvalue()

    return kind(types.int64, types.int64, dtype), emit


array_at = intrinsic(_array_at)
