#!/bin/sh
# Usage: debian.sh FOLDER
# Makes a bare Debian 13 in FOLDER, unless one is there, and has the last commit run and test itself
# in it with no other step. It needs root, and takes its mirror from $MIRROR if that is set.
set -eu
root=$(realpath -m "$1")

if [ ! -e "$root/etc/debian_version" ]; then
    scripts/install-debian.sh debootstrap
    debootstrap --variant=minbase --include=make trixie "$root" ${MIRROR:+"$MIRROR"}
fi
rm -rf "$root/gclab"
git archive --prefix=gclab/ HEAD | tar -x -C "$root"
cp /etc/hosts /etc/resolv.conf "$root/etc"

# The mounts last only as long as this namespace does.
# shellcheck disable=SC2016 # The inner shell expands it.
exec unshare --mount sh -ec '
    for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
    exec chroot "$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin \
        sh -c "cd /gclab && make run && make test"' - "$root"
