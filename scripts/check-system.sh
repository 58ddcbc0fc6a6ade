#!/bin/sh
# Names what this system has that is too old for gclab. It asks the tools themselves, so an older
# system with newer tools passes.
set -u
status=0

# Usage: need WHAT OLDEST FOUND
need() {
    [ "$(printf '%s\n' "$2" "$3" | sort -V | head -n 1)" != "$2" ] || return 0
    echo "gclab needs $1 $2 or later, and this system has ${3:-none}." >&2
    return 1
}

if [ "$(uname -sm)" != "Linux x86_64" ]; then
    echo "gclab needs Linux on x86-64, and this is $(uname -sm)." >&2
    exit 1
fi

compiler=${CC:-cc}
case $($compiler --version 2>/dev/null) in
*clang*) need clang 14 "$($compiler -dumpversion)" || status=1 ;;
*) need gcc 12 "$($compiler -dumpversion 2>/dev/null)" || status=1 ;;
esac
need GLib 2.68 "$(pkg-config --modversion glib-2.0 2>/dev/null)" || status=1
need gnuplot 5.4 "$(gnuplot --version 2>/dev/null | cut -d' ' -f2)" || status=1
# Programs may be built on one machine for another, so this one is no reason to stop.
need "(to run experiments) Linux" 5.3 "$(uname -r)"

[ $status = 0 ] || echo "It supports Debian 12 and 13, and Ubuntu 24.04 and later." >&2
exit $status
