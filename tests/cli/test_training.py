"""Grades, masks and random picks against search of the game tree, from every source and in every format."""
import io
import json
import os
import threading
import unittest
from collections import Counter
from itertools import permutations, product
from pathlib import Path

import numpy
import oracle
from oracle import Game
from support import IS_POSIX, Case, judge, lines, nim_sum, parse_rows, words

GRADES = ["best", "blunder", "lost", "illegal"]
GAMES = {
    "nim": Game(oracle.NIM),
    "misere": Game(oracle.NIM, is_misere=True),
    "misere:3": Game(oracle.subtraction([1, 2, 3]), is_misere=True),
    "staircase": Game(oracle.staircase(0)),
    "staircase:0": Game(oracle.staircase(1)),
    "bash:3": Game(oracle.subtraction([1, 2, 3])),
    "subtract:2..4": Game(oracle.subtraction([2, 3, 4])),
    "subtract:2..3,5": Game(oracle.subtraction([2, 3, 5])),
    "subtract:squares": Game(oracle.subtraction([1, 4])),
    "octal:0.3102": Game(oracle.octal("0.3102")),
}
NIM = GAMES["nim"]
SMALL = [heaps for length, largest in enumerate((0, 6, 6, 3)) for heaps in product(range(largest + 1), repeat=length)]
# Each game whose move is a heap and a take, with positions that suit it and their largest take.
WITH_TAKES = [
    *((name, game, SMALL, 6) for name, game in GAMES.items()),
    ("fibonacci", Game(oracle.fibonacci), [(heap,) for heap in range(60)], 58),
    ("coins", Game(oracle.coins), [coins for length in range(5) for coins in permutations(range(1, 8), length)], 6),
]


def grade(game, position, heap, take):
    following = [move[2] for move in game.options(position) if move[:2] == (heap, take)]
    if not following:
        return "illegal"
    return "lost" if not game.wins(position) else "blunder" if game.wins(following[0]) else "best"


def mask(moves, position, max_take):
    actions = {move[:2] for move in moves}
    return [int((heap + 1, take + 1) in actions) for take in range(max_take) for heap in range(len(position))]


def masks(game, position, max_take):
    return mask(game.winning_moves(position), position, max_take), mask(game.options(position), position, max_take)


def saved(array):
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


class Training(Case):
    def array(self, arguments, **options):
        return numpy.load(io.BytesIO(self.raw(f"{arguments} --to npy", **options)))

    def sample(self, count, lowest=0):
        """Saves boards as x.npy and their moves as y.npy, and gives both with the grades."""
        numbers = numpy.random.default_rng(count)
        boards, moves = numbers.integers(0, 6, (count, 3)), numbers.integers(lowest, 5, (count, 2))
        self.save("x.npy", saved(boards))
        self.save("y.npy", saved(moves))
        rows = list(map(tuple, numpy.hstack([boards, moves]).tolist()))
        known = {row: grade(NIM, row[:3], *row[3:]) for row in set(rows)}
        return boards, moves, [known[row] for row in rows]


