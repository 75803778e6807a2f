#!/usr/bin/env bash
# The tests of many devices, on two CPU memory nodes, between which StarPU really copies.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

unset HWLOC_COMPONENTS # with which hwloc ignores the next
unset ELSTAR_TEST_GPUS # these cases use none
export HWLOC_SYNTHETIC='pack:2 numa:1(memory=4GB) core:1 pu:1' STARPU_USE_NUMA=1
export STARPU_HOSTNAME=two-nodes STARPU_NCPU=2 STARPU_NCUDA=0
for program in traffic sending sequences record shares; do
    include_cases two-nodes "${builddir:?}/tests/runtime/$program" two-nodes
done
end_cases
