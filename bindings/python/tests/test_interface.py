"""The package agrees with the C headers, also in lines that no other test runs."""

import ast
import dataclasses
import importlib.metadata
import re
import typing
from pathlib import Path

import pytest

import elstar
from elstar import c, errors


def drift(source: str) -> list[str]:
    """The calls, constants, structs and members that the code uses and the headers lack."""
    faults = []
    for node in ast.walk(ast.parse(source)):
        called = node.func if isinstance(node, ast.Call) else node
        if isinstance(called, ast.Attribute) and ast.unparse(called.value) == "lib":
            if not hasattr(c.lib, called.attr):
                faults += [called.attr] if called.attr != "elstar_team_create_fortran" else []
            elif called is not node and not any(isinstance(a, ast.Starred) for a in node.args):
                wanted = len(c.ffi.typeof(getattr(c.lib, called.attr)).args)
                faults += [f"{called.attr} takes {wanted}"] * (len(node.args) != wanted)
        elif called is not node and (
            named := re.match(r"(?:Struct|describe)\('(\w+)'", ast.unparse(node))
        ):
            members = [*dict(c.ffi.typeof(named[1]).fields), None]
            faults += [word.arg for word in node.keywords if word.arg not in members]
    return faults


def test_the_package_uses_only_what_the_headers_declare() -> None:
    paths = list(Path(elstar.__file__).parent.rglob("*.py"))
    assert len(paths) > 10
    assert [fault for path in paths for fault in drift(path.read_text())] == []


def test_drift_is_noticed() -> None:
    code = "lib.elstar_gone; lib.elstar_vector_fill(1); Struct('elstar_clock', hours=1)"
    assert drift(code) == ["elstar_gone", "elstar_vector_fill takes 2", "hours"]


def test_each_status_has_an_exception() -> None:
    assert {"ELSTAR_OK", *errors.BY_STATUS} == set(c.ffi.typeof("elstar_status").relements)


@pytest.mark.parametrize(
    ("ours", "struct"),
    [
        (elstar.MultigridOptions, "elstar_hierarchy_options"),
        (elstar.Report, "elstar_cg_result"),
        (elstar.SolveOptions, "elstar_solve_options"),
        (elstar.FormReport, "elstar_solve_result"),
    ],
)
def test_a_class_has_the_members_of_its_struct(ours: type, struct: str) -> None:
    members = {k: f.type for k, f in c.ffi.typeof(struct).fields if k not in ("size", "data")}
    hints = typing.get_type_hints(ours)
    assert set(hints) == set(members)
    for key, hint in hints.items():
        if members[key].kind == "enum" and not dataclasses.is_dataclass(ours):
            values = {c.enum(members[key], name) for name in typing.get_args(hint)}
            assert values == set(members[key].elements)


def test_the_version_is_the_librarys() -> None:
    assert elstar.__version__ == importlib.metadata.version("elstar")


def test_wrong_options_are_named() -> None:
    mesh = elstar.Mesh.box([1, 1])
    with pytest.raises(elstar.ArgumentError, match="precision: 'half' is none of 'double'"):
        elstar.Space(mesh, 1, precision="half")
    with pytest.raises(TypeError, match="degree"):
        elstar.Space(mesh, 1.5)
    with pytest.raises(elstar.ArgumentError, match="degree"):
        elstar.Space(mesh, 2**40)
    with pytest.raises(TypeError, match="like"):
        elstar.Space(mesh, 1, like=mesh, runtime=elstar.default_runtime())
    with pytest.raises(elstar.ArgumentError, match="null"):
        elstar.Space(mesh, 1).constrain("xmin\0rest")
