"""A Numba type of 16 floats that the processor works on at once, with the few operations that kernels need.

Numba's own loops keep running sums in memory, which makes a forest several times slower. These are llvmlite's portable
vector types, so they compile for any processor. That ties the file to llvmlite's builder, which is why Numba's version
has an upper bound.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import float32, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

_INT32 = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_FLOAT_BYTES = 4


class _VectorType(types.Type):
    def __init__(self, name: str, layout: Any) -> None:
        super().__init__(name)
        self.layout = layout


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, vector.layout)


_floats = _VectorType("float lanes", _FLOATS)
_flags = _VectorType("flag lanes", ir.VectorType(ir.IntType(1), LANES))


def _define(operation: Callable[..., Any], operands: Any, result: Any, emit: Callable[..., Any]) -> None:
    @type_callable(operation)
    def typed(_context: Any) -> Any:
        return lambda first, second: result if first == second == operands else None

    @lower_builtin(operation, operands, operands)
    def lowered(_context: Any, code: Any, _signature: Any, args: Any) -> Any:
        return emit(code, *args)


_define(operator.add, _floats, _floats, ir.IRBuilder.fadd)
_define(operator.sub, _floats, _floats, ir.IRBuilder.fsub)
_define(operator.mul, _floats, _floats, ir.IRBuilder.fmul)
_define(operator.truediv, _floats, _floats, ir.IRBuilder.fdiv)
_define(operator.gt, _floats, _flags, lambda code, first, second: code.fcmp_ordered(">", first, second))
_define(operator.eq, _floats, _flags, lambda code, first, second: code.fcmp_ordered("==", first, second))


def broadcast(code: Any, scalar: Any, lanes: int) -> Any:
    """Emit a vector with `scalar` in every lane."""
    vector = ir.VectorType(scalar.type, lanes)(ir.Undefined)
    from_first = ir.VectorType(_INT32, lanes)([0] * lanes)
    return code.shuffle_vector(code.insert_element(vector, scalar, _INT32(0)), vector, from_first)


def _address(context: Any, code: Any, kind: Any, table: Any, row: Any) -> Any:
    """Emit the address of a row."""
    held = context.make_array(kind)(context, code, table)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, code, row, code.extract_value(held.shape, 0))
    return code.gep(code.bitcast(held.data, _FLOATS.as_pointer()), [row])


@intrinsic
def spread(_context: Any, _number: Any) -> Any:
    """One number in every lane."""

    def build(_context: Any, code: Any, _signature: Any, args: Any) -> Any:
        return broadcast(code, args[0], LANES)

    return _floats(float32), build


@intrinsic
def load(_context: Any, table: Any, _row: Any) -> Any:
    """A row of a C-ordered float32 table with 16 columns."""

    def build(context: Any, code: Any, _signature: Any, args: Any) -> Any:
        return code.load(_address(context, code, table, *args), align=_FLOAT_BYTES)

    return _floats(table, types.intp), build


@intrinsic
def store(_context: Any, table: Any, _row: Any, _vector: Any) -> Any:
    def build(context: Any, code: Any, _signature: Any, args: Any) -> Any:
        array, row, vector = args
        code.store(vector, _address(context, code, table, array, row), align=_FLOAT_BYTES)
        return context.get_dummy_value()

    return types.void(table, types.intp, _floats), build


@intrinsic
def where(_context: Any, _flagged: Any, _if_so: Any, _if_not: Any) -> Any:
    return _floats(_flags, _floats, _floats), lambda _context, code, _signature, args: code.select(*args)
