"""The one way in which kernels are compiled, and the machine operations that they may use."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.extending import intrinsic

from ngramlab import progress
from ngramlab.probing import hidden

# numba would import all of scipy.linalg, which takes longer than a small job, to learn whether its
# np.convolve can use BLAS.
with hidden("scipy.linalg"):
    import numba.np.arraymath

Function = TypeVar("Function", bound=Callable[..., Any])
_BYTES = ir.IntType(8).as_pointer()
_INT32 = ir.IntType(32)


def kernel(function: Function) -> Function:
    """Compile a function of arrays with numba: cached on disk, and free of the interpreter lock.

    numba caches beside the source, or in the user's cache folder where that is read-only.
    """
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, compile_(function))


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


def _spaces_among_64(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        address = _address(context, builder, signature, arguments)
        data = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        blank = builder.icmp_unsigned("==", data, vector([32] * 64))
        control = builder.icmp_unsigned("<", builder.sub(data, vector([9] * 64)), vector([5] * 64))
        return builder.bitcast(builder.or_(blank, control), ir.IntType(64))

    return types.uint64(array, types.intp), emit


#: A bit for each of the 64 bytes from ``array[index]`` on, set if it is ASCII white space.
spaces_among_64: Callable[[Any, int], Any] = intrinsic(_spaces_among_64)
#: The eight bytes from ``array[index]`` on, little-endian. All eight must lie in the array.
load_eight: Callable[[Any, int], Any] = intrinsic(_load_eight)
#: Start fetching the element at a flat index into the processor's cache.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
#: The number of zero bits below the lowest one; 64 for zero.
trailing_zeros: Callable[[Any], int] = intrinsic(_trailing_zeros)


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, _: object) -> None:
        if not self.told:
            self.told = True
            progress.note("Compiling kernels for this machine. Later runs start at once.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
