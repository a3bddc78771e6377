"""Rows of results in each text format, against rows made here, for numbers of every length."""
import json
from itertools import product

from support import Case, judge, lines, nim_sum, words


def facts(index, position):
    total = nim_sum(position)
    winning = [place for place, heap in enumerate(position) if heap ^ total < heap]
    row = {"verdict": "Yes" if total else "No", "win": int(total > 0), "sum": total, "count": len(winning),
           "index": index, "heaps": list(position)}
    for place in winning[:1]:
        before = position[place]
        row.update(heap=place + 1, take=before - (before ^ total), before=before, after=before ^ total,
                   next=[*position[:place], before ^ total, *position[place + 1:]])
    return row


def cell(value):
    return words(value) if isinstance(value, list) else value


def spelled(row, fields, form):
    if form == "jsonl":
        return json.dumps({field: row.get(field) for field in fields}, separators=(",", ":"))
    if form == "text":
        return words(cell(row.get(field, "-")) for field in fields)
    return ",".join(str(cell(row.get(field, "" if field == "next" else 0))) for field in fields) or '""'


class Rows(Case):
    def rows(self, bits, fewest, most):
        positions = self.positions(300, fewest, most, bits)
        positions = [(*heaps[:-1], nim_sum(heaps[:-1])) if index % 3 == 0 else heaps
                     for index, heaps in enumerate(positions)]
        self.save("in", judge(positions))
        return [facts(index, position) for index, position in enumerate(positions, 1)]

    def test_fields_in_every_format(self):
        choices = ["sum", "heap,take", "next", "heaps,win", "index,verdict,count,before,after", "next,heaps,take",
                   "verdict,win,sum,count,index,heap,take,before,after"]
        kernels = self.kernels()
        for bits, fewest, most in (3, 6, 6), (13, 1, 1), (24, 3, 3), (32, 1, 9), (49, 2, 2), (64, 4, 4), (20, 70, 70):
            rows = self.rows(bits, fewest, most)
            for fields, form in product(choices, ["text", "csv", "jsonl"]):
                options = f"in --print {fields} --to {form} --no-header --kernel {self.random.choice(kernels)}"
                expected = lines(spelled(row, fields.split(","), form) for row in rows)
                self.assertSame(self.attempt(options).stdout.decode(), expected, options)

    def test_rows_that_a_list_holds_and_those_just_past_it(self):
        choices = ["heap", "take", "heap,take", "verdict,after,heap", "win,sum", "count", "before,heap,before"]
        for bits, fewest, most in (8, 16, 16), (8, 1, 16), (8, 17, 17), (9, 2, 2):
            positions = self.positions(1100, fewest, most, bits) + [(0,) * (most - 1) + (2**bits - 1,), (5, 5, 0)[:most]] * 3
            self.save("in", judge(positions))
            rows = [facts(0, position) for position in positions]
            for fields, form in product(choices, ["text", "csv", "jsonl"]):
                if form == "text" or fields != choices[-1]:
                    expected = lines(spelled(row, fields.split(","), form) for row in rows)
                    options = f"in --print {fields} --to {form} --no-header"
                    self.assertSame(self.out(options, may_note=True), expected, options)

    def test_a_verdict_that_its_sum_does_not_tell(self):
        positions = [(1, 1), (0, 1), (2, 1)] * 9
        self.assertEqual(self.out("--game misere --print verdict,sum", judge(positions)), "Yes 0\nNo 1\nYes 3\n" * 9)

    def test_templates(self):
        rows = self.rows(30, 4, 4)
        for win, lose in ("{heap}{take}", "{sum}"), ("take {take} from {heap}\n{next}", "no: {heaps} {after}"), \
                         ("x" * 300 + "{sum}", ""), ("{index}é", "{index}é"):
            expected = lines((win if row["win"] else lose).format(**{"after": "-", **{k: cell(v) for k, v in row.items()}})
                             for row in rows)
            self.assertSame(self.out(["in", "--win", win, "--lose", lose]), expected, win)

    def test_a_win_with_no_move(self):
        positions = [(0, 0), (0, 1), (2, 1)] * 9
        self.assertEqual(self.out("--game misere --print verdict,heap", judge(positions)), "Yes -\nNo -\nYes 1\n" * 9)
        self.assertEqual(self.out("--game misere --print win,next", judge(positions)), "1 -\n0 -\n1 0 1\n" * 9)

    def test_moves_that_change_several_heaps(self):
        for game, position, following in [("staircase", (255, 0, 200), "200 0 200"), ("wythoff", (4, 4), "0 0"),
                                          ("staircase", (0, 200, 250), "0 450 0"), ("octal:0.77", (5,), "2 2")]:
            self.assertEqual(self.out(f"--game {game} --print next", judge([position] * 9)), f"{following}\n" * 9)
            if game != "wythoff":
                self.assertEqual(self.out(f"--game {game} --print next", judge([position, (0,)] * 9)), f"{following}\n-\n" * 9)

    def test_lists_beside_an_empty_one(self):
        self.assertEqual(self.out("--print heaps,next --to jsonl", judge([(1, 2), (), (3,)])),
                         '{"heaps":[1,2],"next":[1,1]}\n{"heaps":[],"next":null}\n{"heaps":[3],"next":[0]}\n')
