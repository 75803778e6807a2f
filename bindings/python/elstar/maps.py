"""Linear maps: what solvers take, and what SciPy sees as a LinearOperator."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from . import dlpack
from .c import List, Object, Pointer, Struct, check, floats, lib, pointer, run
from .errors import ArgumentError
from .vector import A, Layout, Values, Vector

if TYPE_CHECKING:
    from typing_extensions import Self

    Base = LinearOperator[Any]
else:
    Base = LinearOperator


class Map(Object, Base):
    """y = A x, as a scipy.sparse.linalg.LinearOperator.

    `A @ x` gives a Vector for a Vector, and an array of the same library and device for one of
    NumPy, CuPy or PyTorch. Sums and multiples of maps stay on the devices.
    """

    source: Layout
    target: Layout
    _parts: object = None  # Callbacks must live as long as any map that C has made of this one.
    _followed: Sequence[Vector] = ()  # those whose changes change the map

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        """SciPy's would make a class of its own of the arguments."""
        return object.__new__(cls)

    def _set_layouts(self, source: Layout, target: Layout) -> None:
        self.source, self.target = source, target
        shape = (target.length, source.length)
        LinearOperator.__init__(self, target.dtype, shape)  # type: ignore[call-arg]

    @staticmethod
    def _new(layout: Layout, create: Callable[..., int], *arguments: object) -> Map:
        made = object.__new__(Map)
        made._create(lib.elstar_map_destroy, create, *arguments)
        made._parts = arguments
        made._set_layouts(layout, layout)
        return made

    def __init__(
        self,
        layout: Layout,
        apply: Callable[[Vector, Vector], object],
        *,
        diagonal: Values | None = None,
    ) -> None:
        """Your own map on a space's vectors: apply(x, y) sets y. Jacobi needs its `diagonal`."""

        def call(x: Pointer, y: Pointer) -> None:
            with layout._lent(x) as given, layout._lent(y) as wanted:
                apply(given, wanted)

        options = Struct(
            "elstar_callback_options",
            layout=layout.layout_handle,
            apply=call,
            diagonal=None if diagonal is None else layout.vector(diagonal),
        )
        self._create(lib.elstar_map_destroy, lib.elstar_map_from_callback, options)
        self._set_layouts(layout, layout)
        self._parts = options

    @staticmethod
    def from_scipy(layout: Layout, matrix: Any) -> Map:
        """A matrix or a LinearOperator, which is applied on the host."""
        given = aslinearoperator(matrix)
        if given.shape != (layout.length, layout.length):
            raise ArgumentError(f"the matrix is {given.shape}, but vectors have {layout.length}")
        return Map(layout, lambda x, y: y.write(given.matvec(x.read().reshape(-1))))

    @staticmethod
    def from_diagonal(entries: Vector) -> Map:
        """y = entries x, entry by entry. It follows the vector's changes."""
        if not isinstance(entries, Vector):
            raise TypeError("entries: it is no Vector; space.vector() makes one of an array")
        made = Map._new(entries.layout, lib.elstar_map_from_diagonal, entries)
        made._followed = [entries]
        return made

    @staticmethod
    def sum(terms: Sequence[Map], weights: Sequence[float] | None = None) -> Map:
        """The sum of maps on one space, each times its weight."""
        factors = floats([1] * len(terms) if weights is None else weights)
        if not terms or factors.shape != (len(terms),):
            raise ArgumentError("a sum needs one term or more, and a weight for each")
        for term in terms:
            terms[0]._require_like(term)
        maps = [term._map() for term in terms]
        arguments = (len(maps), pointer(factors), List("elstar_map *", maps))
        made = Map._new(terms[0].source, lib.elstar_map_from_sum, *arguments)
        made._followed = [vector for term in terms for vector in term._followed]
        return made

    def _require_like(self, other: object) -> None:
        if isinstance(other, Map):
            self.source._require_like(other.source)
            self.target._require_like(other.target)

    def _map(self) -> Map:
        """The object whose handle is an elstar_map."""
        return self

    def _submit(self, x: Vector, y: Vector) -> None:
        run(lib.elstar_map_apply, self, x, y)

    @overload
    def apply(self, x: Vector) -> Vector: ...
    @overload
    def apply(self, x: Values) -> Any: ...
    @overload
    def apply(self, x: Values, out: A) -> A: ...
    def apply(self, x: Values, out: Vector | dlpack.Array | None = None) -> Any:
        """Returns A x, in `out` if that is given. With vectors, it submits the work and returns."""
        if isinstance(x, Vector) and isinstance(out, Vector):
            self._submit(self.source._operand(x), self.target._operand(out))
            return out
        y = self.target._zeros_like(x) if out is None else out
        with self.source._reading(x) as given, self.target._writing(y) as wanted:
            self._submit(given, wanted)
        return y

    def diagonal(self) -> Vector:
        """The diagonal, of a map that knows it."""
        entries = self.target.vector()
        own = self._map()
        check(lib.elstar_map_diagonal(own.handle, entries.handle))
        return entries

    def _matvec(self, x: Any) -> Any:
        if np.iscomplexobj(x):
            return self._matvec(x.real) + 1j * self._matvec(x.imag)
        return self.apply(np.asarray(x).reshape(-1))

    def dot(self, x: Any) -> Any:
        """As in SciPy, but vectors and the arrays of other libraries stay where they are."""
        if isinstance(x, numbers.Real) and self.source is self.target:
            return Map.sum([self], [float(x)])
        if isinstance(x, Map):
            self.source._require_like(x.target)
        if isinstance(x, np.ndarray):
            is_one_vector = x.shape == self.source.shape and x.shape[0] != self.source.length
        else:
            is_one_vector = isinstance(x, Vector) or hasattr(x, "__dlpack_device__")
        return self.apply(x) if is_one_vector else super().dot(x)

    def _fits(self, other: object) -> bool:
        return isinstance(other, Map) and self.source is self.target is other.source is other.target

    def __matmul__(self, x: Any) -> Any:
        return self.dot(x)

    def __add__(self, other: Any) -> Any:
        self._require_like(other)
        return Map.sum([self, other]) if self._fits(other) else super().__add__(other)

    def __sub__(self, other: Any) -> Any:
        self._require_like(other)
        return Map.sum([self, other], [1, -1]) if self._fits(other) else super().__sub__(other)

    def __rmul__(self, x: Any) -> Any:
        return self.dot(x) if isinstance(x, numbers.Real) else super().__rmul__(x)

    def __neg__(self) -> Any:
        return self.dot(-1)
