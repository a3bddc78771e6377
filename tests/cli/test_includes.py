"""Includes run one way, as the table in docs/architecture.md says, and each folder minds its own business."""
import re
import unittest
from collections import Counter
from graphlib import TopologicalSorter

from support import ROOT

SOURCES = sorted((ROOT / "src").glob("*/**/*.[ch]"))


def folder_of(path):
    return path.relative_to(ROOT / "src").parts[0]


def documented_rows():
    """Each folder, and those that its row names."""
    table = (ROOT / "docs/architecture.md").read_text().split("| folder of `src`")[1].split("\n\n")[0]
    return {folder: set(re.findall(r"`(\w+)`", allowed))
            for folder, allowed in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", table, re.M)}


def reachable(folder, rows):
    return {folder}.union(*(reachable(other, rows) for other in rows[folder]))


def matching(pattern, outside=()):
    return [str(path.relative_to(ROOT / "src")) for path in SOURCES
            if folder_of(path) not in outside and re.search(pattern, path.read_text())]


class Includes(unittest.TestCase):
    def test_each_folder_keeps_to_its_row(self):
        rows = documented_rows()
        self.assertEqual({folder_of(path) for path in SOURCES}, set(rows))
        for path in SOURCES:
            used = set(re.findall(r'#include "([^"/]+)/', path.read_text()))
            self.assertLessEqual(used, reachable(folder_of(path), rows), path)

    def test_no_files_include_each_other_in_a_circle(self):
        """A .c file and its header count as one."""
        modules = TopologicalSorter()
        for path in SOURCES:
            included = re.findall(r'#include "(?:\w+/)*(\w+)\.\w+"', path.read_text())
            modules.add(path.stem, *(set(included) - {path.stem}))
        order = list(modules.static_order())  # a CycleError shows the circle
        self.assertLess(order.index("common"), order.index("main"))

    def test_no_two_files_share_a_name(self):
        modules = Counter(module.name for module in {path.with_suffix("") for path in SOURCES})
        self.assertEqual([name for name, count in modules.items() if count > 1], [])

    def test_no_two_types_share_a_name(self):
        tags = Counter(tag for path in SOURCES for tag in re.findall(r"\b(?:struct|enum|union) (\w+) \{", path.read_text()))
        self.assertEqual([tag for tag, count in tags.items() if count > 1], [])

    def test_the_library_s_commands_know_only_the_public_header(self):
        included = {name for path in (ROOT / "src/cli").iterdir() for name in re.findall(r'#include "(.*)"', path.read_text())}
        self.assertEqual(included, {"cli/command.h", "nimsum.h", "base/common.h"})  # the last has only inline helpers
        for name in "eval", "convert", "gen", "stats", "play", "table":
            self.assertIn(f"struct command {name}_command =", (ROOT / "src/cli/jobs.c").read_text())

    def test_only_the_team_uses_openmp(self):
        self.assertEqual(matching(r"omp\.h|pragma omp"), ["engine/team.c"])

    def test_nobody_asks_which_game_or_format_it_is(self):
        question = r"[=!]= &\w+_(format|reader|writer|game)\b|same_text\([^;]*(format|type)->name, \""
        self.assertEqual(matching(question, outside=("game", "format")), [])

    def test_the_library_spells_no_flags(self):
        found = matching(r'"[^"\n]*--(?!long|help|%)[a-z]', outside=("cli", "tools"))
        self.assertEqual([path for path in found if not path.startswith("contest/solution/")], [])

    def test_the_public_header_stands_alone(self):
        self.assertNotIn('#include "', (ROOT / "src" / "nimsum.h").read_text())
