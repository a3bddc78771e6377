"""Runs a job into NumPy arrays, or into the figures of stats()."""
from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._job import Call, Job, warn
from ._lists import Array, Lists, as_matrix_if_even, join, signed_if_held
from ._options import DTYPES, Options, own_dtype, read_keywords, share_of, spell, spell_all
from ._sources import open_on

Labels = dict[str, Any]
# For each field, its type and the shape of a row. Either is None if only the data can tell.
Layout = dict[str, tuple[Any, Any]]

# Each field's kind, from the library's table: flag, number, signed, word, list (of heaps) or mask.
KINDS = dict(_core.fields())
LIST_FIELDS = frozenset(field for field, kind in KINDS.items() if kind in ("list", "mask"))
FIXED_TYPES = {"flag": DTYPES["bool"], "mask": DTYPES["bool"], "word": DTYPES["u8"]}

BRIEF_HEAPS = 1 << 22  # a few milliseconds' work
BRIEF_TABLE = 1 << 12  # as many Grundy values take no longer
MOST_THREADS = 1024
ONE_THREAD_BYTES = 1 << 19  # the library starts no threads for less
SMALL_OPTIONS = {"max-take", "actions", "zero-based", "dtype", "threads"}


def dtype_of(field: str, length: int | None, heap_type: str | None, options: Options) -> np.dtype[Any] | None:
    """A field's type, or None if only the data can tell. Numbers have 64 bits by default, so that arithmetic does not wrap."""
    kind, wish = KINDS.get(field), own_dtype(options)
    if kind in FIXED_TYPES:
        return FIXED_TYPES[kind]
    if "dtype" in options and not wish:
        name = spell("dtype", options["dtype"])
        if name not in DTYPES or kind == "signed" and name.startswith("u"):
            raise ValueError(f"`dtype` takes {'a signed' if kind == 'signed' else 'an'} integer type for `{field}`, not {name}")
        return DTYPES[name]
    if kind == "signed":
        return DTYPES["i64"]
    heap_type = "u64" if wish == "wide" else heap_type
    if heap_type is None:
        return None
    if kind == "list" and field != "next" or wish == "narrow" and field in ("take", "before"):
        return DTYPES[heap_type]
    if wish == "narrow" and field == "heap":
        return DTYPES["i32" if length is None or length >= 2**15 else "i16" if length >= 2**7 else "i8"]
    return DTYPES["u64" if heap_type == "u64" and field not in ("index", "game", "ply") else "i64"]


def layout_of(fields: Iterable[str], length: int | None, heap_type: str | None, options: Options) -> Layout:
    """The rows of `next` may differ in length even where the positions do not, since a move can split a heap."""
    layout: Layout = {}
    for field in fields:
        shape: Any = None if field in LIST_FIELDS else ()
        if shape is None and length is not None and field != "next":
            shape = (length * int(float(options.get("max-take", 0))) if KINDS[field] == "mask" else length,)
        layout[field] = dtype_of(field, length, heap_type, options), shape
    return layout


def settle(values: Array, dtype: np.dtype[Any] | None) -> Array:
    """Gives gathered numbers the type that an array made for them would have. What does not fit stays uint64."""
    if dtype is None:
        return signed_if_held(values) if values.dtype == np.uint64 else values
    if dtype == values.dtype or dtype.kind == "b" or int(values.max(initial=0)) <= np.iinfo(dtype).max:
        return values.view(dtype) if values.itemsize == dtype.itemsize else values.astype(dtype)
    return values


def read_blocks(blocks: Sequence[_core.Block], layout: Layout) -> Labels:
    """Joins a job's blocks, whose columns are in the layout's order. The blocks are emptied on the way, to save memory."""
    labels: Labels = {}
    for field, (dtype, shape) in layout.items():
        pieces = [block.pop(0) for block in blocks] or [("u64", bytearray(), bytearray())]
        values = settle(join([np.frombuffer(data, DTYPES[kind]) for kind, data, _ in pieces]), dtype)
        lengths = [np.frombuffer(lengths, np.int64) for *_, lengths in pieces]
        if shape is None:
            offsets = np.concatenate([[0], *lengths])
            labels[field] = Lists(values, offsets.cumsum(out=offsets))
        else:
            labels[field] = values.reshape(sum(map(len, lengths)), *shape) if shape else values
    return labels


def fill(job: Job, rows: int | None, layout: Layout, is_brief: bool = False) -> Labels:
    """Runs the job into arrays that are made for it, if the number of rows and the layout allow that."""
    if rows is None or None in [shape for _, shape in layout.values()]:
        job.run()
        return read_blocks(job.blocks, layout)
    labels = {field: np.empty((rows, *shape), dtype) for field, (dtype, shape) in layout.items()}
    done = job.run(labels, is_brief and all(column.size <= BRIEF_HEAPS for column in labels.values()))
    return labels if done == rows else {field: column[:done] for field, column in labels.items()}


