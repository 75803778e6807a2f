#!/usr/bin/env bash
# Each block of C in the README and the manual is an excerpt of a source file, or compiles.
#
# A block with a function's opening brace, or with only #include lines, stands at file scope, where
# the page's later blocks see it. Any other is a function's body, with the variables of names.h.
# A block of Python in the README or the tutorial must be an excerpt, since nothing else runs it.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"

read -ra compiler <<<"${MANUAL_CC:-cc}"
compiler+=(-std=c11 -D_GNU_SOURCE -fsyntax-only -Wall -Wextra -Werror -Wno-unused
    -Wno-unused-parameter -Wno-uninitialized -Wno-missing-field-initializers
    -I"$srcdir/include" -I"$srcdir/tests/manual")

unindented() {
    sed 's/^ *//' "$@"
}

sources=$'\n'$(unindented "$srcdir"/examples/{forms,tutorial}/*.[ch] \
    "$srcdir"/bindings/python/examples/*.py "$srcdir"/codelets/restriction/*.{c,h,cu} \
    "$srcdir/src/element/split_form.c")$'\n'

is_excerpt() {
    [[ $sources == *$'\n'"$(unindented <<<"${1%$'\n'}")"$'\n'* ]]
}

# compiles PAGE LINE BLOCK: adds to `file_scope` what later blocks may use.
compiles() {
    local name=${1##*/} place="#line $2 \"$1\""$'\n' body=''
    name=${name%.md}
    if [[ $3 == *$'\n{\n'* ]]; then
        file_scope+=$place$3
    else
        file_scope+=$(grep '^#include' <<<"$3")$'\n'
        body=$place${3//#include/\/\/}
    fi
    "${compiler[@]}" -D"PAGE_${name//-/_}" -x c - 2>&1 <<END
#include <elstar.h>
#include <stdio.h>
#include <stdlib.h>
$file_scope
void frame(void)
{
#include "names.h"
{
$body
}
}
END
}

# check_page PAGE: one case for each block.
check_page() {
    local lines line number=0 start=0 block file_scope='' name messages=$folder/messages
    local languages=c
    [[ $1 == */docs/* && $1 != */tutorial.md ]] || languages='c|py|python'
    mapfile -t lines <"$1"
    for line in "${lines[@]}"; do
        number=$((number + 1))
        if [[ $line =~ ^\ *\`\`\`($languages)$ ]]; then
            start=$((number + 1)) block=''
        elif [ "$start" -gt 0 ] && [[ $line != *'```' ]]; then
            block+=$line$'\n'
        elif [ "$start" -gt 0 ]; then
            name="$((++case_count)) - ${1#"$srcdir"/}:$start"
            if is_excerpt "$block"; then
                echo "ok $name is an excerpt"
            elif [[ $1 == */tutorial.md || $1 == */codelets.md || ${lines[start - 2]} != *c ]]; then
                echo "not ok $name is no excerpt of a source file"
            elif [[ -z ${MANUAL_HAS_MPI:-} && $file_scope$block =~ MPI_|mpi\.h|_mpi ]]; then
                echo "ok $name # SKIP this build has no MPI"
            elif compiles "$1" "$start" "$block" >"$messages"; then
                echo "ok $name compiles"
            else
                sed 's/^/# /' "$messages"
                echo "not ok $name does not compile; tests/manual/names.h declares its variables"
            fi
            start=0
        fi
    done
}

# is_refused PAGE-NAME CODE [LANGUAGE]
is_refused() {
    # shellcheck disable=SC2016 # Markdown's fences.
    printf '```%s\n%s\n```\n' "${3:-c}" "$2" >"$folder/$1.md"
    [[ $(check_page "$folder/$1.md") == *'not ok'* ]]
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for page in "$srcdir/README.md" "$srcdir"/docs/*.md; do
    check_page "$page"
done
succeeds a_wrong_argument_is_refused is_refused page 'elstar_operator_apply(x, op, y);'
succeeds the_tutorial_must_quote is_refused tutorial 'elstar_operator_apply(op, x, y); /* new */'
succeeds python_must_be_quoted is_refused README 'form.set(unheard_of=1)' py
end_cases
