"""The interpreter's lock, Ctrl-C, and exceptions in callbacks."""

import os
import signal
import threading
from collections.abc import Callable

import numpy as np
import pytest
from physics import harmonic_problem, square
from test_dg import advection

import elstar

ENDLESS = {"tolerance": -1, "max_iterations": 2**62}


def interrupt_at_work(call: Callable[[], object]) -> None:
    """Another thread sees the call submit tasks, which it can only if the lock is free."""
    runtime, ended = elstar.default_runtime(), threading.Event()
    before = runtime.statistics()["starpu_tasks"]

    def press() -> None:
        while not ended.wait(0.01):
            if runtime.statistics()["starpu_tasks"] > before + 200:
                os.kill(os.getpid(), signal.SIGINT)
                return

    thread = threading.Thread(target=press)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell may ignore it.
    thread.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        ended.set()
        thread.join()
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_stops_an_endless_solve_and_the_next_one_works() -> None:
    op, b, exact = harmonic_problem(square(150))
    interrupt_at_work(lambda: elstar.Krylov(op, "gmres", restart=2, **ENDLESS).solve(b))
    assert (elstar.Solver(op).solve(b) - exact).norm("max") < 1e-5


def test_after_ctrl_c_a_state_belongs_to_the_clock() -> None:
    dg, u, exact = advection()
    interrupt_at_work(lambda: dg.advance(u, 1e9))
    assert dg.steps > 0
    assert (u - exact(dg.time)).norm("max") < 1e-2 * min(dg.time, 1)


@pytest.mark.parametrize("method", ["cg", "minres", "gmres"])
def test_an_exception_in_a_monitor_ends_the_solve(method: str) -> None:
    op, b, _ = harmonic_problem(square(20))
    solver = elstar.Krylov(op, method, monitor=lambda i, _: 1 / max(3 - i, 0), **ENDLESS)
    with pytest.raises(ZeroDivisionError):
        solver.solve(b)
    assert 3 <= solver.report.iterations < 10


def test_exceptions_come_out_of_maps() -> None:
    op, b, _ = harmonic_problem(square())
    with pytest.raises(KeyError, match="mine"):
        elstar.Krylov(elstar.Map(op.source, lambda x, y: {}["mine"])).solve(b)
    with pytest.raises(KeyError, match="mine"):
        elstar.Mesh.box([2, 2], map=lambda point: {}["mine"])


def test_a_callback_cannot_close_what_its_call_uses() -> None:
    op, b, exact = harmonic_problem(square())
    x, own, closing = op.source.vector(), elstar.Map(op.source, op.apply), []
    solver = elstar.Solver(op, method="jacobi", monitor=lambda *_: closing[-1].close())
    krylov = elstar.Krylov(own, monitor=lambda *_: closing[-1].close())
    for method, used in (solver, b), (solver, x), (solver, solver), (krylov, x), (krylov, own):
        closing.append(used)
        with pytest.raises(elstar.ArgumentError, match="cannot be closed while"):
            method.solve(b, x)
    with pytest.raises(elstar.ArgumentError, match="cannot be closed while"):
        elstar.newton(lambda u: u.close(), lambda *_: 0, x)
    closing.append(op)  # The solver has its own count of it.
    assert np.asarray(solver.solve(b, x)) == pytest.approx(exact.read(), abs=1e-6)
    x.close()
