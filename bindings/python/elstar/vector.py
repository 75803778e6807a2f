"""Vectors, and their exchange with the arrays of other libraries."""

from __future__ import annotations

import numbers
import sys
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import dlpack
from .c import Floats, Object, Pointer, check, describe, enum, ffi, floats, lib, pointer, result
from .errors import ArgumentError
from .runtime import Runtime, default_runtime

if TYPE_CHECKING:
    from typing_extensions import Self

MOST_EIGENPAIRS = 1000
_REFLECTED = {"add": "__radd__", "subtract": "__rsub__", "multiply": "__rmul__"}

Precision: TypeAlias = Literal["double", "single"]
Values: TypeAlias = "Vector | dlpack.Array | ArrayLike"
A = TypeVar("A", bound="Vector | dlpack.Array")


class Layout(Object):
    """What makes vectors: a space, a DG method, or just a `length` of entries on no mesh.

    As an array, a vector has the layout's `shape`, and the same order on any devices. Vectors of
    different spaces do not mix, but those of a plain layout go with any of their length.
    """

    length: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    runtime: Runtime

    def __init__(
        self, length: int, *, precision: Precision = "double", runtime: Runtime | None = None
    ) -> None:
        self.runtime = runtime or default_runtime()
        arguments = (self.runtime, length, enum("elstar_precision", precision))
        self._create(lib.elstar_layout_destroy, lib.elstar_layout_create_plain, *arguments)
        self._set_layout(self.handle, (length,))

    def _set_layout(self, layout: Pointer, shape: tuple[int, ...]) -> None:
        info = describe("elstar_layout_info", lib.elstar_layout_describe, layout).read()
        self._layout, self.shape = layout, shape
        self.length, self.dtype = info["length"], np.dtype(info["precision"])

    @property
    def layout_handle(self) -> Pointer:
        """The elstar_layout, for calls of `elstar.c.lib`."""
        return self.handle and self._layout

    def vector(self, values: Values | None = None) -> Vector:
        """A new vector: of zeros, or a copy of a number, an array or another vector."""
        vector = Vector(self)
        vector._create(lib.elstar_vector_destroy, lib.elstar_vector_create, self.layout_handle)
        if values is not None:
            vector.write(values)
        return vector

    def borrow(self, array: dlpack.Array) -> Vector:
        """A vector whose memory is an array of NumPy, CuPy or PyTorch, on the host or a GPU.

        Use it in a `with` block, and leave the array alone until that ends. The array then
        holds the vector's values, and any stream may use it.
        """
        return self._borrow(array, writes=True)

    def _borrow(self, array: dlpack.Array, *, writes: bool) -> Vector:
        memory = dlpack.memory_of(array)
        if (memory.length, memory.dtype) != (self.length, self.dtype):
            raise ArgumentError(
                f"the array has {memory.length} values of {memory.dtype}, "
                f"but a vector has {self.length} of {self.dtype}"
            )
        if writes and not memory.writable:
            raise ArgumentError("the array is read-only")
        if self.length == 0:
            return self.vector()
        vector, arguments = Vector(self), [self.layout_handle, ffi.cast("void *", memory.address)]
        if memory.on_gpu:
            arguments.append(ffi.NULL)
        borrow = lib.elstar_vector_borrow_cuda if memory.on_gpu else lib.elstar_vector_borrow
        vector._create(lib.elstar_vector_give_back, borrow, *arguments, kept=(array, memory))
        return vector

    @property
    def _is_plain(self) -> bool:
        return type(self) is Layout

    @cached_property
    def _equals(self) -> weakref.WeakSet[Layout]:
        return weakref.WeakSet()

    def _difference(self, other: Self) -> str | None:
        """What gives the other's entries another meaning, if anything does."""
        return None

    def _on_any_rank(self, holds: bool) -> bool:
        team = self.runtime.team
        return holds if team is None else bool(team.reduce(holds) > 0)

    def _require_like(self, other: Layout) -> None:
        """The library compares only lengths."""
        if other is self or self._is_plain or other._is_plain or other in self._equals:
            return
        if isinstance(other, type(self)):
            difference = self._difference(other)
        else:
            difference = other._difference(self) if isinstance(self, type(other)) else "kind"
        if difference:
            raise ArgumentError(
                f"the spaces differ in {difference}: {other!r} is given, where {self!r} is needed"
            )
        self._equals.add(other)

    def _operand(self, values: Values) -> Vector:
        """The values as a vector that fits. An array is copied."""
        if values is None:
            raise TypeError("it takes a vector, an array or a number, and not None")
        if not isinstance(values, Vector):
            return self.vector(values)
        self._require_like(values.layout)
        return values

    def _lent(self, handle: Pointer) -> Vector:
        """A vector that the library lends to a callback. Close it before that returns."""
        vector = Vector(self)
        vector._adopt(lambda handle: None, handle)
        return vector

    def _room_for_pairs(self, count: int) -> tuple[Floats, list[Vector]]:
        """For eigenvalues and their vectors. The library would refuse a count only after this."""
        if not 0 < count <= MOST_EIGENPAIRS:
            raise ArgumentError(f"count: {count} eigenpairs are not 1 to {MOST_EIGENPAIRS}")
        return np.empty(count), [self.vector() for _ in range(count)]

    def _flat(self, values: Any) -> Floats:
        """Host values of the layout's shape, or flat ones, or any that broadcast to the shape."""
        array = floats(values)
        if array.shape in ((self.length,), (self.length, 1)):
            return array.reshape(-1)
        try:
            return floats(np.broadcast_to(array, self.shape)).reshape(-1)
        except ValueError:
            raise ArgumentError(
                f"the array has the shape {array.shape}, but a vector has {self.shape}"
            ) from None

    @contextmanager
    def _reading(self, values: Values) -> Iterator[Vector]:
        """The values as a vector, during a call that only reads them."""
        if isinstance(values, Vector):
            yield self._operand(values)
        elif dlpack.is_on_gpu(values):
            with self._borrow(values, writes=False) as lent:  # type: ignore[arg-type]
                yield lent
        else:
            yield self.vector(values)

    @contextmanager
    def _writing(self, target: Vector | dlpack.Array) -> Iterator[Vector]:
        """The target as a vector, during a call that changes it."""
        if isinstance(target, Vector):
            yield self._operand(target)
        else:
            with self.borrow(target) as lent:
                yield lent

    def _zeros_like(self, values: Values) -> Any:
        """For a result: a vector for a vector, an array of its library for an array."""
        if isinstance(values, Vector):
            return self.vector()
        if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack_device__"):
            shaped = len(self.shape) > 1 and np.ndim(values) == len(self.shape)
            return np.zeros(self.shape if shaped else self.length, self.dtype)
        return dlpack.zeros_like(values, self.length, self.dtype)


