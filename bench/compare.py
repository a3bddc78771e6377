#!/usr/bin/python3
"""Times whole processes side by side on the same files: nimsum and the peers in bench/peers."""
from __future__ import annotations

import argparse
import filecmp
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import reduce
from pathlib import Path

from charts import Panel, draw
from measurements import Speed
from report import table

PEERS = Path(__file__).resolve().parent / "peers"
WORKLOADS = {
    "short.txt": (2_400_000, "--heaps 1..16 --size 1..1e9"),
    "long.txt": (2_000, "--heaps 10000 --size 1..1e9"),
    "tiny.txt": (10_000_000, "--heaps 6 --size 1..99"),
    "wide.txt": (200_000, "--heaps 1..100 --size 1..1e18"),
    "tiny.csv": (10_000_000, "--heaps 6 --size 1..99"),
}


def run(command: list[str], source: Path, target: Path) -> float:
    with source.open("rb") as stdin, target.open("wb") as stdout:
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=stdout, check=True)
        return time.perf_counter() - start


def contenders(nimsum: str, path: Path) -> dict[str, list[str]]:
    commands = {"nimsum": [nimsum, str(path)], "nimsum -j 1": [nimsum, "-j", "1", str(path)]}
    if path.suffix == ".txt":
        commands["contest reader"] = [str(path.parent / "contest")]
        commands["textbook cin"] = [str(path.parent / "textbook")]
        commands["NumPy"] = [sys.executable, str(PEERS / "with_numpy.py"), str(path)]
    elif shutil.which("duckdb"):
        total = reduce(lambda left, column: f"xor({left}, h{column})", range(2, 7), "h1")
        commands["DuckDB"] = ["duckdb", "-c", f"copy (select if({total} = 0, 'No', 'Yes') from read_csv('{path}')) "
                              "to '/dev/stdout' (format csv, header false)"]
    else:
        print("skipped: DuckDB is not installed", file=sys.stderr)
    return commands


def measure(commands: dict[str, list[str]], path: Path, rounds: int) -> dict[str, Speed]:
    """The first, untimed round checks that all print the same. The commands then take turns, to share the noise."""
    first, other = path.with_name("first"), path.with_name("other")
    for name, command in commands.items():
        run(command, path, first if name == "nimsum" else other)
        filecmp.clear_cache()
        if name != "nimsum" and not filecmp.cmp(first, other, shallow=False):
            sys.exit(f"compare.py: {name} and nimsum disagree on {path.name}")
    rates: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            rates[name].append(path.stat().st_size / 1e9 / run(command, path, Path(os.devnull)))
    return {name: Speed(statistics.median(values), min(values), max(values)) for name, values in rates.items()}


def write_results(results: dict[str, dict[str, Speed]], folder: Path) -> None:
    names = list(dict.fromkeys(name for speeds in results.values() for name in speeds))
    series = {name: {file: speeds[name] for file, speeds in results.items() if name in speeds} for name in names}
    folder.mkdir(parents=True, exist_ok=True)
    draw(folder / "peers.png", "From a file to verdicts, whole processes", "GB/s",
         [Panel(f"{len(os.sched_getaffinity(0))} CPUs", series)])
    rows = [[file, *(f"{speeds[name]} ({speeds['nimsum'].median / speeds[name].median:.1f}×)" if name in speeds else ""
                     for name in names)] for file, speeds in results.items()]
    text = ("# Peers\n\nMedian GB/s, half the range of the runs, and how many times as fast nimsum is.\n\n"
            f"{table(['file', *names], rows)}\n\n![GB/s of each program](peers.png)\n")
    (folder / "peers.md").write_text(text, encoding="utf-8")
    print(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nimsum", help="the command to time")
    parser.add_argument("-o", "--output", type=Path, default=Path("report"), metavar="DIR")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--scale", type=float, default=1, help="times the usual 200 MB a file")
    arguments = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for compiler, source in ("cc", PEERS / "contest.c"), ("c++", PEERS / "textbook.cpp"):
            subprocess.run([compiler, "-O3", "-march=native", str(source), "-o", str(folder / source.stem)], check=True)
        for file, (count, shape) in WORKLOADS.items():
            path = folder / file
            subprocess.run([arguments.nimsum, "gen", "--count", str(max(1, int(count * arguments.scale))), *shape.split(),
                            "-o", str(path)], check=True)
            os.sync()
            results[file] = measure(contenders(arguments.nimsum, path), path, arguments.rounds)
            path.unlink()
    write_results(results, arguments.output)


if __name__ == "__main__":
    main()
