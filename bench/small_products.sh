#!/bin/sh
# Builds and runs small_products.c. Run it from the top of the source tree, after
# `R CMD INSTALL .` has left its objects in src/.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
libs=$(sed -n 's/^PKG_LIBS = \([^$]*\).*/\1/p' src/Makevars)
# shellcheck disable=SC2046,SC2086
$(R CMD config CC) -O2 -Isrc bench/small_products.c src/linalg/product.o src/linalg/double.o \
  src/linalg/single.o src/array/*.o src/number/*.o src/core/*.o -o "$work/run" $libs -lm
"$work/run"