class Grades(Training):
    def test_every_move_of_every_game(self):
        for name, game, positions, max_take in WITH_TAKES:
            cases = list(product(positions, range(6), range(max_take + 2)))
            self.save("moves.csv", lines(f"{heap},{take}" for _, heap, take in cases))
            got = self.out(f"--game {name} --moves-from moves.csv --print grade", judge([case[0] for case in cases]))
            self.assertSame(got, lines(grade(game, *case) for case in cases), name)

    def test_the_games_that_are_searched_are_all_that_have_takes(self):
        self.save("pairs", "0 1\n")
        arguments = {"bash": ":3", "subtract": ":2", "octal": ":0.33", "moore": ":2", "graph": ":pairs", "values": ":pairs"}
        names = [line.split()[0] for line in self.out("list games").splitlines()]
        have_takes = {name for name in names if self.attempt(
            f"--game {name}{arguments.get(name, '')} --print legal --max-take 1", "0\n").returncode != 2}
        self.assertEqual(have_takes, {entry[0].split(":")[0] for entry in WITH_TAKES})

    def test_formats_and_the_summary(self):
        boards, _, grades = self.sample(300)
        command = "x.npy --moves-from y.npy"
        for kernel in self.kernels():
            self.assertEqual(self.out(f"{command} --print grade --to csv --kernel {kernel}"), lines(["grade", *grades]))
        for fields in "grade,index", "heaps,grade":
            rows = self.out(f"{command} --print {fields} --to jsonl").splitlines()
            self.assertEqual([json.loads(row)["grade"] for row in rows], grades)
        self.assertEqual(self.out(f"{command} --win '<{{grade}}>' --lose '<{{grade}}>'"), lines(f"<{g}>" for g in grades))
        self.assertEqual([GRADES[code] for code in self.array(f"{command} --print grade")], grades)
        self.assertEqual(self.out(f"{command} --summary").splitlines()[4:], [f"{g} {grades.count(g)}" for g in GRADES])
        repeated = [g for g, board in zip(grades, boards.tolist()) for _ in NIM.winning_moves(tuple(board)) or [0]]
        self.assertEqual(self.out(f"{command} --print grade,heap --all-moves").split()[::2], repeated)

    def test_any_threads_tasks_shards_and_sides(self):
        _, moves, grades = self.sample(3000)
        self.save("y.csv", lines(f"{heap},{take}" for heap, take in moves))
        self.out("convert x.npy -o x.nimb --planes")
        for source, given in ("x.npy", "y.csv"), ("x.nimb", "y.npy"):
            command = f"{source} --moves-from {given} --print index,grade"
            expected = [f"{index} {g}" for index, g in enumerate(grades, 1)]
            for threads, size in (1, 40), (4, 17), (3, 700):
                self.assertSame(self.out(f"{command} -j {threads}", rig={"task_size": size}), lines(expected))
            shards = [self.out(f"{command} --shard {number}/3", rig={"task_size": 300}) for number in (1, 2, 3)]
            self.assertSame("".join(shards), lines(expected))
            sides = self.out(f"{command} --split test") + self.out(f"{command} --split train")
            self.assertEqual(sorted(sides.splitlines()), sorted(expected))

    def test_columns_of_npy(self):
        boards, moves, grades = self.sample(200, lowest=-1)
        for (heap, take), kind, order in product([(3, 4), (1, 0), (1, 3), (4, 0)], ["i1", ">i2", "i8", "f4"], "CF"):
            table = numpy.empty((200, 5), kind, order)
            table[:, [heap, take]] = moves
            table[:, sorted({0, 1, 2, 3, 4} - {heap, take})] = boards
            got = self.out(f"--moves {heap + 1},{take + 1} --print grade", saved(table), rig={"task_size": 3 + 400 * heap})
            self.assertEqual(got, lines(grades), (heap, take, kind, order))
        self.save("both.npy", saved(numpy.hstack([boards, moves]).clip(0).astype("u1")))
        for game in GAMES:
            options = f"--game {game} --print heaps,sum,count,heap,take,grade,legal --max-take 5"
            self.assertSame("".join(self.out(f"both.npy --moves 4,5 {options} --shard {k}/2") for k in (1, 2)),
                            self.out(f"x.npy --moves-from y.npy {options}"), game)

    def test_columns_of_a_table(self):
        boards, moves, grades = self.sample(2000, lowest=-1)
        rows = [f"{take},{a},{b},{heap},{c}" for (a, b, c), (heap, take) in zip(boards, moves)]
        self.save("x.csv", lines(["take,h1,h2,heap,h3", *rows]))
        command = "x.csv --columns h1,h2,h3 --moves heap,take --print grade"
        self.assertSame(self.out(command), lines(grades))
        shards = [self.out(f"{command} --shard {number}/3 -j 3", rig={"task_size": 100}) for number in (1, 2, 3)]
        self.assertSame("".join(shards), lines(grades))
        self.save("y.csv", lines(f"{heap},{take}" for heap, take in moves))
        self.assertSame(self.out("x.npy --moves-from y.csv --print grade"), lines(grades))

    def test_a_negative_take_is_not_a_large_one(self):
        self.save("y.npy", saved(numpy.array([[1, -1], [-127, 1]], "i1")))
        self.assertEqual(self.out("--moves-from y.npy --print grade", judge([(255,), (1,) * 129])), "illegal\n" * 2)

    def test_a_missing_take_is_not_the_largest_one(self):
        rows = lines(f"{2**64 - 1},1,{take}" for take in ("", -1, "NA", 2**64 - 1))
        for kernel in self.kernels():
            self.assertEqual(self.out(f"--moves 2,3 --print grade --kernel {kernel}", rows), "illegal\n" * 3 + "best\n")

    def test_moves_may_be_wider_or_narrower_than_the_heaps(self):
        boards, moves, grades = self.sample(1500, lowest=-1)
        moves[::7, 0] += 256
        moves[::11, 1] += 256
        grades = ["illegal" if row % 7 == 0 or row % 11 == 0 else g for row, g in enumerate(grades)]
        for heap_type, move_type, order in product(["u1", "i4", "u8"], ["i2", ">i4", "i8", "f4"], "CF"):
            self.save("x.npy", saved(boards.astype(heap_type)))
            self.save("y.npy", saved(moves.astype(move_type, order)))
            self.assertSame(self.out("x.npy --moves-from y.npy --print grade"), lines(grades), (heap_type, move_type))
        self.save("y.npy", saved(moves[:700]) + saved(moves[700:]))
        winning = self.out("x.npy --print heap,take").splitlines()
        self.assertSame(self.out("x.npy --moves-from y.npy --print grade,heap,take"), lines(map(words, zip(grades, winning))))
        self.save("y.npy", saved(moves)[:-1])
        self.fails("x.npy --moves-from y.npy --summary", "", "y.npy.*cut short")

    def test_its_own_moves_are_best(self):
        self.out("gen --count 500 --heaps 4 --losing 0 -o x.csv")
        for name, fields in product(["y.csv", "y.tsv", "y.txt", "y.npy"], ["heap,take"]):
            self.out(f"x.csv --print {fields} --pick random -o {name}")
            self.assertEqual(self.out(f"x.csv --moves-from {name} --print grade"), "best\n" * 500, name)
        for name in "y.csv", "y.npy":
            self.out(f"x.csv --print take,heap -o {name}")
            self.assertEqual(self.out(f"x.csv --moves-from {name} --print grade"), "best\n" * 500, name)
        self.fails("y.npy", "", "is structured")

    def test_heaps_from_zero(self):
        self.save("x", "3,6,9\n3,6,9\n")
        self.assertEqual(self.out("x --moves-from - --zero-based --print grade", "2,4\n3,4\n"), "best\nillegal\n")

    def test_a_wrong_count_leaves_the_output(self):
        _, moves, _ = self.sample(500)
        self.save("out", "old")
        for given, pattern in (moves[:499], "499 moves for more"), (moves[:0], "0 moves for more"), \
                              (moves[[*range(500), 0]], "501 moves for 500 positions"):
            self.save("y.npy", saved(given))
            for options, rig in ("--print grade", {"task_size": 50}), ("--summary", None):
                self.fails(f"x.npy --moves-from y.npy {options} -o out", "", f"y.npy: {pattern}", rig=rig)
            self.fails("x.npy --moves-from y.npy --print grade --shard 1/2 -o out", "", r"y.npy: \d+ moves for")
        self.assertEqual(Path("out").read_text(), "old")

    def test_a_fault_does_not_wait_for_moves_that_never_come(self):
        os.mkfifo("moves")
        with open("moves", "r+b", buffering=0):
            self.fails("none.csv --moves-from moves --print grade", "", "none.csv: cannot open")

    @unittest.skipIf(IS_POSIX, "only on Linux can the wait for a pipe's writer be cut short")
    def test_a_fault_does_not_wait_for_a_pipe_to_be_opened(self):
        os.mkfifo("moves")
        self.fails("none.csv --moves-from moves --print grade", "", "none.csv: cannot open")

    def test_moves_may_come_from_a_pipe_that_is_opened_late(self):
        os.mkfifo("moves")
        writer = threading.Timer(0.2, self.save, ["moves", "2,1\n"])
        writer.daemon = True
        writer.start()
        self.assertEqual(self.out("--moves-from moves --print grade", "1,2\n"), "best\n")

    def test_faults_name_their_place(self):
        self.save("x", "1,2\n3,4\n")
        self.fails("x --moves-from - --print grade", "1,1\n1,x\n", "<stdin>:2:3")
        self.fails("x --moves-from none.csv --print grade", "", "none.csv: cannot open")
        self.fails("x --moves-from - --print grade", saved(numpy.ones((2, 3), int)), "has 3 columns")
        self.fails("--moves 1,3 --print grade", saved(numpy.array([[1, 1, 1, 1], [1, 1, 1, -1]])), "position 2, heap 2")
        self.fails("--moves 1,5 --print grade", saved(numpy.ones((2, 3), int)), "from 1 to 3", status=2)
        self.fails("--moves 1,2 --print grade", judge([(1, 2, 3)]), "--moves", status=2)
        self.misuse("x --print grade", "--moves HEAP,TAKE or --moves-from")
        self.misuse("x --moves 1, --print grade", "two columns")
        self.misuse("--moves-from - --print grade", "both be standard input")
        self.misuse("x --moves-from y.csv --moves 1,2 --print grade", "--moves-from")
        self.misuse(f"x --moves-from {self.save('y.csv', '1,1')} --print grade -o y.csv", "same file")
        for game, field in product(["wythoff", "grundy", "octal:0.77"], ["grade --moves 1,2", "legal --max-take 3"]):
            self.misuse(f"x --game {game} --print {field}", f"field '{field.split()[0]}'.* {game.split(':')[0]}")

    def test_options_that_nothing_uses_get_a_note(self):
        self.save("y.csv", "1,1\n")
        for option in "--moves-from y.csv", "--zero-based", "--max-take 3", "--pick random", "--seed 4":
            result = self.fails(option, "1,2\n", f"{option.split()[0]} has no effect", status=0)
            self.assertEqual(result.stdout, b"Yes\n")


