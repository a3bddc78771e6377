#!/usr/bin/env bash
# Checks the answers of every benchmark case, and that the scripts work. No timing from here means anything.
# usage: bench.sh BUILD
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export PYTHONDONTWRITEBYTECODE=1

"$1/nimsum-bench" --check

OMP_THREAD_LIMIT=1 "$1/nimsum-bench" --benchmark_filter='^xor/.*/32/fixed/[0-9]{5}/' --benchmark_min_time=0.001 \
    --benchmark_out="$folder/slice.json" &>/dev/null
for fact in cpu caches instruction_sets compiler flags commit positions_per_second; do
    grep -q "\"$fact\": " "$folder/slice.json"
done
"$root/bench/report.py" "$folder/slice.json" "$root"/bench/results/*.json -o "$folder"
[[ -s $folder/slice-speed-up.png && -s $folder/machines-all.png ]]
(($(nproc) == 1)) || grep -q 'got fewer threads' "$folder/README.md"

"$root/bench/compare.py" "$1/nimsum" --scale 0.002 --rounds 1 -o "$folder" >/dev/null
grep -q NumPy "$folder/peers.md"
