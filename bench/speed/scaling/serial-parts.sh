#!/bin/bash
# Usage: serial-parts.sh BUILD [JAVA_OPTION...] CLASS SIZE
# Runs a bundled workload, and prints the serial parts of its pauses, cycles and locks with what
# Amdahl's law makes of them for 16 workers. docs/scaling.md explains the figures.
set -euo pipefail
build=$(realpath "$1")
shift
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# One worker, so that no time is spent waiting for another.
LOCK_TIMES=$scratch/locks LD_PRELOAD=$build/tests/lock_times.so "$build/libexec/gclab/java" \
    -XX:ParallelGCThreads=1 -XX:+AlwaysPreTouch "-XX:EventFile=$scratch/events" \
    -cp "$build/share/gclab/workloads/workloads.jar" "$@" > "$scratch/output" 2>&1 ||
    { cat "$scratch/output" >&2; exit 1; }

while read -r held_ns holds object offset; do
    source=$(addr2line -i -e "$object" "$offset" | tail -n 1)
    echo "$held_ns $holds $(grep -oE '(gc|vm)/[^:]*' <<< "$source" || basename "$object")"
done < "$scratch/locks" > "$scratch/sources"

awk -v locks="$scratch/sources" '
    function member(name) {
        if (!match($0, "\"" name "\":(\"[^\"]*\"|[0-9]+)"))
            return ""
        value = substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
        gsub("\"", "", value)
        return value
    }
    function add(row, time, shared) {
        total[row] += time
        serial[row] += time - shared
    }
    FILENAME == locks { held[$3] += $1; holds[$3] += $2; next }
    member("event") == "pause" && member("kind") != "Stall" {
        time = member("cpu_ns")
        add("all pauses", time, member("shared_ns"))
        add("pause " member("kind"), time, member("shared_ns"))
    }
    member("event") == "concurrent" {
        add("all concurrent phases", member("cpu_ns"), member("shared_ns"))
    }
    END {
        for (row in total)
            printf "%-34s %8.1f ms, %5.1f%% serial: %4.1f times as fast\n", row, total[row] / 1e6,
                100 * serial[row] / total[row], 16 / (1 + 15 * serial[row] / total[row])
        work = total["all pauses"] + total["all concurrent phases"]
        for (source in held)
            if (held[source] > work / 1000)
                printf "lock in %-26s %8.1f ms, %5.1f%% of collection, in %d holds\n", source,
                    held[source] / 1e6, 100 * held[source] / work, holds[source]
    }' "$scratch/events" "$scratch/sources" | sort
