#!/bin/sh
# Installs those of the named packages that are missing, with apt, dnf or Homebrew. The names are
# Debian's.
set -eu

if command -v apt-get >/dev/null; then
    manager=apt
elif command -v dnf >/dev/null; then
    manager=dnf
elif command -v brew >/dev/null; then
    manager=brew
else
    echo "There is no apt-get, dnf or brew here. You need the likes of these Debian packages:" >&2
    echo "  $*" >&2
    exit 0
fi

local_names() {
    case $manager:$1 in
    dnf:libc6-dev) echo glibc-devel glibc-static ;;
    dnf:libgmp-dev) echo gmp-devel gmp-static ;;
    dnf:g++) echo gcc-c++ libstdc++-static ;;
    dnf:check) echo check-devel ;;
    dnf:pkg-config) echo pkgconf-pkg-config ;;
    dnf:python3-dev) echo python3-devel ;;
    brew:gcc | brew:g++ | brew:binutils | brew:libc6-dev) ;; # Homebrew itself needs Apple's
    brew:libgmp-dev) echo gmp ;;
    brew:pkg-config) echo pkgconf ;;
    brew:python3-dev) ;; # it comes with python3
    *) echo "$1" ;;
    esac
}

is_installed() {
    case $manager in
    apt) dpkg-query -W -f '${db:Status-Status}\n' "$1" | grep -qx installed ;;
    dnf) rpm -q "$1" ;;
    brew) brew list --versions "$1" ;;
    esac >/dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

for package; do
    shift
    for name in $(local_names "$package"); do
        is_installed "$name" || set -- "$@" "$name"
    done
done
[ $# -gt 0 ] || exit 0

echo "Installing $*"
case $manager in
apt)
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    ;;
dnf) as_root dnf install -y -q "$@" ;;
brew) brew install "$@" ;;
esac
