"""Suites, the validator and the checker."""
import re
import shlex
import subprocess
from pathlib import Path

from support import BUILD, Case, judge, lines

SOLUTION = str(BUILD / "tests" / "solution")


class Suites(Case):
    def suite(self, options, folder="tests"):
        self.fails(f"gen {options} --suite {folder}", "", "^wrote", status=0)
        return sorted(Path(folder).glob("*.in"))

    def test_every_problem_has_a_valid_suite_with_both_verdicts_and_no_test_twice(self):
        problems = [line.split(maxsplit=1) for line in self.out("list problems").splitlines()]
        self.assertEqual(len(problems), 30)
        for name, options in problems:
            # The largest suites are a hundred megabytes, and the largest tables take minutes under the sanitizers.
            narrower = "--heaps 1..70 " * bool(re.search(r"--heaps 1\.\.(\de\d|10000?) ", options))
            narrower += "--count 1..300 " * name.startswith("cses") + "--size 1..3000" * (name in ("cses-2207", "uva-10404"))
            paths = self.suite(f"--problem {name} {narrower}", name)
            self.out(["validate", *shlex.split(options), *paths], may_note=True)
            self.assertTrue(all(re.fullmatch(r"\d\d+-[a-z]+\.in", path.name) for path in paths))
            self.assertEqual(len({path.read_bytes() for path in paths}), len(paths), name)
            self.assertSame(self.out(["--problem", name, *paths]),
                            "".join(path.with_suffix(".out").read_text() for path in paths), name)
            for kind in "tiny", "boundary", "trap", "random", "maximum":
                wins = self.out(["--problem", name, "--print", "win", *Path(name).glob(f"*-{kind}.in")])
                self.assertEqual(set(wins.split()), {"0", "1"}, (name, kind))

    def test_a_setters_own_limits(self):
        for options in ("--count 7 --heaps 2..50 --total-heaps 60 --size 5..9", "--heaps 0..3 --size 0 --one-line",
                        "--from judge-0 --width 2 --size 0..1", "--count 1 --heaps 1 --size 18446744073709551615"):
            folder = f"tests/{len(options)}"
            self.out(["validate", *options.split(), *self.suite(options, folder)], may_note=True)
        self.misuse("gen --suite x --count 5 --heaps 3 --total-heaps 9", "--total-heaps")

    def test_the_maximum_is_reached(self):
        texts = [path.read_text() for path in self.suite("--count 1..2e4 --heaps 1..2e4 --total-heaps 2e4")]
        self.assertTrue(any(text.startswith("20000\n") for text in texts))
        self.assertTrue(any(text.startswith("1\n20000\n") for text in texts))

    def test_one_case_a_file_still_catches_the_mistakes(self):
        for number, (options, mistakes) in enumerate([
            ("--size 1..5e9", ["nim 32-bits", "nim addition", "nim one-too-few", "nim one-too-many", "nim short-array"]),
            ("--win {heap}", ["move brackets"]), ("--game misere", ["misere all-ones"]),
            ("--game staircase", ["staircase wrong-stairs"]), ("--game wythoff", ["wythoff floating-point"]),
        ]):
            paths = self.suite(f"--count 1 {options}", f"tests{number}")

            def passes(arguments):
                return all(subprocess.check_output([SOLUTION, *arguments], input=path.read_bytes())
                           == path.with_suffix(".out").read_bytes() for path in paths)

            self.assertTrue(passes(mistakes[0].split()[:1]))
            self.assertEqual([mistake for mistake in mistakes if passes(mistake.split())], [])


