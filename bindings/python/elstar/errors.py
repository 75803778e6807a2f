"""The exceptions, one for each status of the C library."""


class Error(Exception):
    """The base of all of Elstar's exceptions."""


class ArgumentError(Error, ValueError):
    """A wrong argument, or objects that do not fit together."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory is too small."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class MeshError(Error, ValueError):
    """A mesh is damaged, folded or of a kind that is not supported."""


class CompileError(Error):
    """A kernel could not be compiled or loaded."""


class DeviceError(Error, RuntimeError):
    """StarPU or CUDA refused."""


class QFunctionError(Error):
    """A qfunction returned a value other than 0."""


class ConvergenceError(Error):
    """A solver cannot reach its tolerance."""


class BreakdownError(Error):
    """A NaN, an unphysical state, or an indefinite operator."""


class InterruptError(Error):
    """Another rank was interrupted, or one of its callbacks failed."""


BY_STATUS: dict[str, type[Error]] = {
    "ELSTAR_ERROR_ARGUMENT": ArgumentError,
    "ELSTAR_ERROR_MEMORY": OutOfMemoryError,
    "ELSTAR_ERROR_FILE": FileError,
    "ELSTAR_ERROR_MESH": MeshError,
    "ELSTAR_ERROR_COMPILE": CompileError,
    "ELSTAR_ERROR_RUNTIME": DeviceError,
    "ELSTAR_ERROR_QFUNCTION": QFunctionError,
    "ELSTAR_ERROR_CONVERGENCE": ConvergenceError,
    "ELSTAR_ERROR_BREAKDOWN": BreakdownError,
    "ELSTAR_ERROR_INTERRUPTED": InterruptError,
}
