"""Drawing positions, and the calls that mirror the other commands."""
import itertools
import pickle
import re
import sys
from xml.etree import ElementTree

import nimsum
import numpy as np
import pytest
from plain import EXAMPLES, first_moves, nim_sums, output_of

SHAPE = {"heaps": 4, "size": (0, 15), "losing": 0.5, "seed": 3}


@pytest.mark.parametrize("keywords, flags", [
    ({"count": 1e3, "heaps": 6, "size": range(256), "losing": 1 / 4}, "--count 1000 --heaps 6 --size 0..255 --losing 0.25"),
    ({"count": (5, 900), "heaps": (0, 5), "size": "1..1e18", "seed": 9}, "--count 5..900 --heaps 0..5 --size 1..1e18 --seed 9"),
    ({"count": 100, "shard": (2, 3), "pad": 8, "split": "test"}, "--count 100 --shard 2/3 --pad 8 --split test"),
    ({"all": True, "board": [1, 3, 5], "split": "train"}, "--all --board 1,3,5 --split train"),
    ({"count": 50, "heaps": 3, "game": "misere", "losing": 1, "unique": True},
     "--count 50 --heaps 3 --game misere --losing 1 --unique"),
    ({"count": 3000, "heaps": 3, "losing": 1 / 3000}, "--count 3000 --heaps 3 --losing 0.00033"),
    ({"count": 0}, "--count 0"),
])
def test_generate_agrees_with_the_command(keywords, flags):
    drawn = output_of("nimsum", "gen", *flags.split(), "--to", "judge").split("\n")[2::2]
    assert nimsum.generate(**keywords).tolist() == [list(map(int, line.split())) for line in drawn]


def test_splits_share_one_partition():
    sets = nimsum.splits(train=3000, val=300, test=200, **SHAPE, split_seed=5)
    for (side, drawn), count in zip(sets.items(), (3000, 300, 200), strict=True):
        assert np.array_equal(drawn, nimsum.generate(count=count, split=side, val_share=0.1, split_seed=5, **SHAPE))
    kinds = [{tuple(sorted(row)) for row in drawn.tolist()} for drawn in sets.values()]
    assert not any(one & other for one, other in itertools.combinations(kinds, 2))
    assert np.array_equal(nimsum.splits(train=99, **SHAPE)["train"], nimsum.generate(count=99, split="train", **SHAPE))
    listed = nimsum.Evaluator("misere").splits(train=True, test=True, all=True, stratify=True, board=[3, 4, 5])
    assert list(listed) == ["train", "test"] and sum(map(len, listed.values())) == 4 * 5 * 6


@pytest.mark.parametrize("keywords", [{}, {"train": 9, "count": 9}, {"train": 9, "output": "x.npy"}, {"train": False}])
def test_splits_refuses_what_it_would_have_to_ignore(keywords):
    with pytest.raises((TypeError, ValueError), match="count|output"):
        nimsum.splits(**keywords)


def test_the_example():
    summary, move = output_of(sys.executable, EXAMPLES / "from_numpy.py").splitlines()
    *heaps, take, heap = map(int, re.findall(r"\d+", move))
    assert "50% are wins" in summary and first_moves([heaps]) == [(heap, take)]


def test_generate_types_and_files():
    assert [nimsum.generate(size=size).dtype for size in (255, 256, 2**63)] == [np.uint8, np.int16, np.uint64]
    assert nimsum.generate(count=99, **SHAPE, output="x.npy") is None
    assert np.array_equal(np.load("x.npy"), nimsum.generate(count=99, **SHAPE))


@pytest.mark.parametrize("options", [{"count": 140_001, **SHAPE}, {"count": 2500, "shard": (2, 2)},
                                     {"all": True, "board": [9, 9, 20]}])