class Masks(Training):
    def test_every_game(self):
        for (name, game, positions, max_take), spare in product(WITH_TAKES, (0, 300)):
            some = positions[::1 + spare // 30]
            expected = [dict(zip(("policy", "legal"), masks(game, position, max_take + spare))) for position in some]
            rows = self.out(f"--game {name} --print policy,legal --max-take {max_take + spare} --to jsonl", judge(some))
            self.assertEqual(list(map(json.loads, rows.splitlines())), expected, name)

    def test_large_heaps_and_long_positions(self):
        """Search gives the values of small heaps, and they repeat with the period."""
        for name, period in ("bash:3", 4), ("subtract:2..4", 6), ("subtract:2..3,5", 7):
            game = GAMES[name]
            values = [game.value((heap,)) for heap in range(period)]
            takes = {move[1] for move in game.options((9,))}
            for bits, most in product((7, 20, 64), (9, 40, 2500)):
                positions = self.positions(2 + 900 // most, most=most, bits=bits)
                expected = []
                for heaps in positions:
                    total = nim_sum(values[heap % period] for heap in heaps)
                    actions = list(product(range(1, 6), heaps))
                    legal = [int(take in takes and take <= heap) for take, heap in actions]
                    policy = [int(may and values[heap % period] ^ values[(heap - take) % period] == total)
                              for may, (take, heap) in zip(legal, actions)]
                    expected.append({"policy": policy, "legal": legal})
                rows = self.out(f"--game {name} --print policy,legal --max-take 5 --to jsonl", judge(positions))
                self.assertEqual(list(map(json.loads, rows.splitlines())), expected, (name, bits, most))

    def test_formats(self):
        boards, _, _ = self.sample(150)
        for max_take in 5, 700, 30000:
            boards = boards[:30000 // max_take + 3]
            self.save("x.npy", saved(boards))
            policy, legal = zip(*(masks(NIM, tuple(board), max_take) for board in boards.tolist()))
            command, rig = f"x.npy --max-take {max_take} -j 3 --print", {"task_size": 500, "output_cap": 1000}
            self.assertSame(self.out(f"{command} policy"), lines(map(words, policy)))
            self.assertSame(self.out(f"{command} legal --to csv", rig=rig), lines(["legal", *map(words, legal)]))
            matrix = self.array(f"{command} legal", rig=rig)
            self.assertEqual((matrix.dtype, matrix.tolist()), (bool, list(legal)))
            self.out(f"{command} win,policy,sum,legal -o out.npy")
            for table in numpy.load("out.npy"), self.array(f"{command} policy,legal,sum --dtype u16"):
                self.assertEqual((table["policy"].tolist(), table["legal"].tolist()), (list(policy), list(legal)))
                self.assertEqual(table["sum"].tolist(), list(map(nim_sum, boards.tolist())))

    def test_each_winning_move_has_its_positions_mask(self):
        table = self.array("--print heap,policy --max-take 3 --all-moves", stdin="1,3,3\n1,1,0\n")
        self.assertEqual(table["policy"].sum(axis=1).tolist(), [3, 3, 3, 0])

    def test_refusals(self):
        for field in "policy", "legal":
            result = self.fails(f"--print {field} --max-take 3", "1,1\n2,4\n", "2:1: position 2 .*take of 4.*--max-take")
            self.assertEqual(result.stdout.count(b"\n"), 1)
        self.assertEqual(self.out("--print legal --max-take 2 --game bash:2", "1,900\n"), "1 1 0 1\n")
        self.fails("--print legal --max-take 3 --to npy", "1,1\n2,1,1\n", "position 2 has 3 heaps.*--pad")
        self.fails("--print legal --max-take 6e7", "1,1\n", "past the limit")
        self.misuse("--print policy", "--max-take")
        self.misuse("--print policy --max-take 0", "--max-take")


class Picks(Training):
    def games(self):
        edges = [(1, 0), (2, 0), (2, 1), (3, 0), (3, 2), (4, 3), (5, 1), (5, 4), (6, 0), (6, 1), (6, 4)]
        self.save("edges", lines(map(words, edges)))
        yield from (entry[:3] for entry in WITH_TAKES)
        yield "wythoff", Game(oracle.wythoff), list(product(range(12), repeat=2))
        for name, options in [("octal:0.77", oracle.octal("0.77")), ("grundy", oracle.GRUNDY), ("lasker", oracle.LASKER),
                              ("graph:edges", oracle.graph(edges))]:
            yield name, Game(options), SMALL

    def picks(self, name, positions):
        text = self.out(f"--game {name} --pick random --win '{{heap}} {{next}}' --lose ''", judge(positions))
        return parse_rows(text)

    @staticmethod
    def winning_moves(name, game, position):
        """Fibonacci's oracle keeps the limit on the next take after the heap."""
        return {(move[0], *move[2][:1 if name == "fibonacci" else None]) for move in game.winning_moves(position)}

    def test_every_winning_move_is_picked_and_no_other(self):
        for name, game, positions in self.games():
            wins = list(filter(game.winning_moves, positions))
            wanted = {(position, move) for position in wins for move in self.winning_moves(name, game, position)}
            self.assertEqual(set(zip(wins * 70, self.picks(name, wins * 70))), wanted, name)

    def test_each_winning_move_is_as_likely(self):
        for name, game, positions in self.games():
            position = max(positions, key=lambda heaps: len(game.winning_moves(heaps)))
            moves = self.winning_moves(name, game, position)
            counts = Counter(self.picks(name, [position] * 600 * len(moves)))
            self.assertEqual(set(counts), moves, name)
            self.assertLess(max(abs(count - 600) for count in counts.values()), 100, name)

    def test_only_the_seed_and_the_index_matter(self):
        self.sample(2000)
        command = "x.npy --pick random --print count,heap,take,before,after"
        whole = self.out(command)
        self.assertSame(self.out(f"{command} --seed 1 -j 3 --kernel scalar", rig={"task_size": 20}), whole)
        self.assertSame("".join(self.out(f"{command} --shard {number}/3") for number in (1, 2, 3)), whole)
        self.assertEqual([row.split()[:5] for row in self.out(f"{command},next").splitlines()],
                         [row.split() for row in whole.splitlines()])
        self.assertNotEqual(self.out(f"{command} --seed 2"), whole)
        self.assertSame(self.out("x.npy --pick first --print heap"), self.out("x.npy --print heap"))
        self.misuse("--pick last", "first or random")
