"""What the command-line tests share. CTest says in the environment where the programs are."""
import os
import random
import shlex
import subprocess
import sys
import tempfile
import unittest
from functools import reduce
from operator import xor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NIMSUM_BUILD", ROOT / "build"))
EMULATOR = shlex.split(os.environ.get("NIMSUM_EMULATOR", ""))
IS_SANITIZED = bool(os.environ.get("NIMSUM_SANITIZE"))
CACHE = BUILD / "CMakeCache.txt"
IS_POSIX = sys.platform != "linux" or (CACHE.exists() and "NIMSUM_POSIX:BOOL=ON" in CACHE.read_text())
NIMSUM = [*EMULATOR, str(BUILD / "nimsum")]
RIGGED = [*EMULATOR, str(BUILD / "tests" / "nimsum_rigged")]
LARGEST = 2**64 - 1


def nim_sum(position):
    return reduce(xor, position, 0)


def words(numbers):
    return " ".join(map(str, numbers))


def lines(items):
    return "".join(f"{item}\n" for item in items)


def sums(positions):
    return lines(map(nim_sum, positions))


def judge(positions):
    return f"{len(positions)}\n" + "".join(f"{len(heaps)}\n{words(heaps)}\n" for heaps in positions)


def parse_rows(text):
    return [tuple(map(int, line.split())) for line in text.splitlines()]


def zstd(data, *flags):
    return subprocess.run(["zstd", "-qc", *flags], input=as_bytes(data), stdout=subprocess.PIPE, check=True).stdout


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


class Case(unittest.TestCase):
    """Each test runs in an empty folder of its own, with its own seeded numbers."""

    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.random = random.Random(self._testMethodName)

    def positions(self, count, fewest=0, most=9, bits=64):
        def heap():
            return self.random.getrandbits(self.random.randint(1, bits))
        return [tuple(heap() for _ in range(self.random.randint(fewest, most))) for _ in range(count)]

    def save(self, name, data):
        Path(name).write_bytes(as_bytes(data))
        return name

    def attempt(self, arguments, stdin="", rig=None, **options):
        """The arguments are a list, or one string as a shell would split it."""
        if rig and sys.platform == "darwin":
            self.skipTest("nimsum_rigged needs a linker with --wrap")
        arguments = shlex.split(arguments) if isinstance(arguments, str) else list(map(str, arguments))
        environment = {**os.environ, **options.pop("env", {})}
        environment.update({f"RIG_{name.upper()}": str(value) for name, value in (rig or {}).items()})
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run([*(RIGGED if rig else NIMSUM), *arguments], input=as_bytes(stdin),
                              stderr=subprocess.PIPE, env=environment, timeout=240, **options)

    def raw(self, arguments, stdin="", may_note=False, **options):
        result = self.attempt(arguments, stdin, **options)
        messages = [line for line in result.stderr.decode().splitlines() if not (may_note and "has no effect" in line)]
        self.assertEqual((result.returncode, messages), (0, []), arguments)
        return result.stdout

    def out(self, arguments, stdin="", **options):
        return self.raw(arguments, stdin, **options).decode()

    def fails(self, arguments, stdin, pattern, status=1, **options):
        result = self.attempt(arguments, stdin, **options)
        message = result.stderr.decode(errors="replace")
        self.assertEqual(result.returncode, status, (arguments, stdin[:80], message))
        self.assertRegex(message, pattern)
        return result

    def misuse(self, arguments, pattern):
        self.assertEqual(self.fails(arguments, "", pattern, status=2).stdout, b"")

    def assertSame(self, got, expected, note=""):
        """Names the first line that differs, where a full diff of long texts would take minutes."""
        if got != expected:
            for number, pair in enumerate(zip(got.splitlines(True), expected.splitlines(True)), 1):
                self.assertEqual(*(line[:300] for line in pair), f"line {number}: {note}")
            self.fail(f"{len(got)} bytes differ from the {len(expected)} expected: {note}")

    def kernels(self):
        return [line.split()[0] for line in self.out("list kernels").splitlines()]
