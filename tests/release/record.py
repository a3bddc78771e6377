#!/usr/bin/env python3
"""Records what the last release does, for tests/cli/test_release.py. usage: record.py BUILD, a build folder of that release"""
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from replay import RECORD, replay, write_inputs

RELEASE = "1.2.0"
# Each command's plainest use, with a place for an option. What is written for people is not kept.
COMMANDS = {
    "eval": "nimsum eval {} in.txt",
    "convert": "nimsum convert {} in.txt",
    "gen": "nimsum gen {}",
    "stats": "nimsum stats {} in.txt --to jsonl",
    "play": "nimsum play {} in.txt",
    "table": "nimsum table {} --upto 9",
    "explain": "nimsum explain {} 3 6 >/dev/null",
    "validate": "nimsum validate {} in.txt >/dev/null",
    "check": "nimsum check {} in.txt in.out >/dev/null",
    "stress": 'nimsum stress --tests tests --runs 0 {} -- "${{N[@]}}" >/dev/null',
    "list": "nimsum list {} games >/dev/null",
}
VALUES = {
    "--problem": "luogu-p2197", "--game": "misere", "--table-limit": "500", "--from": "judge", "--width": "2",
    "--columns": "1", "--print": "index,sum", "--win": "A", "--lose": "B", "--output": "-", "-o": "-", "--to": "csv",
    "--dtype": "u16 --to npy", "--shard": "2/2", "--threads": "2", "-j": "3", "--kernel": "scalar", "--pad": "9",
    "--count": "2..5", "--heaps": "2..3", "--size": "1..1e9", "--total-heaps": "50", "--board": "1,3,5",
    "--losing": "0.5", "--split": "train", "--test-share": "0.3 --split train", "--seed": "7", "--upto": "9",
    "--suite": "suite --problem hackerrank-nim >/dev/null", "--tests": "tests", "--runs": "1", "--time-limit": "20",
    "--memory-limit": "4096", "--save": "saved", "--all": "--board 1,2", "--help": ">/dev/null", "-h": ">/dev/null",
    "--version": ">/dev/null", "-V": ">/dev/null", "--case": "'n / heaps*n'", "--limit": "n=1..4 --case 'n / heaps*n'",
    "--max-take": "12 --print policy,legal", "--pick": "random --print heap,take", "--players": "0.5,0.25", "--sampler": "2",
    "--val-share": "0.2 --split train", "--testset": "tests", "--group": "1",
    "--reference": "cat", "--actions": "heap-major --max-take 12 --print action", "--join": "+ --all-moves",
    "--split-seed": "5 --split train", "--stratify": "--all --board 3,4,5 --split test",
    "--testCase": "1", "--testCaseFileName": "case", "--testMarkupFileName": "markup", "--testOverviewLogFileName": "log",
    "--layout": "kattis --suite kattis --problem hackerrank-nim >/dev/null",
    "--subtask": "100 --suite scored --problem hackerrank-nim >/dev/null",
}
# Where the option does not go with the plainest use.
SPECIAL = {
    "eval --width": "echo 2 3 6 1 1 | nimsum eval --from judge --width 2",
    "eval --columns": "nimsum eval --columns 2 table.csv",
    "eval --shard": "nimsum convert in.txt -o in.nimb && nimsum eval --shard 2/2 in.nimb",
    "eval --keep": "nimsum eval --keep b --to jsonl table.csv",
    "eval --moves": "echo 3,6,9,3,4 | nimsum eval --columns 1..3 --moves 4,5 --print grade",
    "eval --moves-from": "echo 1,1 1,3 2,3 9,9 | tr ' ' '\\n' | nimsum eval --moves-from - --print grade in.txt",
    "stats --against": "nimsum stats in.txt --against table.csv --to jsonl",
    "convert --width": "echo 2 3 6 1 1 | nimsum convert --from judge --width 2",
    "convert --columns": "nimsum convert --columns b table.csv",
    "convert --shard": "nimsum convert --shard 1/2 in.nimb",
    "convert --planes": "nimsum convert --planes --to nimb in.txt | nimsum convert",
    "gen --planes": "nimsum gen --planes --heaps 3 --to nimb | nimsum convert",
    "stats --columns": "nimsum stats --columns b table.csv --to jsonl",
    "play --columns": "echo 3,6,9 | nimsum play --columns 2,3",
    "gen --to": "nimsum gen --to csv --heaps 3",
    "gen --dtype": "nimsum gen --dtype u16 --to npy --heaps 3",
    "table --game": "nimsum table --game bash:3 --upto 9",
    "table --period": "nimsum table --game octal:0.77 --period",
    "validate --width": r"printf '1\n3 6\n' | nimsum validate --width 2 >/dev/null",
    "validate --one-line": r"printf '1\n2 3 6\n' | nimsum validate --one-line >/dev/null",
    "check --width": "echo 1 3 6 >given && echo Yes >got && nimsum check --from judge --width 2 given got >/dev/null",
    "check --columns": "echo Yes Yes Yes >got && nimsum check --columns a table.csv got >/dev/null",
    "stress --width": 'nimsum stress --runs 0 --width 2 --count 1 -- false >/dev/null',
}
GAMES = "nim misere misere:3 staircase staircase:0 bash:3 lasker subtract:1,3,4 subtract:squares octal:0.77 grundy".split()
FIELDS = "verdict,win,sum,count,index,heaps,heap,take,before,after,next"
OTHER_LINES = f"""\
nimsum in.txt in.txt
nimsum <rows.txt --from rows --all-moves --win '{{index}}: {{take}} from {{heap}}\\n{{next}}' --lose '{{sum}}'
nimsum --columns b,1 --header table.csv --print heaps,sum
nimsum --summary table.csv
nimsum convert --to npy --dtype u64 table.csv
nimsum --game wythoff --print {FIELDS.replace("sum,", "")} in.txt
echo 0,1,3 | nimsum --game graph:graph.txt --print sum,next
nimsum --game moore:2 --from rows --print win,next rows.txt
echo 20 | nimsum --game fibonacci --from rows --all-moves --print win,take
echo 1,4,6 | nimsum --game coins --print sum,next
nimsum table --game grundy --upto 2000
nimsum gen --count 1e5 --heaps 4 --size 0..99 --losing 0.5 --unique --to csv
nimsum gen --count 2e4 --heaps 1..9 --size 0..40 | nimsum --game subtract:1,3,4 --pick random --print heap,take
nimsum gen --count 2e4 --heaps 5 --size 0..40 | nimsum --split val --val-share 0.2 --print index
nimsum gen --count 1e5 --heaps 3..16 --size 0..18446744073709551615 --losing 0.5 --seed 18446744073709551615
nimsum gen --count 1e5 --heaps 6 --losing 0.3 --split train --shard 2/3 --to npy
nimsum gen --count 500 --game wythoff --heaps 2 --size 1..1e9 --losing 0.5
nimsum gen --all --board 1,3,5,7 --split test --print heaps,win --to csv
nimsum gen --count 1000 -o drawn.nimb.zst && nimsum convert drawn.nimb.zst
nimsum in.txt -o labels.csv && cat labels.csv
printf '2\\n1\\n5\\n1\\nx\\n' | nimsum >/dev/null
printf '2\\n1\\n5\\n' | nimsum >/dev/null
echo 1,-2 | nimsum
echo 1,18446744073709551616 | nimsum
nimsum missing.txt
nimsum in.txt -o missing/out.txt
nimsum --none
nimsum --summ in.txt
nimsum --game none in.txt
nimsum gen --size 5..1
nimsum table --game grundy --period --table-limit 500
nimsum validate rows.txt >/dev/null
nimsum check in.txt rows.txt >/dev/null
nimsum check in.txt missing.txt >/dev/null
nimsum check missing.txt in.out >/dev/null
nimsum stress --runs 0 --tests tests -- echo No >/dev/null
nimsum stress -- ./missing >/dev/null
""".splitlines()


