"""Eight float64 numbers that compiled code treats as one, so that a formula tests eight cuts at once.

Lanes take + - * /, `min` and `max`, with each other or with a float; `>` gives an integer, a bit per lane.
LLVM maps them to whatever vector registers the processor has, with the same results on all.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from bagstudy.tree.machine import I32, I64, intrinsic

Lanes = Any  # for annotations: lanes exist in compiled code only
WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class LanesType(types.Type):
    pass


LANES = LanesType("lanes")


@extending.register_model(LanesType)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, VECTOR)


def _pick(builder: Any, a: Any, b: Any, places: Any) -> Any:
    """The vector of these places in a followed by b."""
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(places))(list(places)))


def _spread(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    empty = ir.VectorType(value.type, WIDTH)(None)
    return _pick(builder, builder.insert_element(empty, value, I32(0)), empty, [0] * WIDTH)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    """Where a is NaN, this is b."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _define(function: Callable, result: Any, build: Callable) -> None:
    @extending.type_callable(function)
    def typer(_: Any) -> Callable:
        return lambda a, b: result if LANES in (a, b) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *(_spread(builder, value) for value in arguments))

    for pair in [(LANES, LANES), (LANES, types.float64), (types.float64, LANES)]:
        extending.lower_builtin(function, *pair)(generate)


def _above(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH)), I64)


_define(operator.add, LANES, ir.IRBuilder.fadd)
_define(operator.sub, LANES, ir.IRBuilder.fsub)
_define(operator.mul, LANES, ir.IRBuilder.fmul)
_define(operator.truediv, LANES, ir.IRBuilder.fdiv)
_define(min, LANES, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, LANES, _larger)
_define(operator.gt, types.int64, _above)


@intrinsic
def zeros(_: Any) -> Any:
    return LANES(), lambda *_: VECTOR(None)


@intrinsic
def at(_: Any, lanes: Any, place: Any) -> Any:
    """One of the numbers; -1 is the last."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], builder.and_(arguments[1], I64(WIDTH - 1)))

    return types.float64(LANES, types.int64), generate


@intrinsic
def head(_: Any, lanes: Any, size: Any) -> Any:
    """The first `size` numbers, then zeros."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = ir.VectorType(I64, WIDTH)(list(range(WIDTH)))
        kept = builder.icmp_signed("<", places, _spread(builder, arguments[1]))
        return builder.select(kept, arguments[0], VECTOR(None))

    return LANES(LANES, types.int64), generate


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for shift in (4, 2, 1):
            value = _larger(builder, value, _pick(builder, value, value, [i ^ shift for i in range(WIDTH)]))
        return builder.extract_element(value, I32(0))

    return types.float64(LANES), generate


@intrinsic
def running_sums(_: Any, pairs: Any, order: Any, start: Any) -> Any:
    """The cumulative sums of both float64 fields of pairs[order[start : start + WIDTH]].

    It reads WIDTH entries even past the end of `order`, so valid places must follow there.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, places = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data for i in (0, 1)
        )
        data = builder.bitcast(data, ir.VectorType(ir.DoubleType(), 2).as_pointer())
        parts = []
        for i in range(WIDTH):
            place = builder.load(builder.gep(places, [builder.add(arguments[2], I64(i))]))
            parts.append(builder.load(builder.gep(data, [builder.zext(place, I64)]), align=8))
        while len(parts) > 2:
            parts = [
                _pick(builder, a, b, range(2 * a.type.count))
                for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        fields = [_pick(builder, parts[0], parts[1], range(field, 2 * WIDTH, 2)) for field in (0, 1)]
        for shift in (1, 2, 4):
            moved = range(WIDTH - shift, 2 * WIDTH - shift)
            fields = [builder.fadd(field, _pick(builder, VECTOR(None), field, moved)) for field in fields]
        return context.make_tuple(builder, signature.return_type, fields)

    return types.UniTuple(LANES, 2)(pairs, order, types.int64), generate
