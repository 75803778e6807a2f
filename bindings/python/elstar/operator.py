"""Operators from the physics at one point of a reference cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from .c import (
    FilePath,
    Integers,
    List,
    Object,
    Pointer,
    Struct,
    check,
    describe,
    enum,
    ffi,
    floats,
    handle_of,
    lib,
    pointer,
)
from .errors import ArgumentError
from .maps import Map
from .runtime import Runtime, default_runtime
from .source import context_readers, written_names
from .space import Region, Space
from .vector import Layout, Values, Vector

Quantity: TypeAlias = Literal["value", "gradient", "weight", "position", "jacobian"]


class QFunction(Object):
    """A function in C `source`, or in the file at `path`, as <elstar/qfunction.h> describes it.

    The `name` may be left out if the source defines only one. Until it is given a `context`, the
    function gets NULL for it, and reading through that crashes the process.
    """

    def __init__(
        self,
        source: str | None = None,
        name: str | None = None,
        *,
        path: FilePath | None = None,
        context: ArrayLike | bytes | None = None,
        runtime: Runtime | None = None,
    ) -> None:
        if name is None:
            names = written_names(source or "")
            if len(names) != 1:
                raise ArgumentError(f"qfunction: give its name; the source defines {names}")
            name = names[0]
        self.runtime, self.name = runtime or default_runtime(), name
        self._has_context = False
        options = Struct("elstar_qfunction_options", name=name, source=source, path=path)
        arguments = (lib.elstar_qfunction_create, self.runtime, options)
        self._create(lib.elstar_qfunction_destroy, *arguments)
        if context is not None:
            self.set_context(context)

    def set_context(self, context: ArrayLike | bytes) -> None:
        """Sets what `context` points to: numbers as doubles, whatever their type.

        Bytes and structured arrays are copied as they are.
        """
        if isinstance(context, bytes | bytearray | memoryview):
            data = bytes(context)
        else:
            array = np.asarray(context)
            if array.dtype.kind not in "Vbiufc":
                raise TypeError("a context is numbers, bytes or a structured array")
            data = (array if array.dtype.kind == "V" else floats(array)).tobytes()
        check(lib.elstar_qfunction_set_context(self.handle, data, len(data)))
        self._has_context = bool(data)


@dataclass(frozen=True)
class Field:
    """A quantity of another `space` than the region's, or of a `vector` in place of x or y."""

    quantity: Quantity
    vector: Vector | None = None
    space: Space | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.vector, Vector | None):
            raise TypeError("vector: it is no Vector; space.vector() makes one of an array")


@dataclass(frozen=True)
class Derived:
    """An input that a set-up qfunction computes from inputs of its own, none of which is x.

    Its `components` values at each point are stored, and renewed when those inputs change. If it
    is `recomputed`, it is evaluated within the operator's kernel instead.
    """

    qfunction: QFunction | str
    inputs: Sequence[Input]
    components: int
    recomputed: bool = False


@dataclass(frozen=True)
class Constants:
    """An input with a value, or a row of values, for each of the region's groups."""

    values: ArrayLike


Input: TypeAlias = Quantity | Field | Derived | Constants


class _Block(Object):
    """The operator on those cells of a region that have one shape."""

    def __init__(self, qfunction: QFunction | str, region: Region, block: Pointer) -> None:
        self.region, self.block = region, block
        if isinstance(qfunction, str):
            source, runtime = qfunction, region.space.runtime
            qfunction, compiler = QFunction(source, runtime=runtime), runtime.describe()["compiler"]
            if context_readers(source, [qfunction.name], compiler, region.space.mesh.dimension):
                raise ArgumentError(
                    f"qfunction {qfunction.name} reads its context, but has none; "
                    "give QFunction(source, context=…) in place of the source"
                )
        self._create(lib.elstar_operator_destroy, lib.elstar_operator_create, qfunction)

    def add_field(self, add: Any, given: Quantity | Field) -> None:
        field = Field(given) if isinstance(given, str) else given
        quantity = enum("elstar_quantity", field.quantity)
        space = _space_of(field)
        if field.vector is not None:
            (space or self.region.space)._require_like(field.vector.layout)
        check(add(self.block, self.handle, quantity, handle_of(space), handle_of(field.vector)))

    def add_input(self, given: Input) -> None:
        if isinstance(given, Derived):
            setup = _Block(given.qfunction, self.region, self.block)
            for field in given.inputs:
                setup.add_input(field)
            stored = Struct("elstar_field", components=given.components)
            check(lib.elstar_operator_add_output(setup.handle, stored.handle))
            derived = Struct("elstar_field", derived=setup, recomputed=given.recomputed)
            check(lib.elstar_operator_add_input(self.handle, derived.handle))
        elif isinstance(given, Constants):
            self.add_constants(np.atleast_1d(floats(given.values)))
        else:
            self.add_field(lib.elstar_region_add_input, given)

    def add_constants(self, rows: Any) -> None:
        if len(rows) != len(self.region.groups):
            raise ArgumentError(f"{len(rows)} constants for {len(self.region.groups)} groups")
        info = describe("elstar_region_info", lib.elstar_region_describe, self.block)
        groups = np.empty(info.handle.element_count, np.int32)
        check(lib.elstar_region_element_groups(self.block, pointer(groups)))
        values = pointer(rows[groups])
        check(lib.elstar_region_add_constants(self.block, self.handle, rows[0].size, values))


