#!/bin/sh
# Usage: build_sycl.sh SOURCE PROGRAM. The status 77 skips the implementation.
compiler=$(command -v icpx) || exit 77

# SYCL's runtime lies beside the compiler, where the loader does not look.
exec "$compiler" -fsycl -O2 -fp-model=precise -x c++ "$1" -o "$2" "-Wl,-rpath,${compiler%/*}/../lib"