def refuse_followed(unknown: Vector, followed: Iterable[Vector]) -> None:
    """A problem whose known field is the vector solved for would change with each iterate."""
    if any(unknown is known for known in followed):
        raise ArgumentError(
            "the vector to solve for is also a known field, which would follow the iterates; "
            "give the field a copy() of it"
        )


class Vector(Object):
    """Values on the devices, made by `space.vector()` or `space.borrow()`.

    Arithmetic submits work and returns. Reading waits, and raises any failure behind the values.
    """

    __array_priority__ = 1000  # for the types that do not ask __array_ufunc__

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def __len__(self) -> int:
        return self.layout.length

    def __repr__(self) -> str:
        return f"<elstar.Vector of shape {self.layout.shape}>"

    def write(self, values: Values) -> None:
        """Copies in a number, an array or a vector. A GPU's array does not pass the host."""
        if isinstance(values, numbers.Real):
            check(lib.elstar_vector_fill(self.handle, float(values)))
        elif isinstance(values, Vector) or dlpack.is_on_gpu(values):
            with self.layout._reading(values) as source:
                check(lib.elstar_vector_copy(source.handle, self.handle))
        else:
            flat = self.layout._flat(values)
            check(lib.elstar_vector_write(self.handle, flat.size, pointer(flat)))

    @overload
    def read(self) -> Floats: ...
    @overload
    def read(self, out: A) -> A: ...
    def read(self, out: Vector | dlpack.Array | None = None) -> Any:
        """A copy of the values: a new NumPy array, or `out`, which may be on a GPU."""
        if out is None:
            array = np.empty(self.layout.shape)
            check(lib.elstar_vector_read(self.handle, array.size, pointer(array)))
            return array
        with self.layout._writing(out) as target:
            check(lib.elstar_vector_copy(self.handle, target.handle))
        return out

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a vector's values can only be copied; borrow() shares an array")
        return self.read().astype(self.layout.dtype if dtype is None else dtype, copy=False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """`array + vector` is a vector, but `array += vector` changes the array."""
        reflected = _REFLECTED.get(ufunc.__name__) if method == "__call__" and not options else None
        if reflected and not isinstance(inputs[0], Vector):
            return getattr(self, reflected)(inputs[0])
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(target, Vector) for target in written):
            return NotImplemented
        for given in inputs:
            if isinstance(given, Vector):
                self.layout._require_like(given.layout)
        arrays = [np.asarray(given) if isinstance(given, Vector) else given for given in inputs]
        options = {k: np.asarray(v) if isinstance(v, Vector) else v for k, v in options.items()}
        return getattr(ufunc, method)(*arrays, **options)

    @classmethod
    def __torch_function__(
        cls, function: Any, _types: object, arguments: Any = (), options: Any = None
    ) -> Any:
        """Likewise for a tensor, which `+=` would otherwise leave as it was."""
        if function.__name__ not in ("add_", "sub_", "mul_", "div_") or len(arguments) != 2:
            return NotImplemented
        tensor, vector = arguments
        values = vector.read(out=vector.layout._zeros_like(tensor))
        shaped = values if tensor.ndim == 1 else values.reshape(vector.layout.shape)
        return function(tensor, shaped, **(options or {}))

    def __cupy_get_ndarray__(self) -> Any:
        """A copy for CuPy's own arithmetic, such as `array += vector`."""
        return self.read(out=sys.modules["cupy"].empty(self.layout.shape, self.layout.dtype))

    def copy(self) -> Vector:
        """A new vector with the same values."""
        return self.layout.vector(self)

    def wait(self) -> None:
        """Waits for the values, wherever they are."""
        check(lib.elstar_vector_wait(self.handle))

    def axpby(self, alpha: float, x: Values, beta: float = 1) -> Self:
        """Sets self = alpha x + beta self, and returns it."""
        x = self.layout._operand(x)
        check(lib.elstar_vector_axpby(alpha, x.handle, beta, self.handle))
        return self

    def dot(self, other: Values) -> float:
        """The inner product. Like sums and norms, it is that of all ranks."""
        other = self.layout._operand(other)
        return float(result("double", lib.elstar_vector_dot, self.handle, other.handle))

    def sum(self) -> float:
        """The sum of all entries."""
        return float(result("double", lib.elstar_vector_sum, self.handle))

    def norm(self, kind: Literal[1, 2, "max"] = 2) -> float:
        """The norm of the entries. It is NaN if any of them is."""
        which = enum("elstar_norm", str(kind))
        return float(result("double", lib.elstar_vector_norm, self.handle, which))

    def plot(self, name: str = "u", **options: Any) -> Any:
        """Shows a vector of a space or a DG method. The options are those of pyvista.plot()."""
        from .plot import plot  # It needs those classes, and they need this one.

        return plot(self, name, **options)

    def __iadd__(self, other: Values) -> Self:
        return self.axpby(1, other)

    def __isub__(self, other: Values) -> Self:
        return self.axpby(-1, other)

    def __imul__(self, other: Values) -> Self:
        if isinstance(other, numbers.Real):
            return self.axpby(float(other), self, 0)
        factors = self.layout._operand(other)
        check(lib.elstar_vector_multiply(factors.handle, self.handle, self.handle))
        return self

    def __itruediv__(self, divisor: float) -> Self:
        if isinstance(divisor, Vector):
            raise TypeError("a vector cannot be divided by a vector; divide by its read() array")
        exact = float(divisor) if isinstance(divisor, numbers.Real) else floats(divisor)
        return self.__imul__(1 / exact)

    def __add__(self, other: Values) -> Vector:
        return self.copy().__iadd__(other)

    def __sub__(self, other: Values) -> Vector:
        return self.copy().__isub__(other)

    def __rsub__(self, other: Values) -> Vector:
        return self.copy().axpby(1, other, -1)

    def __mul__(self, other: Values) -> Vector:
        return self.copy().__imul__(other)

    def __truediv__(self, divisor: float) -> Vector:
        return self.copy().__itruediv__(divisor)

    def __neg__(self) -> Vector:
        return self * -1

    __radd__, __rmul__, __matmul__ = __add__, __mul__, dot
