"""nimsum-bench's JSON, as medians and spreads."""
from __future__ import annotations

import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


class Case(NamedTuple):
    operation: str
    kernel: str
    bits: int
    shape: str
    size: int
    threads: int


@dataclass(frozen=True)
class Speed:
    """In GB/s, over the repetitions."""

    median: float
    low: float
    high: float

    def over(self, other: float) -> Speed:
        return Speed(self.median / other, self.low / other, self.high / other)

    def __str__(self) -> str:
        return f"{self.median:.{2 if self.median < 10 else 1}f} ±{50 * (self.high - self.low) / self.median:.0f}%"


@dataclass(frozen=True)
class Machine:
    name: str
    context: dict[str, Any]
    speeds: dict[Case, Speed]
    short_of_threads: int  # cases that got fewer threads than they asked for

    def select(self, **wanted: object) -> dict[Case, Speed]:
        return {case: speed for case, speed in self.speeds.items()
                if all(getattr(case, name) == value for name, value in wanted.items())}

    def values(self, name: str, **wanted: object) -> list[Any]:
        """Numbers come sorted, and names in the order in which they ran."""
        found = list(dict.fromkeys(getattr(case, name) for case in self.select(**wanted)))
        return sorted(found) if name in ("bits", "size", "threads") else found

    def ceiling(self, case: Case) -> Speed | None:
        return next(iter(self.select(operation="load", size=case.size, threads=case.threads).values()), None)


def load(path: Path) -> Machine:
    """Raises ValueError, naming the file, if it is not a good run of nimsum-bench."""
    try:
        document = json.loads(path.read_text())
        samples: dict[Case, list[float]] = {}
        short = set()
        for run in document["benchmarks"]:
            if run.get("error_occurred"):
                raise ValueError(f"{run['name']} failed: {run['error_message']}")
            if run["run_type"] != "iteration":
                continue
            operation, kernel, bits, shape, size, threads = run["name"].split("/")[:6]
            case = Case(operation, kernel, int(bits), shape, int(size), int(threads))
            samples.setdefault(case, []).append(run["bytes_per_second"] / 1e9)
            if run["threads_used"] < case.threads:
                short.add(case)
        if not samples:
            raise ValueError("it has no repetitions; run without --benchmark_report_aggregates_only")
        speeds = {case: Speed(statistics.median(rates), min(rates), max(rates)) for case, rates in samples.items()}
        return Machine(path.stem, document["context"], speeds, len(short))
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path}: this is not the JSON of nimsum-bench ({error})") from error
    except (OSError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from error


def size_name(size: int) -> str:
    return f"{size / 2**20:g} MiB" if size >= 2**20 else f"{size / 2**10:g} KiB"
