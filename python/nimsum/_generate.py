"""What `gen` draws, in labelled batches."""
import functools
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from . import _core
from ._job import Call, Job
from ._lists import Lists, join
from ._options import Options, read_fields, settle_seed, shard_of, share_of
from ._results import evaluate, generate

ENDLESS = 2**62  # a century and more, at a billion a second
BLOCK_POSITIONS = 1 << 16
LABEL_BYTES = 1 << 20  # small batches are labelled together, until their labels are about this large


@functools.cache
def as_torch_dataset(kind: type) -> type:
    return type(kind.__name__, (kind, sys.modules["torch.utils.data"].IterableDataset), {})


def restore_batches(state: dict[str, Any]) -> "Batches":
    batches = object.__new__(Batches)
    batches.__dict__ |= state
    return batches


class Batches:
    """Pairs of positions and labels, from `batches()`.

    `next()` steps through them. A `for` loop, such as a data loader's epoch, starts from there and does not move that
    place, so each epoch has the same batches. In a worker of a PyTorch data loader it gives that worker's part.
    """

    def __init__(self, evaluator: Any, batch_size: int, fields: str | Iterable[str], keywords: Options) -> None:
        if isinstance(batch_size, bool) or batch_size < 1 or batch_size != int(batch_size):
            raise ValueError(f"`batch_size` takes a whole number from 1, not {batch_size!r}")
        self._evaluator, self._size, self._keywords = evaluator, int(batch_size), settle_seed(keywords)
        self._fields, self._is_single = read_fields(fields), isinstance(fields, str) and "," not in fields
        self._taken = 0
        self._steps: Iterator[tuple[Any, Any]] | None = None
        drawing, labelling = self._calls()
        if drawing.options.get("count") == ENDLESS and "unique" in drawing.options:
            raise ValueError("`unique` needs a `count`")
        job = Job(drawing, "gen", without=["shard"])
        count = job.outline()[0]
        if count is None:
            job.run({})
        self._count: int = job.stats()["positions"] if count is None else count
        self._indexes = share_of(self._count, drawing.options)
        # Machines that train together wait for each other at each batch, so every shard has as many as the longest needs.
        shards = shard_of(drawing.options)[1]
        if 0 < self._count < shards:
            raise ValueError(f"{self._count} positions cannot give a batch to each of {shards} shards")
        self._batches = min(-(-self._count // (shards * self._size)), self._count // shards)
        evaluate(labelling, np.empty((0, 1), np.uint8), self._fields)  # a fault is better seen here than in a worker

    def _calls(self) -> tuple[Call, Call]:
        call: Call = self._evaluator._begin(self._keywords).quiet()
        of_gen, options = {name for name, *_ in _core.options("gen") if name != "output"}, call.options
        drawing = call.changed(without=[name for name in options if name not in of_gen])
        if "count" not in options and "all" not in options:
            drawing.options["count"] = ENDLESS
        shared = ["game", "problem", "threads", "kernel", "table-limit", *["seed"] * ("pick" in options)]
        shared += ["dtype"] * (str(options.get("dtype")) == "narrow")
        if "all-moves" in options:
            raise ValueError("`all_moves` would give more labels than positions; the field 'policy' has them all")
        return drawing, call.changed(without=[name for name in options if name in of_gen and name not in shared])

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """A data loader iterates only over an IterableDataset, and isinstance() asks here. To derive from that class
        would mean importing PyTorch, which takes seconds."""
        return as_torch_dataset(Batches) if "torch.utils.data" in sys.modules else Batches

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_batches, (self.__dict__ | {"_steps": None},)

    def __len__(self) -> int:
        if self._count == ENDLESS:
            raise TypeError("these batches are endless, as no `count` was given")
        return self._batches - self._taken

    def __bool__(self) -> bool:
        return True

    def __next__(self) -> tuple[Any, Any]:
        self._steps = self._steps or iter(self)
        batch = next(self._steps)
        self._taken += 1
        return batch

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        batches = range(self._taken, self._batches)
        worker = sys.modules["torch.utils.data"].get_worker_info() if "torch.utils.data" in sys.modules else None
        if worker:
            batches = batches[len(batches) * worker.id // worker.num_workers:len(batches) * (worker.id + 1) // worker.num_workers]
        return self._label(batches)

    def _start(self, batch: int) -> int:
        """The index of a batch's first position. A shard that is one position short takes it from its last full batch."""
        last = self._indexes.stop - (self._batches - batch)
        return last if batch == self._batches else min(self._indexes.start + batch * self._size, last)

    def _blocks(self, drawing: Call, start: int, stop: int) -> Iterator[Any]:
        """The positions from `start` to `stop`, a block at a time. Each block is drawn as a shard of the whole."""
        count = self._count
        # With these options a shard has to go through all those before it.
        is_serial = "unique" in drawing.options or "all" in drawing.options and "split" in drawing.options
        shards = 1 if is_serial else -(-count // BLOCK_POSITIONS)
        for shard in range(start * shards // count, shards):
            first = shard * count // shards
            yield generate(drawing.changed(shard=(shard + 1, shards)))[max(start - first, 0):stop - first]

    def _label(self, batches: range) -> Iterator[tuple[Any, Any]]:
        drawing, labelling = self._calls()
        blocks = self._blocks(drawing, self._start(batches.start), self._start(batches.stop))
        drawn: Any = ()
        together = 1
        while batches:
            some, batches = batches[:together], batches[together:]
            start = self._start(some.start)
            ends = [*range(self._size, (len(some) - 1) * self._size, self._size),
                    *(self._start(batch + 1) - start for batch in some[-2:])]
            waiting = [drawn] if len(drawn) else []
            while sum(map(len, waiting)) < ends[-1]:
                waiting.append(next(blocks))
            drawn = join(waiting)
            positions, drawn = drawn[:ends[-1]], drawn[ends[-1]:]
            labels = evaluate(labelling, positions, self._fields, start)
            size = sum((column.values if isinstance(column, Lists) else column).nbytes for column in labels.values())
            together = max(1, min(LABEL_BYTES * len(some) // max(size, 1), BLOCK_POSITIONS // self._size))
            for rows in map(slice, [0, *ends], ends):
                yield positions[rows], (labels[self._fields[0]][rows] if self._is_single
                                        else {field: column[rows] for field, column in labels.items()})
