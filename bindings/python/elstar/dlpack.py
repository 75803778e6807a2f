"""Finds the memory of another library's array, by the DLPack protocol."""

from __future__ import annotations

import ctypes
import math
import sys
from typing import Any, NamedTuple, Protocol

import numpy as np

from .errors import ArgumentError

HOST_DEVICES = (1, 3)  # ordinary and pinned memory
CUDA_DEVICES = (2, 13)  # device and managed memory
FLOAT = 2
READ_ONLY, COPIED = 1, 2
LEGACY_DEFAULT_STREAM = 1


class Array(Protocol):
    """An array of NumPy, CuPy, PyTorch, or any other library that speaks DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_contents_of = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Memory(NamedTuple):
    """Contiguous floats, which stay in place as long as `capsule` lives."""

    address: int
    length: int
    dtype: np.dtype[Any]
    on_gpu: bool
    writable: bool
    capsule: object


def is_on_gpu(array: object) -> bool:
    """Says whether it is an array in the memory of a CUDA device."""
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in CUDA_DEVICES


def _export(array: Any) -> object:
    """The producer orders its own work before that of the default stream, which Elstar awaits."""
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"a {type(array).__name__} is no array that supports DLPack")
    if array.__dlpack_device__()[0] not in HOST_DEVICES + CUDA_DEVICES:
        raise ArgumentError("the array is neither on the host nor on a CUDA device")
    stream = {"stream": LEGACY_DEFAULT_STREAM} if is_on_gpu(array) else {}
    try:
        return array.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:  # as the protocol says, for producers from before version 1
        return array.__dlpack__(**stream)


def _is_contiguous(tensor: _Tensor, shape: list[int]) -> bool:
    if not tensor.strides or 0 in shape:
        return True
    return all(
        n == 1 or tensor.strides[d] == math.prod(shape[d + 1 :]) for d, n in enumerate(shape)
    )


def memory_of(array: Array) -> Memory:
    """The capsule is left unconsumed, so its destructor releases the array."""
    try:
        capsule = _export(array)
    except BufferError as error:
        raise ArgumentError(f"the array cannot be lent: {error}") from None
    name = _name_of(capsule)
    if name == b"dltensor_versioned":
        managed = _Versioned.from_address(_contents_of(capsule, name))
        if managed.version[0] != 1:
            raise ArgumentError(f"the array has version {managed.version[0]} of DLPack, and not 1")
        tensor, flags = managed.tensor, managed.flags
    else:
        tensor, flags = _Tensor.from_address(_contents_of(capsule, b"dltensor")), 0
    shape = [tensor.shape[d] for d in range(tensor.ndim)]
    if tensor.code != FLOAT or tensor.bits not in (32, 64) or tensor.lanes != 1:
        raise ArgumentError("the array's type is neither float64 nor float32")
    if not _is_contiguous(tensor, shape):
        raise ArgumentError("the array is not contiguous in C order")
    address, dtype = tensor.data + tensor.byte_offset, np.dtype(f"float{tensor.bits}")
    if address % dtype.itemsize:
        raise ArgumentError("the array is not aligned")
    on_gpu, writable = tensor.device_type in CUDA_DEVICES, not flags & (READ_ONLY | COPIED)
    return Memory(address, math.prod(shape), dtype, on_gpu, writable, capsule)


def zeros_like(array: Any, length: int, dtype: np.dtype[Any]) -> Any:
    """A new array of the same library, on the same device."""
    if hasattr(array, "__array_namespace__") and not hasattr(array.device, "__enter__"):
        library = array.__array_namespace__()
        return library.zeros(length, dtype=getattr(library, dtype.name), device=array.device)
    if hasattr(array, "new_zeros"):
        return array.new_zeros(length, dtype=getattr(sys.modules["torch"], dtype.name))
    with array.device:  # CuPy allocates on the current one.
        return sys.modules["cupy"].zeros(length, dtype)
