"""The C interface as cffi gives it, and the conversions that all classes share.

`lib` has every call and constant of <elstar.h>. Each call releases the interpreter's lock.
"""

from __future__ import annotations

import os
import signal
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import _elstar
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import BY_STATUS, ArgumentError

if TYPE_CHECKING:
    from typing_extensions import Self

ffi: Any = _elstar.ffi
lib: Any = _elstar.lib

Pointer: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
FilePath: TypeAlias = str | os.PathLike[str]

# ---- Calls ----


def check(status: int | None) -> None:
    """Raises the exception of a status, with the library's message."""
    if status:
        kind = BY_STATUS[ffi.typeof("elstar_status").elements[status]]
        raise kind(ffi.string(lib.elstar_error_message()).decode(errors="replace"))


class _Thread(threading.local):
    def __init__(self) -> None:
        self.stop = ffi.new("int *")
        self.running = False
        self.errors: list[BaseException] = []


_thread = _Thread()
_in_use: dict[int, Sequence[object]] = {}  # the arguments of all threads' running calls


def _objects_in(values: Sequence[object]) -> Iterator[Object]:
    for value in values:
        if isinstance(value, Object):
            yield value
        elif isinstance(value, Struct | List):
            yield from _objects_in(value._kept)


def run(function: Callable[..., int], *arguments: object) -> None:
    """Makes a call that Ctrl-C may stop, or that has callbacks, and checks its status.

    Give it objects, structs and lists in place of their handles, so that none is closed meanwhile.
    """
    used = list(arguments)
    try:
        _in_use[id(used)] = used
        _run(function, [a.handle if isinstance(a, Struct | List | Object) else a for a in used])
    finally:
        _in_use.pop(id(used), None)


def _run(function: Callable[..., int], arguments: Sequence[object]) -> None:
    if _thread.running:  # within a callback, whose caller does the rest
        check(function(*arguments))
        return
    on_main = threading.current_thread() is threading.main_thread()
    try:
        _thread.running, _thread.stop[0] = True, 0
        lib.elstar_interrupt_when(_thread.stop)
        if on_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            lib.sigint_watch(_thread.stop)
        status = function(*arguments)
    finally:
        errors, _thread.errors, _thread.running = _thread.errors, [], False
        lib.elstar_interrupt_when(ffi.NULL)
        if on_main:
            lib.sigint_unwatch()
    if errors:
        raise errors.pop()
    check(status)


def callback(ctype: Any, function: Callable[..., object]) -> Pointer:
    """A C function for calls by run(), which ends early and raises what the function raises."""
    returns = ctype.result.kind != "void"

    def guarded(*arguments: object) -> object:
        if _thread.errors:
            return lib.ELSTAR_ERROR_INTERRUPTED if returns else None
        function(*arguments[1:])  # The first is the caller's `data`.
        return lib.ELSTAR_OK if returns else None

    def note(kind: object, error: BaseException, traceback: Any) -> None:
        _thread.errors[:] = _thread.errors or [error.with_traceback(traceback)]
        _thread.stop[0] = 1

    failure = {"error": lib.ELSTAR_ERROR_INTERRUPTED} if returns else {}
    return ffi.callback(ctype, guarded, onerror=note, **failure)


def result(ctype: str, function: Callable[..., int], *arguments: object) -> Any:
    """What a call leaves in its last argument."""
    value = ffi.new(f"{ctype} *")
    check(function(*arguments, value))
    return value[0]


# ---- Values ----


@cache
def _enumerators(ctype: Any) -> dict[str, int]:
    """ELSTAR_METHOD_JACOBI is "jacobi": a first word that the type has, or all share, is cut."""
    words = {tuple(name.lower().split("_")[1:]): value for name, value in ctype.relements.items()}
    prefixes = {*ctype.cname.split("_"), "space", "point", "reduce"}
    return {"_".join(w[len(w) > 1 and w[0] in prefixes :]): value for w, value in words.items()}


