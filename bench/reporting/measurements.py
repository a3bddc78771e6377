"""The results of nimsum-bench, as rates and their spreads."""
from __future__ import annotations

import json
import math
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

METHOD = "2"  # as machine.c records it
AGREEMENT = 0.15  # how far apart two runs of a case may be
CEILINGS = {"xor": ("load",), "parse": ("load",), "pipeline_text": ("map", "map_populate"),
            "pipeline_nimb": ("map", "map_populate"), "pipeline_zstd": ("zstd",)}


class Case(NamedTuple):
    operation: str
    kernel: str
    bits: int
    shape: str
    size: int
    threads: int

    def __str__(self) -> str:
        return "/".join(map(str, self))


@dataclass(frozen=True)
class Speed:
    """Other work on the machine can only slow a repetition, so the best is the steadiest measure of the code."""

    best: float
    low: float  # the bottom of the spread, above which another run's best should lie
    median: float
    repetitions: int
    fifth_best: float = 0
    near: int = 1  # how many repetitions are within AGREEMENT of the best

    @staticmethod
    def of(samples: Samples) -> Speed:
        if not all(0 < rate < math.inf for rate in samples.rates):
            raise ValueError("it has a rate that is not a positive number")
        falling = sorted(samples.rates, reverse=True)
        best, fifth_best = falling[0], falling[:5][-1]
        # Another run may get no more than this one's slow clock, however well the best repetitions agree.
        at_slow_clock = best * samples.slow_clock / max(samples.clocks) if samples.slow_clock > 0 else best
        return Speed(best, min(fifth_best, at_slow_clock), statistics.median(falling), len(falling), fifth_best,
                     sum(rate * (1 + AGREEMENT) >= best for rate in falling))

    @property
    def spread(self) -> float:
        return 1 - self.low / self.best

    @property
    def chance_to_agree(self) -> float:
        """With a second run. They disagree if all the near repetitions of the two fell to one, or to the other."""
        return 1 - 2 * 0.5**self.near

    def __str__(self) -> str:
        return figure(self.best) + (f" −{self.spread:.0%}" if self.repetitions > 1 else "")


