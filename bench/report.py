#!/usr/bin/python3
"""Turns the JSON of one or more runs of nimsum-bench into a Markdown report with charts."""
from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from charts import Panel, draw
from measurements import Case, Machine, Speed, load, size_name

Scale = Callable[[Case, Speed], "Speed | None"]
LABELS: dict[str, Callable[[int], str]] = {
    "size": size_name, "bits": "{}-bit".format, "threads": lambda count: f"{count} thread{'s' * (count > 1)}"}


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows])


def panel(title: str, cases: dict[Case, Speed], along: str, scale: Scale = lambda _, speed: speed) -> Panel:
    series: dict[str, dict[str, Speed]] = {}
    for case, speed in sorted(cases.items(), key=lambda item: int(getattr(item[0], along))):
        scaled = scale(case, speed)
        if scaled:
            name = "load only" if case.operation == "load" else case.kernel
            series.setdefault(name, {})[LABELS[along](getattr(case, along))] = scaled
    return Panel(title, series)


def chart(folder: Path, name: str, title: str, unit: str, panels: list[Panel], has_lines: bool = False) -> Iterator[str]:
    """A filtered run may have nothing for a panel, or for the whole chart."""
    panels = [panel for panel in panels if set(panel.series) - {"load only"}]
    if panels:
        draw(folder / f"{name}.png", title, unit, panels, has_lines)
        yield f"![{title}]({name.replace(' ', '%20')}.png)"


def machine_charts(machine: Machine, folder: Path) -> Iterator[str]:
    def over_scalar(case: Case, speed: Speed) -> Speed | None:
        scalar = machine.speeds.get(case._replace(kernel="scalar"))
        return speed.over(scalar.median) if scalar and case.kernel != "scalar" else None

    def share_of_ceiling(case: Case, speed: Speed) -> Speed | None:
        ceiling = machine.ceiling(case)
        return speed.over(ceiling.median / 100) if ceiling else None

    def panels(along: str, scale: Scale, has_ceiling: bool, **fixed: int) -> list[Panel]:
        ceiling = machine.select(operation="load", **{**fixed, "bits": 64}) if has_ceiling else {}
        return [panel(title, {**machine.select(operation=operation, shape=shape, **fixed), **ceiling}, along, scale)
                for title, operation, shape in work]

    work = [("one long position", "xor", "long"), ("6 heaps each", "xor", "fixed"), ("1 to 16 heaps", "xor", "ragged"),
            ("parsing", "parse", "ragged")]
    sizes, name = machine.values("size"), machine.name
    cached, fewest, most = sizes[min(1, len(sizes) - 1)], machine.values("threads")[0], machine.values("threads")[-1]
    yield from chart(folder, f"{name}-size", f"Throughput against size: 32-bit heaps, {LABELS['threads'](fewest)}", "GB/s",
                     panels("size", lambda _, speed: speed, True, bits=32, threads=fewest), has_lines=True)
    yield from chart(folder, f"{name}-speed-up", f"Speed-up over scalar: {size_name(cached)}, {LABELS['threads'](fewest)}",
                     "times", panels("bits", over_scalar, False, size=cached, threads=fewest))
    yield from chart(folder, f"{name}-ceiling", f"Share of the load-only ceiling: 32-bit heaps, {LABELS['threads'](most)}", "%",
                     panels("size", share_of_ceiling, False, bits=32, threads=most))
    work = [work[2], work[3], ("text file to verdicts", "pipeline_text", "ragged"),
            ("nimb file to verdicts", "pipeline_nimb", "ragged")]
    yield from chart(folder, f"{name}-threads", f"Thread scaling: 32-bit heaps, {size_name(sizes[-1])}", "GB/s",
                     panels("threads", lambda _, speed: speed, True, bits=32, size=sizes[-1]), has_lines=True)


def machine_table(machine: Machine) -> str:
    kernels, largest = machine.values("kernel"), machine.values("size")[-1]
    threads = machine.values("threads")[-1]
    rows = []
    for case in dict.fromkeys(case._replace(kernel="") for case in machine.select(size=largest, threads=threads)):
        rows.append([case.operation, case.shape, str(case.bits),
                     *(str(machine.speeds.get(case._replace(kernel=kernel), "")) for kernel in kernels)])
    return (f"GB/s at {size_name(largest)} on {LABELS['threads'](threads)}:\n\n"
            + table(["operation", "shape", "bits", *kernels], rows))


def side_by_side(machines: list[Machine], folder: Path) -> Iterator[str]:
    def best(machine: Machine, end: int) -> dict[str, Speed]:
        cases = machine.select(size=machine.values("size")[-1], threads=machine.values("threads")[end])
        speeds: dict[str, Speed] = {}
        for case, speed in cases.items():
            label = f"xor\n{case.shape}" if case.operation == "xor" else case.operation.replace("pipeline_", "file\n")
            if (case.bits == 32 or case.operation == "load") and speed.median > speeds.get(label, Speed(0, 0, 0)).median:
                speeds[label] = speed
        return speeds

    for name, title, end in ("one", "fewest threads", 0), ("all", "all threads", -1):
        series = {machine.name: speeds for machine in machines if (speeds := best(machine, end))}
        yield from chart(folder, f"machines-{name}", "Each machine's fastest kernel, from memory, on 32-bit heaps", "GB/s",
                         [Panel(title, series)])


def report(machines: list[Machine], folder: Path) -> Iterator[str]:
    def caches(machine: Machine) -> str:
        return ", ".join(f"L{cache['level']} {size_name(cache['size'])}"
                         for cache in machine.context.get("caches", []) if cache["type"] != "Instruction")

    yield "# nimsum-bench"
    yield "Figures are medians of the repetitions. A whisker, or ±, spans the slowest and the fastest. A GB is 10^9 bytes."
    facts = [[name, *(str(machine.context.get(name, "")) for machine in machines)]
             for name in ("cpu", "threads", "pinned", "kernels", "compiler", "flags", "commit")]
    yield table(["", *(machine.name for machine in machines)], [*facts, ["caches", *map(caches, machines)]])
    yield from side_by_side(machines, folder)
    for machine in machines:
        yield f"## {machine.name}"
        if machine.short_of_threads:
            yield f"{machine.short_of_threads} cases got fewer threads than their names say."
        yield from machine_charts(machine, folder)
        yield machine_table(machine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="JSON", help="the file's name names the machine")
    parser.add_argument("-o", "--output", type=Path, default=Path("report"), metavar="DIR",
                        help="gets README.md and the charts; default report")
    arguments = parser.parse_args()
    if len({path.stem for path in arguments.runs}) < len(arguments.runs):
        parser.error("two files have the same name; name each after its machine")
    try:
        machines = [load(path) for path in arguments.runs]
        arguments.output.mkdir(parents=True, exist_ok=True)
        (arguments.output / "README.md").write_text("\n\n".join(report(machines, arguments.output)) + "\n", encoding="utf-8")
    except (OSError, ValueError) as error:
        parser.exit(1, f"report.py: {error}\n")


if __name__ == "__main__":
    main()
