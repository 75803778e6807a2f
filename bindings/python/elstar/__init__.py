"""Matrix-free, high-order element operators on CPUs and GPUs."""

from . import c
from .dg import DG, Law
from .errors import (
    ArgumentError,
    BreakdownError,
    CompileError,
    ConvergenceError,
    DeviceError,
    Error,
    FileError,
    InterruptError,
    MeshError,
    OutOfMemoryError,
    QFunctionError,
)
from .form import Form, FormReport, SolveOptions, Where
from .maps import Map
from .mesh import GroupInfo, Mesh
from .nonlinear import NewtonReport, eigenpairs, newton
from .operator import Constants, Derived, Field, Operator, QFunction, integrate
from .plot import to_pyvista
from .probe import Probe
from .runtime import Runtime, Team, default_runtime
from .solvers import Krylov, Multigrid, MultigridOptions, Report, Solver
from .space import Region, Space
from .vector import Layout, Vector

__version__: str = c.ffi.string(c.lib.elstar_version()).decode()
__all__ = [
    "DG",
    "ArgumentError",
    "BreakdownError",
    "CompileError",
    "Constants",
    "ConvergenceError",
    "Derived",
    "DeviceError",
    "Error",
    "Field",
    "FileError",
    "Form",
    "FormReport",
    "GroupInfo",
    "InterruptError",
    "Krylov",
    "Law",
    "Layout",
    "Map",
    "Mesh",
    "MeshError",
    "Multigrid",
    "MultigridOptions",
    "NewtonReport",
    "Operator",
    "OutOfMemoryError",
    "Probe",
    "QFunction",
    "QFunctionError",
    "Region",
    "Report",
    "Runtime",
    "SolveOptions",
    "Solver",
    "Space",
    "Team",
    "Vector",
    "Where",
    "c",
    "default_runtime",
    "eigenpairs",
    "integrate",
    "newton",
    "to_pyvista",
]
