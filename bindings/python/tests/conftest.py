"""What the tests share. They run on the installed package."""

import os
from pathlib import Path

import pytest

os.environ.setdefault("STARPU_SILENT", "1")
os.environ.setdefault("ELSTAR_CFLAGS", "-O1")


@pytest.fixture
def meshes() -> Path:
    return Path(__file__).parent / "meshes"
