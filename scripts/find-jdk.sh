#!/bin/sh
# Prints the home of a JDK 17: the first of the arguments that is one or, without any, $JAVA_HOME
# or the system's. A conda environment has its JDK in lib/jvm.
[ $# -gt 0 ] || set -- "${JAVA_HOME:-}" /usr/lib/jvm/java-17-openjdk-* /usr/lib/jvm/*
for folder; do
    for home in "$folder" "$folder/lib/jvm"; do
        if [ -x "$home/bin/javac" ] && grep -qs '^JAVA_VERSION="17[".]' "$home/release"; then
            echo "$home"
            exit 0
        fi
    done
done
exit 1
