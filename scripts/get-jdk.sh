#!/bin/sh
# Usage: get-jdk.sh RELEASE FOLDER
# Prints the home of a JDK of that release: one that is installed, or else conda-forge's, which it
# puts under FOLDER.
set -eu
find_jdk=$(dirname "$0")/find-jdk.sh
export JDK_RELEASE="$1"
"$find_jdk" || "$find_jdk" "$2/$1" || {
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "This needs a JDK $1. Install one, or micromamba to have it fetched." >&2
        exit 1
    }
    "$conda" create --yes --quiet --prefix "$(realpath -m "$2/$1")" --override-channels \
        --channel conda-forge "openjdk=$1" >&2
    "$find_jdk" "$2/$1"
}
