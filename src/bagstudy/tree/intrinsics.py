"""Processor operations that numba does not expose, written in LLVM's portable intermediate language."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64
AHEAD = 64  # a loop over a list prefetches for the entry that comes so much later
UNCACHED = 2**12  # and only with so many more entries to come
BIT, I32, I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
intrinsic: Any = extending.intrinsic  # untyped, because callers leave out the first argument
integer: Any = np.int64  # wraps a literal 0 or 1, for which numba would compile a callee once more


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray:
    """Like np.zeros, but starting on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, space, -space.ctypes.data % CACHE_LINE)


def data_pointer(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Inside an intrinsic, the address of an array's first element.

    `make_array` is internal to numba, whose documented extension API has no access to an array's memory.
    """
    return context.make_array(array_type)(context, builder, array).data


def entry_address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """That of entry arguments[1] of the array arguments[0], whose entries are taken to be of this kind."""
    data = data_pointer(context, builder, signature.args[0], arguments[0])
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [arguments[1]])


@intrinsic
def add_four(_: Any, array: Any, row: Any, numbers: Any) -> Any:
    """array[row] += numbers, in one vector addition, for a C-ordered array of four float64 columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), 4)
        address = entry_address(context, builder, signature, arguments, vector)
        addend = vector(None)
        for lane in range(4):
            addend = builder.insert_element(addend, builder.extract_value(arguments[2], lane), I32(lane))
        builder.store(builder.fadd(builder.load(address, align=8), addend), address, align=8)

    return types.void(array, types.int64, types.UniTuple(types.float64, 4)), generate


@intrinsic
def select(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` for integers, without a branch. Use it for unpredictable conditions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = builder.select(*arguments)
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def unlikely(_: Any, condition: Any) -> Any:
    """The condition, and a hint to lay out the code for its being false."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        expect = builder.module.declare_intrinsic("llvm.expect", [BIT], ir.FunctionType(BIT, [BIT, BIT]))
        return builder.call(expect, [arguments[0], BIT(0)])

    return types.boolean(types.boolean), generate


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    """The number of trailing zero bits, which is the index of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], BIT(1))

    return types.int64(types.int64), generate


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    """The number of bits that are set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load array.flat[index] into the cache, for a C-ordered array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data, byte = (
            data_pointer(context, builder, signature.args[0], arguments[0]),
            ir.IntType(8).as_pointer(),
        )
        hint = builder.module.declare_intrinsic(
            "llvm.prefetch", [byte], ir.FunctionType(ir.VoidType(), [byte, I32, I32, I32])
        )
        builder.call(hint, [builder.bitcast(builder.gep(data, [arguments[1]]), byte), I32(0), I32(3), I32(1)])

    return types.void(array, types.int64), generate
