#!/usr/bin/env bash
# For `make installcheck`: builds the Fortran programs with pkg-config's flags, and runs them.
# usage: installed.sh DESTDIR PKGCONFIG-FOLDER LIBRARY-FOLDER
set -euo pipefail

export PKG_CONFIG_SYSROOT_DIR=$1 PKG_CONFIG_PATH=$1$2
export LD_LIBRARY_PATH=$1$3${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
readonly pkg_config=${PKG_CONFIG:-pkg-config}
read -ra fc <<<"${FC:?}"
read -ra flags <<<"$("$pkg_config" --cflags --libs elstar-fortran)"
read -ra c_flags <<<"$("$pkg_config" --libs elstar)"
read -ra mpi_flags <<<"${MPI_FCFLAGS:-} ${MPI_FCLIBS:-}"
read -ra mpiexec <<<"${MPIEXEC:-}"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

if [ "${MPIEXEC:-}" ]; then
    "${fc[@]}" "${srcdir:?}/examples/fortran/spectral.f90" "${flags[@]}" "${mpi_flags[@]}" -o spectral
    for ranks in 1 3; do
        "${mpiexec[@]}" -n $ranks ./spectral | tee output
        grep -qE "^ranks +$ranks$" output
    done
else
    "${fc[@]}" "${srcdir:?}/tests/fortran/calls.f90" "${flags[@]}" -o calls
    ./calls
fi

# As a user of another compiler does.
"${fc[@]}" "$1$3/elstar/fortran/elstar.f90" "$srcdir/tests/fortran/calls.f90" "${c_flags[@]}" -o calls
./calls
