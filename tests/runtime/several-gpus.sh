#!/usr/bin/env bash
# The tests of many devices, on one card that is presented as several.
# usage: several-gpus.sh [COUNT...], by default 2 and 4
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

readonly library=${builddir:?}/tests/runtime/.libs/several_gpus.so
[ $# -gt 0 ] || set -- 2 4

# Each count has bus measurements of its own. StarPU would crash if hwloc knew only the first GPU.
export STARPU_LIMIT_CUDA_MEM=${STARPU_LIMIT_CUDA_MEM:-1024} HWLOC_COMPONENTS=-cuda,-nvml
export ELSTAR_TEST_EXCLUDE="/cpu\$${ELSTAR_TEST_EXCLUDE:+|$ELSTAR_TEST_EXCLUDE}"
for count in "$@"; do
    for program in runtime/traffic runtime/sending runtime/record operator/schedulers; do
        include_cases "$count-gpus" env LD_PRELOAD="$library" ELSTAR_TEST_GPUS="$count" \
            STARPU_HOSTNAME="$count-gpus" "$builddir/tests/$program"
    done
done
end_cases
