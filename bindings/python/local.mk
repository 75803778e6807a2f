# pip builds the Python package, from pyproject.toml.
EXTRA_DIST += pyproject.toml bindings/python
