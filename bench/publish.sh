#!/usr/bin/env bash
# Remakes all of bench/results from the current commit, in about five minutes of a quiet machine.
# usage: PEERS_PYTHON=PATH bench/publish.sh NAME [nimsum-bench's flags...]      NAME names this machine
set -euo pipefail
cd "$(dirname "$0")/.."
export PYTHONDONTWRITEBYTECODE=1

refuse() {
    echo "publish.sh: $1" >&2
    exit 2
}

name=${1:-}
[[ $name =~ ^[[:alnum:]][[:alnum:]_-]*$ && $name != peers ]] || refuse "name this machine, as in: bench/publish.sh epyc-zen4"
shift
[[ -z $(git status --porcelain -- CMakeLists.txt cmake src bench ':!bench/results') ]] ||
    refuse "commit the changes first: a result must name the code that it timed"
"${PEERS_PYTHON:-/usr/bin/python3}" -c 'import numpy, numba, polars, duckdb' 2>/dev/null ||
    refuse "set PEERS_PYTHON to a Python with all the peers; bench/peers/environment.yml makes one"

rm -rf build-bench/report
./dev bench "$@"

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
cp build-bench/report/peers.{json,md,png} "$fresh"
# Another machine's result stays only if it is of this commit.
for file in bench/results/*.json; do
    if [[ ! -f $file || $file == */peers.json ]]; then
        continue
    elif grep -q "\"commit\": \"$(git rev-parse --short HEAD)\"" "$file"; then
        cp "$file" "$fresh"
    else
        echo "Dropping $file, which is of another commit." >&2
    fi
done
cp "build-bench/report/$(uname -m).json" "$fresh/$name.json"
bench/report.py "$fresh"/*.json --condense -o "$fresh"
rm -rf bench/results
mkdir bench/results
cp "$fresh"/* bench/results
echo "bench/results is new. The README's headline comes from the top of bench/results/peers.md." >&2
