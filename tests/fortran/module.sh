#!/usr/bin/env bash
# The Fortran module has all that tests/interface/record.txt lists, as C lays it out, and works.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"
export LC_ALL=C
readonly record=$srcdir/tests/interface/record.txt module=${builddir:?}/elstar.f90
readonly example=$builddir/examples/fortran/spectral
read -ra fc <<<"${FORTRAN_FC:-}"
read -ra mpiexec <<<"${MPIEXEC:-}"

# The module's declarations, with nothing private, and a program that uses each line of a record.
program_of() {
    sed -e '/^ *\(private$\|public ::\)/d' -e '/^contains$/,$d' "$module"
    echo 'end module'
    awk -v mpi="${MANUAL_HAS_MPI:-}" '
        function expect(left, right) {
            body = body "if (" left " &\n" right ") error stop &\n\"" $2 " " $3 "\"\n"
        }
        NR == FNR { taken[$NF]; next }
        $1 == "call" && ($2 == "all" || mpi) && !/MPI_Comm/ {
            head = head "procedure(c_" $3 "), pointer :: p" NR "\n"
        }
        $1 == "member" {
            if (!($2 in variable))
                head = head "type(c_" $2 "), target :: " (variable[$2] = "v" NR) "\n"
            expect("transfer(c_loc(" variable[$2] "%" $3 "), 0_c_intptr_t) -",
                   "transfer(c_loc(" variable[$2] "), 0_c_intptr_t) /= " $4 " .and. c_size_t == 8")
        }
        $1 == "value" || $1 == "limit" {
            expect($2 (tolower($2) in taken ? "_" : ""), ($1 == "value" ? "/= " : "< ") $3)
        }
        END { print "use elstar\nimplicit none\n" head body "end" }' \
        <(grep '^ *public ::' "$module") "$1"
}

agrees() {
    program_of "$1" >agreement.f90 && "${fc[@]}" agreement.f90 -o agreement 2>&1 && ./agreement 2>&1
}

# is_noticed SED-SCRIPT
is_noticed() {
    sed "$1" "$record" | grep -E ' (elstar_clock|elstar_other|ELSTAR_OK) ' >changed
    ! agrees changed >/dev/null
}

nothing_is_left_out() {
    ! grep '^! Left out' "$module"
}

an_odd_declaration_is_left_out() {
    local writer=$srcdir/bindings/fortran
    echo 'elstar_status elstar_odd(long double x);' >odd.h
    awk -v template="$writer/elstar.f90.in" -f "$writer/headers.awk" -f "$writer/module.awk" odd.h |
        grep '^! Left out: elstar_odd$'
}

a_failure_stops_the_program() {
    ! "$builddir/tests/fortran/calls" fail >messages 2>&1 && grep '^Elstar: .*missing.msh' messages
}

example_runs() {
    if [ ! -e "$example" ] || [ -z "${MPIEXEC:-}" ]; then
        echo 'this build has no MPI for Fortran'
        return 77
    fi
    # Open MPI does not free all that it has.
    ASAN_OPTIONS=detect_leaks=0 "${mpiexec[@]}" -n "$1" "$example" 2>&1
}

the_manual_quotes_programs() {
    # shellcheck disable=SC2016 # Markdown's fences.
    ! sed -n '/^```fortran$/,/^```$/{/^```/d;s/^ *//;p}' "$srcdir/docs/fortran.md" |
        grep -vFxf <(sed 's/^ *//' "$srcdir"/{examples,tests}/fortran/*.f90)
}

if [ -z "${FORTRAN_FC:-}" ]; then
    echo '1..0 # SKIP this build has no Fortran'
    exit
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

succeeds nothing_is_left_out nothing_is_left_out
succeeds an_odd_declaration_is_left_out an_odd_declaration_is_left_out
succeeds the_module_agrees_with_the_record agrees "$record"
succeeds a_lost_call_is_noticed is_noticed 's/elstar_version/elstar_other/'
succeeds a_moved_member_is_noticed is_noticed 's/elstar_clock steps 16/elstar_clock steps 24/'
succeeds a_changed_value_is_noticed is_noticed 's/ELSTAR_OK 0/ELSTAR_OK 1/'
include_cases calls "$builddir/tests/fortran/calls"
succeeds a_failure_stops_the_program a_failure_stops_the_program
succeeds example_runs_on_3_ranks example_runs 3
succeeds the_manual_quotes_programs the_manual_quotes_programs
end_cases