class Validate(Case):
    def test_each_fault_is_placed(self):
        limits = "validate --count 1..2 --heaps 1..3 --size 1..9 --total-heaps 4"
        self.out(limits, "2\n3\n1 2 9\n1\n1\n")
        for text, pattern in [
            ("1\n2\n1 2", ":3:4: .*end of the file"), ("1\n2\n1  2\n", ":3:3: .*blank"), ("1\r\n1\r\n1\r\n", ":1:2: .*CR"),
            ("1\n2\n1 2 \n", ":3:4:"), ("1\n1\n01\n", ":3:1: .*leading zero"), ("1\n1\n10\n", "is 10, outside 1..9"),
            ("1\n1\n+1\n", "found '\\+'"), ("3\n", ":1:1: T is 3"), ("1\n4\n", ":2:1: n is 4"), ("1\n1 1\n", ":2:2:"),
            ("1\n1\n1\n\n", ":4:1: expected the end of the file"), ("2\n3\n1 1 1\n2\n1 1\n", ":4:1: .*4 heaps"),
            ("\ufeff1\n1\n1\n", "byte order mark"), ("", ":1:1: expected T"), ("1\n1\n" + "9" * 25, "2\\^64-1"),
        ]:
            self.fails(limits, text, pattern, status=3)

    def test_other_layouts(self):
        for options, good, bad in [("--problem hdu-1848", "1 2 3\n0 0 0\n", "0 0 3\n0 0 0\n"),
                                   ("--problem poj-2975", "1\n5\n0\n", "1\n5\n"), ("--problem poj-2234", "2 4 4\n", "2\n4 4\n"),
                                   ("--problem acwing-891", "1\n5\n", "1\n5\n1\n5\n"), ("--game wythoff", "0\n", "1\n1\n1\n")]:
            self.out(f"validate {options}", good)
            self.fails(f"validate {options}", bad, r"<stdin>:\d+:\d+: ", status=3)


class Check(Case):
    def check(self, options, positions, output, status, pattern=""):
        self.save("in", judge(positions))
        self.fails(f"check {options} in {self.save('out', output)}", "", pattern or "^ok", status)

    def test_tokens(self):
        cases = [(1, 1), (4,)]
        for output in "No\nYes\n", "No \r\n\r\nYes", "\ufeffNo Yes":
            self.check("", cases, output, 0)
        for output, pattern in [("No\nNo\n", "case 2: expected 'Yes', found 'No'"), ("NO\nYES\n", "case 1"), ("NoYes", "case 1"),
                                ("No\n", "case 2: .*output ends"), ("No\nYes\nYes\n", "extra token"), ("", "case 1")]:
            self.check("", cases, output, 1, pattern)
        self.check("--ignore-case", cases, "NO\nyes\n", 0)
        self.check("--print heaps", [(1, 2)], "12", 1, "found '12'")

    def test_statuses(self):
        self.check("", [(1,)], "Yes", 0)
        self.save("wrong", "No")
        for arguments, status in [("in out out", 0), ("in wrong out", 1), ("in missing", 2), ("in out wrong", 3),
                                  ("in out missing", 3), ("out out", 3), ("missing missing", 3), ("in", 3), ("--no in out", 3)]:
            self.fails(f"check {arguments}", "", ".", status)

    def test_a_fault_after_good_cases_is_still_the_inputs(self):
        self.save("in", "2\n1\n1\n1\nx\n")
        for output in "Yes", "No":
            self.fails(f"check in {self.save('out', output)}", "", "in:5:1: 'x' is not a number", 3)

    def test_any_move(self):
        options = r"--any-move --win '{take} {heap}\n{next}'"
        for output in "1 1\n6 11 13 No", "1 3\n7 11 12 No":
            self.check(options, [(7, 11, 13), (2, 2)], output, 0)
        for output in "2 3\n7 11 11 No", "1 3\n6 11 13 No", "No No":
            self.check(options, [(7, 11, 13), (2, 2)], output, 1, "case 1")

    def test_any_move_in_every_game(self):
        for game in "nim", "misere", "staircase", "staircase:0", "bash:3", "wythoff", "octal:0.77", "grundy":
            self.out(f"gen --game {game} --count 300 --size 0..12 -o in")
            options = f"--game {game} --print index,next"
            last = dict(line.split(" ", 1) for line in self.out(f"in {options} --all-moves").splitlines())
            self.save("out", lines(f"{index} {move}" for index, move in last.items()))
            self.fails(f"check {options} --any-move in out", "", "ok 300 cases", 0)
            self.fails(f"check {options} in out", "", "wrong answer", 1)

    def test_the_last_of_very_many_moves(self):
        self.check("--any-move --win {next}", [(1,) * 400001], "1 " * 400000 + "0", 0)
