"""A set of the points of a block, as a SIMD vector with a bit per point. It has the operators &, | and ^.

Arrays of sets are C-ordered, with a row of WORDS unsigned 64-bit integers for each set.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from bagstudy.tree.intrinsics import I64, aligned_zeros, entry_address, intrinsic
from bagstudy.tree.lanes import VectorType, broadcast, define_operator

PointSet = Any  # for annotations: such sets exist in compiled code only
WORDS = 8
POINTS = 64 * WORDS
SET = VectorType(ir.VectorType(I64, WORDS))

define_operator(operator.and_, SET, SET, ir.IRBuilder.and_)
define_operator(operator.or_, SET, SET, ir.IRBuilder.or_)
define_operator(operator.xor, SET, SET, ir.IRBuilder.xor)


def empty_sets(count: int) -> NDArray[np.uint64]:
    return aligned_zeros((count, WORDS), np.uint64)


@intrinsic
def all_if(_: Any, condition: Any) -> Any:
    """Every point if the condition holds, and otherwise none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return broadcast(builder, builder.sext(arguments[0], I64))

    return SET(types.boolean), generate


@intrinsic
def load(_: Any, sets: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(entry_address(context, builder, signature, arguments, SET.vector), align=8)

    return SET(sets, types.int64), generate


@intrinsic
def store(_: Any, sets: Any, row: Any, points: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], entry_address(context, builder, signature, arguments, SET.vector), align=8
        )

    return types.void(sets, types.int64, SET), generate


@intrinsic
def append_digits(_: Any, numbers: Any, word: Any, bits: Any) -> Any:
    """For i below 64, numbers[64·word + i] is doubled, and gains bit i of `bits`. Numbers have 16 bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(16), 64)
        address = entry_address(context, builder, signature, arguments, vector)
        before = builder.load(address, align=2)
        digits = builder.zext(builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), 64)), vector)
        builder.store(builder.add(builder.add(before, before), digits), address, align=2)

    return types.void(numbers, types.int64, types.uint64), generate
