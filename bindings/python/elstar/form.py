"""Forms: physics that is written at a point, and the solves and results that follow from it."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

import numpy as np
from numpy.typing import ArrayLike

from .arrival import Arrival
from .c import (
    FilePath,
    Floats,
    List,
    Object,
    Pointer,
    Struct,
    check,
    describe,
    ffi,
    floats,
    handle_of,
    lib,
    pointer,
    run,
    several,
    text,
)
from .dlpack import Array
from .errors import ArgumentError
from .mesh import Group, Groups
from .operator import Operator
from .probe import Probe
from .solvers import Monitor, MultigridOptions
from .source import without_comments
from .space import Component, Space, component_number
from .vector import A, Layout, Values, Vector, refuse_followed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Where(TypedDict, total=False):
    """Where a term or a quantity holds, beside its groups. These are as for a Region."""

    boundary: bool
    excluded: Sequence[Group]
    repeated: bool
    points: int
    exactness: int


class SolveOptions(TypedDict, total=False):
    """The members of elstar_solve_options. The monitors get an iteration and its residual."""

    tolerance: float
    method: Literal["automatic", "jacobi", "multigrid", "direct"]
    multigrid: MultigridOptions
    max_iterations: int
    max_newton_iterations: int
    time_step: float
    time_tolerance: float
    monitor: Monitor
    newton_monitor: Monitor


@dataclass(frozen=True)
class FormReport:
    """How a solve ended. `iterations` are those of all its linear solves."""

    iterations: int
    newton_iterations: int
    steps: int
    rejected_steps: int
    residual: float
    method: str


def _term(function: str | None, expression: str | None, groups: Groups, where: Where) -> Struct:
    listed, excluded = several(groups), several(where.get("excluded", ()))
    if not listed:
        raise ArgumentError("form: the list of groups is empty")
    members: dict[str, object] = {**where, "excluded": excluded, "excluded_count": len(excluded)}
    if groups is not None:
        members.update(groups=listed, group_count=len(listed))
    return Struct("elstar_term", function=function, expression=expression, **members)


def _count_of(expression: str | None, count: int | None) -> int:
    """By default, the number of expressions between commas."""
    depth, found = 0, 1
    for character in without_comments(expression or ""):
        depth += (character in "([{") - (character in ")]}")
        found += character == "," and depth == 0
    return found if count is None else count


def _expression(value: str | ArrayLike) -> str:
    if isinstance(value, str):
        return value
    if not np.isfinite(floats(value)).all():
        raise ArgumentError(f"form: the value {value!r} is not finite")
    return ", ".join(map(repr, floats(value).reshape(-1).tolist()))


class _Mixed(Layout):
    """The entries of each of a form's unknowns in turn."""

    def __init__(self, form: Form, layout: Pointer, length: int) -> None:
        self.runtime, self._form = form.space.runtime, form
        self._set_layout(layout, (length,))

    @property
    def handle(self) -> Pointer:
        return self._form.handle

    def _difference(self, other: _Mixed) -> str | None:
        ours, theirs = self._form.spaces.values(), other._form.spaces.values()
        if len(ours) != len(theirs):
            return "their unknowns"
        for space, given in zip(ours, theirs, strict=True):
            space._require_like(given)
        return None

    def __repr__(self) -> str:
        return f"<the layout of the unknowns {', '.join(self._form.spaces)}>"


