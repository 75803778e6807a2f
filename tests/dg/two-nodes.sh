#!/usr/bin/env bash
# The placement tests on two CPU memory nodes, between which StarPU really copies.
unset HWLOC_COMPONENTS # with which hwloc ignores the next
export HWLOC_SYNTHETIC='pack:2 numa:1(memory=4GB) core:1 pu:1' STARPU_USE_NUMA=1
export STARPU_HOSTNAME=two-nodes STARPU_NCPU=2 STARPU_NCUDA=0
exec "${builddir:?}/tests/dg/placement" two-nodes
