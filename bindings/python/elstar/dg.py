"""Discontinuous Galerkin methods for conservation laws."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import dlpack
from .arrival import Arrival
from .c import (
    FilePath,
    Floats,
    List,
    Object,
    Struct,
    check,
    describe,
    ffi,
    floats,
    lib,
    moving,
    pointer,
    run,
    several,
    text,
)
from .errors import ArgumentError
from .mesh import Group, Mesh, same_places, vtu_path
from .operator import QFunction
from .runtime import Runtime, default_runtime
from .source import context_readers, defined_names
from .vector import Layout, Precision, Values, Vector

ROLES = tuple(
    name
    for name, member in ffi.typeof("elstar_law").fields
    if member.type is ffi.typeof("elstar_qfunction *")
)


@dataclass(frozen=True)
class Law:
    """du/dt + ∇·f(u) = ∇·f_v(u, ∇u) + s, as qfunctions in one C source.

    A function takes the role in elstar_law that it is named after: `volume_flux`, `surface_flux`,
    `boundary_flux`, `wave_speed`, `source`, `prepare`, `sensor`, `positive`, `viscous_flux` and so
    on. Any other qfunction is refused, unless `roles` has it: {"surface_flux": "upwind"} gives the
    function `upwind` a role, and {"upwind": None} leaves it out. `positive` names the values of
    that function, and `vectors` lists the place of each vector's first component.
    """

    source: str
    variables: int
    _: KW_ONLY
    fields: int = 0
    prepared: int = 0
    gradient_count: int = 0
    positive: Sequence[str] = ()
    vectors: Sequence[int] | None = None
    two_sided: bool = False
    roles: Mapping[str, str | None] | None = None

    def _functions(self, runtime: Runtime, dimension: int) -> dict[str, QFunction]:
        given, defined = self.roles or {}, []
        if any(role not in given for role in ROLES):
            defined = defined_names(self.source, runtime.describe()["compiler"], dimension)
        names = {**{role: role for role in ROLES if role in defined}, **given}
        for key, name in given.items():
            if key not in ROLES and (name is not None or (defined and key not in defined)):
                raise ArgumentError(f"roles: {key!r} is none of {', '.join(ROLES)}")
        for name in defined:
            if name not in names and name not in names.values():
                raise ArgumentError(
                    f"law: the qfunction {name} has no role; give it one by "
                    f"roles={{ROLE: {name!r}}}, or leave it out by roles={{{name!r}: None}}. "
                    f"The roles are {', '.join(ROLES)}"
                )
        return {
            role: QFunction(self.source, name, runtime=runtime)
            for role, name in names.items()
            if name is not None
        }

    def _struct(self, functions: Mapping[str, QFunction]) -> Struct:
        return Struct(
            "elstar_law",
            variables=self.variables,
            fields=self.fields,
            prepared=self.prepared,
            gradient_count=self.gradient_count,
            positive_count=len(several(self.positive)),
            positive_names=several(self.positive) or None,
            vector_count=len(self.vectors or ()),
            vectors=self.vectors or None,
            only_scalars=self.vectors is not None and not self.vectors,
            two_sided=self.two_sided,
            **functions,
        )


class DG(Layout):
    """A law on segments, quadrilaterals or hexahedra. Its states are [cell, variable, node].

    The boundary's functions get a side's index in `boundaries`. `map` moves each node, which
    curves the cells. The method keeps a clock, in `time` and `steps`. Until it is given a
    `context`, the functions get NULL for it, and a read that Elstar does not foresee crashes.
    """

    def __init__(
        self,
        mesh: Mesh,
        law: Law,
        degree: int,
        *,
        boundaries: Sequence[Group] = (),
        context: ArrayLike | bytes | None = None,
        precision: Precision = "double",
        map: Callable[[Floats], ArrayLike] | None = None,
        shock_limit: float | None = None,
        batch_count: int | None = None,
        runtime: Runtime | None = None,
    ) -> None:
        self.mesh, self.law, self.degree = mesh, law, degree
        self.boundaries: list[Group] = several(boundaries)
        self.runtime = runtime or default_runtime(mesh.team)
        self.time, self.steps = 0.0, 0
        self._arrival: Arrival | None = None
        self.functions = law._functions(self.runtime, mesh.dimension)
        if context is not None:
            self.set_context(context)
        options = Struct(
            "elstar_dg_options",
            law=law._struct(self.functions),
            degree=degree,
            precision=precision,
            batch_count=batch_count,
            boundaries=self.boundaries,
            boundary_count=len(self.boundaries),
            map=moving(map, mesh.dimension),
            shock_limit=shock_limit,
        )
        self._create(lib.elstar_dg_destroy, lib.elstar_dg_create, self.runtime, mesh, options)
        self._info = describe("elstar_dg_info", lib.elstar_dg_describe, self.handle)
        info = self._info.handle
        self._set_layout(info.layout, (info.cell_count, info.variables, info.nodes_per_cell))

    def describe(self) -> dict[str, Any]:
        """The members of elstar_dg_info, such as `total_cell_count` and `unnamed_sides`."""
        return self._info.read()

    def set_context(self, context: ArrayLike | bytes) -> None:
        """Sets the context of all the law's functions, as QFunction.set_context does."""
        for function in self.functions.values():
            function.set_context(context)

    @cached_property
    def _context_readers(self) -> list[str]:
        names = [function.name for function in self.functions.values()]
        compiler = self.runtime.describe()["compiler"]
        return context_readers(self.law.source, names, compiler, self.mesh.dimension)

    def _require_context(self) -> None:
        for role, function in self.functions.items():
            always_runs = role in ("prepare", "volume_flux", "source")
            if always_runs and not function._has_context and function.name in self._context_readers:
                raise ArgumentError(
                    f"DG: the qfunction {function.name} reads its context, but has none; "
                    "give `context`, or call set_context()"
                )

    def coordinates(self) -> Floats:
        """The nodes' places, as [cell, axis, node]."""
        places = np.empty((self.shape[0], self.mesh.dimension, self.shape[2]))
        own = self.handle and self._info.handle.precise_coordinates
        check(lib.elstar_vector_read(own, places.size, pointer(places)))
        return places

    def _difference(self, other: DG) -> str | None:
        if self.degree != other.degree:
            return "degree"
        if self.law.variables != other.law.variables:
            return "components"
        single = np.float32 in (self.dtype, other.dtype)
        same = same_places(self.coordinates(), other.coordinates(), single)
        return "mesh" if self._on_any_rank(not same) else None

    def __repr__(self) -> str:
        return f"<elstar.DG of degree {self.degree} and shape {self.shape}>"

    def _evaluate(self, function: Callable[..., Any], count: int) -> Floats:
        values = function(*self.coordinates().swapaxes(0, 1))
        values = values if isinstance(values, tuple | list) else [values]
        if len(values) != count:
            raise ArgumentError(f"the function gives {len(values)} values, and not {count}")
        return np.stack([np.broadcast_to(floats(v), self.shape[::2]) for v in values], axis=1)

    def interpolate(self, function: Callable[..., Any]) -> Vector:
        """The state from function(x, y, …), which returns a tuple of the variables at all nodes."""
        return self.vector(self._evaluate(function, self.law.variables))

    def set_fields(self, function: Callable[..., Any]) -> None:
        """Sets the law's given fields, from a function as for `interpolate`."""
        if not self.law.fields:
            raise ArgumentError("DG: the law has no fields")
        values, fields = floats(self._evaluate(function, self.law.fields)), Object()
        layout = self.handle and self._info.handle.field_layout
        fields._create(lib.elstar_vector_destroy, lib.elstar_vector_create, layout)
        check(lib.elstar_vector_write(fields.handle, values.size, pointer(values)))
        check(lib.elstar_dg_set_fields(self.handle, fields.handle))

    def rate(self, time: float, u: Values) -> Any:
        """du/dt, as a vector or an array like u. It suits scipy.integrate.solve_ivp."""
        self._require_context()
        rate = self._zeros_like(u)
        with self._reading(u) as given, self._writing(rate) as wanted:
            check(lib.elstar_dg_apply(self.handle, time, given.handle, wanted.handle))
        return rate

    def _with_clock(self, call: Any, *arguments: object) -> None:
        clock = Struct("elstar_clock", time=self.time, steps=self.steps)
        try:
            run(call, self, *arguments, clock)
        finally:
            self.time, self.steps = clock.handle.time, clock.handle.steps

    def advance(
        self,
        u: Vector | dlpack.Array,
        final_time: float = math.inf,
        *,
        max_steps: int | None = None,
        cfl: float | None = None,
        step: float | None = None,
        floor: float | None = None,
    ) -> None:
        """Advances u and the clock by Runge-Kutta steps, from a `cfl` number or of a fixed `step`.

        A `floor` limits the law's positive values. After Ctrl-C, u is the state at `time`.
        The steps start at `time`, so reset that for a new run.
        """
        options = Struct(
            "elstar_advance_options",
            final_time=final_time,
            max_steps=max_steps,
            cfl=cfl,
            step=step,
            floor=floor,
        )
        if max_steps == 0:
            return
        with self._writing(u) as state:
            self._require_context()
            start = self.time
            if self._arrival and self._arrival.time == start:
                self._arrival.refuse_another(self, state, final_time)
            self._with_clock(lib.elstar_dg_advance, options, state)
            if start < self.time and self.time >= final_time:
                self._arrival = Arrival(self, state, self.time)

    def _measure(self, u: Values, **parts: object) -> None:
        u, asked = self._operand(u), Struct("elstar_dg_measurements", **parts)
        check(lib.elstar_dg_measure(self.handle, asked.handle, self.time, u.handle))

    def integrate(self, function: QFunction, u: Values, count: int = 1) -> Floats:
        """The integrals of the `count` values of a function of (u, ∇u, x, t) over the mesh."""
        found = np.empty(max(count, 1))
        self._measure(u, integrand=function, integral_count=count, integrals=pointer(found))
        return found

    def boundary_fluxes(self, u: Values) -> dict[Group, Floats]:
        """The integral of each variable's outward flux, over each of the `boundaries`."""
        fluxes = np.zeros((len(self.boundaries), self.law.variables))
        self._measure(u, boundary_fluxes=pointer(fluxes))
        return dict(zip(self.boundaries, fluxes, strict=True))

    def probe(self, points: ArrayLike) -> Callable[[Values], Floats]:
        """Finds points[point, axis], and returns a function from a state to [point, variable]."""
        places, found, variables = self.mesh._points(points), Object(), self.law.variables
        arguments = (lib.elstar_dg_probes_create, self, len(places), pointer(places))
        found._create(lib.elstar_dg_probes_destroy, *arguments)

        def read(u: Values) -> Floats:
            values = np.empty((len(places), variables))
            self._measure(u, probes=found, probe_values=pointer(values))
            return values

        return read

    def write_checkpoint(self, path: FilePath, u: Values, *, method: str | None = None) -> None:
        """Saves u and the clock. `method` is a line that a restart must give too."""
        u = self._operand(u)
        self._with_clock(lib.elstar_dg_write_checkpoint, text(path), text(method), u)

    def read_checkpoint(self, path: FilePath, *, method: str | None = None) -> Vector:
        """Returns the saved state, and sets the clock."""
        u, self._arrival = self.vector(), None
        self._with_clock(lib.elstar_dg_read_checkpoint, text(path), text(method), u)
        return u

    def write(self, path: FilePath, /, **fields: Values | tuple[Values, int | range]) -> None:
        """Writes named states as .vtu or .pvtu. (u, 0) or (u, range(1, 3)) is a part of u."""
        structs, whole = [], range(self.law.variables)
        for name, field in fields.items():
            u, part = field if isinstance(field, tuple) else (field, whole)
            part = part if isinstance(part, range) else range(part, part + 1)
            if part.step != 1 or not part:
                raise ArgumentError(f"{name}: {part} is no run of variables")
            structs.append(
                Struct(
                    "elstar_dg_output_field",
                    name=name,
                    vector=self._operand(u),
                    first_component=part.start,
                    components=len(part),
                )
            )
        given = List("elstar_dg_output_field *", structs)
        check(lib.elstar_dg_write_vtu(self.handle, vtu_path(path), given.count, given.handle))
