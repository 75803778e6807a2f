#!/usr/bin/env bash
# The tests of many devices, on one card that is presented as several, each with its own context.
# usage: several-gpus.sh [COUNT...], by default 2 and 4
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

[ $# -gt 0 ] || set -- 2 4

export ELSTAR_TEST_EXCLUDE="/cpu\$${ELSTAR_TEST_EXCLUDE:+|$ELSTAR_TEST_EXCLUDE}"
for count in "$@"; do
    for program in runtime/wrong_device runtime/traffic runtime/sending runtime/record \
        runtime/sequences solver/multigrid solver/hierarchy dg/placement operator/schedulers; do
        include_cases "$count-gpus" env ELSTAR_TEST_GPUS="$count" \
            "$srcdir/tests/runtime/present-gpus.sh" "${builddir:?}/tests/$program"
    done
done
end_cases
