#!/usr/bin/env bash
# The headers and the library agree with record.txt, so programs that were built earlier still work.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"
export LC_ALL=C
readonly record=$srcdir/tests/interface/record.txt
read -ra cc <<<"${MANUAL_CC:?}"

# The lines of a record that this build has.
lines_of() {
    grep -vE "^(#|$)" "$1" | if [ "${MANUAL_HAS_MPI:-}" ]; then cat; else grep -v '^call mpi '; fi
}

assertions() {
    printf '#include <elstar/%s.h>\n' cuda starpu ${MANUAL_HAS_MPI:+mpi}
    echo '#define HAS_TYPE(thing, ...) __builtin_types_compatible_p(__typeof__(thing), __VA_ARGS__)'
    lines_of "$1" | sed -E '
        s/^call \w+ (\w+) (.*)/HAS_TYPE(\1, \2)/
        s/^member (\w+) (\w+) (\w+) (.*)/HAS_TYPE((\1){0}.\2, \4) \&\& (sizeof(void *) != 8 || offsetof(\1, \2) == \3)/
        s/^value (\w+) /\1 == /
        s/^limit (\w+) /\1 >= /
        s/.*/_Static_assert(&, "&");/'
}

headers_agree() {
    assertions "$1" | "${cc[@]}" -std=gnu11 -I"$srcdir/include" -fsyntax-only -x c - 2>&1
}

exports_agree() {
    diff <(lines_of "$1" | awk '$1 == "call" { print $3 }' | sort) \
        <(nm -D --defined-only "${builddir:?}/.libs/libelstar.so" | awk '{ print $3 }' | sort)
}

# is_noticed CHECK SED-SCRIPT
is_noticed() {
    ! "$1" <(sed "$2" "$record")
}

succeeds the_headers_agree_with_the_record headers_agree "$record"
succeeds the_library_exports_the_recorded_calls exports_agree "$record"
succeeds a_lost_call_is_noticed is_noticed exports_agree 's/elstar_version/elstar_other/'
succeeds a_changed_call_is_noticed is_noticed headers_agree '/elstar_vector_fill/s/double/float/'
succeeds a_changed_member_is_noticed is_noticed headers_agree '/elstar_clock steps/s/int64_t/double/'
succeeds a_changed_value_is_noticed is_noticed headers_agree 's/ELSTAR_OK 0/ELSTAR_OK 1/'
end_cases
