"""Operations on LANES array items at once. numba leaves loops this short scalar, so they are written as LLVM vectors.

Each reads LANES items from `start`, so arrays need that much room past their last real item.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

LANES = 16
SPREAD = 8
NO_KEY = 0x7FFFFFFF
TAG_BITS = 12  # a key is a float32 squared distance, read as an integer, with a tag in place of its last bits
_INT = ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(context.get_value_type(kind.dtype), LANES).as_pointer())


def _vector(values: Any) -> Any:
    items = [_INT(value) for value in values]
    return ir.Constant(ir.VectorType(_INT, len(items)), items)


def _in_every_lane(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(blank, value, _INT(0)), blank, _vector([0] * LANES))


def _partners(builder: Any, keys: Any, flipped: int) -> Any:
    return builder.shuffle_vector(keys, keys, _vector(lane ^ flipped for lane in range(LANES)))


def _least(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed("<", one, other), one, other)


def _exchange(builder: Any, keys: Any, *stages: int) -> Any:
    """In each stage, lanes whose numbers differ in these bits put their two keys in order."""
    for flipped in stages:
        others = _partners(builder, keys, flipped)
        greatest = builder.select(builder.icmp_signed(">", keys, others), keys, others)
        chosen = _vector(lane + LANES * (lane > lane ^ flipped) for lane in range(LANES))
        keys = builder.shuffle_vector(_least(builder, keys, others), greatest, chosen)
    return keys


def _keep_nearest(
    _: Any, best: Any, tag: Any, xs: Any, ys: Any, zs: Any, start: Any, count: Any, own: Any, limits: Any
) -> Any:
    """Merge `count` points from `start` into the sorted int32 keys `best`, by a bitonic network, with no branches.

    Only those count whose squared distances from the point `own`, across and up, are below the two `limits`. Their
    tags rise from `tag`. Returns how many there were.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        best_keys, first_tag, *axes, first, real, middle, bounds = values
        squares = []
        for axis in axes:
            there = builder.load(_address(context, builder, xs, axis, first), align=4)
            here = builder.load(builder.gep(context.make_array(xs)(context, builder, axis).data, [middle]))
            off = builder.fsub(there, _in_every_lane(builder, here))
            squares.append(builder.fmul(off, off))
        apart, lanes = builder.fadd(*squares[:2]), _vector(range(LANES))
        tags, reals, itself = (
            _in_every_lane(builder, builder.trunc(value, _INT))
            for value in (first_tag, real, builder.sub(middle, first))
        )
        counted = builder.and_(builder.icmp_signed("<", lanes, reals), builder.icmp_signed("!=", lanes, itself))
        for number, square in enumerate((apart, squares[2])):
            limit = _in_every_lane(builder, builder.extract_value(bounds, number))
            counted = builder.and_(counted, builder.fcmp_ordered("<", square, limit))
        keys = builder.and_(builder.bitcast(apart, lanes.type), _vector([-1 << TAG_BITS] * LANES))
        keys = builder.select(counted, builder.or_(keys, builder.add(tags, lanes)), _vector([NO_KEY] * LANES))

        falling = _partners(builder, _exchange(builder, keys, 1, 3, 1, 7, 2, 1, 15, 4, 2, 1), LANES - 1)
        kept = _address(context, builder, best, best_keys, _INT(0))
        lower_half = _least(builder, builder.load(kept, align=4), falling)
        builder.store(_exchange(builder, lower_half, 8, 4, 2, 1), kept, align=4)

        bits = builder.zext(builder.bitcast(counted, ir.IntType(LANES)), ir.IntType(64))
        ones = get_or_insert_function(builder.module, ir.FunctionType(bits.type, [bits.type]), "llvm.ctpop.i64")
        return builder.call(ones, [bits])

    whole, pair = types.int64, types.UniTuple(types.float32, 2)
    return whole(best, whole, xs, ys, zs, whole, whole, whole, pair), emit


def _spread_rows(_: Any, table: Any, rows: Any, count: Any, out: Any) -> Any:
    """Write the first SPREAD columns of a constant `count` of the table's `rows` to `out`, each as LANES items.

    Spare lanes repeat the first row. Item by item, this would take longer than the work that it prepares.
    """
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(table)(context, builder, values[0])
        numbers = context.make_array(rows)(context, builder, values[1])
        row_kind, pieces = ir.VectorType(ir.FloatType(), SPREAD).as_pointer(), []
        for lane in range(count.literal_value):
            row = builder.zext(builder.load(builder.gep(numbers.data, [_INT(lane)])), ir.IntType(64))
            first = builder.gep(source.data, [builder.mul(row, builder.extract_value(source.shape, 1))])
            pieces.append(builder.load(builder.bitcast(first, row_kind), align=4))
        pieces += pieces[:1] * (LANES - len(pieces))
        for half in range(0, LANES, SPREAD):
            for column, piece in enumerate(_transposed(builder, pieces[half : half + SPREAD])):
                address = _address(context, builder, out, values[3], _INT(column * LANES + half))
                builder.store(piece, builder.bitcast(address, row_kind), align=4)
        return context.get_dummy_value()

    return types.none(table, rows, count, out), emit


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Each stage swaps one bit of the row's number with that bit of the column's."""
    for bit in (1, 2, 4):
        masks = [[(lane & ~bit | high) + (SPREAD if lane & bit else 0) for lane in range(SPREAD)] for high in (0, bit)]
        rows = [
            builder.shuffle_vector(rows[row & ~bit], rows[row | bit], _vector(masks[bool(row & bit)]))
            for row in range(SPREAD)
        ]
    return rows


keep_nearest, spread_rows = intrinsic(_keep_nearest), intrinsic(prefer_literal=True)(_spread_rows)
