#!/usr/bin/env bash
# Runs the tutorial's programs and the PETSc examples. Each checks its result against mathematics.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

readonly examples=${builddir:?}/examples
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

with_petsc() {
    if [ -z "${MANUAL_HAS_PETSC:-}" ]; then
        echo 'this build has no PETSc'
        return 77
    fi
    # MPI keeps some memory to the end.
    ASAN_OPTIONS=detect_leaks=0 "$@"
}

with_petsc_on_two_ranks() {
    if [ -z "${MPIEXEC:-}" ]; then
        echo 'this build has no MPI, or MPIEXEC is not set'
        return 77
    fi
    local launcher
    read -ra launcher <<<"$MPIEXEC"
    with_petsc "${launcher[@]}" -n 2 "$@"
}

# u + u³/3 is harmonic, and has half of its range on the plane of symmetry. The program leaves its
# objects to the end of the process.
heat_is_right() {
    ASAN_OPTIONS=detect_leaks=0 "$examples/forms/heat" "$srcdir/meshes/elbow.msh" |
        awk '{ u = $NF; miss = u + u^3 / 3 - 2 / 3 } END { exit !(u > 0 && miss^2 < 1e-8) }' &&
        [ -s heat.vtu ]
}

succeeds heat_follows_kirchhoffs_transform heat_is_right
succeeds stokes_finds_poiseuilles_pressure "$examples/forms/stokes"
succeeds rubber_bends_as_published "$examples/forms/rubber"
succeeds helmholtz_finds_a_manufactured_solution "$examples/tutorial/helmholtz"
succeeds beam_bends_as_timoshenko_says "$examples/tutorial/beam"
succeeds burgers_follows_its_characteristics "$examples/tutorial/burgers"
succeeds petsc_solves_with_a_shell_matrix with_petsc "$examples/petsc/shell"
succeeds petsc_solves_with_the_summed_matrix with_petsc "$examples/petsc/assembled"
succeeds petsc_takes_the_rows_of_two_ranks with_petsc_on_two_ranks "$examples/petsc/assembled"
end_cases