class Form(Object):
    """The residual F(u; v) = Σ ∫ test_u · v + test_grad_u : ∇v, whose terms are C functions.

    A function takes what it needs by name, such as `x`, `u`, `grad_u` or a parameter, and fills
    `test_u` and `test_grad_u`. Elstar differentiates it for the Jacobian. `spaces` is the space of
    the unknown `u`, or a dictionary of several, which are `like` the first. The `source` may also
    be in the file at `path`, and ready-made terms such as "elstar_diffusion" need none.
    """

    report: FormReport | None = None
    _arrival: Arrival | None = None

    def __init__(
        self,
        spaces: Space | dict[str, Space],
        source: str | None = None,
        *,
        path: FilePath | None = None,
        points: int | None = None,
        exactness: int | None = None,
        storage: Literal["automatic", "stored", "recomputed"] = "automatic",
        length_unit: float | None = None,
    ) -> None:
        self.spaces = dict(spaces) if isinstance(spaces, dict) else {"u": spaces}
        if not self.spaces or not all(isinstance(s, Space) for s in self.spaces.values()):
            raise TypeError("a form takes a Space, or a dictionary of them")
        (self._first, self.space), *others = self.spaces.items()
        self._fields: dict[str, Vector] = {}
        options = Struct(
            "elstar_form_options",
            source=source,
            path=path,
            unknown=self._first,
            points=points,
            exactness=exactness,
            storage=storage,
            length_unit=length_unit,
        )
        self._create(lib.elstar_form_destroy, lib.elstar_form_create, self.space, options)
        for name, space in others:
            check(lib.elstar_form_add_unknown(self.handle, text(name), space.handle))

    # ---- Stating the problem ----

    def add(self, function: str, groups: Groups = None, **where: Unpack[Where]) -> None:
        """Adds a term, on all cells or on some groups, or with `boundary=True` on sides."""
        term = _term(function, None, groups, where)
        check(lib.elstar_form_add(self.handle, term.handle))

    def _set(self, call: Any, groups: Groups, name: str, value: ArrayLike) -> None:
        values = floats(value)
        for group in several(groups):
            check(call(self.handle, text(name), text(group), values.size, pointer(values)))

    def set(self, groups: Groups = None, /, **values: ArrayLike | Vector) -> None:
        """Sets parameters, on groups of cells or elsewhere. That never causes a compilation.

        A Vector makes a known field, and the form follows its changes. So the vector that a solve
        changes cannot be one.
        """
        for name, value in values.items():
            if not isinstance(value, Vector):
                self._set(lib.elstar_form_set, groups, name, value)
            elif groups is not None or not isinstance(value.layout, Space):
                raise ArgumentError(f"{name}: a field is a vector of a Space, on all groups")
            else:
                field = (text(name), value.layout.handle, value.handle)
                check(lib.elstar_form_set_field(self.handle, *field))
                self._fields[name] = value

    def set_on_sides(self, groups: Groups = None, /, **values: ArrayLike) -> None:
        """Sets parameters on groups of sides. A side without a value has its cell's."""
        for name, value in values.items():
            self._set(lib.elstar_form_set_on_sides, groups, name, value)

    def fix(
        self,
        groups: Groups = None,
        value: str | ArrayLike = 0,
        *,
        component: Component = None,
        unknown: str | None = None,
    ) -> None:
        """A Dirichlet condition on groups, or on the whole boundary, before the form's first use.

        The value is a number, one for each component, or C expressions such as "sin(t), x[0]".
        """
        name, which = text(unknown or self._first), component_number(component)
        given = text(None if isinstance(value, numbers.Real) and value == 0 else _expression(value))
        for group in several(groups):
            check(lib.elstar_form_fix(self.handle, name, text(group), which, given))

    def describe(self) -> dict[str, Any]:
        """The members of elstar_form_info, such as whether it is `linear` and `symmetric`."""
        return describe("elstar_form_info", lib.elstar_form_describe, self.handle).read()

    @property
    def time(self) -> float:
        """The `t` of the functions, which starts at 0."""
        return float(self.describe()["time"])

    @time.setter
    def time(self, time: float) -> None:
        check(lib.elstar_form_set_time(self.handle, time))
        self._arrival = None

    # ---- Vectors ----

    @property
    def layout(self) -> Layout:
        """What makes the form's vectors. With one unknown, that is its space."""
        if len(self.spaces) == 1:  # Describing prepares the form, and then fix() is too late.
            return self.space
        info = describe("elstar_form_info", lib.elstar_form_describe, self.handle)
        return _Mixed(self, info.handle.layout, info.handle.length)

    def _space(self, unknown: str) -> Space:
        if unknown not in self.spaces:
            raise ArgumentError(f"form: {unknown!r} is none of its unknowns, {list(self.spaces)}")
        return self.spaces[unknown]

    def _state(self, u: Values | None) -> Vector | None:
        """An array is copied."""
        return None if u is None else self.layout._operand(u)

    def vector(self, **parts: Values) -> Vector:
        """A vector for all unknowns. Those that are not named here are zero."""
        whole = self.layout.vector()
        for name, values in parts.items():
            part = self._space(name).vector(values)
            if len(self.spaces) == 1:
                return part
            check(lib.elstar_form_insert(self.handle, text(name), part.handle, whole.handle))
        return whole

    def split(self, whole: Values) -> dict[str, Vector]:
        """A copy of each unknown, in its own space."""
        whole = self.layout._operand(whole)
        parts = {name: space.vector() for name, space in self.spaces.items()}
        for name, part in parts.items():
            check(lib.elstar_form_extract(self.handle, text(name), whole.handle, part.handle))
        return parts

    def impose(self, u: Vector | Array) -> None:
        """Gives the constrained entries of u their Dirichlet values, as before a Newton step."""
        with self.layout._writing(u) as state:
            check(lib.elstar_form_impose(self.handle, state.handle))

    def residual(self, u: Values | None = None, rate: Values | None = None) -> Vector:
        """F(u), where a constrained entry is u less its value. None stands for zeros.

        Call `impose(u)` first if the residual is for a Newton step with `jacobian`.
        """
        u, rate, r = self._state(u), self._state(rate), self.vector()
        check(lib.elstar_form_residual(self.handle, handle_of(u), handle_of(rate), r.handle))
        return r

    def jacobian(
        self, u: Values | None = None, rate: Values | None = None, shift: float = 0
    ) -> Operator:
        """∂F/∂u + shift ∂F/∂rate. The form's next Jacobian, also in a solve, may change it.

        At constrained entries its rows are the identity's, and its columns are otherwise zero. So
        a Newton step of your own is right only from a u that has had `impose(u)`.
        """
        made, layout = object.__new__(Operator), self.layout
        u, rate = self._state(u), self._state(rate)
        state = (self, handle_of(u), handle_of(rate), shift)
        made._create(lib.elstar_operator_destroy, lib.elstar_form_jacobian, *state)
        made._set_layouts(layout, layout)
        made._followed = list(self._fields.values())
        return made

    # ---- Solves ----

    def _solve(self, call: Any, options: SolveOptions, *arguments: object) -> None:
        members: dict[str, object] = dict(options)
        if "multigrid" in options:
            members["multigrid"] = Struct("elstar_hierarchy_options", **options["multigrid"])
        given, outcome = Struct("elstar_solve_options", **members), Struct("elstar_solve_result")
        try:
            run(call, self, given, *arguments, outcome)
        finally:
            self.report = FormReport(**outcome.read())

    @overload
    def solve(self, u: None = None, **options: Unpack[SolveOptions]) -> Vector: ...
    @overload
    def solve(self, u: A, **options: Unpack[SolveOptions]) -> A: ...
    def solve(self, u: Vector | Array | None = None, **options: Unpack[SolveOptions]) -> Any:
        """Solves F(u) = 0, by Newton's method unless it is linear: in place from u, or from zero.

        It returns u, and sets `report`, also when it raises ConvergenceError. Ctrl-C stops it.
        """
        u = self.vector() if u is None else u
        with self.layout._writing(u) as state:
            refuse_followed(state, self._fields.values())
            self._solve(lib.elstar_form_solve, options, state)
        return u

    def advance(self, u: A, final_time: float, **options: Unpack[SolveOptions]) -> A:
        """Takes u, in place, and `time` to the final time, in implicit steps. It returns u.

        The steps start at `time`, so reset that for a new run.
        """
        with self.layout._writing(u) as state:
            refuse_followed(state, self._fields.values())
            if self._arrival and self._arrival.time == self.time:
                self._arrival.refuse_another(self.layout, state, final_time)
            self._solve(lib.elstar_form_advance, options, state, final_time)
            if self.report and self.report.steps > 0:
                self._arrival = Arrival(self.layout, state, self.time)
        return u

    def eigenpairs(
        self, count: int, u: Values | None = None, **options: Unpack[SolveOptions]
    ) -> tuple[Floats, list[Vector]]:
        """The lowest λ, and their v, for which ∂F/∂u v = λ ∂F/∂rate v at u."""
        values, vectors = self.layout._room_for_pairs(count)
        u, wanted = self._state(u), List("elstar_vector *", vectors)
        arguments = (ffi.NULL if u is None else u, count, pointer(values), wanted)
        self._solve(lib.elstar_form_eigenpairs, options, *arguments)
        return values, vectors

    # ---- Results ----

    def integrate(
        self,
        expression: str | None = None,
        u: Values | None = None,
        groups: Groups = None,
        *,
        function: str | None = None,
        count: int | None = None,
        **where: Unpack[Where],
    ) -> Any:
        """The integral of a C expression such as "u * x[0]", or an array for several.

        A `function` of the source, which returns a number or fills result[count], serves too.
        """
        term = _term(function, expression, groups, where)
        u, values = self._state(u), np.empty(_count_of(expression, count))
        arguments = (term.handle, handle_of(u), values.size, pointer(values))
        check(lib.elstar_form_integrate(self.handle, *arguments))
        return float(values[0]) if values.size == 1 else values

    def probe(
        self,
        expression: str | None,
        u: Values | None,
        points: Probe | ArrayLike,
        *,
        function: str | None = None,
        count: int | None = None,
    ) -> Floats:
        """A quantity, as for `integrate`, at points: [point], or [point, count]."""
        probe = points if isinstance(points, Probe) else Probe(self.space.mesh, points)
        term, count = _term(function, expression, None, {}), _count_of(expression, count)
        u, values = self._state(u), np.empty((len(probe.points), count))
        arguments = (term.handle, handle_of(u), probe.handle, count, pointer(values))
        check(lib.elstar_form_probe(self.handle, *arguments))
        return values[:, 0] if count == 1 else values

    def interpolate(
        self,
        expression: str | None = None,
        u: Values | None = None,
        groups: Groups = None,
        *,
        function: str | None = None,
        space: Space | None = None,
        project: bool = False,
    ) -> Vector:
        """A quantity as a field: its mean at each node, or with `project` its L2 projection.

        By default its space has the first unknown's degree, and a component for each expression.
        A projection needs a space without Dirichlet conditions.
        """
        if space is None:
            first, count = self.space, _count_of(expression, None)
            precision: Any = "single" if first.dtype == np.float32 else "double"
            space = Space(
                first.mesh, first.degree, components=count, like=first, precision=precision
            )
        elif project:
            check(lib.elstar_form_prepare(self.handle))
            if space.describe()["total_constrained_count"] > space._inherent_constraints:
                raise ArgumentError(
                    "form: the space has Dirichlet conditions, which would hold the projection "
                    "at 0 there; leave `space` out, or make one without them, `like` this one"
                )
        u, term, field = self._state(u), _term(function, expression, groups, {}), space.vector()
        call = lib.elstar_form_project if project else lib.elstar_form_interpolate
        run(call, self, term, ffi.NULL if u is None else u, space, field)
        return field

    def reactions(
        self, u: Values, groups: Groups = None, *, unknown: str | None = None
    ) -> dict[Group | None, Any]:
        """What each support supplies, such as a force or a heat flow. Name all in one call."""
        name, listed = unknown or self._first, list(dict.fromkeys(several(groups)))
        u, names = self.layout._operand(u), List("char *", listed)
        values = np.empty((len(listed), *self._space(name).shape[1:]))
        arguments = (u.handle, text(name), names.count, names.handle, pointer(values))
        check(lib.elstar_form_reactions(self.handle, *arguments))
        return dict(zip(listed, values.tolist() if values.ndim == 1 else values, strict=True))