def lines(nimsum: str) -> Iterator[str]:
    def printed(*arguments: str) -> str:
        return subprocess.check_output([nimsum, *arguments], text=True)

    for command, pattern in COMMANDS.items():
        for names in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", printed(command, "--help"), re.M):
            for name in names if names[0] else names[1:]:
                line = SPECIAL.get(f"{command} {name}") or pattern.format(f"{name} {VALUES.get(name, '')}".strip())
                yield line + " | zstd -d" if name == "--zstd" else line
    for game in GAMES:
        yield f"nimsum --game {game} --from rows --all-moves --print {FIELDS} rows.txt"
        yield f"nimsum gen --game {game} --count 500 --losing 0.4 --seed 3"
    for layout in "text csv tsv jsonl npy".split():
        yield f"nimsum --from rows --print win,sum,heap,take --to {layout} rows.txt"
    for layout in "judge judge-eof judge-0 rows csv tsv npy nimb".split():
        yield f"nimsum convert --to {layout} in.txt"
    for problem in re.findall(r"^\S+", printed("list", "problems"), re.M):
        yield f"nimsum gen --problem {problem} --size 1..50 | tee drawn.txt && nimsum --problem {problem} drawn.txt"
    yield from OTHER_LINES


def main(build: Path) -> None:
    nimsum = str(build / "nimsum")
    if subprocess.check_output([nimsum, "--version"]) != f"nimsum {RELEASE}\n".encode():
        sys.exit(f"{build} is not a build of {RELEASE}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        subprocess.run(["cc", RECORD.with_name("program.c"), f"-L{build}", f"-Wl,-rpath,{build}", "-lnimsum",
                        "-o", folder / "program"], check=True)
        program = subprocess.check_output(["./program", "table.csv"], cwd=folder, text=True).splitlines()
        commands = {line: replay(line, [nimsum], folder) for line in lines(nimsum)}
    RECORD.write_text(json.dumps({"commands": commands, "program": program}, indent=0) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