def test_batches_are_what_generate_draws(options):
    batches = nimsum.batches(1000, ["sum", "index"], **options)
    pairs, whole = list(batches), nimsum.generate(**options).tolist()
    assert len(pairs) == len(batches) and {len(positions) for positions, _ in pairs[:-1]} == {1000}
    assert [row for positions, _ in pairs for row in positions.tolist()] == whole
    assert np.concatenate([labels["sum"] for _, labels in pairs]).tolist() == nim_sums(whole)
    assert set(np.diff(np.concatenate([labels["index"] for _, labels in pairs]))) == {1}


def test_shards_have_as_many_batches():
    for count, shards, size in itertools.product([9, 25, 26, 700], [2, 3], [1, 4, 8]):
        made = [nimsum.batches(size, "sum", count=count, shard=(shard, shards)) for shard in range(1, shards + 1)]
        pairs = [list(batches) for batches in made]
        assert len({len(batches) for batches in made + pairs}) == 1
        assert all(1 <= len(positions) <= max(size, 2) for batches in pairs for positions, _ in batches)
        whole = nimsum.generate(count=count).tolist()
        assert [row for batches in pairs for positions, _ in batches for row in positions.tolist()] == whole
        assert [total for batches in pairs for _, sums in batches for total in sums] == nim_sums(whole)


def test_endless_batches():
    batches = nimsum.batches(30_000, **SHAPE)
    first, second, third, fourth = (positions for positions, _ in itertools.islice(batches, 4))
    assert not np.array_equal(first, fourth)
    positions, wins = next(batches)
    assert np.array_equal(positions, first) and wins.tolist() == [total != 0 for total in nim_sums(first)]
    assert 0.48 < wins.mean() < 0.52
    assert np.array_equal(next(pickle.loads(pickle.dumps(batches)))[0], second)
    with pytest.raises(ValueError, match="`unique` needs a `count`"):
        nimsum.batches(unique=True)
    with pytest.warns(UserWarning, match="`output` has no effect"):
        assert len(next(nimsum.batches(2, output="x.txt"))[0]) == 2


def test_table():
    kayles = [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4]  # OEIS A002186
    assert nimsum.table(12, game="octal:0.77").tolist() == kayles
    assert nimsum.Evaluator("octal:0.77").table(period=True) == (71, 12)


def test_grade(random):
    rows, heaps, takes = random.integers(0, 6, (2000, 3)), random.integers(-1, 5, 2000), random.integers(-1, 7, 2000)

    def grade(row, heap, take):
        if not (1 <= heap <= 3 and 1 <= take <= row[heap - 1]):
            return nimsum.Grade.ILLEGAL
        before, after = nim_sums([row, row - take * (np.arange(1, 4) == heap)])
        return nimsum.Grade.LOST if before == 0 else nimsum.Grade.BLUNDER if after else nimsum.Grade.BEST

    expected = list(map(grade, rows, heaps, takes))
    assert nimsum.grade(rows, heaps, takes).tolist() == expected
    assert nimsum.grade(rows, heaps - 1, takes.astype(float), zero_based=True).tolist() == expected
    assert nimsum.grade([[2**63 + 1]] * 3, [1, None, 1], [2**63 + 1, 1, -1]).tolist() == [0, 3, 3]
    assert nimsum.grade([[2**64 - 1]] * 2, [1, 1], [2**64 - 1, None]).tolist() == [0, 3]
    assert nimsum.grade([[3]] * 5, ["1", 1, "NA", 1.0, 1], [" 3", "1e30", 3, "3.0", 2.5]).tolist() == [0, 3, 3, 0, 3]
    assert nimsum.grade([[3]] * 2, np.ma.masked_array([0, 0], [0, 1]), [3, 3], zero_based=True).tolist() == [0, 3]
    with pytest.raises(ValueError, match="position 2 has a bad move: 'all' is not a whole number"):
        nimsum.grade([[3]] * 2, [1, 1], [3, "all"])
    assert nimsum.grade(np.column_stack([rows, heaps, takes]), moves=(4, 5)).tolist() == expected
    assert nimsum.grade([3, 6, 9], 3, 4).tolist() == [nimsum.Grade.BEST]
    with pytest.raises(ValueError, match="moves"):
        nimsum.grade(rows, heaps[1:], takes[1:])


