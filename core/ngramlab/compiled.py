"""The one way in which kernels are compiled, and the machine operations that they may use."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.extending import intrinsic

from ngramlab import progress
from ngramlab.lazy import Array
from ngramlab.probing import hidden

# numba would import all of scipy.linalg, which takes longer than a small job, to learn whether its
# np.convolve can use BLAS.
with hidden("scipy.linalg"):
    import numba.np.arraymath

Function = TypeVar("Function", bound=Callable[..., Any])
#: How many elements ahead a loop should ``prefetch`` what it will look up.
AHEAD = 32
_BYTES = ir.IntType(8).as_pointer()
_INT32 = ir.IntType(32)


def kernel(function: Function) -> Function:
    """Compile a function of arrays with numba: cached on disk, and free of the interpreter lock.

    numba caches beside the source, or in the user's cache folder where that is read-only.
    """
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, compile_(function))


def read_only(array: Array) -> Array:
    """numba compiles separately for writable arrays; this gives a kernel one kind."""
    view = array.view()
    view.flags.writeable = False
    return view


def with_room(rows: Array, capacity: int) -> Array:
    """Copy rows to the front of a new array of ``capacity`` rows, for a kernel to fill further."""
    fresh = np.empty((capacity, *rows.shape[1:]), rows.dtype)
    fresh[: len(rows)] = rows
    return fresh


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _load_eight(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, types.intp), emit


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), _BYTES)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])
        return context.get_dummy_value()

    return types.void(array, types.intp), emit


def _trailing_zeros(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


def _mask_if(_: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        # Passing it through an empty piece of assembly hides where it came from.
        kind = ir.FunctionType(word, [word])
        return builder.asm(kind, "", "=r,0", [builder.sext(arguments[0], word)], False)

    return types.uint64(types.boolean), emit


def _within_among_64(_: Any, array: Any, index: Any, lowest: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)

        def repeated(number: Any) -> Any:
            one = builder.insert_element(
                vector(None), builder.trunc(number, vector.element), _INT32(0)
            )
            return builder.shuffle_vector(one, one, ir.VectorType(_INT32, 64)(None))

        address = _address(context, builder, signature, arguments)
        data = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        above = builder.sub(data, repeated(arguments[2]))
        within = builder.icmp_unsigned("<", above, repeated(arguments[3]))
        return builder.bitcast(within, ir.IntType(64))

    return types.uint64(array, types.intp, types.intp, types.intp), emit


#: ``within_among_64(array, index, lowest, values)`` has a bit for each of the 64 bytes from
#: ``array[index]`` on, set if it is one of so many values from the lowest up.
within_among_64: Callable[[Any, int, int, int], Any] = intrinsic(_within_among_64)
#: All ones if the condition holds, else zero. The compiler would turn a plain mask back into a
#: branch, which is several times as slow where the processor cannot foresee it.
mask_if: Callable[[Any], Any] = intrinsic(_mask_if)
#: The eight bytes from ``array[index]`` on, little-endian. All eight must lie in the array.
load_eight: Callable[[Any, int], Any] = intrinsic(_load_eight)
#: Start fetching the element at a flat index into the processor's cache.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
#: The number of zero bits below the lowest one; 64 for zero.
trailing_zeros: Callable[[Any], int] = intrinsic(_trailing_zeros)


@kernel
def eight_bytes(data: Array, start: int, length: int) -> np.uint64:
    """Return up to eight of the ``length`` bytes from ``start`` on, as one number."""
    if start + 8 <= len(data):
        unused = np.uint64(32 - 4 * max(0, min(length, 8)))
        return np.uint64(load_eight(data, start) & (~np.uint64(0) >> unused >> unused))
    value = np.uint64(0)
    for i in range(min(length, 8)):
        value |= np.uint64(data[start + i]) << np.uint64(8 * i)
    return value


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, _: object) -> None:
        if not self.told:
            self.told = True
            progress.note("Compiling kernels for this machine. Later runs start at once.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
