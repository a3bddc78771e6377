"""Calls that only Linux has stay in the files that keep a POSIX form beside them. tests/posix/run.sh runs those forms."""
import re
import unittest

from support import ROOT

PLATFORM_FILES = ["base/platform.c", "contest/solution/supervisor.c", "engine/team.c"]
LINUX_ONLY = re.compile(r"""\b(
    (memrchr|rawmemchr|strchrnul|mempcpy|getrandom|gettid|getauxval|prctl|syscall|sched_[gs]et\w+|\w+_np|madvise|mremap
     |(posix_)?fallocate|posix_fadvise|fdatasync|sync_file_range|copy_file_range|sendfile|(vm)?splice|pipe2|memfd_create)\(
    |(cpu_set_t|O_TMPFILE|O_PATH|O_DIRECT|F_[GS]ETPIPE_SZ|MAP_POPULATE|SOCK_CLOEXEC|__linux__|NIMSUM_LINUX)\b)""", re.X)


class Portability(unittest.TestCase):
    def test_only_the_platform_files_use_what_only_linux_has(self):
        found = [str(path.relative_to(ROOT / "src")) for path in sorted((ROOT / "src").rglob("*.[ch]"))
                 if LINUX_ONLY.search(path.read_text())]
        self.assertEqual(found, PLATFORM_FILES)

    def test_their_posix_forms_use_none_of_it(self):
        for name in PLATFORM_FILES:
            rest = re.sub(r"#if NIMSUM_LINUX\n.*?\n#else\n", "", (ROOT / "src" / name).read_text(), flags=re.S)
            self.assertIsNone(LINUX_ONLY.search(rest), name)
