"""A SIMD vector of eight 32-bit indices for compiled code, so that a list is partitioned eight at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.intrinsics import BIT, I32, I64, count_ones, data_pointer, entry_address, intrinsic
from bagstudy.tree.lanes import LANES, WIDTH, VectorType, broadcast

Indices = Any  # for annotations: such vectors exist in compiled code only
INDICES = VectorType(ir.VectorType(I32, WIDTH))
VECTOR = INDICES.vector
EVERY_LANE = 2**WIDTH - 1
# Entry b lists the lanes whose bit is set in b, and then the others, in four bits each.
_LANES = np.arange(WIDTH)
_SET_FIRST = np.argsort(~np.arange(2**WIDTH)[:, None] >> _LANES & 1, kind="stable") @ 16**_LANES


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = entry_address(context, builder, signature, arguments, I32)
    return builder.bitcast(address, VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + WIDTH], even past the array's end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return INDICES(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, start: Any, indices: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, INDICES), generate


@intrinsic
def from_lanes(_: Any, values: Any, other: Any) -> Any:
    """The whole part of each value that lies from 0 to below `other`, and `other` for the rest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, other = arguments[0], broadcast(builder, arguments[1])
        above = builder.fcmp_ordered(">=", values, other.type(None))
        below = builder.fcmp_ordered("<", values, other)
        return builder.fptosi(builder.select(builder.and_(above, below), values, other), VECTOR)

    return INDICES(LANES, types.float64), generate


@intrinsic
def are_marked(_: Any, marks: Any, indices: Any) -> Any:
    """An integer whose bit i is bit indices[i] of `marks`, which are unsigned integers of up to 32 bits."""
    size = marks.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, words = data_pointer(context, builder, signature.args[0], arguments[0]), VECTOR(None)
        places = builder.udiv(arguments[1], VECTOR([size] * WIDTH))
        for i in map(I32, range(WIDTH)):
            word = builder.load(builder.gep(data, [builder.zext(builder.extract_element(places, i), I64)]))
            words = builder.insert_element(words, builder.zext(word, I32), i)
        own = builder.lshr(words, builder.urem(arguments[1], VECTOR([size] * WIDTH)))
        bits = builder.trunc(own, ir.VectorType(BIT, WIDTH))
        return builder.zext(builder.bitcast(bits, ir.IntType(WIDTH)), I64)

    return types.int64(marks, INDICES), generate


@intrinsic
def _take(_: Any, indices: Any, lanes: Any) -> Any:
    """The lanes that a number lists. LLVM makes one instruction of this where the processor has one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.lshr(broadcast(builder, arguments[1]), VECTOR([4 * i for i in range(WIDTH)]))
        lanes, result = builder.and_(lanes, VECTOR([WIDTH - 1] * WIDTH)), VECTOR(None)
        for i in map(I32, range(WIDTH)):
            index = builder.extract_element(arguments[0], builder.extract_element(lanes, i))
            result = builder.insert_element(result, index, i)
        return result

    return INDICES(INDICES, types.uint32), generate


@inline
def bring_forward(indices: Indices, bits: int) -> Indices:
    """The lanes whose bit is set, and then the others, both in their order."""
    return _take(indices, _SET_FIRST[np.uint64(bits)])


def partitioner(go_left: Callable[[Any, NDArray, int], int]) -> Callable[[Any, NDArray, NDArray], int]:
    """A stable partition, by the bit that go_left(split, items, start) gives each of WIDTH items."""

    @inline
    def partition(split: Any, items: NDArray, spare: NDArray) -> int:
        """Returns how many items go left.

        It moves whole vectors, so WIDTH valid indices must follow the list. They go right, and so end up
        where they were.
        """
        left, following = 0, load(items, len(items))
        for start in range(0, len(items), WIDTH):
            block, inside = load(items, start), (1 << min(len(items) - start, WIDTH)) - 1
            bits = go_left(split, items, start) & inside
            store(items, left, bring_forward(block, bits))
            if len(items) <= WIDTH:
                return count_ones(bits)
            store(spare, start - left, bring_forward(block, bits ^ EVERY_LANE))
            left += count_ones(bits)
        for at in range(0, len(items) - left, WIDTH):
            store(items, left + at, load(spare, at))
        store(items, len(items), following)
        return left

    return partition
