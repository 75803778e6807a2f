#!/usr/bin/env bash
# Which GPUs processes open, and what MPI is given, on the node that mock_cuda.c plays.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
readonly mock=${builddir:?}/tests/runtime/.libs/mock_cuda.so
readonly info=$builddir/examples/elstar-info
readonly solve=("$builddir/examples/elstar-poisson" --box 8x8 --degree 2 --devices cpu)
export ELSTAR_TEST_GPU_LOG=$work/log STARPU_NCPU=1 HWLOC_COMPONENTS=-cuda,-nvml
unset LD_PRELOAD STARPU_HOSTNAME STARPU_LIMIT_CUDA_MEM STARPU_NCUDA

# The first start on a machine, so that StarPU wants to measure the buses.
afresh() {
    rm -f "$work/log"
    STARPU_HOME=$(mktemp -d "$work/home.XXXXXX")
    export STARPU_HOME
}

# alone CARDS COMMAND...
alone() {
    LD_PRELOAD=$mock CUDA_VISIBLE_DEVICES=$1 "${@:2}"
}

# on_ranks 'CARDS CARDS...' COMMAND...: a rank for each list of cards.
on_ranks() {
    local cards line=()
    if [ -z "${MPIEXEC:-}" ]; then
        echo 'this build has no MPI'
        exit 77
    fi
    for cards in $1; do
        line+=(: -n 1 env LD_PRELOAD="$mock" CUDA_VISIBLE_DEVICES="$cards" "${@:2}")
    done
    $MPIEXEC "${line[@]:1}"
}

# opened 'CARD...': exactly these contexts were opened, by all processes together.
opened() {
    local found
    found=$(sort -n "$work/log" | xargs)
    echo "contexts were opened on: $found"
    [ "$found" = "$1" ]
}

ranks_open() {
    afresh
    on_ranks "$1" "${solve[@]}" --json && opened "$2"
}

named_gpu_alone_is_opened() {
    afresh
    STARPU_WORKERS_CUDAID=2 alone 0,1,2 "${solve[@]}" --json && opened 2
}

old_card_is_left_out() {
    afresh
    alone 35,1 "$info" --json >"$work/output" 2>&1 && opened 1 &&
        grep 'GPU 0 is left out: the Mock 35 has compute capability 3.5' "$work/output"
}

# Of a card's 1024 MiB, 600 are free.
memory_of_others_is_not_counted_on() {
    alone 0 "$info" --json | grep -o "\"memory_bytes\": $((540 << 20))," &&
        on_ranks '0 0' "$info" --json | grep -o "\"memory_bytes\": $((270 << 20)),"
}

messages_arrive() {
    afresh
    on_ranks '0,1 0,1' env "${@:2}" "$builddir/tests/ranks/device_messages" "$1" && opened '0 1'
}

succeeds each_rank_opens_only_its_own_gpu ranks_open '0,1,2 0,1,2 0,1,2' '0 1 2'
succeeds rotated_lists_are_dealt_out ranks_open '0,1,2,3 2,3,0,1' '0 1 2 3'
succeeds named_gpu_alone_is_opened named_gpu_alone_is_opened
succeeds old_card_is_left_out old_card_is_left_out
[ -z "${MPIEXEC:-}" ] || succeeds memory_of_others_is_not_counted_on memory_of_others_is_not_counted_on
succeeds mpi_is_given_no_device_memory messages_arrive gpu
succeeds an_early_message_reaches_a_gpu_with_gpudirect messages_arrive host STARPU_MPI_GPUDIRECT=1
end_cases
