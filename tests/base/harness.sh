#!/usr/bin/env bash
# What Automake's driver makes of cases that pass, skip, fail and crash.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ulimit -c 0
count=0

# expect NAME CASE PATTERN: the driver's report on that case matches the pattern.
expect() {
    local report
    report=$(ELSTAR_TEST_FILTER="^$2\$" ELSTAR_TEST_EXCLUDE='' \
        sh "${srcdir:?}/build-aux/tap-driver.sh" --test-name outcomes --log-file "$work/log" \
        --trs-file "$work/trs" -- "$srcdir/tests/support/run-test" "${builddir:?}/tests/base/outcomes")
    count=$((count + 1))
    if [[ $report =~ $3 ]]; then
        echo "ok $count - $1"
    else
        echo "not ok $count - $1"
        echo "# ${report//$'\n'/ }"
    fi
}

expect a_pass_is_counted passes '^PASS: outcomes 1 - passes$'
expect a_skip_is_shown_with_its_reason skips '^SKIP: outcomes 1 - skips # SKIP for a reason$'
expect a_distant_value_fails is_too_far '^FAIL'
expect a_nan_fails_any_tolerance compares_a_nan '^FAIL'
expect a_success_is_no_failure expects_a_failure '^FAIL'
expect a_crash_in_a_thread_is_an_error crashes_in_a_thread '^ERROR'
echo "1..$count"