def test_policy(random):
    rows = random.integers(0, 5, (300, 3))
    labels = nimsum.evaluate(rows, ["policy", "legal"], max_take=4)
    takes = np.arange(1, 5)[None, :, None]
    legal = takes <= rows[:, None, :]
    others = np.bitwise_xor.reduce(rows, axis=1)[:, None, None] ^ rows[:, None, :]
    assert labels["legal"].dtype == bool and np.array_equal(labels["legal"], legal.reshape(300, 12))
    assert np.array_equal(labels["policy"], (rows[:, None, :] - takes == others).reshape(300, 12))
    assert nimsum.evaluate([[1], [1, 2]], "legal", max_take=2)["legal"].tolist() == [[1, 0], [1, 1, 0, 1]]


def test_play(random):
    starts = random.integers(0, 9, (200, 3))
    moves = nimsum.play(starts, players=(0.5, 0.25), seed=4)
    assert list(moves) == ["game", "ply", "heaps", "win", "heap", "take"]
    for game, ply, heaps, win, heap, take in zip(*moves.values()):
        assert heaps.tolist() == starts[game - 1].tolist() and win == (nim_sums([heaps]) != [0]) and take > 0
        starts[game - 1, heap - 1] -= take
    assert not starts.any()
    assert nimsum.play([[1, 2]], "ply,take", output="moves.csv") is None
    assert open("moves.csv").read() == "ply,take\n1,1\n2,1\n3,1\n"
    with pytest.raises(ValueError, match="the command's formats"):
        nimsum.play([[1, 2]], output="moves.parquet")


def test_stats(random):
    rows, others = random.integers(1, 9, (500, 3)), random.integers(1, 9, (30, 3))
    np.save("others.npy", others)
    theirs = set(map(tuple, np.sort(others)))
    for against in others, "others.npy":
        stats = nimsum.stats(rows, against=against)
        assert (stats["positions"], stats["distinct"]) == (500, len(np.unique(rows, axis=0)))
        assert stats["shared"] == sum(tuple(row) in theirs for row in np.sort(rows))
    assert stats["charts"]["heaps"] == [{"low": 3, "high": 3, "count": 500}]
    assert f"3 {'#' * 30} 500" in str(stats)
    bars = ElementTree.fromstring(stats._repr_html_()).findall(".//rect")
    assert len(bars) == sum(map(len, stats["charts"].values())) and bars[0].get("width") == "120.0"
    with pytest.warns(UserWarning, match="learn by heart") as warned:
        nimsum.stats([[1]] * 50)
    assert warned[0].filename == __file__


def test_label_file_through_the_library(tmp_path):
    (tmp_path / "in.csv").write_text('id,h1,h2\n"a,b",1,2\n007,3,3\n')
    assert nimsum.label_file("in.csv", "out.csv", "h1..h2", ["win", "sum"]) == 2
    assert (tmp_path / "out.csv").read_text() == 'id,h1,h2,win,sum\n"a,b",1,2,1,3\n007,3,3,0,0\n'
    nimsum.generate(count=50, output="in.nimb")
    nimsum.label_file("in.nimb", "out.npy", fields=["heap", "take"])
    assert np.load("out.npy").tolist() == first_moves(nimsum.generate(count=50))
    (tmp_path / "in.csv").write_text("h1,h2\n1,2\n3,-3\n")
    with pytest.raises(ValueError, match="in.csv.*negative"):
        nimsum.label_file("in.csv", "out.csv")
    assert "007" in (tmp_path / "out.csv").read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "in.nimb", "out.csv", "out.npy"]
