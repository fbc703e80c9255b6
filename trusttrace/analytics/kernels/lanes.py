"""Eight float64 values as one value of a compiled kernel, held in vector registers.

numba leaves short loops scalar and their sums in memory, which would cost the kernels most of their time.
LLVM splits these vectors to fit whatever registers the processor has. Each lane is plain IEEE arithmetic,
never reordered, so different machines give the same bits. `load` and `store` take the LANES items from an
index on, in a C-contiguous array of float32 or float64, and check no bounds.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
AHEAD = 24
"""How many edges ahead a kernel asks memory for the far end's state."""

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to the LANES items from `array[index]` on, given the arguments (array, index, ...)."""
    kind, index_kinds = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    index = [
        context.cast(builder, value, index_kind, types.intp)
        for value, index_kind in zip(cgutils.unpack_tuple(builder, values[1]), index_kinds, strict=True)
    ]
    first = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(first, _stored(context, kind).as_pointer())


def _stored(context: Any, array_kind: Any) -> Any:
    return ir.VectorType(context.get_data_type(array_kind.dtype), LANES)


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _lanes:
        return value
    one = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float64), _INT(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT, LANES)(None))


@intrinsic
def zeros(_: Any) -> Any:
    return _lanes(), lambda *_: _VECTOR(None)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(builder.load(_address(context, builder, signature, values), align=4), _VECTOR)

    return _lanes(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        stored = builder.fptrunc(values[2], _stored(context, array))
        builder.store(stored, _address(context, builder, signature, values), align=4)

    return types.void(array, index, value), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching what `load` will want soon."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, keep close, data

    return types.void(array, index), emit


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
