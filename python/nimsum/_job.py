"""One call's settings, the jobs that it runs, and their progress line."""
from __future__ import annotations

import sys
import threading
import time
import warnings
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from . import _core
from ._game import OpenGame
from ._options import Options, spell_all

FIRST_DELAY, INTERVAL = 1.0, 0.2


def has_viewer() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    return (is_notebook or is_terminal) and threading.current_thread() is threading.main_thread()


class Progress:
    """Follows the keyword `progress`: None shows a line after a second to whoever is watching, True always does,
    False never, and a function is called in its place with the positions so far and the share, or None."""

    def __init__(self, wish: bool | Callable[[int, float | None], object] | None) -> None:
        self.wish = wish
        self.start = time.monotonic()
        self.next_time = self.start + (0 if wish else FIRST_DELAY)
        self.width = 0
        self.positions = self.total = 0

    def __enter__(self) -> Progress:
        return self

    def update(self, positions: int, share: float) -> None:
        self.positions = positions
        if callable(self.wish):
            self.wish(positions, share if share >= 0 else None)
        elif time.monotonic() >= self.next_time and (self.wish or self.wish is None and has_viewer()):
            self.next_time = time.monotonic() + INTERVAL
            percent = f"{share:4.0%}  " if share >= 0 else ""
            line = f"{percent}{positions:,} positions  {time.monotonic() - self.start:.1f} s"
            print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(line)

    def add(self, positions: int) -> None:
        done = self.positions + positions
        self.update(done, min(done / self.total, 1) if self.total else -1)

    def __exit__(self, failure: Any, *_: Any) -> None:
        if self.wish and self.positions and not failure:
            self.next_time = 0
            self.update(self.positions, 1)
        if self.width:
            print("\n" if self.wish else f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """Warns at the line that called into this package."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


class Call(NamedTuple):
    game: OpenGame | None  # None leaves the game to each job's options
    options: Options  # by the library's names, with the values as Python has them
    progress: Any  # the keyword of that name
    is_nim: bool = False  # so that no Grundy table can make a small job a long one

    def changed(self, without: Collection[str] = (), **options: Any) -> Call:
        return self._replace(options={name: value for name, value in self.options.items() if name not in without} | options)

    def quiet(self) -> Call:
        """For the many jobs of a call that shows its own progress."""
        return self._replace(progress=False)


class Job(_core.Job):
    """A job with a call's options. Rows that have no `output` and no array go to `on_rows`, or else into `blocks`."""

    def __init__(self, call: Call, command: str, first_index: int = 0, on_rows: Callable[[_core.Block], object] | None = None,
                 without: Collection[str] = ()) -> None:
        self.call = call
        self.blocks: list[_core.Block] = []
        self.faults: list[BaseException] = []  # of a stream that the job reads
        self.notes: list[tuple[int, str]] = []
        on_rows = None if "output" in call.options else on_rows or self.blocks.append
        super().__init__(command, call.game and call.game.lend(self), first_index, on_rows, self.notes)
        for name, text in spell_all(call.options, without):
            self.set(name, text)

    def run(self, arrays: dict[str, Any] | None = None, is_brief: bool = False) -> int:
        """Fills each field's array, and returns the number of rows. With an empty dict the job only counts.
        Watching for Ctrl-C takes a thread, which a brief job does without."""
        if arrays is not None:
            self.write_arrays(arrays)
        try:
            if is_brief and not self.call.progress:
                rows = self.launch(None)
            else:
                with Progress(self.call.progress) as progress:
                    rows = self.launch(progress.update)
                    progress.positions = self.stats()["positions"]
        except (ValueError, OSError, MemoryError) as error:
            raise (self.faults.pop() if self.faults else error) from None
        for is_warning, line in self.notes:
            if is_warning:
                warn(line)
            else:
                print(line, file=sys.stderr)
        for name in ("positions", "seconds", "kernel", "threads") if "stats" in self.call.options else ():
            print(f"{name:12} {self.stats()[name]}", file=sys.stderr)
        return rows
