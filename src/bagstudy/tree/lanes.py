"""A SIMD vector of eight float64 lanes for compiled code, so that one formula evaluates eight cuts at once.

For vectors a and b, where a plain float stands for eight copies of itself:

    a + b, a - b, a * b, a / b   lane i is aᵢ + bᵢ, and so on
    min(a, b), max(a, b)         lane by lane; where aᵢ is NaN, the result is bᵢ
    a > b                        the integer Σ 2ⁱ·[aᵢ > bᵢ]
    at(a, i)                     aᵢ
    head(a, n)                   a₀, …, aₙ₋₁, 0, …, 0
    largest(a)                   maxᵢ aᵢ
    running_sums(…)              lane i is x₀ + … + xᵢ, for eight gathered values x

Each operation is written as LLVM instructions. LLVM maps them to whatever vector registers the processor has,
and never reorders the arithmetic, so every processor gives the same results.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from bagstudy.tree.intrinsics import I32, I64, data_pointer, intrinsic

Lanes = Any  # for annotations: lanes exist in compiled code only
WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class VectorType(types.Type):
    def __init__(self, vector: ir.VectorType) -> None:
        super().__init__(str(vector))
        self.vector = vector


LANES = VectorType(VECTOR)


@extending.register_model(VectorType)
class _Model(extending.models.PrimitiveModel):
    """Tells numba to hold the type as an LLVM vector."""

    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, kind.vector)


def _shuffle(builder: Any, a: Any, b: Any, indices: Any) -> Any:
    """The vector whose lane i is c[indices[i]], where c is a followed by b."""
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(indices))(list(indices)))


def broadcast(builder: Any, value: Any) -> Any:
    """A number repeated in every lane. A vector is returned as it is."""
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.VectorType(value.type, WIDTH)(None)
    return _shuffle(builder, builder.insert_element(empty, value, I32(0)), empty, [0] * WIDTH)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    """Lane by lane, a if a > b, and otherwise b. So a NaN in a is ignored."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def define_operator(function: Callable, kind: VectorType, result: Any, build: Callable) -> None:
    """Teach numba `function` for two vectors, or a vector and a float. `build` emits its instructions."""

    @extending.type_callable(function)
    def typer(_: Any) -> Callable:
        return lambda a, b: result if kind in (a, b) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *(broadcast(builder, value) for value in arguments))

    for pair in [(kind, kind), (kind, types.float64), (types.float64, kind)]:
        extending.lower_builtin(function, *pair)(generate)


def _greater_mask(builder: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set where aᵢ > bᵢ."""
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH)), I64)


define_operator(operator.add, LANES, LANES, ir.IRBuilder.fadd)
define_operator(operator.sub, LANES, LANES, ir.IRBuilder.fsub)
define_operator(operator.mul, LANES, LANES, ir.IRBuilder.fmul)
define_operator(operator.truediv, LANES, LANES, ir.IRBuilder.fdiv)
define_operator(
    min, LANES, LANES, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
)
define_operator(max, LANES, LANES, _maximum)
define_operator(operator.gt, LANES, types.int64, _greater_mask)


@intrinsic
def zeros(_: Any) -> Any:
    return LANES(), lambda *_: VECTOR(None)


@intrinsic
def at(_: Any, lanes: Any, index: Any) -> Any:
    """The number in one lane; -1 is the last."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], builder.and_(arguments[1], I64(WIDTH - 1)))

    return types.float64(LANES, types.int64), generate


@intrinsic
def head(_: Any, lanes: Any, size: Any) -> Any:
    """The first `size` lanes, followed by zeros."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        indices = ir.VectorType(I64, WIDTH)(list(range(WIDTH)))
        kept = builder.icmp_signed("<", indices, broadcast(builder, arguments[1]))
        return builder.select(kept, arguments[0], VECTOR(None))

    return LANES(LANES, types.int64), generate


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The maximum of the lanes, in three steps that compare lane i with lane i xor 4, 2 and 1."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for shift in (4, 2, 1):
            value = _maximum(
                builder, value, _shuffle(builder, value, value, [i ^ shift for i in range(WIDTH)])
            )
        return builder.extract_element(value, I32(0))

    return types.float64(LANES), generate


@intrinsic
def running_sums(_: Any, pairs: Any, order: Any, start: Any) -> Any:
    """The cumulative sums of both float64 fields of pairs[order[start : start + WIDTH]], as two vectors.

    This is Hillis and Steele's prefix sum: xᵢ ← xᵢ + xᵢ₋ₖ for k = 1, 2 and 4, where xᵢ₋ₖ is 0 if i < k.
    It reads WIDTH entries even past the end of `order`, so valid indices must follow there.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, indices = (data_pointer(context, builder, signature.args[i], arguments[i]) for i in (0, 1))
        data = builder.bitcast(data, ir.VectorType(ir.DoubleType(), 2).as_pointer())
        # Load the eight pairs, join them into two vectors, and separate the two fields.
        parts = []
        for i in range(WIDTH):
            index = builder.load(builder.gep(indices, [builder.add(arguments[2], I64(i))]))
            parts.append(builder.load(builder.gep(data, [builder.zext(index, I64)]), align=8))
        while len(parts) > 2:
            parts = [
                _shuffle(builder, a, b, range(2 * a.type.count))
                for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        fields = [_shuffle(builder, parts[0], parts[1], range(field, 2 * WIDTH, 2)) for field in (0, 1)]
        # Add each vector to itself, shifted by 1, 2 and 4 lanes.
        # The lanes that enter hold -0, since some processors are slow at the instruction that shifts in +0.
        for shift in (1, 2, 4):
            moved = range(WIDTH - shift, 2 * WIDTH - shift)
            fields = [builder.fadd(field, _shuffle(builder, VECTOR(-0.0), field, moved)) for field in fields]
        return context.make_tuple(builder, signature.return_type, fields)

    return types.UniTuple(LANES, 2)(pairs, order, types.int64), generate
