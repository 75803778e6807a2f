"""Tells a repeated call of advance() from a new run whose clock was not reset."""

from __future__ import annotations

import math

from .c import Object, check, lib
from .errors import ArgumentError
from .vector import Layout, Vector


class Arrival(Object):
    """The time and the state at which steps have ended.

    It is no Vector, which would refer to its owner and so delay the release of both.
    """

    def __init__(self, layout: Layout, state: Vector, time: float) -> None:
        self.time = time
        self._create(lib.elstar_vector_destroy, lib.elstar_vector_create, layout.layout_handle)
        check(lib.elstar_vector_copy(state.handle, self.handle))

    def refuse_another(self, layout: Layout, state: Vector, final_time: float) -> None:
        """Refuses another state if there is no step to take, since it would come back as it is."""
        if not math.isclose(final_time, self.time, rel_tol=1e-15):
            return
        change = layout.vector(state)
        check(lib.elstar_vector_axpby(-1, self.handle, 1, change.handle))
        if change.norm("max") != 0:
            raise ArgumentError(
                f"advance: steps of another state have taken `time` to {self.time:g} already, so "
                "this one would stay as it is; reset `time` to start a new run"
            )
