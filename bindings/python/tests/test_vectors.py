"""Vectors, and their exchange with arrays."""

import copy
import ctypes
import gc
import weakref

import numpy as np
import pytest
from physics import mass, square

import elstar
from elstar import dlpack


def test_arithmetic_agrees_with_numpy() -> None:
    space = square(batch_count=3)
    a, b = np.random.default_rng(1).random((2, space.length))
    x, y = space.vector(a), space.vector(b)
    assert np.asarray(np.float64(2) * x - y / 4 + 1) == pytest.approx(2 * a - b / 4 + 1)
    assert (1 - x * y).read() == pytest.approx(1 - a * b)
    assert (a + -y).read() == pytest.approx(a - b)
    assert [x @ y, x.sum(), x.norm(), x.norm(1), x.norm("max")] == pytest.approx(
        [a @ b, a.sum(), np.linalg.norm(a), a.sum(), a.max()]
    )
    assert np.array_equal(x.read(), a)


def test_components_are_the_last_axis() -> None:
    space = square(vector=True)
    u = space.interpolate(lambda x, y: (y, 7))
    assert np.array_equal(u.read()[:, 0], space.coordinates()[:, 1])
    assert np.array_equal(space.vector([3, 7]).read()[:, 1], u.read()[:, 1])
    with pytest.raises(elstar.ArgumentError, match=r"shape \(2, 49\)"):
        space.vector(u.read().T)
    with pytest.raises(elstar.ArgumentError, match="3 of 2 components"):
        space.interpolate(lambda x, y: (x, y, 0))
    with pytest.raises(elstar.ArgumentError, match="complex"):
        space.vector([1j, 0])


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_borrowed_array_gets_the_result(precision: str) -> None:
    space = square(batch_count=2, precision=precision)
    array = np.arange(space.length, dtype=space.dtype)
    with space.borrow(array) as vector:
        vector *= 3
    assert np.array_equal(array, 3 * np.arange(space.length))
    with pytest.raises(elstar.ArgumentError, match="closed"):
        vector.norm()
    assert space.vector(2).read(out=array) is array
    assert (array == 2).all()


def test_with_its_own_numbering_an_array_is_used_in_place() -> None:
    space = square(batch_count=1, keep_numbering=True)
    op, x, y = mass(space), np.ones(space.length), np.zeros(space.length)
    before = space.runtime.statistics()["conversions"]
    with space.borrow(x) as given, space.borrow(y) as wanted:
        op.apply(given, wanted)
    assert y.sum() == pytest.approx(2)
    assert space.runtime.statistics()["conversions"] == before


