#!/bin/sh
# Installs gclab, and uses it from another folder as a user who is not root.
#   install.sh archive FILE, install.sh clone DIR   build there, delete the source, try everything
#   install.sh build DIR                            install what is built, and try a little
set -eu

# A plain copy of the sources has no way to know its commit.
commit='[0-9a-f]\{12\}'
[ -e .git ] || [ -e .commit ] || commit=unknown

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/my prefix"
mkdir "$work/source" "$work/home"
chmod 755 "$work"
chmod 777 "$work/home"
unset MAKEFLAGS MAKELEVEL

case $1 in
archive) tar -xf "$2" -C "$work/source" --strip-components=1 ;;
clone) git clone -q "$2" "$work/source" ;;
esac
if [ "$1" = build ]; then
    make -s -o all install-files BUILD="$2" PREFIX="$prefix"
    shorter_run='--workloads lru --gc copying,generational --invocations 1'
    shorter_check='--only graph'
else
    (umask 077 && make -s -C "$work/source" install PREFIX="$prefix" >/dev/null)
fi
rm -rf "$work/source"

as_user=
[ "$(id -u)" != 0 ] || as_user='setpriv --reuid=nobody --regid=nogroup --clear-groups'
cd "$work/home"
# shellcheck disable=SC2016 # The inner shell expands them.
$as_user env -i HOME="$PWD" PATH="$prefix/bin:/usr/bin:/bin" prefix="$prefix" commit="$commit" \
    shorter_run="${shorter_run:-}" shorter_check="${shorter_check:-}" sh -exc '
    gclab --version | grep "commit $commit"
    gclab check copying $shorter_check
    gclab run quick $shorter_run
    test -s results/quick/report.html
    grep -q "^.TH GCLAB 1" "$prefix/share/man/man1/gclab.1"
    eval "set -- $(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags gclab)"
    echo "#include <gclab/collector.h>" | cc "$@" -fsyntax-only -x c -
' >"$work/log" 2>&1 || {
    cat "$work/log"
    echo "install from $1: failed" >&2
    exit 1
}
echo "install: 1 passed, 0 failed"
