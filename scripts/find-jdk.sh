#!/bin/sh
# Prints the home of a JDK 17: $JAVA_HOME if it is one, or else the system's.
for home in "${JAVA_HOME:-}" /usr/lib/jvm/java-17-openjdk-* /usr/lib/jvm/*; do
    if [ -x "$home/bin/javac" ] && grep -qs '^JAVA_VERSION="17[".]' "$home/release"; then
        echo "$home"
        exit 0
    fi
done
exit 1
