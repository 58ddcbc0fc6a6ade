#!/bin/sh
# Installs the Debian packages that are missing from the named groups of packages.txt, and
# checks that the system is new enough.
set -eu
here=$(dirname "$0")

has_jdk() { [ -n "${JDK:-}" ] || "$here/find-jdk.sh" >/dev/null; }
has_jdk || "$here/install-debian.sh" --first-of openjdk-25-jdk-headless openjdk-21-jdk-headless \
    openjdk-17-jdk-headless || true
if ! has_jdk; then
    cat >&2 <<END
gclab needs a JDK 17, 21 or 25, and none could be installed.
Get one, such as Temurin or conda-forge's openjdk, and point at its home:
    make JDK=/path/to/jdk        or        export JAVA_HOME=/path/to/jdk
END
    exit 1
fi

groups=$(printf '%s|' "$@")
wanted=$(grep -E "^(${groups%|}) " "$here/packages.txt" | cut -d' ' -f2-)
# Any build of gnuplot will do, and Debian's builds conflict with each other.
command -v gnuplot >/dev/null || wanted="$wanted gnuplot-nox"

# shellcheck disable=SC2086 # The names are words.
if ! "$here/install-debian.sh" $wanted; then
    echo "The packages could not be installed. gclab takes them from Debian 12 or 13, or from" \
        "Ubuntu 24.04 or later." >&2
    exit 1
fi
exec "$here/check-system.sh"
