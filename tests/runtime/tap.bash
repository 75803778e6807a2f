# For scripts that run several programs: joins their results into one TAP stream.
# shellcheck shell=bash

case_count=0

# include_cases PREFIX COMMAND...: renumbers the cases of a test program, and prefixes their names.
include_cases() {
    local prefix=$1 line status=0 output
    shift
    output=$("$@") || status=$?
    while IFS= read -r line; do
        if [[ $line =~ ^((not )?ok)\ [0-9]+\ (-|\#\ SKIP)\ (.*)$ ]]; then
            echo "${BASH_REMATCH[1]} $((++case_count)) ${BASH_REMATCH[3]} $prefix/${BASH_REMATCH[4]}"
        elif [[ $line != 1..* ]]; then
            printf '%s\n' "$line"
        fi
    done <<<"$output"
    if [ "$status" -ne 0 ]; then
        echo "not ok $((++case_count)) - $prefix ended with status $status"
    fi
}

# succeeds NAME COMMAND...: one case. A command that ends with 77 has printed why it cannot run.
succeeds() {
    local name=$1 status=0 output
    shift
    output=$("$@") || status=$?
    printf '# %s\n' "${output//$'\n'/$'\n'# }"
    case $status in
    0) echo "ok $((++case_count)) - $name" ;;
    77) echo "ok $((++case_count)) - $name # SKIP ${output##*$'\n'}" ;;
    *) echo "not ok $((++case_count)) - $name ended with status $status" ;;
    esac
}

end_cases() {
    echo "1..$case_count"
}