def _space_of(field: Field) -> Space | None:
    own = None if field.vector is None else field.vector.layout
    return own if field.space is None and isinstance(own, Space) else field.space


def _active_space(region: Region, fields: Sequence[Input]) -> Space | None:
    for given in fields:
        field = Field(given) if isinstance(given, str) else given
        if not isinstance(field, Field) or field.vector is not None:
            continue
        if field.quantity in ("value", "gradient"):
            return field.space or region.space
    return None


def _vectors_of(inputs: Sequence[Input]) -> Iterator[Vector]:
    for given in inputs:
        if isinstance(given, Derived):
            yield from _vectors_of(given.inputs)
        elif isinstance(given, Field) and given.vector is not None:
            yield given.vector


def _build(
    qfunction: QFunction | str,
    region: Region,
    inputs: Sequence[Input],
    outputs: Sequence[Quantity | Field],
    graph: str | None = None,
) -> list[_Block]:
    blocks = [_Block(qfunction, region, block) for block in region._blocks()]
    for block in blocks:
        for given in inputs:
            block.add_input(given)
        for wanted in outputs:
            block.add_field(lib.elstar_region_add_output, wanted)
        if graph is not None:
            check(lib.elstar_operator_set_graph(block.handle, enum("elstar_graph", graph)))
    return blocks


def _create_sum(made: Object, runtime: Runtime, terms: Sequence[Object]) -> None:
    arguments = (runtime, len(terms), List("elstar_operator *", terms))
    made._create(lib.elstar_operator_destroy, lib.elstar_operator_create_sum, *arguments)


def integrate(
    qfunction: QFunction | str,
    region: Region | Space,
    *,
    inputs: Sequence[Input],
    outputs: Sequence[Quantity | Field] = ("value",),
) -> Vector:
    """The vector of a linear form, such as a load: as from an Operator without the input x."""
    region = region if isinstance(region, Region) else Region(region)
    total, wanted = Object(), (_active_space(region, outputs) or region.space).vector()
    _create_sum(total, region.space.runtime, _build(qfunction, region, inputs, outputs))
    check(lib.elstar_operator_apply(total.handle, ffi.NULL, wanted.handle))
    return wanted


