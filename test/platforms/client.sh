#!/bin/sh
# usage: client.sh FOLDER CMAKE_OPTION...
# Builds the project in client/ afresh. Unless $COMPILED_ONLY is set, it runs both programs through
# $EMULATOR, and each must print what its source says.
set -eu

folder=$1
shift
unset MAKEFLAGS MFLAGS
rm -rf "$folder"
cmake -S test/platforms/client -B "$folder" --log-level=WARNING "$@" >/dev/null
cmake --build "$folder" >/dev/null
[ -z "${COMPILED_ONLY:-}" ] || exit 0

sed -n 's/^ \*     //p' docs/examples/toy_ir.c >"$folder/wanted"
for program in "$folder"/with_symdim* "$folder"/with_static*; do
    ${EMULATOR:-} "$program" >"$folder/printed"
    diff --strip-trailing-cr "$folder/wanted" "$folder/printed"
done