def test_an_array_lives_until_it_is_given_back() -> None:
    array = np.ones(10)
    alive, vector = weakref.ref(array), elstar.Layout(10).borrow(array)
    del array
    gc.collect()
    assert alive() is not None
    assert vector.sum() == 10
    vector.close()
    assert alive() is None


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(11), "11 values"),
        (np.zeros(10, np.float32), "float32"),
        (np.zeros(10, np.int64), "neither float64 nor float32"),
        (np.zeros(20)[::2], "contiguous"),
        (np.zeros((5, 2)).T, "contiguous"),
        (np.frombuffer(bytes(80)), "read-?only"),
        (np.frombuffer(bytearray(81), offset=1), "aligned"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(array: np.ndarray, cause: str) -> None:
    with pytest.raises(elstar.ArgumentError, match=cause):
        elstar.Layout(10).borrow(array)


class OldProducer:
    """Speaks DLPack as before version 1, and may claim to be a GPU's array."""

    def __init__(self, array: np.ndarray, device: int) -> None:
        self.array, self.device, self.streams = array, device, []

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device, 0

    def __dlpack__(self, stream: int | None = None) -> object:
        self.streams.append(stream)
        capsule = self.array.__dlpack__()
        tensor = dlpack._contents_of(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + 8).value = self.device
        return capsule


def test_an_old_producer_and_a_slice_are_borrowed() -> None:
    array = np.zeros(14)
    with elstar.Layout(10).borrow(OldProducer(array[3:13], 1)) as vector:
        vector.write(5)
    assert array.tolist() == [0] * 3 + [5] * 10 + [0]


def test_a_gpus_array_is_ordered_before_the_default_stream_and_goes_to_cuda() -> None:
    producer = OldProducer(np.zeros(10), 2)
    with pytest.raises(elstar.Error, match=r"CUDA|GPU|device"):  # It is not really on one.
        elstar.Layout(10).vector(producer)
    assert producer.streams == [1]
    with pytest.raises(elstar.ArgumentError, match="neither on the host"):
        elstar.Layout(10).borrow(OldProducer(np.zeros(10), 10))


def test_a_handle_is_never_duplicated() -> None:
    with pytest.raises(TypeError, match="cannot be pickled"):
        copy.copy(elstar.Layout(1).vector())


def line(cells: int = 2, degree: int = 3, upper: float = 1, **options: object) -> elstar.Space:
    return elstar.Space(elstar.Mesh.box(cells, upper=upper), degree, **options)


def test_vectors_of_different_spaces_of_one_length_are_refused() -> None:
    space = line()
    pairs = [
        (space, line(3, 2), "degree"),
        (space, line(upper=2), "mesh"),
        (space, elstar.Space(space.mesh, 3, node_rule="uniform"), "nodes"),
        (line(3, 1), line(1, 1, components=2), "components"),
        (line(3, 1), line(2, 1, discontinuous=True), "mesh"),
    ]
    for ours, theirs, cause in pairs:
        assert ours.length == theirs.length
        x, y = ours.vector(), theirs.vector()
        for call in x.__add__, x.__isub__, x.__mul__, x.dot, x.write, x.read, ours.vector:
            with pytest.raises(elstar.ArgumentError, match=f"differ in {cause}"):
                call(y)


def test_jumps_at_different_places_are_refused() -> None:
    groups = {"left": [0], "right": [2]}
    mesh = elstar.Mesh([[0], [1], [2], [3]], {"line": [(0, 1), (1, 2), (2, 3)]}, groups=groups)
    x, y = (elstar.Space(mesh, 1, separate=[name]).vector() for name in groups)
    with pytest.raises(elstar.ArgumentError, match="differ in continuity"):
        x + y


def test_equal_spaces_and_plain_layouts_mix() -> None:
    space = line()
    again, single = elstar.Space(space.mesh, 3, batch_count=2), line(precision="single")
    for other in again, single, line(keep_numbering=True), elstar.Layout(space.length):
        assert (space.vector(1) + other.vector(2)).sum() == 3 * space.length
        assert other.vector(2) @ space.vector(1) == 2 * space.length


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_an_array_is_changed_in_place_by_a_vector(library: str) -> None:
    arrays, x = pytest.importorskip(library), elstar.Layout(3).vector([1, 2, 4])
    array = same = arrays.full((3,), 8.0)  # PyTorch's has single precision
    same += x
    same *= x
    same -= x
    same /= x
    assert same is array
    assert array.tolist() == [8, 9, 11]
    assert (arrays.asarray(array, dtype=arrays.float64) - x).read().tolist() == [7, 7, 7]


def test_a_ufunc_reads_a_vector_but_cannot_write_one() -> None:
    x = elstar.Layout(3).vector([1, 2, 4])
    assert np.sqrt(x)[2] == 2
    with pytest.raises(TypeError):
        np.sqrt(np.full(3, 8.0), out=x)


def test_a_divisors_precision_does_not_matter() -> None:
    x = elstar.Layout(2).vector(1)
    for divisor in np.float32(3), np.float16(3), np.array(3, "f4"), np.array([3, 3], "f4"):
        assert (x / divisor).read().tolist() == [1 / 3] * 2