@dataclass
class Samples:
    """The repetitions of one case."""

    rates: list[float] = field(default_factory=list)  # in GB/s
    clocks: list[float] = field(default_factory=list)  # in GHz, where they were measured
    threads: list[int] = field(default_factory=list)  # that the runtime gave
    disturbed: int = 0  # how many had a neighbour on a core
    ceiling: float = 0  # in GB/s: the best of `load`, where it was timed again just after one of them

    @property
    def slow_clock(self) -> float:
        """The slowest but for a tenth, whose measurement may have been interrupted."""
        return sorted(self.clocks)[len(self.clocks) // 10]


@dataclass(frozen=True)
class Machine:
    name: str
    context: dict[str, Any]
    samples: dict[Case, Samples]
    speeds: dict[Case, Speed]

    def select(self, **wanted: object) -> dict[Case, Speed]:
        return {case: speed for case, speed in self.speeds.items()
                if all(getattr(case, name) == value for name, value in wanted.items())}

    def values(self, name: str, **wanted: object) -> list[Any]:
        return sorted({getattr(case, name) for case in self.select(**wanted)})

    @cached_property
    def _fastest(self) -> dict[tuple[str, int, int], Speed]:
        rising = sorted(self.speeds.items(), key=lambda item: item[1].best)
        fastest = {(case.operation, case.size, case.threads): speed for case, speed in rising}
        for case, samples in self.samples.items():
            if speed := fastest.get(key := ("load", case.size, case.threads)):
                fastest[key] = replace(speed, best=max(speed.best, samples.ceiling))
        return fastest

    def ceiling(self, case: Case) -> Speed | None:
        """The fastest way of only reading the case's input."""
        found = [self._fastest.get((operation, case.size, case.threads)) for operation in CEILINGS.get(case.operation, ())]
        speeds = [speed for speed in found if speed]
        return max(speeds, key=lambda speed: speed.best) if speeds else None

    def bytes_a_cycle(self, case: Case) -> float | None:
        """On each thread."""
        clock = max(self.samples[case].clocks, default=0)
        return self.speeds[case].best / clock / case.threads if clock else None

    @property
    def tiers(self) -> list[str]:
        """The product's own kernels, best first."""
        return str(self.context.get("kernels", "")).split()

    def kernels(self, **wanted: object) -> list[str]:
        found = self.values("kernel", **wanted)
        return [tier for tier in self.tiers if tier in found] + [name for name in found if name not in self.tiers]

    @cached_property
    def caches(self) -> dict[str, int]:
        """The size of one data cache at each level."""
        return {f"L{cache['level']}": int(cache["size"]) for cache in self.context.get("caches", [])
                if cache["type"] != "Instruction"}

    @property
    def is_current(self) -> bool:
        return self.context.get("method") == METHOD


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in reading a file into a ValueError that names it."""
    try:
        yield
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"{path}: this is not the JSON of nimsum-bench or compare.py ({error})") from error
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}: this is not whole JSON ({error}); write it with --benchmark_out=FILE") from error
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def read_samples(runs: list[dict[str, Any]]) -> dict[Case, Samples]:
    cases: dict[Case, Samples] = {}
    for run in runs:
        if run.get("error_occurred"):
            raise ValueError(f"{run['name']} failed: {run['error_message']}")
        if run["run_type"] == "aggregate":
            continue
        parts = run["name"].split("/")
        if len(parts) < len(Case._fields):
            raise ValueError(f"'{run['name']}' is not a case of nimsum-bench")
        case = Case(parts[0], parts[1], int(parts[2]), parts[3], int(parts[4]), int(parts[5]))
        samples = cases.setdefault(case, Samples())
        samples.rates.extend(run["rates"] if run["run_type"] == "condensed" else [run["bytes_per_second"] / 1e9])
        samples.clocks.append(run.get("cycles_per_second", 0) / 1e9)
        if "slow_clock" in run:  # of all the clocks, a condensed run keeps two
            samples.clocks.append(run["slow_clock"] / 1e9)
        samples.threads.append(int(run["threads_used"]))
        samples.disturbed += int(run.get("disturbed", 0))
        samples.ceiling = max(samples.ceiling, run.get("ceiling", 0) / 1e9)
    if not cases:
        raise ValueError("it has no repetitions; check the filter, and run without --benchmark_report_aggregates_only")
    return dict(sorted(cases.items()))


def machine_of(name: str, document: dict[str, Any]) -> Machine:
    samples = read_samples(document["benchmarks"])
    machine = Machine(name, dict(document["context"]), samples, {case: Speed.of(samples[case]) for case in samples})
    if not all(size > 0 for size in machine.caches.values()):
        raise ValueError("it has a cache of no size")
    return machine


def load(path: Path) -> Machine:
    with blaming(path):
        return machine_of(path.stem, json.loads(path.read_bytes()))


def condensed(machine: Machine) -> str:
    """JSON with a line for each case, a small part of the size, and without the host's name or paths."""
    context = {name: value for name, value in machine.context.items() if name not in ("host_name", "executable")}
    runs = [{"name": str(case), "run_type": "condensed", "threads_used": min(samples.threads),
             "cycles_per_second": round(max(samples.clocks) * 1e3) * 10**6, "slow_clock": round(samples.slow_clock * 1e3) * 10**6,
             "disturbed": samples.disturbed, "ceiling": round(samples.ceiling * 1e3) * 10**6,
             "rates": [float(f"{rate:.4g}") for rate in samples.rates]} for case, samples in machine.samples.items()]
    lines = ",\n".join(json.dumps(run, separators=(",", ":")) for run in runs)
    return f'{{"context":{json.dumps(context)},\n"benchmarks":[\n{lines}\n]}}\n'


def figure(value: float) -> str:
    """Three digits, or two below 1."""
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3}f}"


def size_name(size: float) -> str:
    scale, unit = (2**30, "GiB") if size >= 2**30 else (2**20, "MiB") if size >= 2**20 else (2**10, "KiB")
    return f"{size / scale:.4g} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
