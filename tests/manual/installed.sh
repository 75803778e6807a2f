#!/usr/bin/env bash
# For `make installcheck`: builds and runs a C and a C++ program with pkg-config's flags alone.
# usage: installed.sh PKGCONFIG-FOLDER PROGRAM-FOLDER
set -euo pipefail

export PKG_CONFIG_PATH=$1
readonly pkg_config=${PKG_CONFIG:-pkg-config}
read -ra cc <<<"${CC:-cc} ${CFLAGS:-}"
read -ra cxx <<<"${CXX:-c++} ${CFLAGS:-}"
read -ra flags <<<"$("$pkg_config" --cflags --libs elstar) -lm -Wall -Wextra -pedantic"
flags+=("-Wl,-rpath,$("$pkg_config" --variable=libdir elstar)")

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "${srcdir:?}"/examples/tutorial/{beam.c,beam_physics.h,check.h} "$srcdir/tests/manual/user.cc" "$folder"
cd "$folder"

"${cc[@]}" -std=c11 beam.c "${flags[@]}" -o beam
./beam
"${cxx[@]}" -std=c++11 -Werror user.cc "${flags[@]}" -o user
./user
"$2/elstar-info"