def enum(ctype: Any, name: str) -> int:
    """The value of an enumerator, from its short name."""
    values = _enumerators(ffi.typeof(ctype) if isinstance(ctype, str) else ctype)
    if name not in values:
        raise ArgumentError(f"{name!r} is none of {', '.join(map(repr, sorted(values)))}")
    return values[name]


def text(value: object) -> Pointer:
    """A C string of a text, a path or a group's number. None gives NULL."""
    if value is None:
        return ffi.NULL
    encoded = os.fsencode(value if isinstance(value, str | bytes | os.PathLike) else str(value))
    if b"\0" in encoded:
        raise ArgumentError(f"{value!r} has a null character")
    return ffi.new("char[]", encoded)


def several(value: Any) -> list[Any]:
    """A list of one name or of many."""
    return [value] if value is None or isinstance(value, str | int | np.integer) else list(value)


def floats(values: ArrayLike) -> Floats:
    """The values as a contiguous array of doubles. Complex ones are refused."""
    if np.iscomplexobj(values):
        raise ArgumentError("the values are complex, and Elstar works in real numbers")
    return np.asarray(values, np.float64, order="C")


def pointer(array: NDArray[Any]) -> Pointer:
    """The address of a contiguous array, which it keeps alive."""
    ctype = {"float64": "double", "int32": "int"}.get(array.dtype.name, f"{array.dtype.name}_t")
    return ffi.from_buffer(f"{ctype}[]", array)


def _number_array(ctype: Any, values: ArrayLike) -> Pointer:
    if ctype.cname == "double":
        return pointer(floats(values))
    given = np.asarray(values)
    converted = np.asarray(given, f"i{ffi.sizeof(ctype)}", order="C")
    if not np.array_equal(given, converted):
        raise ArgumentError(f"the values are not all whole numbers of the type {ctype.cname}")
    return ffi.from_buffer(f"{ctype.cname}[]", converted)


def convert(ctype: Any, value: Any, kept: list[object]) -> Any:
    """A value for a member or an argument of this type. `kept` gets what it points to."""
    if isinstance(value, Struct | Object):
        converted = value.handle
    elif isinstance(value, ffi.CData):
        converted = value
    elif ctype.kind == "enum":
        return enum(ctype, value)
    elif ctype.kind == "array":
        if len(value) > ctype.length:
            raise ArgumentError(f"{value!r} has more than {ctype.length} values")
        return [convert(ctype.item, item, kept) for item in value]
    elif ctype.kind == "primitive":
        return bool(value) if ctype.cname == "_Bool" else value
    elif value is None:
        return ffi.NULL
    elif ctype.kind == "function":
        converted = callback(ctype, value)
    elif ctype.item.cname == "char":
        converted = text(value)
    elif ctype.item.kind == "primitive":
        converted = _number_array(ctype.item, value)
    elif ctype.item.kind == "struct":
        raise TypeError(f"{value!r} is no {ctype.item.cname.removeprefix('elstar_')}")
    else:
        items = [convert(ctype.item, item, kept) for item in value]
        converted = ffi.new(ffi.getctype(ctype.item, "[]"), items)
    kept += (value, converted)
    return converted


class List:
    """A C array of strings or handles, which holds what they point to."""

    def __init__(self, item: str, values: Sequence[object]) -> None:
        self._kept: list[object] = []
        self.count = len(values)
        self.handle = convert(ffi.typeof(f"{item} *"), values, self._kept)


