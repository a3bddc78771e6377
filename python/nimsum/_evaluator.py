"""The public calls. The package's functions are the methods of one Evaluator that has no game of its own."""
from __future__ import annotations

import enum
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _label_file, _results, _tables
from ._dataset import Dataset
from ._game import Game, open_game
from ._generate import Batches
from ._job import Call, Job
from ._options import SEED, Options, read_fields, read_keywords, refuse_keyword, settle_seed, spell_all
from ._parts import ARROW_FORMATS, read_name
from ._results import MOST_THREADS, Labels
from ._stats import Stats
from ._sources import is_path, open_on, pick
from ._targets import guard_source

Table = TypeVar("Table")
Fields = str | Iterable[str]
Range = int | float | tuple[int, int] | range | str
Shard = tuple[int, int] | str
FilePath = str | os.PathLike[str]


class Grade(enum.IntEnum):
    """What grade() says of a move."""

    BEST = 0  # it wins
    BLUNDER = 1  # it is legal, and gives a win away
    LOST = 2  # it is legal, and there was no win
    ILLEGAL = 3


class Step(NamedTuple):
    """What step() gives, with a row for each game."""

    heaps: Any  # the position after the move, or unchanged if the move is illegal
    grade: NDArray[np.uint8]
    over: NDArray[np.bool_]  # whether the next player has no move


def given(arguments: dict[str, Any], *left_out: str) -> Options:
    """A method's locals() as keywords, less its own parameters and those that were not given."""
    named = {name: value for name, value in arguments.items()
             if (value is not SEED if name == "seed" else value is not None) and name not in ("self", "options", *left_out)}
    return named | arguments["options"]  # type: ignore[no-any-return]


def named_fields(fields: Fields | Mapping[str, str], keywords: Options) -> dict[str, str]:
    """Each new column's name, and its field. `print` is the command's name for the fields."""
    return dict(fields) if isinstance(fields, Mapping) else {field: field for field in read_fields(keywords.pop("print", fields))}


