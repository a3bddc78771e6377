#!/usr/bin/python3
"""Times every game with every field in every format, and prints the slowest of each game as a Markdown table."""
from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FORMATS = "text", "csv", "jsonl", "npy"
# What stands for each kind of parameter that `nimsum list games` shows, and the games that take few heaps.
PARAMETERS = {"M": "6", "SET": "1,3,4", "CODE": "0.77", "K": "2"}
HEAPS = {"wythoff": "2", "fibonacci": "1"}
# The fields that need more than --print.
GIVEN_MOVES, ACTIONS = ("grade", "played"), ("policy", "legal", "action")
FEW_ROWS, QUICK_SECONDS = 4000, 0.008
USAGE_ERROR = 2


@dataclass(frozen=True)
class Cost:
    game: str
    field: str
    layout: str
    nanoseconds: float  # of CPU time a position, on one thread
    output_bytes: float


@dataclass(frozen=True)
class Survey:
    nimsum: str
    folder: Path
    heaps: str
    largest: int
    rows: int

    def call(self, *words: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([self.nimsum, *words], cwd=self.folder, capture_output=True, stdin=subprocess.DEVNULL)

    def fields(self) -> list[str]:
        """nimsum names them all when it refuses an unknown one."""
        message = self.call("--print", "?").stderr.decode()
        return message.split("there are ")[1].split()

    def games(self) -> list[str]:
        """A game from a file is made to take one or three stones."""
        moves = [(heap, heap - take) for heap in range(self.largest + 1) for take in (1, 3) if take <= heap]
        (self.folder / "graph").write_text("".join(f"{heap} {left}\n" for heap, left in moves))
        (self.folder / "rules").write_text("".join(f"{heap} -> {left}\n" for heap, left in moves))
        (self.folder / "values").write_text("".join(f"{heap} {heap % 2}\n" for heap in range(self.largest + 1)))
        games = []
        for line in self.call("list", "games").stdout.decode().splitlines():
            name, _, parameter = line.split()[1].split("[")[0].partition(":")
            games.append(f"{name}:{PARAMETERS.get(parameter, name)}" if parameter else name)
        return games

    def draw(self, game: str) -> None:
        """Positions, and a move for each that need not be legal."""
        limits = ["--game", game, "--heaps", HEAPS.get(game, self.heaps), "--size", f"1..{self.largest}"]
        for rows in map(str, (1, FEW_ROWS, self.rows)):
            self.call("gen", "--count", rows, *limits, "-o", f"positions{rows}.nimb").check_returncode()
            self.call("gen", "--count", rows, "--heaps", "2", "--size", "1..3", "-o", f"moves{rows}.npy").check_returncode()

    def cost(self, game: str, field: str, layout: str) -> Cost | None:
        """None if nimsum refuses the three together. The time for one row, which is that of starting, is taken off."""
        def words(rows: int) -> list[str]:
            return [f"positions{rows}.nimb", "-j", "1", "--game", game, "--print", field, "--to", layout,
                    *["--moves-from", f"moves{rows}.npy"] * (field in GIVEN_MOVES),
                    *["--max-take", str(self.largest)] * (field in ACTIONS)]

        def seconds(rows: int) -> float:
            child = subprocess.Popen([self.nimsum, *words(rows)], cwd=self.folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), child.args)
            return float(usage.ru_utime + usage.ru_stime)

        sample = self.call(*words(FEW_ROWS))
        if sample.returncode == USAGE_ERROR:
            return None
        if sample.returncode:
            print(f"left out: {game}, {field}, {layout}: {sample.stderr.decode().strip()}", file=sys.stderr)
            return None
        starting = min(seconds(1) for _ in range(2))
        rows = self.rows if seconds(FEW_ROWS) - starting < QUICK_SECONDS else FEW_ROWS
        working = max(min(seconds(rows) for _ in range(2)) - starting, 0)
        return Cost(game, field, layout, working / rows * 1e9, len(sample.stdout) / FEW_ROWS)


def row_of(costs: list[Cost]) -> str:
    def as_text(field: str) -> str:
        return next((f"{cost.nanoseconds:.0f}" for cost in costs if (cost.field, cost.layout) == (field, "text")), "")

    slowest = max(costs, key=lambda cost: cost.nanoseconds)
    return (f"| `{slowest.game}` | {as_text('verdict')} | {as_text('take')} | `{slowest.field}` as {slowest.layout} "
            f"| {slowest.nanoseconds:.0f} | {slowest.output_bytes:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nimsum")
    parser.add_argument("--heaps", default="8", help="as for gen, such as 3..8; default 8")
    parser.add_argument("--largest", type=int, default=31, help="heap; default 31")
    parser.add_argument("--rows", type=int, default=250_000, help="for the quick cases; default 250000")
    parser.add_argument("--games", nargs="+", metavar="GAME", help="default: all")
    parser.add_argument("--all", action="store_true", help="print every case, slowest first")
    options = parser.parse_args()
    found = []
    with tempfile.TemporaryDirectory() as folder:
        survey = Survey(str(Path(options.nimsum).resolve()), Path(folder), options.heaps, options.largest, options.rows)
        games, fields = survey.games(), survey.fields()
        for game in options.games or games:
            survey.draw(game)
            found.append([cost for field in fields for layout in FORMATS if (cost := survey.cost(game, field, layout))])
    if options.all:
        print("| game | field | format | ns | bytes written |\n|---|---|---|---:|---:|")
        for cost in sorted((cost for costs in found for cost in costs), key=lambda cost: -cost.nanoseconds):
            print(f"| `{cost.game}` | `{cost.field}` | {cost.layout} | {cost.nanoseconds:.1f} | {cost.output_bytes:.0f} |")
    else:
        print("| game | verdict, ns | move, ns | the slowest | ns | bytes written |\n|---|---:|---:|---|---:|---:|")
        print(*map(row_of, sorted(found, key=lambda costs: -max(cost.nanoseconds for cost in costs))), sep="\n")


if __name__ == "__main__":
    main()
