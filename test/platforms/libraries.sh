#!/bin/sh
# usage: libraries.sh CACHE HOST LIBRARY
# Puts gmp or check for the system HOST in CACHE/HOST, unless it is there. For Linux it is Debian's
# build. For others it is built with $CC from Debian's source package.
set -eu

cache=$1 host=$2 library=$3
prefix=$cache/$host
work=$prefix/$library
[ ! -e "$work.done" ] || exit 0

# Sources and foreign packages need lists of their own. The system's lists stay as they are.
own_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" "$@"
}

use_mirror_for() {
    mkdir -p lists/partial
    apt-get indextargets --format "$1 \$(REPO_URI) \$(RELEASE) main" \
        'Identifier: Packages' 'Label: Debian' | sort -u >sources.list
}

unpack_debian_build() {
    case $library in
    gmp) packages='libgmp10 libgmp-dev' files='libgmp.so*' ;;
    check) packages='check libsubunit-dev' files='*.a' ;;
    esac
    use_mirror_for deb
    own_apt -o "APT::Architecture=$1" -o "APT::Architectures=$1" update
    for package in $packages; do
        own_apt -o "APT::Architecture=$1" -o "APT::Architectures=$1" download "$package:$1"
        dpkg-deb -x "$package"_*.deb .
    done
    mkdir -p "$prefix/lib" "$prefix/include"
    find usr/include -name "$library*.h" -exec cp {} "$prefix/include" \;
    find usr/lib -name "$files" -exec cp -P {} "$prefix/lib" \;
}

build_gmp() {
    # Debian leaves out the manual, which the build expects.
    mkdir -p doc
    echo 'all install:' >doc/Makefile.in
    case $host in
    *wasi) set -- --disable-shared CPPFLAGS=-D_WASI_EMULATED_SIGNAL ;;
    *) set -- --enable-shared --disable-static ;;
    esac
    ./configure --host="$host" --prefix="$prefix" --disable-assembly "$@" CC_FOR_BUILD=cc \
        CFLAGS='-O1 -std=gnu11'
    make install
}

# Only Windows runs tests that need it.
build_check() {
    cmake -B build -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF
    cmake --build build --target install
    rm -f "$prefix"/lib/libcheck*.dll.a
}

build_from_source() {
    use_mirror_for deb-src
    own_apt update
    own_apt source --download-only "$library"
    tar -xf "$library"*.orig.tar.?z --strip-components=1
    "build_$library"
}

unset MAKEFLAGS MFLAGS CFLAGS CPPFLAGS LDFLAGS
echo "Getting $library for $host; see $work.log"
rm -rf "$work"
mkdir -p "$work"
cd "$work"
case $host in
aarch64-linux-gnu) unpack_debian_build arm64 ;;
i686-linux-gnu) unpack_debian_build i386 ;;
*) build_from_source ;;
esac >"$work.log" 2>&1
rm -rf "$work"
touch "$work.done"