class Evaluator:
    """A game with its Grundy tables, which are kept from call to call.

    Its methods are the package's functions, whose own game is None: each call names one.
    Threads may share it, and it can be pickled, without its tables.
    Every call takes the command's options as keywords, with `_` for `-`, and `progress`: True, False, or a function of
    the positions so far and their share. By default a line shows after a second, in a terminal or a notebook.
    """

    def __init__(self, game: str | Game | None = "nim", *, threads: int | None = None, kernel: str | None = None,
                 table_limit: int | None = None, **mistaken: Any) -> None:
        for keyword in mistaken:
            raise refuse_keyword(keyword)
        self.game, self.threads, self.kernel, self.table_limit = game, threads, kernel, table_limit
        self._game = None if game is None else open_game(game, kernel, table_limit)
        if threads is not None and not 1 <= threads <= MOST_THREADS:
            raise ValueError(f"`threads` takes a whole number from 1 to {MOST_THREADS}, not {threads!r}")

    def __getstate__(self) -> dict[str, Any]:
        return {"game": self.game, "threads": self.threads, "kernel": self.kernel, "table_limit": self.table_limit}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Evaluator.__init__(self, **state)

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in list(self.__getstate__().items())[1:] if value is not None)
        return f"Evaluator({self.game!r}{given})"

    def _begin(self, keywords: dict[str, Any]) -> Call:
        options = read_keywords(keywords | {"progress": None})
        options = options if self.threads is None else {"threads": self.threads} | options
        progress = False if options.pop("no-progress", False) else keywords.get("progress")
        if self.game is not None:
            return Call(self._game, options, progress, self.game == "nim")
        if "problem" in options or options.get("game", "nim") == "nim":  # a problem names its game to each job
            return Call(None, options, progress, "problem" not in options)
        # A call may run many jobs, which then share the game's tables.
        game = open_game(options.pop("game"), options.pop("kernel", None), options.pop("table-limit", None))
        return Call(game, options, progress)

    def _evaluate(self, x: Any, fields: tuple[str, ...], options: Options, named: Options, moves: Sequence[Any] = ()) -> Labels:
        """`named` are the keywords of the method's signature. The short way remembers those, so it is not shown a Game."""
        if (type(x) is np.ndarray and not options and self.kernel is None and self.table_limit is None
                and type(self.game or named["game"] or "nim") is str
                and (labels := _results.evaluate_small(x, fields, moves, self.game, self.threads, named))):
            return labels
        return _results.evened(_results.evaluate(self._begin(named | options), x, fields, moves=moves))

    def _evaluate_moves(self, fields: tuple[str, ...], arguments: dict[str, Any]) -> Labels:
        """`arguments` are the locals() of grade() or step()."""
        named = arguments.copy()
        _, x, heap, take, action, options = map(named.pop, ("self", "x", "heap", "take", "action", "options"))
        if (heap is None) != (take is None) or heap is not None and action is not None:
            raise TypeError("a move is both `heap` and `take`, or else `action`")
        return self._evaluate(x, fields, options, named, [column for column in (heap, take, action) if column is not None])

    def wins(self, x: Any, *, game: Any = None, columns: Any = None, threads: int | None = None,
             **options: Any) -> NDArray[np.bool_]:
        """Whether the player to move wins each position.

        `x` is a 2-D array of any layout with a row for each position, a CPU tensor, lists of heaps, an Arrow list
        array, a table (see `columns`) or a path. A 1-D array or a flat list is one position. Arrays and Arrow data are
        read where they lie. A null, negative or fractional heap is a ValueError that names its row.

        >>> wins([[3, 6, 9], [5, 5]])
        array([ True, False])
        """
        named = {"game": game, "columns": columns, "threads": threads}
        return self._evaluate(x, ("win",), options, named)["win"]  # type: ignore[no-any-return]

    def sums(self, x: Any, *, game: Any = None, columns: Any = None, threads: int | None = None,
             **options: Any) -> NDArray[np.integer[Any]]:
        """Each position's nim-sum, or its Grundy value under `game`. `x` is as for wins().

        >>> sums([[3, 6, 9], [5, 5]])
        array([12,  0])
        """
        named = {"game": game, "columns": columns, "threads": threads}
        return self._evaluate(x, ("sum",), options, named)["sum"]  # type: ignore[no-any-return]

    def evaluate(self, x: Any, fields: Fields = ("win", "sum"), *, game: Any = None, columns: Any = None,
                 max_take: int | None = None, all_moves: bool = False, pick: str | None = None, dtype: Any = None,
                 summary: bool = False, threads: int | None = None, **options: Any) -> dict[str, Any]:
        """An array for each field, by name. `x` is as for wins().

        The fields are win, sum, count, index, heaps, policy, legal, grade, and those of the first winning move: heap,
        take, before, after and next. `heap` and `index` count from 1, and a loss has a move of zeros. Numbers are
        int64, or uint64 if the heaps are; `dtype` gives them another type, and dtype="narrow" gives a move the narrowest
        types that hold it. Rows that may differ in length come as Lists.
        With `summary=True` it gives only the counts.

        >>> evaluate([[3, 6, 9]], ["heap", "take"])
        {'heap': array([3]), 'take': array([4])}
        """
        if summary:
            return _results.summarise(self._begin(given(locals(), "x", "fields")), x)
        named = {"game": game, "columns": columns, "max_take": max_take, "all_moves": all_moves, "pick": pick, "dtype": dtype,
                 "threads": threads}
        return self._evaluate(x, read_fields(options.pop("print", fields)), options, named)

    def grade(self, x: Any, heap: Any = None, take: Any = None, *, action: Any = None, max_take: int | None = None,
              actions: str | None = None, game: Any = None, columns: Any = None, moves: Any = None,
              zero_based: bool | None = None, threads: int | None = None, **options: Any) -> NDArray[np.uint8]:
        """A Grade for each position's move: `take` stones from heap number `heap`, or an `action` of the masks.

        Heaps count from 1, or from 0 with `zero_based=True`. Actions need `max_take`. For a table or a file, `moves` may
        name the columns that hold the moves. A move that is missing or out of range is ILLEGAL.

        >>> [Grade(grade).name for grade in grade([[3, 6, 9]] * 2, heap=[3, 1], take=[4, 1])]
        ['BEST', 'BLUNDER']
        """
        return self._evaluate_moves(("grade",), locals())["grade"]  # type: ignore[no-any-return]

    def step(self, x: Any, heap: Any = None, take: Any = None, *, action: Any = None, max_take: int | None = None,
             actions: str | None = None, game: Any = None, columns: Any = None, moves: Any = None,
             zero_based: bool | None = None, threads: int | None = None, **options: Any) -> Step:
        """Makes one move in each of many games, and leaves `x` as it is. The moves are given as for grade().

        >>> heaps, grades, over = step([[3, 6, 9], [0, 2, 0]], heap=[3, 2], take=[4, 2])
        >>> heaps.tolist(), over.tolist()
        ([[3, 6, 5], [0, 0, 0]], [False, True])
        """
        return Step(*self._evaluate_moves(("played", "grade", "ended"), locals()).values())

    def label(self, table: Table, columns: Any = None, fields: Fields | Mapping[str, str] = "win", *, game: Any = None,
              keep: Any = None, moves: Any = None, max_take: int | None = None, all_moves: bool = False, split: str | None = None,
              shard: Shard | None = None, dtype: Any = None, threads: int | None = None, **options: Any) -> Table:
        """A new PyArrow, Polars or pandas table that shares the columns of `table`, with the fields added.

        `columns` is one column of lists, or a column for each heap: names, numbers from 1, or ranges such as "h1..h8".
        `fields` may map each new column's name to its field. Any other Arrow stream, such as a DuckDB relation, gives a
        pyarrow.RecordBatchReader that labels each batch as it is read.
        """
        fields = named_fields(fields, options)
        return _tables.label(self._begin(given(locals(), "table", "fields")), table, fields)  # type: ignore[no-any-return]

    def label_file(self, source: FilePath, target: FilePath, columns: Any = None, fields: Fields | Mapping[str, str] = "win", *,
                   game: Any = None, keep: Any = None, moves: Any = None, max_take: int | None = None, all_moves: bool = False,
                   split: str | None = None, shard: Shard | None = None, header: bool | None = None, to: str | None = None,
                   dtype: Any = None, threads: int | None = None, **options: Any) -> int:
        """As label(), from file to file in flat memory. Returns the number of rows written.

        The source is Parquet, Arrow, JSON Lines, one of the command's formats, or a folder of one of those. The target's
        name, or `to`, sets its format. A folder is labelled part by part into a folder, or as one table into a file.
        A target that would harm the source is refused, and after an error the target is as it was.
        """
        fields = named_fields(fields, options)
        call = self._begin(given(locals(), "source", "target", "fields"))
        return _label_file.label_file(call, Path(source), Path(target), fields)

    def generate(self, *, count: Range | None = None, heaps: Range | None = None, size: Range | None = None, board: Any = None,
                 losing: float | None = None, game: Any = None, seed: int | str | None = SEED, unique: bool = False,
                 split: str | None = None, shard: Shard | None = None, pad: int | None = None, dtype: Any = None,
                 output: FilePath | None = None, threads: int | None = None, **options: Any) -> Any:
        """What `nimsum gen` draws: a 2-D array of the narrowest usual type, or Lists if lengths may differ (see `pad`).

        A range is a pair that includes both ends, and a shard is (K, N). `seed=None` draws a fresh seed. With `output` it
        writes that file, in flat memory, and returns None.

        >>> generate(count=1000, heaps=6, size=(0, 255), losing=0.5, seed=7).shape
        (1000, 6)
        """
        call = self._begin(given(locals()))
        if "output" not in call.options:
            return _results.generate(call)
        _label_file.write_positions(call)
        return None

    def splits(self, train: Range | None = None, val: Range | None = None, test: Range | None = None, *,
               heaps: Range | None = None, size: Range | None = None, board: Any = None, losing: float | None = None,
               game: Any = None, seed: int | str | None = SEED, unique: bool = False, val_share: float | None = None,
               test_share: float | None = None, split_seed: int | None = None, pad: int | None = None, dtype: Any = None,
               threads: int | None = None, **options: Any) -> dict[str, Any]:
        """A dict of sets with so many positions each, as generate() draws them. No position is in two sets, in any order.

        A side that is left out is absent. `test_share` is 0.1 by default, and so is `val_share` if `val` is given. With
        `all=True`, give True for each side that is to be listed.

        >>> {side: x.shape for side, x in splits(train=800, test=200, heaps=4, size=(0, 31), losing=0.5).items()}
        {'train': (800, 4), 'test': (200, 4)}
        """
        keywords = given(locals(), "train", "val", "test")
        counts: Options = {side: count for side, count in dict(train=train, val=val, test=test).items() if count is not None}
        if not counts:
            raise TypeError("splits() needs a count for `train`, `val` or `test`")
        for name in "count", "split", "output":
            if keywords.get(name) is not None:
                raise TypeError(f"splits() takes no `{name}`; generate() draws one set")
        # The sides get the same seed and shares, and so one partition. The library gives each side its own random numbers.
        keywords = settle_seed(keywords) | ({"val_share": 0.1} if val is not None and val_share is None else {})
        counts = {side: None if count is True and options.get("all") else count for side, count in counts.items()}
        return {side: self.generate(**keywords | {"split": side, "count": count}) for side, count in counts.items()}

    def batches(self, batch_size: int = 4096, fields: Fields = "win", *, count: Range | None = None, heaps: Range | None = None,
                size: Range | None = None, board: Any = None, losing: float | None = None, game: Any = None,
                seed: int | str | None = SEED, max_take: int | None = None, split: str | None = None, shard: Shard | None = None,
                pad: int | None = None, threads: int | None = None, **options: Any) -> Batches:
        """Pairs of positions, as generate() draws them, and their labels. With no `count` they never end.

        The labels are an array if `fields` is one name, else a dict of arrays. Given to a PyTorch DataLoader, with
        `batch_size=None`, they are split among its workers, so that none comes twice. Every `shard` has the same number
        of batches.

        >>> positions, wins = next(batches(256, heaps=4, size=(0, 15), losing=0.5, split="train"))
        >>> positions.shape, wins.shape
        ((256, 4), (256,))
        """
        fields = options.pop("print", fields)
        return Batches(self, batch_size, fields, given(locals(), "batch_size", "fields"))

    def play(self, x: Any, fields: Fields = ("game", "ply", "heaps", "win", "heap", "take"), *, game: Any = None,
             columns: Any = None, players: tuple[float, float] | None = None, seed: int | str | None = SEED,
             max_take: int | None = None, output: FilePath | None = None, threads: int | None = None, **options: Any) -> Any:
        """Plays each position out, and gives an array for each field, with a row for each move.

        `players` is each side's chance of a random move, such as (0, 0.5). With `output` it writes that file, in flat
        memory, and returns None.

        >>> play([[1, 2]])["heaps"].tolist()
        [[1, 2], [1, 1], [0, 1]]
        """
        fields = tuple(dict.fromkeys(read_fields(options.pop("print", fields))))
        if output is not None and read_name(Path(output).name)[1] in ARROW_FORMATS and "to" not in options:
            raise ValueError(f"{output}: play() writes the command's formats; for this one, give its arrays to PyArrow")
        if output is not None and is_path(x):
            guard_source(Path(x), Path(output), [Path(output)], False)
        job = open_on(self._begin(given(locals(), "x", "fields")).changed(print=fields), "play", x)
        labels = _results.fill(job, None, _results.layout_of(fields, None, job.outline()[2], job.call.options))
        return _results.evened(labels) if output is None else None

    def stats(self, x: Any, against: Any = None, *, game: Any = None, columns: Any = None, threads: int | None = None,
              **options: Any) -> Stats:
        """What a dataset holds: its counts, how many of its positions are distinct, and bar charts.

        `against` is other positions, of any kind that `x` may be; `shared` then counts those that it has too.

        >>> stats([[1, 2, 3], [3, 2, 1], [4, 5]])["distinct_unordered"]
        2
        """
        call = self._begin(given(locals(), "x", "against"))
        job = open_on(call, "stats", x)
        if against is not None:
            others = pick(against, call.options)
            job.compare_with(open_on(call, "stats", others))
            # The job reads both, so it needs a file's options even where only the other is a file.
            for name, text in spell_all(call.options) if isinstance(others.heaps, Dataset) else ():
                job.set(name, text)
        job.run({})
        return Stats(json.loads(job.stats()["json"]))

    def table(self, upto: int | None = None, *, game: Any = None, period: bool = False, **options: Any) -> Any:
        """The Grundy values of the heaps 0 to `upto`; or with `period=True`, the proved (preperiod, period).

        >>> table(8, game="subtract:1,3,4")
        array([0, 1, 0, 1, 2, 3, 2, 0, 1])
        """
        job = Job(self._begin(given(locals())), "table")
        job.run()
        if "output" in job.call.options:
            return None
        if period:
            return job.stats()["preperiod"], job.stats()["period"]
        return _results.read_blocks([block[-1:] for block in job.blocks], {"sum": (None, ())})["sum"]
