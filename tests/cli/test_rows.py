"""Rows, CSV and TSV as people save them."""
import pandas
from support import Case, judge, lines, sums, words

BOTH = "1 2 3\n4 5\n"


class Rows(Case):
    def read(self, text, options=""):
        results = {self.out(f"--from rows --print heaps {options}", text, rig=rig)
                   for rig in (None, {"task_size": 1}, {"task_size": 6})}
        self.assertEqual(len(results), 1, text)
        return results.pop()

    def test_spellings_of_the_same_two_positions(self):
        for text in ["1 2 3\n4 5", "1,2,3\r\n4,5,\r\n", "1;2;3\r4;5\r", "1\t2\t3\n4\t5\t\n", "1, 2, 3\n\n4, 5\n,,\n",
                     '"1","2","3"\n"4","5",""\n', "[1, 2, 3]\n(4, 5)\n", "# note\n1 2 3 # more\n4 5\n",
                     "1.0,2e0,3.000000000000000000e+00\n+4,05\n", "sep=;\nGames of 2024\n\na;b;c\n1;2;3,0\n4;5;\n",
                     ",0,1,2\n0,1,2,3.0\n1,4,5,\n", '"","V1","V2","V3"\n"1",1,2,3\n"2",4,5,\n', "\ufeffp1,p2,p3\n1,2,3\n4,5\x1a",
                     "h1\th2\th3\r\n1\t2\t3\r\n4\t5\r\n".encode("utf-16"), "heaps\n1 2 3\n4 5\n", "1\u30002\u30003\n4 5\n"]:
            self.assertEqual(self.read(text), BOTH, text)
        self.assertEqual(self.read("[]\n[7]\n1e+05\n"), "\n7\n100000\n")

    def test_columns(self):
        text = 'id,x,note,y,all\n7,1,"a,\n""b",2,"[3, 6]"\n8,4,#,5,9 9\n'
        for columns, expected in [("x,y", "1 2\n4 5\n"), ("4,1..2", "2 7 1\n5 8 4\n"), ("5", "3 6\n9 9\n")]:
            self.assertEqual(self.read(text, f"--columns {columns}"), expected)
        self.assertEqual(self.read("id,x\n1,2\n", "--columns all"), "1 2\n")
        self.fails("--columns z", text, "no such column")

    def test_a_header_of_numbers(self):
        text = "0,1,2\n4,5,6\n"
        self.fails("", text, "--header or --no-header")
        self.assertEqual(self.read(text, "--header"), "4 5 6\n")
        self.assertEqual(self.read(text, "--no-header"), "0 1 2\n4 5 6\n")

    def test_nothing_is_guessed(self):
        for text, pattern in [
            ("1,,3", ":1:3: an empty cell"), ("1.000;2", "digit groups"), ("1,000;2", "digit groups"),
            ('"1,000",2', "digit groups"), ("1.23457E+11,2", "rounded"), ("2.5,1", "fractional"), ("3,x,5", ":1:3: 'x'"),
            ("1,-2", "negative"), ("1,9007199254740993.0", "2\\^53"), ("a,b\n1,2,3", ":2:5: .*wider"),
            ("id,h1,h2,label\n7,1,2,1", "--columns"), ("1,2\n3;4", "one separator"), ("1;2\n3,4;5", "fractional"),
            ("1,2\nNA,4", ":2:1: 'NA'"), ("#DIV/0!,2", ":1:1: '#DIV/0!'"), ("1,2\n3, #N/A", ":2:4: '#N/A'"),
            ("1;2\n####;4", ":2:1: '####'"),
        ]:
            self.fails("", text + "\n", pattern)

    def test_long_files_with_each_separator_on_each_kernel(self):
        positions = [heaps for bits in (6, 13, 29, 64) for heaps in self.positions(1500, 2, 9, bits)]
        for separator in " ", ",", ";", "\t", ", ":
            rows = [separator.join(map(str, heaps)) for heaps in positions]
            for index in range(500, len(rows), 700):
                rows[index] = f"# d\u00e9j\u00e0 9\u00ff\n{rows[index]}"
            self.save("in.csv", lines(rows))
            for kernel in self.kernels():
                self.assertSame(self.out(f"in.csv --no-header --print sum --kernel {kernel}"), sums(positions), separator)

    def test_one_row_longer_than_a_task(self):
        positions = self.positions(2, 150000, 150000, 40)
        self.assertSame(self.out("--from rows --print sum", lines(map(words, positions))), sums(positions))

    def test_what_pandas_writes_and_reads(self):
        positions = self.positions(50, 2, 4, 40) + [(1, 2, 3, 4)]
        frame = pandas.DataFrame(positions, columns=["h1", "h2", "h3", "h4"])
        for options in {}, {"index": False}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": 1}:
            frame.to_csv("in.csv", **options)
            self.assertEqual(self.out("in.csv --print sum"), sums(positions), options)
        self.out("--print index,heaps,sum,take -o out.csv", judge(positions))
        self.out("--print index,heaps,sum,take -o out.jsonl", judge(positions))
        self.assertEqual(lines(pandas.read_csv("out.csv")["sum"]), sums(positions))
        self.assertEqual(list(map(tuple, pandas.read_json("out.jsonl", lines=True)["heaps"])), positions)
        self.assertEqual(self.out("out.csv --columns heaps --print sum"), sums(positions))
