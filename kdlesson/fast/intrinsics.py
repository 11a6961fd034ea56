"""Branchless and SIMD operations that Python cannot express, written in portable LLVM IR.

Each docstring gives the equivalent Python. Callers omit the first parameter, `builder`.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from kdlesson.fast.layout import LEAF_SIZE

INT32, INT64 = ir.IntType(32), ir.IntType(64)
LIST_LANES = 4  # `insert_sorted` handles this many entries at once
# The accumulators for these many points and queries fit in registers, and their mask in 64 bits.
PANEL_POINTS, TILE_QUERIES = 16, 4
TILE_LANES = PANEL_POINTS * TILE_QUERIES
# Flags that allow a fused multiply-add, and that rule out NaN and ignore the sign of zero.
FMA, NO_NAN = ("contract",), ("nnan", "nsz")
type Array = Any  # Numba's structure, with the fields `data`, `shape` and `nitems`
count_trailing_zeros: Any = trailing_zeros  # Numba annotates the parameters of its code generator


def define_intrinsic(return_type: types.Type) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator for a function that emits IR, which compiled code can then call."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate_code(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list
        ) -> Any:
            values = (
                context.make_array(kind)(context, builder, x)
                if isinstance(kind, types.Array)
                else x
                for kind, x in zip(signature.args, args)
            )
            return emit(builder, *values)

        return intrinsic(wraps(emit)(lambda _, *kinds: (return_type(*kinds), generate_code)))

    return decorate


def load_vector(builder: ir.IRBuilder, array: Array, start: ir.Value, length: int) -> ir.Value:
    """Emit `array.flat[start : start + length]`."""
    vector_type = ir.VectorType(array.data.type.pointee, length)
    pointer = builder.bitcast(builder.gep(array.data, [start]), vector_type.as_pointer())
    return builder.load(pointer, align=4)


def store_vector(builder: ir.IRBuilder, array: Array, start: ir.Value, vector: ir.Value) -> None:
    """Emit `array.flat[start : start + len(vector)] = vector`."""
    pointer = builder.bitcast(builder.gep(array.data, [start]), vector.type.as_pointer())
    builder.store(vector, pointer, align=4)


def fill_vector(builder: ir.IRBuilder, scalar: ir.Value, length: int) -> ir.Value:
    """Emit a vector of `length` copies of `scalar`."""
    vector = builder.insert_element(ir.VectorType(scalar.type, length)(None), scalar, INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, length)(None))


def select_lanes(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, lanes: Sequence[int]) -> ir.Value:
    """Emit `[[*a, *b][lane] for lane in lanes]`."""
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, len(lanes))(list(lanes)))


def pack_bits(builder: ir.IRBuilder, booleans: ir.Value) -> ir.Value:
    """Emit a 64-bit mask whose bit j is `booleans[j]`."""
    return builder.zext(builder.bitcast(booleans, ir.IntType(booleans.type.count)), INT64)


def emit_extremum(builder: ir.IRBuilder, operator: str, a: ir.Value, b: ir.Value) -> ir.Value:
    """Emit the minimum ("<") or maximum (">") of floats or vectors, as one instruction."""
    return builder.select(builder.fcmp_ordered(operator, a, b, flags=NO_NAN), a, b, flags=NO_NAN)


@define_intrinsic(types.float64)
def fast_min(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """`min(a, b)`, for floats other than NaN, so that a loop can be vectorized."""
    return emit_extremum(builder, "<", a, b)


@define_intrinsic(types.float64)
def fast_max(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """`max(a, b)`, for floats other than NaN."""
    return emit_extremum(builder, ">", a, b)


@define_intrinsic(types.float64)
def select_value(builder: ir.IRBuilder, condition: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    """`a if condition else b`, for floats, without a branch."""
    return builder.select(condition, a, b)


@define_intrinsic(types.int64)
def get_bit_length(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    """`number.bit_length()`, for a nonnegative `number`."""
    return builder.sub(INT64(64), builder.ctlz(builder.zext(number, INT64), cgutils.false_bit))


@define_intrinsic(types.int64)
def mask_less(builder: ir.IRBuilder, values: Array, bound: ir.Value) -> ir.Value:
    """`values[:LEAF_SIZE] < bound`, as a bit mask."""
    vector = load_vector(builder, values, INT64(0), LEAF_SIZE)
    return pack_bits(
        builder, builder.fcmp_ordered("<", vector, fill_vector(builder, bound, LEAF_SIZE))
    )


@define_intrinsic(types.void)
def compute_leaf_distances(
    builder: ir.IRBuilder, columns: Array, start: ir.Value, query: Array, out: Array
) -> None:
    """`out[:] = ((columns[:, start : start + LEAF_SIZE] - query[:, None]) ** 2).sum(axis=0)`.

    The sums stay in registers, where a Numba loop would store them after each axis.
    """
    d, slot_count = cgutils.unpack_tuple(builder, columns.shape)
    sums = cgutils.alloca_once_value(builder, ir.VectorType(ir.DoubleType(), LEAF_SIZE)(None))
    with cgutils.for_range(builder, d) as axis:
        offset = builder.add(builder.mul(axis.index, slot_count), builder.zext(start, INT64))
        coordinate = fill_vector(
            builder, builder.load(builder.gep(query.data, [axis.index])), LEAF_SIZE
        )
        deltas = builder.fsub(load_vector(builder, columns, offset, LEAF_SIZE), coordinate)
        builder.store(builder.fadd(builder.load(sums), builder.fmul(deltas, deltas)), sums)
    store_vector(builder, out, INT64(0), builder.load(sums))


@define_intrinsic(types.void)
def insert_sorted(
    builder: ir.IRBuilder, distances: Array, keys: Array, distance: ir.Value, key: ir.Value
) -> None:
    """Insert (distance, key) into the sorted pairs `zip(distances, keys)`, and drop the last pair.

    The length is a multiple of LIST_LANES. No distance is negative, so each compares as an int64.
    """

    def shift_lanes(vector: ir.Value, carry: ir.Value) -> ir.Value:
        previous = builder.load(carry)
        builder.store(vector, carry)
        return select_lanes(builder, previous, vector, range(LIST_LANES - 1, 2 * LIST_LANES - 1))

    new, new_keys = (fill_vector(builder, scalar, LIST_LANES) for scalar in (distance, key))
    carry, key_carry = (cgutils.alloca_once_value(builder, vector) for vector in (new, new_keys))
    with cgutils.for_range_slice(builder, INT64(0), keys.nitems, INT64(LIST_LANES)) as (start, _):
        old, old_keys = (load_vector(builder, x, start, LIST_LANES) for x in (distances, keys))
        old_bits, new_bits = (builder.bitcast(vector, new_keys.type) for vector in (old, new))
        borrow = builder.sext(builder.icmp_unsigned(">", old_keys, new_keys), new_keys.type)
        is_after = builder.icmp_signed(">", old_bits, builder.add(new_bits, borrow))
        # Each pair that is after the new one moves up by one index.
        moved = shift_lanes(emit_extremum(builder, ">", old, new), carry)
        moved_keys = shift_lanes(builder.select(is_after, old_keys, new_keys), key_carry)
        store_vector(builder, distances, start, emit_extremum(builder, "<", old, moved))
        store_vector(builder, keys, start, builder.select(is_after, moved_keys, old_keys))


def multiply_pairs(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """Emit the int32 dot product of the two int16 in each lane of `a` and `b`: x86's pmaddwd."""
    shorts, integers = (ir.VectorType(ir.IntType(bits), 2 * TILE_LANES) for bits in (16, 32))
    terms = builder.mul(*(builder.sext(builder.bitcast(x, shorts), integers) for x in (a, b)))
    even, odd = (select_lanes(builder, terms, terms, range(i, 2 * TILE_LANES, 2)) for i in (0, 1))
    return builder.add(even, odd)


