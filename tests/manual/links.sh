#!/usr/bin/env bash
# Each link in the README and the manual leads to a file and a heading, and the README lists each page.
set -u
# shellcheck source=tests/runtime/tap.bash
. "${srcdir:?}/tests/runtime/tap.bash"
export LC_ALL=C

prose() {
    # shellcheck disable=SC2016 # Markdown's fences.
    sed '/^ *```/,/^ *```/d' "$1"
}

anchors() {
    prose "$1" | sed -n 's/^##* //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

links_hold() {
    local link file status=0
    while IFS= read -r link; do
        file=${link%%#*}
        file=${file:+${1%/*}/$file}
        if [ ! -e "${file:=$1}" ]; then
            echo "$link: there is no such file"
            status=1
        elif [[ $link == *'#'* ]] && ! anchors "$file" | grep -qFx -- "${link#*#}"; then
            echo "$link: there is no such heading"
            status=1
        fi
    done < <(prose "$1" | grep -oE '\]\([^):]+\)' | sed 's/^](\(.*\))$/\1/')
    return "$status"
}

pages_are_listed() {
    local page status=0
    for page in "$srcdir"/docs/*.md; do
        if ! grep -q "^| \[.*\](docs/${page##*/}) |" "$srcdir/README.md"; then
            echo "the README's table lacks docs/${page##*/}"
            status=1
        fi
    done
    return "$status"
}

is_refused() {
    printf '# Title\n\n[a link](%s)\n' "$1" >"$folder/page.md"
    ! links_hold "$folder/page.md"
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for page in "$srcdir/README.md" "$srcdir"/docs/*.md; do
    succeeds "links_hold ${page#"$srcdir"/}" links_hold "$page"
done
succeeds the_readme_lists_each_page pages_are_listed
succeeds a_missing_file_is_refused is_refused other.md
succeeds a_missing_heading_is_refused is_refused 'page.md#other'
end_cases
