"""A game of one's own, and the opening of any game in the library."""
from __future__ import annotations

import array
import operator
import os
import tempfile
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from . import _core


class OpenGame:
    """The library's evaluator, which holds a game's Grundy table. The arguments are those of _core.open_evaluator()."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments, self.evaluator, self.process = arguments, _core.open_evaluator(*arguments), os.getpid()
        self.jobs = weakref.WeakSet[_core.Job]()

    def lend(self, job: _core.Job) -> object:
        """If a job was under way when the process forked, the child has a Grundy table that may be locked and half grown,
        and no thread to finish it. The child leaves that evaluator alone, and opens another."""
        if self.process != os.getpid():
            self.evaluator = _core.open_evaluator(*self.arguments) if self.jobs else self.evaluator
            self.process = os.getpid()
            self.jobs.clear()
        self.jobs.add(job)
        return self.evaluator


def list_moves(rules: array.array[int], heap: int, results: Any) -> None:
    """Adds three numbers for each move, as the library's `struct rule` has them: the heap, and the two that it leaves."""
    if not isinstance(results, Iterable):
        raise TypeError(f"`moves` gave {results!r} for heap {heap}; it must give a list, which is empty if there is no move")
    for left in results:
        parts = (*left, 0, 0)[:max(len(left), 2)] if isinstance(left, tuple | list) else (0, left)
        try:
            first, second = parts
            rules.extend((heap, first, second))
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"a move from heap {heap} leaves {left!r}; it must leave an integer from 0 up, or two") from None
        if len(rules) > 3 * _core.MOST_RULES:
            raise ValueError(f"by heap {heap} the game has more than the limit of {_core.MOST_RULES} moves")


class Game:
    """A game of one's own, to be given as `game=`.

    `moves(heap)` gives what a heap can become: numbers, or pairs where it splits in two. It is called here, once for each
    heap from 0 to `upto`, and is not kept, so the game can be pickled. A larger heap, or a cycle of moves, is a ValueError.

    >>> halving = Game(lambda heap: range(heap // 2, heap), upto=100)
    >>> table(8, game=halving)
    array([0, 1, 0, 2, 1, 3, 0, 4, 2])
    """

    def __init__(self, moves: Callable[[int], Iterable[Any]], upto: int) -> None:
        self.upto = operator.index(upto)
        if not 0 <= self.upto <= _core.MOST_RULES:
            raise ValueError(f"`upto` takes a whole number from 0 to the limit of {_core.MOST_RULES}, not {upto}")
        rules = array.array("Q")
        for heap in range(self.upto + 1):
            list_moves(rules, heap, moves(heap))
        self.__setstate__((rules.tobytes(), self.upto))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._opened.arguments[3:]

    def __setstate__(self, state: tuple[bytes, int]) -> None:
        self.upto, self._opened = state[1], OpenGame(b"rules", None, 0, *state)

    def __repr__(self) -> str:
        return f"<Game of heaps up to {self.upto}>"


def open_game(game: str | Game, kernel: str | None = None, table_limit: Any = None) -> OpenGame:
    limit = 0 if table_limit is None else float(table_limit)
    if table_limit is not None and not (1 <= limit < 2**64 and limit.is_integer()):
        raise ValueError(f"`table_limit` takes a whole number from 1, not {table_limit!r}")
    if isinstance(game, Game):
        return game._opened if kernel is None else OpenGame(b"rules", kernel, *game._opened.arguments[2:])
    if callable(game):
        raise TypeError("`game` takes a name or a Game; make one of a function with nimsum.Game(moves, upto=N)")
    name, _, path = os.fsdecode(game).partition(":")
    if not (os.path.exists(path) and Path(path).is_fifo()):
        return OpenGame(os.fsencode(game), kernel, int(limit))
    with tempfile.NamedTemporaryFile(buffering=0) as copy:  # Ctrl-C can stop Python's wait for a pipe, but not the library's
        copy.write(Path(path).read_bytes())
        return open_game(f"{name}:{copy.name}", kernel, table_limit)
