#!/usr/bin/env bash
# Runs the embedding examples, each of which checks its result against mathematics.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

readonly examples=${builddir:?}/examples/embedding

on_gpu() {
    if [ ! -e "$examples/device_arrays" ]; then
        echo 'this build has no CUDA'
        return 77
    fi
    "$examples/device_arrays"
}

# Without saved measurements StarPU takes them, and resets the GPU afterwards. Version 1.4 also
# looks for them outside STARPU_PERF_MODEL_DIR, so the machine gets a new name as well.
as_first_run() {
    local models status=0
    models=$(mktemp -d) || return
    STARPU_PERF_MODEL_DIR=$models STARPU_HOSTNAME=first-run "$@" || status=$?
    if [ "$status" -eq 0 ] && [ ! -e "$models/bus/first-run.config" ]; then
        echo "StarPU measured nothing in $models"
        status=1
    fi
    rm -rf "$models"
    return "$status"
}

succeeds own_starpu "$examples/own_starpu"
succeeds host_arrays "$examples/host_arrays"
succeeds host_arrays/first_run as_first_run "$examples/host_arrays"
succeeds own_solver "$examples/own_solver"
succeeds threads "$examples/threads"
succeeds device_arrays on_gpu
succeeds device_arrays/first_run as_first_run on_gpu
end_cases