def emit_scores(
    builder: ir.IRBuilder, tiles: Array, start: ir.Value, panel: Array
) -> tuple[ir.Value, ir.Value]:
    """Emit `scores = panel[-1] - tile[:, -3:-2] * panel[-2] * products`, and `tile[:, -1:]`.

    `products[i, j]` is the dot product of `tile[i, :-3]` and `panel[:-2, j]`, both viewed as int16,
    and `tile` is `tiles[start : start + TILE_QUERIES]`. Each matrix stays in registers.
    """

    def load_column(column: ir.Value) -> ir.Value:
        offset = builder.add(builder.mul(width, start), column)
        a, b, c, d = (
            load_vector(builder, tiles, builder.add(builder.mul(width, INT64(i)), offset), 1)
            for i in range(TILE_QUERIES)
        )
        low, high = select_lanes(builder, a, b, range(2)), select_lanes(builder, c, d, range(2))
        return select_lanes(builder, low, high, sorted([*range(TILE_QUERIES)] * PANEL_POINTS))

    def load_row(row: ir.Value) -> ir.Value:
        vector = load_vector(builder, panel, builder.mul(row, INT64(PANEL_POINTS)), PANEL_POINTS)
        return select_lanes(builder, vector, vector, [*range(PANEL_POINTS)] * TILE_QUERIES)

    width = builder.extract_value(tiles.shape, 1)
    scale_index, norm_index, last_index = (builder.sub(width, INT64(i)) for i in (3, 2, 1))
    sums = cgutils.alloca_once_value(builder, ir.VectorType(INT32, TILE_LANES)(None))
    with cgutils.for_range(builder, scale_index) as pair:
        terms = multiply_pairs(builder, load_row(pair.index), load_column(pair.index))
        builder.store(builder.add(builder.load(sums), terms), sums)
    scales = builder.fmul(load_row(scale_index), load_column(scale_index))
    products = builder.fmul(scales, builder.sitofp(builder.load(sums), scales.type), flags=FMA)
    return builder.fsub(load_row(norm_index), products, flags=FMA), load_column(last_index)


