#!/bin/sh
# Installs those of the named Debian packages that are missing. Uses sudo only when it must.
# After --first-of, it installs only the first of them that the system offers.
set -eu

first_of=
if [ "${1:-}" = --first-of ]; then
    first_of=yes
    shift
fi

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu: install the like of these packages yourself: $*" >&2
    exit 0
fi

for package; do
    shift
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
if [ -n "$as_root" ] && ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. Have root run: apt-get install${first_of:+ one of} $*" >&2
    exit 1
fi
$as_root apt-get update -qq >&2
while [ -n "$first_of" ] && [ $# -gt 1 ]; do
    if LC_ALL=C apt-cache policy "$1" | grep -q 'Candidate: [0-9]'; then set -- "$1"; else shift; fi
done
echo "Installing Debian packages: $*" >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
