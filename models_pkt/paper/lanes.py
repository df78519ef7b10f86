"""A numba type for LANES float32 values that are computed on together.

The kernel's inner loops are a few dozen numbers long, too short for LLVM's own vectoriser to pay off.
LLVM lowers these operations to whatever the processor has. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16  # 64 bytes of single precision: one cache line

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_RELAXED = ("contract", "reassoc", "nsz", "nnan")
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def zeros(*shape: int) -> np.ndarray:
    """An array of shape (*shape, LANES) in which no vector straddles a cache line."""
    size = LANES * int(np.prod(shape))
    room = np.zeros(size + LANES, np.float32)
    skip = -room.ctypes.data // 4 % LANES
    return room[skip : skip + size].reshape(*shape, LANES)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile without reference counts (callers supply every buffer), cached where any folder is writable."""
    options = _OPTIONS | {"nogil": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


# Python never calls these, and the wrappers that would let it take as long to compile as all the rest.
inlined: Any = njit(**_OPTIONS, forceinline=True, no_cpython_wrapper=True)


class Vector(types.Type):
    """numba's type for LANES single-precision numbers."""

    def __init__(self) -> None:
        super().__init__(f"Vector{LANES}")


_vector = Vector()
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _vector:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_FLOATS, None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTEGERS, None))


def _define(operations: list[Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Give two-argument `operations` a meaning for vectors, and for a vector with a number."""

    def typer(left: Any, right: Any) -> Any:
        return _vector if _vector in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, kind) for value, kind in pairs))

    for operation in operations:
        type_callable(operation)(lambda context: typer)
        for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
            lower_builtin(operation, *kinds)(lower)


def larger(left: Any, right: Any) -> Any:
    raise NotImplementedError("only compiled code has vectors")


_define([operator.add, operator.iadd], lambda b, x, y: b.fadd(x, y, flags=("contract",)))
_define([operator.sub], lambda b, x, y: b.fsub(x, y, flags=("contract",)))
_define([operator.mul], lambda b, x, y: b.fmul(x, y, flags=("contract",)))
_define([operator.truediv], lambda b, x, y: b.fdiv(x, y))
_define([larger], lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [index])


def _holds_vectors(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The index-th vector of an array, whatever its shape."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_vector(array, index), emit) if _holds_vectors(array) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _spread(context, builder, arguments[2], signature.args[2])
        builder.store(vector, _address(context, builder, signature, arguments), align=4)

    return (types.void(array, index, value), emit) if _holds_vectors(array) else None


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    return _vector(number), lambda context, builder, _, arguments: _spread(
        context, builder, arguments[0], number
    )


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, arguments, fastmath=_RELAXED)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), *arguments)

    return types.float32(_vector), emit


@intrinsic
def largest(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", ir.FloatType(), *arguments)

    return types.float32(_vector), emit


@intrinsic
def _power_of_two(typing: Any, shifted: Any) -> Any:
    """2**n, from a float whose lowest bits hold n + 127."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.shl(builder.bitcast(arguments[0], _INTEGERS), ir.Constant(_INTEGERS, [23] * LANES))
        return builder.bitcast(bits, _FLOATS)

    return _vector(_vector), emit


# Adding 1.5 * 2**23 rounds a float32 to a whole number, which lands in its lowest bits.
_ROUNDER = 1.5 * 2**23 + 127
# Results stay far above the subnormal range, where some processors are a hundred times slower.
_LEAST_EXPONENT = -40.0


@inlined
def exp(x: Any) -> Any:
    """For x ≤ 0: a power of two, times the Taylor series of what is left."""
    x = larger(x, _LEAST_EXPONENT)
    shifted = x * 1.4426950408889634 + _ROUNDER
    r = x - (shifted - _ROUNDER) * 0.6931471805599453
    square = r * r
    tail = (1 / 24 + r * (1 / 120)) + square * (1 / 720)
    return ((1.0 + r) + square * ((0.5 + r * (1 / 6)) + square * tail)) * _power_of_two(shifted)


@inlined
def log1p(x: Any) -> Any:
    """For 0 ≤ x ≤ 1, by the series of 2 artanh(x / (2 + x))."""
    s = x / (2.0 + x)
    t = s * s
    return s * (2.0 + t * (2 / 3 + t * (2 / 5 + t * (2 / 7 + t * (2 / 9 + t * (2 / 11 + t * (2 / 13)))))))