@define_intrinsic(types.int64)
def compare_products(
    builder: ir.IRBuilder, tiles: Array, start: ir.Value, panel: Array
) -> ir.Value:
    """`~(scores > tile[:, -1:])`, as a flat bit mask. See `emit_scores`."""
    return pack_bits(
        builder, builder.fcmp_unordered("<=", *emit_scores(builder, tiles, start, panel))
    )


@define_intrinsic(types.void)
def update_minima(
    builder: ir.IRBuilder, tiles: Array, start: ir.Value, panel: Array, minima: Array
) -> None:
    """`minima[:] = np.fmin(minima, scores)`. See `emit_scores`."""
    scores, _ = emit_scores(builder, tiles, start, panel)
    # A comparison and a selection would compile to a masked store, which is slow on AMD.
    fmin = builder.module.declare_intrinsic(
        f"llvm.minnum.v{TILE_LANES}f32", fnty=ir.FunctionType(scores.type, [scores.type] * 2)
    )
    old = load_vector(builder, minima, INT64(0), TILE_LANES)
    store_vector(builder, minima, INT64(0), builder.call(fmin, [old, scores]))


@define_intrinsic(types.void)
def prefetch_array(builder: ir.IRBuilder, array: Array) -> None:
    """Start loading the first cache line of `array`, without waiting for it."""
    prefetch = builder.module.declare_intrinsic(
        "llvm.prefetch.p0", fnty=ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[INT32] * 3])
    )
    # The constants mean: for reading, into every cache level, data rather than instructions.
    builder.call(
        prefetch, [builder.bitcast(array.data, cgutils.voidptr_t), INT32(0), INT32(3), INT32(1)]
    )
