#!/bin/sh
# Installs the Debian packages that are missing from the named groups of packages.txt.
set -eu
here=$(dirname "$0")

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu: install the like of $here/packages.txt yourself." >&2
    exit 0
fi

set -- "$(printf '%s|' "$@")"
wanted=$(grep -E "^(${1%|}) " "$here/packages.txt" | cut -d' ' -f2-)
"$here/find-jdk.sh" >/dev/null || wanted="$wanted openjdk-17-jdk-headless"
# Any build of gnuplot will do, and Debian's builds conflict with each other.
command -v gnuplot >/dev/null || wanted="$wanted gnuplot-nox"

set --
for package in $wanted; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

echo "Installing Debian packages: $*"
as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
