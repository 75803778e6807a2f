"""Teams of MPI ranks, and the runtime with its devices."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from numpy.typing import ArrayLike

from .c import (
    FilePath,
    Floats,
    Object,
    Struct,
    check,
    describe,
    enum,
    floats,
    lib,
    pointer,
    text,
)
from .errors import ArgumentError

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Team(Object):
    """The ranks that share a problem: those of an mpi4py communicator, or else all of the job.

    All ranks make the same calls in the same order. Arrays and lengths are each rank's own.
    """

    def __init__(self, communicator: Intracomm | None = None) -> None:
        if communicator is None:
            self._create(lib.elstar_team_destroy, lib.elstar_team_create)
        elif hasattr(lib, "elstar_team_create_fortran"):
            number = communicator.py2f()  # An integer in every MPI, which an MPI_Comm is not.
            self._create(lib.elstar_team_destroy, lib.elstar_team_create_fortran, number)
        else:
            raise ArgumentError("team: this build of Elstar has no MPI")
        info = describe("elstar_team_info", lib.elstar_team_describe, self.handle)
        self.rank: int = info.handle.rank
        self.rank_count: int = info.handle.rank_count
        self._runtime: weakref.ref[Runtime] | None = None

    def reduce(self, values: ArrayLike, reduction: Literal["sum", "min", "max"] = "sum") -> Floats:
        """Each value's sum, least or greatest over all ranks."""
        own = floats(values).copy()
        operation = enum("elstar_reduction", reduction)
        check(lib.elstar_team_reduce(self.handle, operation, own.size, pointer(own)))
        return own

    def abort(self, message: str, status: int = 1) -> NoReturn:
        """Ends all ranks. Call it after a failure of one rank, for which the others would wait."""
        sys.stdout.flush()
        lib.elstar_team_abort(self.handle, status, text(message))
        raise AssertionError


class Runtime(Object):
    """StarPU and its devices. Objects that are given no runtime share a default one.

    `devices` names those that get work, as in "cuda0" or "cuda=3,cpu=1". With `reproducible`,
    every run gives the same bits.
    """

    def __init__(
        self,
        *,
        devices: str | None = None,
        graph: Literal["fused", "staged"] = "fused",
        placement: Literal["home", "free"] = "home",
        reproducible: bool = False,
        team: Team | None = None,
    ) -> None:
        options = Struct(
            "elstar_runtime_options",
            devices=devices,
            graph=graph,
            placement=placement,
            reproducible=reproducible,
            team=team,
        )
        self._create(lib.elstar_runtime_destroy, lib.elstar_runtime_create, options)
        self.team = team

    def wait(self) -> None:
        """Waits for all tasks, for timing."""
        check(lib.elstar_runtime_wait(self.handle))

    def describe(self) -> dict[str, Any]:
        """The members of elstar_runtime_info: versions, workers, the compiler and the cache."""
        return describe("elstar_runtime_info", lib.elstar_runtime_describe, self.handle).read()

    def devices(self) -> list[dict[str, Any]]:
        """The members of elstar_device_info, for each device."""
        return [
            describe(
                "elstar_device_info", lib.elstar_runtime_describe_device, self.handle, d
            ).read()
            for d in range(self.describe()["device_count"])
        ]

    def statistics(self) -> dict[str, int]:
        """The counts of tasks, conversions, moved bytes and compilations so far."""
        return describe("elstar_statistics", lib.elstar_runtime_statistics, self.handle).read()

    @contextmanager
    def record(self, timeline: FilePath | None, graph: FilePath | None = None) -> Iterator[None]:
        """Writes the tasks of a `with` block, as JSON for Perfetto and as DOT for Graphviz."""
        check(lib.elstar_runtime_record(self.handle))
        try:
            yield
        finally:
            check(lib.elstar_runtime_write_record(self.handle, text(timeline), text(graph)))


_lock = threading.Lock()
_default: Runtime | None = None


def default_runtime(team: Team | None = None) -> Runtime:
    """The runtime of objects that are given none. A team's lives as long as those objects."""
    global _default
    with _lock:
        if team is None or team.rank_count == 1:
            if _default is None or not _default._finalizer.alive:
                _default = Runtime()
            return _default
        runtime = team._runtime() if team._runtime else None
        if runtime is None or not runtime._finalizer.alive:
            runtime = Runtime(team=team)
            team._runtime = weakref.ref(runtime)
        return runtime
