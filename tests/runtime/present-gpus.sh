#!/usr/bin/env bash
# Runs a command on one card that is presented as several.
# usage: ELSTAR_TEST_GPUS=COUNT [builddir=DIR] tests/runtime/present-gpus.sh COMMAND...
set -euo pipefail

library=$(cd "${builddir:-.}" && pwd)/tests/runtime/.libs/several_gpus.so
if [ ! -f "$library" ]; then
    echo "present-gpus: $library is missing; run make check in a build with CUDA" >&2
    exit 99
fi
# Each count has bus measurements of its own. StarPU would crash if hwloc knew only the first GPU.
export LD_PRELOAD=$library STARPU_HOSTNAME=${ELSTAR_TEST_GPUS:?}-gpus HWLOC_COMPONENTS=-cuda,-nvml
exec "$@"
