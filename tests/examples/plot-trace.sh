#!/usr/bin/env bash
# tools/plot-trace puts each task where its row and time say, and refuses what it cannot draw.
set -u
if ! command -v python3 >/dev/null; then
    echo '1..0 # SKIP python3 is not installed'
    exit
fi
readonly plot=${srcdir:?}/tools/plot-trace poisson=${builddir:?}/examples/elstar-poisson
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

cat >small.json <<'END'
{"traceEvents": [
  {"name": "thread_name", "ph": "M", "pid": 2, "tid": 4, "args": {"name": "<a> to b"}},
  {"name": "thread_name", "ph": "M", "pid": 1, "tid": 1, "args": {"name": "busy worker"}},
  {"name": "thread_name", "ph": "M", "pid": 1, "tid": 2, "args": {"name": "idle worker"}},
  {"name": "rim", "cat": "fused", "ph": "X", "pid": 1, "tid": 1, "ts": 0, "dur": 1000},
  {"name": "core", "cat": "fused", "ph": "X", "pid": 1, "tid": 1, "ts": 2000, "dur": 2000},
  {"name": "transfer", "cat": "transfer", "ph": "X", "pid": 2, "tid": 4, "ts": 3000, "dur": 0}]}
END
echo '{"cells": 8}' >other.json

report() {
    if "$1"; then echo "ok - $1"; else echo "not ok - $1"; fi
}

is_xml() {
    python3 -c 'import sys, xml.dom.minidom as dom; dom.parse(sys.argv[1])' "$1"
}

# Time spans x from 130 to 930. Bars begin at y = 14, and rows are 28 apart.
bars_lie_at_their_time_with_transfers_below_workers() {
    "$plot" small.json >all.svg && is_xml all.svg &&
        grep -q 'x="130.0" y="14.0" width="200.0"' all.svg &&
        grep -q 'x="530.0" y="14.0" width="400.0"' all.svg &&
        grep -q 'x="730.0" y="70.0" width="1.5"' all.svg
}

window_clips_bars_and_drops_those_outside() {
    "$plot" --start 1.5 --end 2.5 small.json >window.svg &&
        grep -q 'x="530.0" y="14.0" width="400.0"' window.svg && ! grep -q '>rim<' window.svg
}

idle_rows_can_be_hidden() {
    "$plot" small.json | grep -q 'idle worker' && "$plot" --hide-idle small.json >busy.svg &&
        grep -q 'busy worker' busy.svg && ! grep -q 'idle worker' busy.svg
}

trace_of_a_solve_is_drawn() {
    "$poisson" --box 16x16 --degree 2 --batches 2 --trace solve.json >/dev/null &&
        "$plot" solve.json >solve.svg && is_xml solve.svg && grep -q '>mirror gather<' solve.svg
}

empty_window_is_refused() {
    ! "$plot" --start 5 --end 6 small.json 2>errors && grep -q 'runs from 0 to 4 ms' errors
}

foreign_file_is_refused() {
    ! "$plot" other.json 2>errors && grep -q 'not written by --trace' errors
}

echo 1..6
report bars_lie_at_their_time_with_transfers_below_workers
report window_clips_bars_and_drops_those_outside
report idle_rows_can_be_hidden
report trace_of_a_solve_is_drawn
report empty_window_is_refused
report foreign_file_is_refused
