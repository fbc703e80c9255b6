"""Eight float64 values as one value of a compiled kernel, held in vector registers.

numba leaves short loops scalar and their sums in memory, which costs the path kernel most of its time. LLVM splits
these vectors to fit whatever registers the processor has. Each lane is plain IEEE arithmetic, never reordered, so
different machines give the same bits. Arrays must be C-contiguous float64, with LANES as their last dimension.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Where `array[row, part]` starts, given the arguments (array, row, part, ...)."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    first = cgutils.get_item_pointer(context, builder, kind, array, [*index, index[0].type(0)])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _lanes:
        return value
    one = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float64), _INT(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT, LANES)(None))


@intrinsic
def zeros(_: Any) -> Any:
    return _lanes(), lambda *_: _VECTOR(None)


@intrinsic
def load(_: Any, array: Any, row: Any, part: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, row, part), emit


@intrinsic
def store(_: Any, array: Any, row: Any, part: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=8)

    return types.void(array, row, part, value), emit


@intrinsic
def prefetch(_: Any, array: Any, row: Any, part: Any) -> Any:
    """Start fetching what `load` will want soon."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, keep close, data

    return types.void(array, row, part), emit


@intrinsic
def where_above(_: Any, test: Any, floor: Any, value: Any) -> Any:
    """`value` in the lanes where `test > floor`, and 0 in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), values[2], _VECTOR(None))

    return _lanes(_lanes, _lanes, _lanes), emit


def _define(operation: Any, instruction: str) -> None:
    @lower_builtin(operation, _Lanes, _Lanes)
    @lower_builtin(operation, types.Number, _Lanes)
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        both = [_spread(context, builder, *operand) for operand in zip(signature.args, values, strict=True)]
        return getattr(builder, instruction)(*both)

    type_callable(operation)(lambda _: lambda left, right: _lanes if right == _lanes else None)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
