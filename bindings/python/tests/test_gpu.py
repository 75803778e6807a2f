"""Arrays of CuPy and PyTorch. Each case is skipped without its library or device."""

from typing import Any

import numpy as np
import pytest
from physics import harmonic_problem, mass, square

import elstar


@pytest.fixture
def gpu() -> elstar.Runtime:
    if elstar.default_runtime().describe()["cuda_workers"] == 0:
        pytest.skip("there is no GPU")
    return elstar.Runtime(devices="cuda0")


def on_gpu(library: str, array: np.ndarray) -> Any:
    module = pytest.importorskip(library)
    return module.asarray(array, **({"device": "cuda"} if library == "torch" else {}))


@pytest.mark.parametrize("library", ["cupy", "torch"])
@pytest.mark.parametrize("keep_numbering", [True, False])
def test_an_array_passes_an_operator_on_the_gpu(
    gpu: elstar.Runtime, library: str, keep_numbering: bool
) -> None:
    space = square(30, runtime=gpu, batch_count=1, keep_numbering=keep_numbering)
    op, x = mass(space), on_gpu(library, space.coordinates()[:, 0].copy())
    op @ x  # The first application takes the geometry to the device.
    before = gpu.statistics()["bytes_moved"]
    y = op @ (3 * x)
    assert gpu.statistics()["bytes_moved"] - before < space.length  # A vector has 8 times that.
    assert type(y) is type(x)
    assert y.__dlpack_device__() == x.__dlpack_device__()
    assert float(y.sum()) == pytest.approx(6)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_solve_takes_and_gives_arrays_on_the_gpu(gpu: elstar.Runtime, library: str) -> None:
    op, b, exact = harmonic_problem(square(runtime=gpu))
    x = elstar.Solver(op, tolerance=1e-12).solve(b.read(out=on_gpu(library, np.zeros(len(b)))))
    assert (exact - x).norm("max") < 1e-9


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_arrays_on_the_gpu_and_vectors_mix_in_arithmetic(gpu: elstar.Runtime, library: str) -> None:
    x = elstar.Layout(3, runtime=gpu).vector([1, 2, 4])
    array = same = on_gpu(library, np.full(3, 8.0))
    x += array
    assert x.read().tolist() == [9, 10, 12]
    same += x
    assert same is array
    assert array.tolist() == [17, 18, 20]
    assert (x - array).read().tolist() == [-8, -8, -8]
    difference = array - x
    assert type(difference) is (type(array) if library == "cupy" else elstar.Vector)
    assert x.layout.vector(difference).read().tolist() == [8, 8, 8]


def test_a_tensor_on_the_host_passes_an_operator() -> None:
    torch, space = pytest.importorskip("torch"), square()
    y = mass(space) @ torch.ones(space.length, dtype=torch.float64)
    assert isinstance(y, torch.Tensor)
    assert float(y.sum()) == pytest.approx(2)