class Struct:
    """A struct with its `size` set, which holds what its members point to. None is the default."""

    def __init__(self, name: str, /, **members: object) -> None:
        self._kept: list[object] = []
        self.handle = ffi.new(f"{name} *", {"size": ffi.sizeof(name)})
        fields = dict(ffi.typeof(name).fields)
        for key, value in members.items():
            if key not in fields:
                raise TypeError(f"there is no option {key!r}")
            try:
                if value is not None:
                    setattr(self.handle, key, convert(fields[key].type, value, self._kept))
            except (ArgumentError, OverflowError) as error:
                raise ArgumentError(f"{key}: {error}") from None
            except TypeError as error:
                raise TypeError(f"{key}: {error}") from None

    def read(self) -> dict[str, Any]:
        """The members that are numbers, names or texts, or arrays of them."""
        fields = ffi.typeof(self.handle).item.fields[1:]
        values = {key: _plain(field.type, getattr(self.handle, key)) for key, field in fields}
        return {key: value for key, value in values.items() if value is not NotImplemented}


def _plain(ctype: Any, value: Any) -> Any:
    if ctype.kind == "primitive":
        return value
    if ctype.kind == "enum":
        return next(name for name, number in _enumerators(ctype).items() if number == value)
    if ctype.kind == "array" and ctype.item.kind == "primitive":
        return tuple(value)
    if ctype.cname == "char *":
        return ffi.string(value).decode(errors="replace") if value else None
    return NotImplemented


def describe(name: str, function: Callable[..., int], *arguments: object) -> Struct:
    """The struct that a call fills in its last argument."""
    info = Struct(name)
    check(function(*arguments, info.handle))
    return info


# ---- Objects ----


def _destroy(destroy: Callable[[Pointer], Any], handle: Pointer, pid: int, *_: object) -> Any:
    # A forked process has none of StarPU's threads.
    return destroy(handle) if handle and os.getpid() == pid else None


class Object:
    """A counted C object. It is let go with its last reference, by close(), or at the exit."""

    _handle: Pointer
    _finalizer: weakref.finalize[..., Any]

    def _create(
        self,
        destroy: Callable[[Pointer], object],
        create: Callable[..., int],
        *arguments: object,
        kept: object = None,
    ) -> None:
        """`create` leaves the handle in its last argument. `kept` outlives it."""
        made = ffi.new(ffi.typeof(create).args[-1])
        try:
            run(create, *arguments, made)
        finally:  # The object may exist though a callback has failed.
            self._adopt(destroy, made[0], kept)

    def _adopt(
        self, destroy: Callable[[Pointer], object], handle: Pointer, kept: object = None
    ) -> None:
        self._handle = handle
        self._finalizer = weakref.finalize(self, _destroy, destroy, handle, os.getpid(), kept)

    @property
    def handle(self) -> Pointer:
        """The C object, for calls of `elstar.c.lib`."""
        if not self._finalizer.alive:
            raise ArgumentError(f"the {type(self).__name__} has been closed")
        return self._handle

    def _let_go(self) -> Any:
        if any(self is used for call in _in_use.copy().values() for used in _objects_in(call)):
            raise ArgumentError(
                f"the {type(self).__name__} cannot be closed while a call that uses it runs"
            )
        return self._finalizer()

    def close(self) -> None:
        """Lets go of the C object now, as a `with` block does at its end. No call may use it."""
        check(self._let_go())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *failure: object) -> None:
        status = self._let_go()
        if kind is None:
            check(status)

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be pickled, or copied in this way")


def handle_of(given: Object | None) -> Pointer:
    """An optional object's handle."""
    if not isinstance(given, Object | None):
        raise TypeError(f"it takes one of Elstar's objects, and not a {type(given).__name__}")
    return ffi.NULL if given is None else given.handle


def moving(function: Callable[[Floats], ArrayLike] | None, axes: int) -> Any:
    """Makes the `map` of C, which moves a point in place, of one that returns the new point."""

    def move(point: Pointer) -> None:
        assert function is not None
        place = np.frombuffer(ffi.buffer(point, 8 * axes))
        moved = floats(function(place.copy()))
        if moved.size != axes:
            raise ArgumentError(f"map: it returned {moved.size} coordinates, and not {axes}")
        place[:] = moved

    return None if function is None else move
