#!/usr/bin/env bash
# The scheduler tests on two CPU memory nodes, between which StarPU really copies.
exec "${builddir:?}/tests/operator/schedulers" two-nodes
