"""Evaluates positions of Nim and its relatives in bulk.

    wins, sums, evaluate, grade   arrays of results, from arrays, lists, tables or files
    step                          one move in each of many games
    label, label_file             a table or a file with those results added as columns
    splits, generate, batches     positions from a seed
    play, stats, table            whole games, what a dataset holds, and Grundy values
    Game                          a game of your own, from a function that lists its moves
    Evaluator                     the same calls, with a game's tables kept between them

Keywords are the options of the `nimsum` command, with `_` for `-`: game="misere", all_moves=True, threads=4.
"""
from ._core import version as _version
from ._evaluator import Evaluator, Grade, Step
from ._game import Game
from ._generate import Batches
from ._lists import Lists
from ._stats import Stats

__version__ = _version
__all__ = ["Batches", "Evaluator", "Game", "Grade", "Lists", "Stats", "Step", "batches", "evaluate", "generate", "grade", "label",
           "label_file", "play", "splits", "stats", "step", "sums", "table", "wins"]

_any_game = Evaluator(None)
wins = _any_game.wins
sums = _any_game.sums
evaluate = _any_game.evaluate
grade = _any_game.grade
step = _any_game.step
label = _any_game.label
label_file = _any_game.label_file
generate = _any_game.generate
splits = _any_game.splits
batches = _any_game.batches
play = _any_game.play
stats = _any_game.stats
table = _any_game.table
