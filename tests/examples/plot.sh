#!/usr/bin/env bash
# tools/plot-bench puts each figure where its axes say, and refuses what it cannot draw.
set -u
if ! command -v python3 >/dev/null; then
    echo '1..0 # SKIP python3 is not installed'
    exit
fi
readonly plot=${srcdir:?}/tools/plot-bench
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

cat >two.json <<'END'
{"device": "a <GPU>", "cases": [
  {"problem": "bp3", "degree": 4, "geometry": "stored", "dofs": 1000,
   "apply_dofs_per_second": 3e9, "cg_dofs_per_second": null},
  {"problem": "bp3", "degree": 4, "geometry": "stored", "dofs": 100000,
   "apply_dofs_per_second": 6e9, "cg_dofs_per_second": null}]}
END
echo '{"cells": 8}' >other.json

report() {
    if "$1"; then echo "ok - $1"; else echo "not ok - $1"; fi
}

# The panel spans x from 60 to 320, and y from 240 up to 30.
curve_runs_from_half_height_to_the_corner() {
    "$plot" two.json >two.svg && grep -q 'points="60.0,135.0 320.0,30.0"' two.svg &&
        python3 -c 'import xml.dom.minidom as dom; dom.parse("two.svg")'
}

missing_figure_is_refused() {
    ! "$plot" --figure cg two.json 2>errors && grep -q 'no cg figures' errors
}

foreign_file_is_refused() {
    ! "$plot" other.json 2>errors && grep -q 'not the output of elstar-bench' errors
}

echo 1..3
report curve_runs_from_half_height_to_the_corner
report missing_figure_is_refused
report foreign_file_is_refused
