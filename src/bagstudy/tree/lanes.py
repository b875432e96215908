"""A SIMD vector of eight float64 lanes for compiled code, so that one formula evaluates eight cuts at once.

For vectors a and b, where a plain float stands for eight copies of itself:

    a + b, a - b, a * b, a / b   lane i is aᵢ + bᵢ, and so on
    min(a, b), max(a, b)         lane by lane; where aᵢ is NaN, the result is bᵢ
    a > b                        the integer Σ 2ⁱ·[aᵢ > bᵢ], and so for a <= b
    at(a, i)                     aᵢ
    head(a, n)                   a₀, …, aₙ₋₁, 0, …, 0
    largest(a)                   maxᵢ aᵢ
    pairs(x, y)                  x, y, x, y, …
    gather(…)                    eight values, picked by a list of indices
    running_sums(…)              lane i is x₀ + … + xᵢ, for eight gathered values x

Each operation is written as LLVM instructions. LLVM maps them to whatever vector registers the processor has,
and never reorders the arithmetic, so every processor gives the same results.
"""

import operator
from collections.abc import Callable
from functools import partial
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


def _compare(relation: str, builder: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set where aᵢ and bᵢ are so related."""
    return builder.zext(builder.bitcast(builder.fcmp_ordered(relation, a, b), ir.IntType(WIDTH)), I64)


define_operator(operator.add, LANES, LANES, ir.IRBuilder.fadd)
define_operator(operator.sub, LANES, LANES, ir.IRBuilder.fsub)
define_operator(operator.mul, LANES, LANES, ir.IRBuilder.fmul)
define_operator(operator.truediv, LANES, LANES, ir.IRBuilder.fdiv)
define_operator(
    min, LANES, LANES, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
)
define_operator(max, LANES, LANES, _maximum)
define_operator(operator.gt, LANES, types.int64, partial(_compare, ">"))
define_operator(operator.le, LANES, types.int64, partial(_compare, "<="))


@intrinsic
def zeros(_: Any) -> Any:
    return LANES(), lambda *_: VECTOR(None)


@intrinsic
def at(_: Any, lanes: Any, index: Any) -> Any:
    """The number in one lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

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
def pairs(_: Any, first: Any, second: Any) -> Any:
    """The two numbers in turn, four times over."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b = (broadcast(builder, value) for value in arguments)
        return _shuffle(builder, a, b, [0, WIDTH] * 4)

    return LANES(types.float64, types.float64), generate


def _listed(context: Any, builder: Any, signature: Any, arguments: Any) -> list:
    """Inside an intrinsic, the WIDTH indices in the array arguments[1] from position arguments[2] on.

    They are read even past the array's end, so valid indices must follow there.
    """
    first = builder.gep(data_pointer(context, builder, signature.args[1], arguments[1]), [arguments[2]])
    return [builder.zext(builder.load(builder.gep(first, [I64(i)])), I64) for i in range(WIDTH)]


@intrinsic
def gather(_: Any, values: Any, rows: Any, start: Any, step: Any) -> Any:
    """values[step · rows[start : start + WIDTH]]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, result = data_pointer(context, builder, signature.args[0], arguments[0]), VECTOR(None)
        for i, row in enumerate(_listed(context, builder, signature, arguments)):
            value = builder.load(builder.gep(data, [builder.mul(row, arguments[3])]))
            result = builder.insert_element(result, value, I32(i))
        return result

    return LANES(values, rows, types.int64, types.int64), generate


@intrinsic
def running_sums(_: Any, items: Any, order: Any, start: Any, before: Any) -> Any:
    """The cumulative sums of both float64 fields of items[order[start : start + WIDTH]], as two vectors.

    They go on from the `pairs` in `before`, and a third vector holds those for the next call.

    Moving numbers between lanes costs more than adding them. So both fields stay side by side until the end,
    and only the sums of two neighbouring items are moved.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = data_pointer(context, builder, signature.args[0], arguments[0])
        data = builder.bitcast(data, ir.VectorType(ir.DoubleType(), 2).as_pointer())
        order = _listed(context, builder, signature, arguments)
        parts = [builder.load(builder.gep(data, [item]), align=8) for item in order]
        even, odd = _join(builder, parts[::2]), _join(builder, parts[1::2])
        both = builder.fadd(even, odd)
        earlier = _shift(builder, both, 2)
        for lanes in (2, 4):
            earlier = builder.fadd(earlier, _shift(builder, earlier, lanes))
        whole, base = builder.fadd(earlier, both), builder.fadd(arguments[3], earlier)
        sums = builder.fadd(base, even), builder.fadd(arguments[3], whole)
        fields = [
            _shuffle(builder, *sums, [field + i // 2 * 2 + i % 2 * WIDTH for i in range(WIDTH)])
            for field in (0, 1)
        ]
        after = builder.fadd(arguments[3], _shuffle(builder, whole, whole, [WIDTH - 2, WIDTH - 1] * 4))
        return context.make_tuple(builder, signature.return_type, [*fields, after])

    return types.UniTuple(LANES, 3)(items, order, types.int64, LANES), generate


def _join(builder: Any, parts: list) -> Any:
    if len(parts) == 1:
        return parts[0]
    a, b = _join(builder, parts[: len(parts) // 2]), _join(builder, parts[len(parts) // 2 :])
    return _shuffle(builder, a, b, range(2 * a.type.count))


def _shift(builder: Any, vector: Any, lanes: int) -> Any:
    """The lanes that enter hold -0, since some processors are slow at the instruction that shifts in +0."""
    return _shuffle(builder, VECTOR(-0.0), vector, range(WIDTH - lanes, 2 * WIDTH - lanes))
