#!/usr/bin/python3
"""Compares two results of nimsum-bench, case by case.

A case has regressed if its rate fell by over the tolerance, and its best new repetition is slower than most of
the old ones. Exit status: 0 if none has, 1 if any has, 2 if the files cannot be compared."""
from __future__ import annotations

import argparse
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from reporting.measurements import AGREEMENT, CEILINGS, Case, Machine, Speed, counted, load

FEWEST_REPETITIONS = 3
SETTINGS = ("cpu", "cpu_model", "threads", "pinned", "governor", "huge_pages", "compiler", "flags")


@dataclass(frozen=True)
class Delta:
    case: Case
    old: Speed
    new: Speed

    @property
    def ratio(self) -> float:
        return self.new.best / self.old.best

    def verdict(self, tolerance: float) -> str:
        if self.new.best < min(self.old.best * (1 - tolerance), self.old.median):
            return "slower"
        return "faster" if self.old.best < min(self.new.best * (1 - tolerance), self.new.median) else ""


def deltas_between(old: Machine, new: Machine) -> list[Delta]:
    if old.context.get("method") != new.context.get("method"):
        raise ValueError("the files are from releases of nimsum-bench that measure in different ways")
    deltas = [Delta(case, speed, new.speeds[case]) for case, speed in old.speeds.items() if case in new.speeds]
    if not deltas:
        raise ValueError("the files have no case in common; give both runs the same --sizes and --threads")
    for delta in deltas:
        if min(delta.old.repetitions, delta.new.repetitions) < FEWEST_REPETITIONS:
            raise ValueError(f"{delta.case} has under {FEWEST_REPETITIONS} repetitions, so its noise is unknown")
    return sorted(deltas, key=lambda delta: delta.ratio)


def print_notes(old: Machine, new: Machine) -> None:
    for name in SETTINGS:
        if old.context.get(name) != new.context.get(name):
            print(f"note: the runs differ in {name}: {old.context.get(name)}, then {new.context.get(name)}", file=sys.stderr)
    for one, other, which in (old, new, "old"), (new, old, "new"):
        if alone := [case for case in one.speeds if case not in other.speeds]:
            print(f"note: only the {which} file has {counted(len(alone), 'case')}, such as {alone[0]}", file=sys.stderr)


def print_deltas(deltas: list[Delta], tolerance: float, shows_all: bool) -> None:
    if shown := [delta for delta in deltas if shows_all or delta.verdict(tolerance)]:
        width = max(len(str(delta.case)) for delta in shown)
        print(f"{'case':{width}} {'old GB/s':>12} {'new GB/s':>12} {'change':>8}")
        for delta in shown:
            print(f"{delta.case!s:{width}} {delta.old!s:>12} {delta.new!s:>12} {delta.ratio - 1:+8.1%} "
                  f"{delta.verdict(tolerance)}".rstrip())
    if any(delta.verdict(tolerance) for delta in deltas if delta.case.operation not in CEILINGS):
        print("note: a ceiling moved, and has no code of nimsum's, so the machine itself differed", file=sys.stderr)
    verdicts = [delta.verdict(tolerance) for delta in deltas]
    agreeing = sum(max(delta.ratio, 1 / delta.ratio) <= 1 + AGREEMENT for delta in deltas)
    overlapping = sum(delta.new.best >= delta.old.low and delta.old.best >= delta.new.low for delta in deltas)
    expected = statistics.mean(speed.chance_to_agree for delta in deltas for speed in (delta.old, delta.new))
    print(f"{counted(len(deltas), 'case')}: {verdicts.count('slower')} slower and {verdicts.count('faster')} faster beyond the "
          f"noise; the geometric mean moved by {statistics.geometric_mean(delta.ratio for delta in deltas) - 1:+.1%}.\n"
          f"{agreeing / len(deltas):.1%} agree within {AGREEMENT:.0%}, where noise alone would leave about {expected:.0%}; "
          f"{overlapping / len(deltas):.1%} agree within their spreads.")


def percentage(text: str) -> float:
    share = float(text.removesuffix("%")) / 100
    if not 0 <= share < 1:
        raise ValueError(text)
    return share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--tolerance", type=percentage, default=AGREEMENT, metavar="PERCENT", help="default 15")
    parser.add_argument("--all", action="store_true", help="list every case, not only those that moved beyond the noise")
    arguments = parser.parse_args()
    try:
        old, new = load(arguments.old), load(arguments.new)
        deltas = deltas_between(old, new)
    except ValueError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    print_notes(old, new)
    print_deltas(deltas, arguments.tolerance, arguments.all)
    return int(any(delta.verdict(arguments.tolerance) == "slower" for delta in deltas))


if __name__ == "__main__":
    sys.exit(main())