class Operator(Map):
    """y = the sum over a region's elements of Rᵀ Bᵀ D B R x, where D is the qfunction.

    `inputs` and `outputs` list its arguments. "value" and "gradient" are those of x, or what
    multiplies those of the test function; a gradient is on the reference cell. A constrained row
    is the identity's. Operators add with `+`, as a volume and a boundary term do.
    """

    def __init__(
        self,
        qfunction: QFunction | str,
        region: Region | Space,
        *,
        inputs: Sequence[Input],
        outputs: Sequence[Quantity | Field],
        graph: Literal["fused", "staged"] | None = None,
    ) -> None:
        region = region if isinstance(region, Region) else Region(region)
        source, target = _active_space(region, inputs), _active_space(region, outputs)
        if source is None or target is None:
            raise ArgumentError(
                "operator: it needs a value or a gradient without a vector, among both its inputs "
                "and its outputs; integrate() makes the vector of a load"
            )
        blocks = _build(qfunction, region, inputs, outputs, graph)
        if len(blocks) == 1:
            blocks[0]._finalizer.detach()
            self._adopt(lib.elstar_operator_destroy, blocks[0]._handle)
        else:
            _create_sum(self, source.runtime, blocks)
        self._set_layouts(source, target)
        self._followed = list(_vectors_of(inputs))

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Operator):
            return super().__add__(other)
        self._require_like(other)
        total = object.__new__(Operator)
        _create_sum(total, self.source.runtime, [self, other])
        total._set_layouts(self.source, self.target)
        total._followed = [*self._followed, *other._followed]
        return total

    def _map(self) -> Map:
        return Map._new(self.source, lib.elstar_map_from_operator, self)

    def _submit(self, x: Vector, y: Vector) -> None:
        check(lib.elstar_operator_apply(self.handle, x.handle, y.handle))

    def _rmatvec(self, x: Any) -> Any:
        raise NotImplementedError("an operator has no transpose; its matrix() has")

    def prepare(self, *, tune: bool = False) -> tuple[str, str]:
        """Compiles now, and with `tune` finds a GPU's best kernel. Returns the graph, and why."""
        graph, reason = ffi.new("elstar_graph *"), ffi.new("char **")
        check(lib.elstar_operator_prepare(self.handle, graph, reason))
        if tune:
            check(lib.elstar_operator_tune(self.handle))
        fused = graph[0] == lib.ELSTAR_GRAPH_FUSED
        return "fused" if fused else "staged", ffi.string(reason[0]).decode(errors="replace")

    def apply_unconstrained(self, x: Values) -> Vector:
        """A x as if nothing were constrained, which gives the reactions."""
        y = self.target.vector()
        with self.source._reading(x) as given:
            check(lib.elstar_operator_apply_unconstrained(self.handle, given.handle, y.handle))
        return y

    def lift(self, values: Values, b: Values = 0) -> Vector:
        """A right-hand side like b, whose solution takes `values` in its constrained entries."""
        lifted = self.target.vector(b)
        with self.source._reading(values) as given:
            check(lib.elstar_operator_lift(self.handle, given.handle, lifted.handle))
        return lifted

    def factor(self, method: Literal["cholesky", "lu"] = "cholesky") -> Map:
        """The inverse of the operator as it is now. Cholesky's needs it symmetric and positive."""
        if method not in ("cholesky", "lu"):
            raise ArgumentError(f"method: {method!r} is none of 'cholesky', 'lu'")
        create = lib.elstar_map_from_lu if method == "lu" else lib.elstar_map_from_factor
        return Map._new(self.source, create, self)

    def matrix(self) -> scipy.sparse.csr_array[np.float64]:
        """The sparse matrix of a linear operator. On several ranks, use `assemble`."""
        team = self.source.runtime.team
        if team is not None and team.rank_count > 1:
            raise ArgumentError("operator: on several ranks, assemble() gives each rank's rows")
        if self.source is self.target:
            return self.assemble()[0]
        info = describe("elstar_matrix_info", lib.elstar_operator_describe_matrix, self.handle)
        count, values = info.handle.entry_count, Vector(Layout.__new__(Layout))
        values.layout._set_layout(info.handle.layout, (count,))
        values._create(lib.elstar_vector_destroy, lib.elstar_vector_create, info.handle.layout)
        rows, columns = np.empty((2, count), np.int64)
        places = (pointer(rows), pointer(columns))
        check(lib.elstar_operator_matrix_pattern(self.handle, count, *places))
        check(lib.elstar_operator_matrix_values(self.handle, values.handle))
        return scipy.sparse.csr_array((values.read(), (rows, columns)), shape=self.shape)

    def assemble(self) -> tuple[scipy.sparse.csr_array[np.float64], int, Integers]:
        """This rank's rows, the first one's number, and the number of each entry of its vectors."""
        with Object() as csr:
            csr._create(lib.elstar_csr_destroy, lib.elstar_operator_assemble, self, 8)
            described = describe("elstar_csr_info", lib.elstar_csr_describe, csr.handle)
            info = described.handle
            parts = (
                _copy(info.values, info.entry_count, np.float64),
                _copy(info.columns, info.entry_count, np.int64),
                _copy(info.starts, info.row_count + 1, np.int64),
            )
            rows = scipy.sparse.csr_array(parts, shape=(info.row_count, info.total_rows))
            return rows, info.first_row, _copy(info.numbers, self.source.length, np.int64)


def _copy(address: Pointer, count: int, dtype: type[np.generic]) -> Any:
    array = np.empty(count, dtype)
    ffi.memmove(array, address, array.nbytes)
    return array
