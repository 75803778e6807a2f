"""Tells a repeated call of advance() from a new run whose clock was not reset."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .errors import ArgumentError
from .vector import Vector


@dataclass(frozen=True)
class Arrival:
    """Where time steps have ended. A norm stands for the state, as a copy would take memory."""

    time: float
    norm: float
    single: bool

    @staticmethod
    def of(state: Vector, time: float) -> Arrival:
        """The state that steps have left at this time."""
        return Arrival(time, state.norm(), state.layout.dtype == np.float32)

    def check(self, state: Vector, final_time: float) -> None:
        """Refuses another state if there is no step to take, since it would come back as it is."""
        if not math.isclose(final_time, self.time, rel_tol=1e-15):
            return
        rounding = 1e-5 if self.single or state.layout.dtype == np.float32 else 1e-11
        if not math.isclose(state.norm(), self.norm, rel_tol=rounding):
            raise ArgumentError(
                f"advance: steps of another state have taken `time` to {self.time:g} already, so "
                "this one would stay as it is; reset `time` to start a new run"
            )
