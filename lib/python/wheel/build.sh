#!/bin/sh
# build.sh PYTHON EXTENSION COMMAND FOLDER
# Writes to FOLDER a wheel of the package, the command, GMP and GMP's licence. auditwheel copies GMP
# in, and tags the wheel with the oldest C library that has all the symbols in use.
set -eu

python=$1 extension=$2 command=$3 folder=$4
here=$(dirname "$0")
licences=${LICENCES:-/usr/share/common-licenses} # a folder with the files LGPL-3 and GPL-3

PATH=$("$python" -c 'import sysconfig; print(sysconfig.get_path("scripts"))'):$PATH
if ! "$python" -c 'import auditwheel, pip, setuptools, wheel' 2>/dev/null ||
    ! command -v patchelf >/dev/null; then
    echo "make wheel: $python needs pip, setuptools, wheel, auditwheel and patchelf" >&2
    exit 1
fi
gmp_version=$(pkg-config --modversion gmp)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# pip builds where the source is, and would pack what an earlier build left there.
mkdir "$scratch/source"
cp -R --parents pyproject.toml docs/python.md lib/python "$scratch/source"
SYMDIM_EXTENSION=$(realpath "$extension") "$python" -m pip wheel --quiet --no-build-isolation \
    --no-index --no-cache-dir --wheel-dir "$scratch/plain" "$scratch/source"
"$python" -m wheel unpack --dest "$scratch/unpacked" "$scratch"/plain/*.whl >/dev/null
release=$(basename "$scratch"/unpacked/*)
tree=$scratch/unpacked/$release
metadata=$tree/$release.dist-info

# As a script, the command would get auditwheel's launcher, which `pip install --user` breaks.
install -m 755 "$command" "$tree/symdim/_command"
install -m 644 "$here/_symdim_command.py" "$tree"
printf '[console_scripts]\nsymdim = _symdim_command:main\n' >"$metadata/entry_points.txt"
strip "$tree"/symdim/_command "$tree"/symdim/*.so

notices=$metadata/licenses/gmp
install -D -m 644 -t "$notices" "$licences/LGPL-3" "$licences/GPL-3"
sed "s/@VERSION@/$gmp_version/" "$here/gmp-notice.txt" >"$notices/NOTICE"

"$python" -m wheel pack --dest-dir "$scratch" "$tree" >/dev/null
if ! "$python" -m auditwheel repair --wheel-dir "$folder" "$scratch"/*.whl >"$scratch/log" 2>&1; then
    cat "$scratch/log" >&2
    exit 1
fi
