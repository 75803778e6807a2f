"""The manual's blocks of Python run, one after the other."""

import re
from pathlib import Path
from typing import Any

import pytest

MANUAL = Path(__file__).parents[3] / "docs/python.md"


def test_the_manuals_code_runs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    names: dict[str, Any] = {}
    for block in re.findall(r"^```python\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE):
        exec(block, names)  # noqa: S102
    assert (names["projection"] - names["u"]).norm("max") < 1e-9
    assert names["y"].sum() == pytest.approx(2)
    assert names["steady"].norm("max") == pytest.approx(1)
    x = names["heated"].space.coordinates()[:, 0]
    assert names["w"].read() == pytest.approx(x, abs=1e-6)
    assert names["dg"].time == 0.3
    assert (tmp_path / "burgers.vtu").exists()
