"""Call a step by its address, so that the step and its caller can be compiled side by side.

numba would otherwise compile the step as a part of its caller. Its documented way to pass a function has to
be told every argument's type, so this uses its private calling convention.
"""

from typing import Any

from numba import types
from numba.core import cgutils

from bagstudy.tree.intrinsics import I64, intrinsic


@intrinsic
def address_of(typing: Any, step: Any, arguments: Any) -> Any:
    """That of the step's code for this tuple of arguments. It must return an int64."""
    kinds = step.get_call_type(typing, tuple(arguments), {}).args

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        compiled = step.dispatcher.overloads[kinds]
        context.add_linking_libs([compiled.library])
        return builder.ptrtoint(context.declare_function(builder.module, compiled.fndesc), I64)

    return types.int64(step, arguments), generate


@intrinsic
def call_at(_: Any, address: Any, arguments: Any) -> Any:
    """The arguments must have the types that `address_of` was shown."""
    kinds = tuple(arguments)

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        convention, values = context.call_conv, cgutils.unpack_tuple(builder, given[1])
        step = builder.inttoptr(given[0], convention.get_function_type(types.int64, kinds).as_pointer())
        status, result = convention.call_function(builder, step, types.int64, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), generate