def evaluate(call: Call, x: Any, fields: Sequence[str], first_index: int = 0, moves: Sequence[Any] = ()) -> Labels:
    options = call.options
    if "summary" in options:
        raise ValueError("`summary` gives counts in place of labels; see evaluate()")
    for name in "output", "to", "zstd", "keep":
        if name in options:
            warn(f"`{name}` has no effect on results in memory; see label_file()")
            return evaluate(call.changed(without=[name]), x, fields, first_index, moves)
    job = open_on(call, "eval", x, first_index, moves=moves)
    rows, length, heap_type = job.outline()
    job.set("print", ",".join(dict.fromkeys(fields)).encode())
    # Other games may first have to compute a Grundy table as far as the largest heap, and moves may come from a pipe.
    is_brief = (length is not None and (rows or 0) * length <= BRIEF_HEAPS and (call.is_nim or heap_type == "u8")
                and "moves-from" not in options)
    return fill(job, None if "all-moves" in options else rows, layout_of(fields, length, heap_type, options), is_brief)


def generate(call: Call) -> Any:
    job = Job(call, "gen")
    count, length, heap_type = job.outline()
    job.set("dtype", (heap_type or "u64").encode())
    # With these options a few positions may take a long search.
    is_brief = call.is_nim and call.options.keys().isdisjoint(["unique", "split", "playable"])
    rows = len(share_of(count, call.options)) if count and "shard" in call.options else count
    return fill(job, rows, layout_of(["heaps"], length, heap_type, {}), is_brief)["heaps"]


@functools.lru_cache(256, typed=True)
def plan_small(heaps: Any, length: int, fields: Iterable[str], own_game: Any, own_threads: Any, names: Any, *values: Any) -> Any:
    """What evaluate_small() needs, or None for a call that it does not serve, as when the game's rules are in a file.
    The keywords come as names and values, which the cache finds sooner."""
    options = read_keywords({"threads": own_threads}) | read_keywords(dict(zip(names, values)))
    game = own_game or options.pop("game", "nim")
    if heaps.kind not in "iu" or not options.keys() <= SMALL_OPTIONS or os.path.exists(game.partition(":")[2]):
        return None
    layout = layout_of(fields, length, spell("dtype", heaps), options)
    if "next" in layout:
        return None
    most_rows = BRIEF_HEAPS // max(1, length, *(width for _, shape in layout.values() for width in shape))
    if type(options.get("threads")) is int and 1 <= options["threads"] <= MOST_THREADS:
        most_rows = min(most_rows, ONE_THREAD_BYTES // max(1, length * heaps.itemsize))
        del options["threads"]
    return most_rows, small_game(os.fsencode(game), None, BRIEF_TABLE), spell_all(options), list(layout.items())


# Evaluators whose Grundy tables stay too small to keep Ctrl-C waiting. They refuse larger heaps.
small_game = functools.lru_cache(32)(_core.open_evaluator)
for cache in plan_small, small_game:  # in a forked child, a thread that is gone may have left a table locked
    os.register_at_fork(after_in_child=cache.cache_clear)


def evaluate_small(x: Array, fields: tuple[str, ...], moves: Sequence[Any], own_game: Any, own_threads: Any,
                   keywords: Options) -> Labels | None:
    """A short way for a small matrix, where the set-up in evaluate() would take longer than the work. For any other call,
    and for a fault or a warning, it gives None and leaves the call to evaluate()."""
    for column in moves:
        if type(column) is not np.ndarray or column.ndim != 1 or column.dtype.kind not in "iu":
            return None
    try:
        rows, length = x.shape
        plan = plan_small(x.dtype, length, fields, own_game, own_threads, tuple(keywords), *keywords.values())
        if plan is None or rows > plan[0]:
            return None
        _, evaluator, settings, layout = plan
        notes: list[tuple[int, str]] = []
        job, labels = _core.Job("eval", evaluator, 0, None, notes), {}
        for name, text in settings:
            job.set(name, text)
        for field, (dtype, shape) in layout:
            labels[field] = np.empty((rows, *shape) if shape else rows, dtype)
        job.read_arrays(x)
        if moves:
            job.read_moves(*moves)
        job.write_arrays(labels)
        job.launch(None)
        return None if notes else labels
    except (ValueError, TypeError, OSError):
        return None


def evened(labels: Labels) -> Labels:
    """Lists that turn out to be of one length, as a file's may, become 2-D arrays."""
    return {field: as_matrix_if_even(column) if isinstance(column, Lists) and field != "next" else column
            for field, column in labels.items()}


def summarise(call: Call, x: Any) -> Labels:
    job = open_on(call, "eval", x)
    job.run({})
    stats = job.stats()
    counts = {name: stats[name] for name in ("positions", "heaps", "wins")} | {"losses": stats["positions"] - stats["wins"]}
    has_moves = "moves" in call.options or "moves-from" in call.options
    return counts | (dict(zip(("best", "blunder", "lost", "illegal"), stats["grades"])) if has_moves else {})
