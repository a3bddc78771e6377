"""Arrays and lists in, arrays out."""
import doctest
import inspect
import tracemalloc

import nimsum
import numpy as np
import pytest
from plain import first_moves, nim_sums, output_of, ragged

TYPES = [order + kind for kind in "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split() for order in "<>"]


def unaligned(array):
    copy = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def layouts(array):
    yield from (array, np.asfortranarray(array), array[::-1], array[::3, ::-1], array[:, 1:], np.asfortranarray(array)[1:, ::2])
    yield from (unaligned(array), np.broadcast_to(array[0], array.shape), array[:0], array[:, :0], array[:1])


@pytest.mark.parametrize("dtype", TYPES + ["?"])
def test_every_type_and_layout(random, dtype):
    for view in layouts(random.integers(0, 100, (150, 7)).astype(dtype)):
        labels = nimsum.evaluate(view, "win,sum,heap,take,heaps")
        assert labels["sum"].tolist() == nim_sums(view)
        assert labels["win"].tolist() == [total != 0 for total in nim_sums(view)]
        assert list(zip(labels["heap"].tolist(), labels["take"].tolist())) == first_moves(view)
        assert np.array_equal(labels["heaps"], view)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kernel", [line.split()[0] for line in output_of("nimsum", "list", "kernels").splitlines()])
def test_heaps_that_outgrow_the_first_ones(random, order, kernel):
    """Wide integers are read at the width that the heaps need, which a late heap can change."""
    for columns, bits in (1, 9), (3, 8), (8, 17), (8, 33), (11, 63):
        array = np.array(random.integers(0, 16, (60_001, columns)), order=order)
        array[random.integers(0, len(array), 3), -1] = 2**bits - 1
        sums = np.bitwise_xor.reduce(array, axis=1)
        assert np.array_equal(nimsum.sums(array, kernel=kernel), sums)
        labels = nimsum.evaluate(array, ["heap", "heaps"], kernel=kernel)
        assert np.array_equal(labels["heap"], ((array ^ sums[:, None]) < array).argmax(axis=1) + (sums != 0))
        assert np.array_equal(labels["heaps"], array)


@pytest.mark.parametrize("dtype, bits", [("f4", 24), ("f8", 53)])
def test_floats_in_bulk(random, dtype, bits):
    array = random.integers(0, 2**(bits - 1), (500, 3)).astype(dtype)
    for odd in 0, -0.0, 2**(bits - 1), 2**bits - 1:
        array[200, 1] = odd
        assert nimsum.sums(array).tolist() == nim_sums(array)
    for bad in -1, -0.25, 0.5, 2**(bits - 2) + 0.5, 1e-40, 2**bits, np.inf, np.nan:
        array[200, 1] = bad
        with pytest.raises(ValueError, match="position 201, heap 2"):
            nimsum.sums(array)


def test_every_heap_is_counted():
    summary = nimsum.evaluate(np.ones((100, 3), "u1", "F"), summary=True)
    assert summary == {"positions": 100, "heaps": 300, "wins": 100, "losses": 0}
    assert nimsum.evaluate([[], [], [1]], summary=True) == {"positions": 3, "heaps": 1, "wins": 1, "losses": 2}


def test_nothing_is_copied(random):
    array = random.integers(0, 99, (200_000, 8))
    for view in array, np.asfortranarray(array), array[::2, ::2]:
        tracemalloc.start()
        nimsum.wins(view)
        assert tracemalloc.get_traced_memory()[1] < 2 * len(view)
        tracemalloc.stop()


def test_lists(random):
    rows = ragged(random, 3000) + [[2**64 - 1, 1], (2**63, 3.0), range(4), np.array([5, 6], np.uint8)]
    assert nimsum.sums(rows).tolist() == nimsum.sums(iter(rows)).tolist() == nim_sums(rows)
    assert nimsum.sums(np.array(rows, object)).tolist() == nim_sums(rows)
    assert nimsum.sums([]).tolist() == [] and nimsum.sums([[]]).tolist() == [0]
    lists = nimsum.evaluate(rows, "heaps")["heaps"]
    assert lists.tolist() == [list(map(int, row)) for row in rows]
    assert nimsum.sums(lists[5:900]).tolist() == nimsum.sums(lists[5:900].padded()).tolist() == nim_sums(rows[5:900])


def test_one_dimension_is_one_position():
    assert nimsum.sums([3, 6, 9]).tolist() == nimsum.sums(np.array([3, 6, 9])).tolist() == [12]
    assert nimsum.sums(np.array([3, 6, 9, 9]), width=2).tolist() == [5, 0]


def test_columns_of_arrays():
    records = np.array([(1, 2, 0.5), (4, 4, 0.5)], [("h1", "u1"), ("h2", ">i4"), ("score", "f4")])
    assert nimsum.sums(records, columns="h1..h2").tolist() == [3, 0]
    assert nimsum.sums([[1, 2, 8]], columns=[1, 3]).tolist() == [9]
    with pytest.raises(ValueError, match="'h2' and 'score' may not both be heaps"):
        nimsum.sums(records)


@pytest.mark.parametrize("heaps, cause", [
    ([[1, 2], [3, -4]], "-4 is negative"), ([[1], [2**63, -1]], "-1 is negative"), ([[1], [3, 0.5]], "fractional"),
    ([[1], [3, None]], "missing"), ([[1], [3, "four"]], "'four' is not a number"), ([[1], [3, 2**64]], "too large"),
    ([[1], [3, 1e17]], "too large"), ([[1], [3, float("nan")]], "missing"), (np.array([[1, 2], [3, np.nan]]), "NaN"),
    (np.array([[1, 2], [3, -4]], order="F"), "-4 is negative"), (np.array([[1, 2], [3, 0.5]]), "fractional"),
    (np.ma.masked_equal([[1, 2], [3, 4]], 4), "missing"), (np.array([[1, 2], [3, None]]), "missing"),
])
def test_a_bad_heap_is_named(heaps, cause):
    with pytest.raises(ValueError, match=f"position 2, heap 2: .*{cause}.*row 1,"):
        nimsum.wins(heaps)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["i1", "i8"])
