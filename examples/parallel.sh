#!/usr/bin/env bash
# Generates and labels a dataset in N shards with GNU parallel. After a failure, run it again: it skips what is done.
# usage: parallel.sh DIR N [options of nimsum gen...]
set -euo pipefail

if (($# < 2)); then
    echo "usage: $0 DIR N [options of nimsum gen...]" >&2
    exit 2
fi
# Each job gets one CPU, and so one thread. The braces are parallel's, for the shard's number.
seq "$2" | OMP_NUM_THREADS=1 parallel --quote "$(dirname "$0")/shard.sh" "$1" '{}' "${@:2}"
