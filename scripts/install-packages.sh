#!/bin/sh
# Installs the Debian packages that are missing from the named groups of packages.txt.
set -eu
here=$(dirname "$0")

groups=$(printf '%s|' "$@")
wanted=$(grep -E "^(${groups%|}) " "$here/packages.txt" | cut -d' ' -f2-)
"$here/find-jdk.sh" >/dev/null || wanted="$wanted openjdk-17-jdk-headless"
# Any build of gnuplot will do, and Debian's builds conflict with each other.
command -v gnuplot >/dev/null || wanted="$wanted gnuplot-nox"

# shellcheck disable=SC2086 # The names are words.
exec "$here/install-debian.sh" $wanted
