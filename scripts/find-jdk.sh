#!/bin/sh
# Prints the home of a JDK 17, 21 or 25, or of the one that $JDK_RELEASE names: the first of the
# arguments that is one or, without any, $GCLAB_JDK, $JAVA_HOME, that of the javac on the path, or
# the system's newest. A conda environment has its JDK in lib/jvm.
if [ $# -eq 0 ]; then
    javac=$(readlink -f "$(command -v javac)")
    set -- "${GCLAB_JDK:-}" "${JAVA_HOME:-}" "${javac%/bin/javac}" \
        /usr/lib/jvm/*25* /usr/lib/jvm/*21* /usr/lib/jvm/*
fi
for folder; do
    for home in "$folder" "$folder/lib/jvm"; do
        if [ -x "$home/bin/javac" ] &&
            grep -Eqs "^JAVA_VERSION=\"(${JDK_RELEASE:-17|21|25})[\".-]" "$home/release"; then
            cd "$home" && pwd -P
            exit
        fi
    done
done
exit 1