def test_the_first_bad_heap_of_many_is_named(order, dtype):
    array = np.ones((300_000, 4), dtype, order)
    array[250_000, 0] = array[123_457, 1] = array[123_456, 2:] = -1
    for fields in "win", "take":
        with pytest.raises(ValueError, match="position 123457, heap 3: -1 is negative"):
            nimsum.evaluate(array, fields)


@pytest.mark.parametrize("x", [5, None, {"h1": [1]}, b"123", np.zeros((2, 2, 2)), np.array([["x"]]), np.array([[1j]]), [[1], 2]])
def test_what_is_no_positions(x):
    with pytest.raises((TypeError, ValueError), match="position"):
        nimsum.wins(x)


def test_result_types():
    def types(element, **options):
        labels = nimsum.evaluate(np.ones((2, 3), element), "win,sum,heap,take", **options)
        return [str(column.dtype) for column in labels.values()]

    assert types("u1") == types("u1", all_moves=True) == ["bool", "int64", "int64", "int64"]
    assert types("u8") == ["bool", "uint64", "uint64", "uint64"]
    assert types("u1", dtype="narrow") == types("u1", all_moves=True, dtype="narrow") == ["bool", "int64", "int8", "uint8"]
    assert types("u8", dtype="narrow") == ["bool", "uint64", "int8", "uint64"]
    assert types("f4", dtype=np.int16) == types("u1", dtype="i16") == ["bool", "int16", "int16", "int16"]
    assert nimsum.evaluate([[0] * 199 + [1]], "heap", dtype="narrow")["heap"].tolist() == [200]
    with pytest.raises(ValueError, match="overflows u8"):
        nimsum.sums([[256]], dtype=np.uint8)
    for all_moves in False, True:
        with pytest.raises(ValueError, match="signed"):
            nimsum.evaluate([[1, 1]], "action", max_take=2, dtype="u8", all_moves=all_moves)


def test_all_moves_and_next():
    labels = nimsum.evaluate([[7, 11, 13], [5, 5]], "index,heap,next", all_moves=True)
    assert {field: column.tolist() for field, column in labels.items()} == {
        "index": [1, 1, 1, 2], "heap": [1, 2, 3, 0], "next": [[6, 11, 13], [7, 10, 13], [7, 11, 12], []]}


def test_shards_and_sides_leave_rows_out(random):
    array = random.integers(0, 99, (1000, 3))
    assert nimsum.sums(array, shard=(2, 4)).tolist() == nim_sums(array[250:500])
    train, test = (nimsum.evaluate(array, "index,sum", split=side) for side in ("train", "test"))
    assert sorted([*train["index"], *test["index"]]) == list(range(1, 1001))
    assert test["sum"].tolist() == nim_sums(array[test["index"] - 1])


