"""Threads, processes, Ctrl-C and progress."""
import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nimsum
import numpy as np
import pytest
from plain import EXAMPLES

# A trillion positions in a few bytes, and a table whose values would take hours.
ENDLESS = np.broadcast_to(np.uint8(1), (10**12, 3))
SLOW_GAME = {"game": "octal:0.007", "table_limit": 10**8}


@pytest.mark.parametrize("call", [
    lambda: nimsum.evaluate(ENDLESS, summary=True),
    lambda: nimsum.wins([[10**8]], **SLOW_GAME),
    lambda: nimsum.Evaluator(**SLOW_GAME).table(10**8),
    lambda: os.mkfifo("idle") or nimsum.wins("idle"),
    lambda: os.mkfifo("idle") or nimsum.grade([[1]], moves_from="idle"),
    lambda: os.mkfifo("idle") or nimsum.wins([[1]], game="rules:idle"),
    lambda: nimsum.generate(count=10, heaps=8, size=(0, 10**9), split="test", test_share=1e-15),
])
def test_ctrl_c(call):
    """Another thread sends it, which it can do only if the GIL has been released."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        call()
    signal.signal(signal.SIGINT, before)
    assert nimsum.wins([[1]]).tolist() == [True]


def test_progress(capsys):
    seen = []

    def watch(positions, share):
        seen.append((positions, share))
        if positions:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        nimsum.evaluate(ENDLESS, summary=True, progress=watch)
    assert 0 < seen[-1][0] < 10**12 and 0 < seen[-1][1] < 1
    nimsum.wins(ENDLESS[:1234])
    assert capsys.readouterr().err == ""
    nimsum.wins(ENDLESS[:1234], progress=True)
    assert "100%  1,234 positions" in capsys.readouterr().err


def test_threads_share_an_evaluator(random):
    evaluator = nimsum.Evaluator("subtract:1,3,4", threads=2)
    values = np.array([0, 1, 0, 1, 2, 3, 2])  # Winning Ways, chapter 4
    arrays = [random.integers(0, 10**6, (size, 4)) for size in (5, 100_000) * 8]
    with ThreadPoolExecutor(4) as pool:
        for array, sums in zip(arrays, pool.map(evaluator.sums, arrays)):
            assert np.array_equal(sums, np.bitwise_xor.reduce(values[array % 7], axis=1))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes(method):
    array = np.ones((1_000_000, 3), np.uint8)
    for wins, expected in (nimsum.Evaluator("misere").wins, False), (nimsum.wins, True):
        assert wins(array)[0] == expected
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert (pool.apply_async(wins, [array]).get(60) == expected).all()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_a_grundy_table_grows():
    """The child's heap is past what the parent has reached, and small enough for a table that takes quadratic time."""
    evaluator, outcomes = nimsum.Evaluator(**SLOW_GAME), []

    def fork(*_):
        child = multiprocessing.get_context("fork").Process(target=evaluator.wins, args=[[[2**15]]], daemon=True)
        starter = threading.Thread(target=child.start)
        starter.start()
        starter.join()
        child.join(20)
        outcomes.append(child.exitcode)
        raise StopIteration

    with pytest.raises(StopIteration):
        evaluator.wins([[10**8]], progress=fork)
    assert outcomes == [0]


def test_one_build_serves_every_python():
    """python/extension/core.h says what these do when the headers are newer than the interpreter."""
    for path in (EXAMPLES.parent / "python/extension").glob("*.c"):
        assert not re.search(r'"[^"\n]*[syzuUet]#[^"\n]*"|Py_RETURN_', path.read_text()), path


def test_what_a_release_pickled_still_loads():
    """Release 1.2.0 wrote the file, so it names the modules that its classes lay in then."""
    game, evaluator, batches, stats, lists = pickle.loads((Path(__file__).parents[2] / "data/python-1.2.0.pickle").read_bytes())
    assert nimsum.table(4, game=game).tolist() == [0, 1, 2, 0, 1]  # take one or two
    assert evaluator.wins([[1, 1], [1, 0]]).tolist() == [True, False]  # misère
    assert [positions.tolist() for positions, _ in batches] == [[[2], [3]]]  # the first batch had been taken
    assert stats["wins"] == 1 and "positions 2" in str(stats)
    assert nimsum.sums(lists).tolist() == [3, 4]


def test_an_evaluator_keeps_its_settings():
    evaluator = pickle.loads(pickle.dumps(nimsum.Evaluator("grundy", threads=1, table_limit=50)))
    assert repr(evaluator) == "Evaluator('grundy', threads=1, table_limit=50)"
    with pytest.raises(ValueError, match="`table_limit` of 50"):
        evaluator.wins([[51]])
    with pytest.raises(ValueError, match="settled `game`"):
        evaluator.wins([[1]], game="nim")


def test_progress_shows_by_itself_only_at_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(nimsum._job, "FIRST_DELAY", 0)
    for is_terminal in False, True:
        monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
        with nimsum._job.Progress(None) as progress:
            progress.update(1234, 0.5)
        shown = capsys.readouterr().err
        assert ("50%  1,234 positions" in shown and shown.endswith(" \r")) if is_terminal else shown == ""