def test_files(random, tmp_path):
    array = random.integers(0, 2**64, (600_000, 2), np.uint64)  # more results than one block holds
    np.save("x.npy", array)
    labels = nimsum.evaluate("x.npy", "sum,heaps")
    assert np.array_equal(labels["sum"], array[:, 0] ^ array[:, 1]) and np.array_equal(labels["heaps"], array)
    (tmp_path / "x.csv").write_text("id,a,b\nx,1,2\ny,3,3\n")
    assert nimsum.sums(tmp_path / "x.csv", columns=["a", "b"]).tolist() == [3, 0]
    assert nimsum.evaluate("x.csv", columns="a,b", summary=True) == {"positions": 2, "heaps": 4, "wins": 1, "losses": 1}
    with pytest.raises(FileNotFoundError, match="none.csv"):
        nimsum.wins("none.csv")


def test_keywords_are_checked():
    with pytest.raises(TypeError, match="did you mean `all_moves`"):
        nimsum.wins([[1]], all_move=True)
    with pytest.raises(ValueError, match="does not take `losing`"):
        nimsum.wins([[1]], losing=0.5)
    with pytest.raises(ValueError, match="chess"):
        nimsum.wins([[1]], game="chess")
    with pytest.raises(ValueError, match="field 'winner'"):
        nimsum.evaluate([[1]], "winner")


@pytest.mark.parametrize("keyword, hint", [("misere", "game='misere'"), ("is_misere", "game='misere'"), ("test", "split='test'"),
                                           ("random_state", "seed"), ("n", "count")])
def test_a_mistaken_keyword_is_told_the_right_one(keyword, hint):
    for call in nimsum.generate, nimsum.batches, nimsum.Evaluator:
        with pytest.raises(TypeError, match=f"did you mean `{hint}`"):
            call(**{keyword: True})


def test_false_is_no_number_and_none_is_a_fresh_seed():
    for keyword in "losing", "seed", "count", "pad", "shard":
        with pytest.raises(ValueError, match=f"`{keyword}` takes numbers, not False"):
            nimsum.generate(**{keyword: False})
    assert nimsum.generate(unique=False, split=False).tolist() == nimsum.generate(seed=1).tolist()
    assert nimsum.generate(seed=None).tolist() != nimsum.generate(seed=None).tolist()
    batches = nimsum.batches(5, count=10, heaps=9, seed=None)
    assert [x.tolist() for x, _ in batches] == [x.tolist() for x, _ in batches]
    assert "seed: 'int | str | None' = 1" in str(inspect.signature(nimsum.generate))


def test_an_error_has_its_place_as_data(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n1,x\n")
    for x, options, data in [(np.array([[1, 2], [3, -4]]), {}, {"position": 2, "heap": 2}), ([[1], ["x"]], {}, {"position": 2}),
                             ("in.csv", {}, {"line": 2, "column": 3}), ([[1]], {"threads": 0}, {"option": "threads"})]:
        with pytest.raises(ValueError) as caught:
            nimsum.wins(x, **options)
        assert {name: getattr(caught.value, name) for name in data} == data


@pytest.mark.parametrize("game", ["nim", "misere", "subtract:1,3,4", "octal:0.007"])
def test_the_short_way_for_small_arrays(random, monkeypatch, game):
    """It is taken, but not for a heap that needs a large Grundy table; and it agrees with the general way."""
    array, fields = random.integers(0, 6, (64, 3)), ["win", "sum", "heap", *["policy"] * (game != "octal:0.007")]
    options = {"game": game} | ({"max_take": 5} if "policy" in fields else {})
    general, large = nimsum.evaluate(array.tolist(), fields, **options), nimsum.sums([[5000]], game=game)
    assert nimsum.sums(np.array([[5000]]), game=game) == large
    monkeypatch.delattr(nimsum._results, "evaluate")
    for field, column in nimsum.evaluate(array, fields, **options).items():
        assert column.dtype == general[field].dtype and np.array_equal(column, general[field])


def test_the_docstrings():
    for module in nimsum._evaluator, nimsum._game:
        result = doctest.testmod(module, globs=vars(nimsum).copy())
        assert result.attempted > 1 and result.failed == 0
    assert all(getattr(nimsum, name).__doc__ for name in nimsum.__all__)
