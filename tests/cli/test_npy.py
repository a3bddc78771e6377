"""npy in both directions, against NumPy itself. Sums are compared, since a byte-order bug spares the verdicts."""
import io
from itertools import product

import numpy
from support import Case, judge, sums


def saved(array, version=None):
    file = io.BytesIO()
    numpy.lib.format.write_array(file, numpy.asanyarray(array), version)
    return file.getvalue()


def by_hand(header, data=b""):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + data


class Reading(Case):
    def test_every_type_and_order(self):
        numbers = numpy.random.default_rng(1)
        for kind, order, layout in product("? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), "<>", "CF"):
            largest = 1 if kind == "?" else 2 ** (5 * int(kind[1])) - 1 if kind[0] == "f" else numpy.iinfo(kind).max
            heaps = numbers.integers(0, largest, (37, 5), numpy.uint64, endpoint=True)
            data = saved(heaps.astype(order + kind, order=layout))
            for rig in None, {"task_size": 7}:
                self.assertEqual(self.out("--print sum", data, rig=rig), sums(heaps.tolist()), (order, kind, layout))

    def test_large_arrays_mapped_and_piped(self):
        heaps = numpy.random.default_rng(2).integers(0, 2**40, (60000, 11))
        for array in heaps, numpy.asfortranarray(heaps), heaps.T:
            self.save("in", saved(array))
            for source, data in ("in", ""), ("in --no-mmap", ""), ("-", saved(array)):
                self.assertSame(self.out(f"--print sum {source}", data), sums(array.tolist()))

    def test_wide_arrays_in_fortran_order(self):
        numbers = numpy.random.default_rng(3)
        for shape, kind in ((14, 1501), "<i8"), ((45, 4200), ">u2"), ((33, 5000), "u1"):
            heaps = numbers.integers(0, 256, shape)
            data = saved(heaps.astype(kind, order="F")) * 2
            self.save("in", data)
            expected = judge(heaps.tolist() * 2)
            for (source, stdin), size in product((("in", ""), ("-", data)), (200, 5000)):
                self.assertSame(self.out(f"convert {source}", stdin, rig={"task_size": size}), expected, (shape, size))
            shards = [self.out(f"--print sum in --shard {number}/3", rig={"task_size": 200}) for number in (1, 2, 3)]
            self.assertEqual("".join(shards), sums(heaps.tolist() * 2))
            self.fails("", data[:-1], "cut short", rig={"task_size": 200})
        heaps[30, 4321] = -1
        data = saved(heaps.astype("i2", order="F"))
        self.fails("", data, f"byte {128 + 2 * (4321 * 33 + 30)}: position 31, heap 4322: -1", rig={"task_size": 200})

    def test_every_name_that_numpy_reads_for_a_type(self):
        names = {name for name in numpy.sctypeDict if isinstance(name, str) and name not in ("int0", "uint0")}
        codes = {order + code for order in ("", "<", ">", "=", "|") for code in "?bBhHiIlLqQpPefd"}
        for name in sorted(names | codes):
            kind = numpy.dtype(numpy.sctypeDict.get(name, name))
            if kind.kind in "biuf" and kind.itemsize <= 8:
                heaps = numpy.array([[100, 1], [5, 0]]).astype(kind)
                data = by_hand(f"{{'descr': '{name}', 'fortran_order': False, 'shape': (2, 2)}}", heaps.tobytes())
                self.assertEqual(self.out("--print sum", data), sums(heaps.astype(int).tolist()), name)

    def test_versions_shapes_and_appended_arrays(self):
        for version in (1, 0), (2, 0), (3, 0):
            self.assertEqual(self.out("--print sum", saved([[1, 2], [4, 4]], version)), "3\n0\n")
        self.assertEqual(self.out("--print sum", saved([1, 2, 4, 8]) + saved([[5]])), "15\n5\n")
        self.assertEqual(self.out("--print sum --width 2", saved([1, 2, 4, 8])), "3\n12\n")
        for shape, expected in ((0, 3), ""), ((2, 0), "0\n0\n"), ((0,), "0\n"):
            self.assertEqual(self.out("--print sum", saved(numpy.zeros(shape, int))), expected)

    def test_an_old_unaligned_header(self):
        header = "{'shape': (2L, 2L), \"fortran_order\": False, 'descr': '<u4'}\n"
        self.assertEqual(self.out("--print sum", by_hand(header, numpy.array([1, 256, 7, 7], "<u4").tobytes())), "257\n0\n")

    def test_a_negative_heap_anywhere_leaves_the_rows_before_it(self):
        for dtype, length in ("i1", 3), ("i2", 16), ("i4", 5), ("i8", 8), ("i8", 17):
            for row in 0, 1023, 1024, 1500, 2099:
                heaps = numpy.random.default_rng(row).integers(0, 100, (2100, length), dtype)
                expected = "".join(f"{total}\n" for total in numpy.bitwise_xor.reduce(heaps[:row], axis=1))
                column = self.random.randrange(length)
                heaps[row:, column:] = -7
                place = f"byte {128 + (row * length + column) * heaps.itemsize}: position {row + 1}, heap {column + 1}: -7 is"
                for options, rig in ("--print sum", None), ("--print sum", {"task_size": 1000}), ("--summary", None):
                    result = self.fails(options, saved(heaps), place, rig=rig)
                    self.assertSame(result.stdout.decode(), "" if options == "--summary" else expected, options)
                self.fails("--print heap,take", saved(heaps), place)

    def test_a_negative_heap_in_a_row_that_crosses_tasks_leaves_the_rows_before_it(self):
        for column in 0, 700, 1499:
            heaps = numpy.random.default_rng(column).integers(0, 100, (5, 1500))
            heaps[3, column] = -7
            sums = "".join(f"{total}\n" for total in numpy.bitwise_xor.reduce(heaps[:3], axis=1))
            rows = "".join(" ".join(map(str, row)) + "\n" for row in heaps[:3])
            place, rig = f"position 4, heap {column + 1}: -7 is", {"task_size": 5000}
            for data in saved(heaps), saved(numpy.asfortranarray(heaps)):
                self.assertEqual(self.fails("--print sum", data, place, rig=rig).stdout.decode(), sums)
                self.assertTrue(self.fails("convert --to rows", data, place, rig=rig).stdout.decode().startswith(rows))

    def test_a_bad_element_s_position_counts_through_all_the_files(self):
        self.save("good", saved([[1, 2], [3, 4], [5, 6]]))
        for bad in -1, 0.5:
            self.save("bad", saved([[1, 2], [3, bad]]))
            self.fails("good bad", "", "bad: byte 152: position 5, heap 2: ")

    def test_refusals_by_name(self):
        for data, pattern in [
            (saved([[1, 2], [3, -4]]), "byte 152: position 2, heap 2: -4 is negative"), (saved([1.5]), "fractional"),
            (saved([numpy.nan]), "NaN"), (saved([2.0**60]), "too large"), (saved(numpy.array([None])), "objects"),
            (saved(5), "0 dimensions"), (saved([[[1]]]), "3 dimensions"), (saved(["a"]), "strings"),
            (saved([1, 2])[:-1], "cut short"), (saved([1]) + b"junk", "no npy array"),
            (saved(numpy.zeros((10**15, 0), "u1")), "endless"), (saved(numpy.zeros(1, "i4,i4")), "structured"),
        ]:
            self.fails("", data, pattern)


class Writing(Case):
    def load(self, arguments, text=""):
        self.out(f"{arguments} -o out.npy", text)
        with open("out.npy", "rb") as file:
            self.assertEqual(self.raw(f"{arguments} --to npy", text), file.read())
        return numpy.load("out.npy", mmap_mode="r")

    def test_positions(self):
        text = judge([(1, 2, 127), (4,)])
        self.assertEqual(self.load("convert --pad 3", text).dtype, numpy.int64)
        for sign, bits in product("ui", (8, 16, 32, 64)):
            array = self.load(f"convert --pad 3 --dtype {sign}{bits}", text)
            self.assertEqual((array.dtype, array.tolist()), (numpy.dtype(f"{sign}{bits // 8}"), [[1, 2, 127], [4, 0, 0]]))
        self.fails("convert --to npy --dtype i8", judge([(128,)]), "overflows i8")
        self.fails("--to npy --print sum", judge([(2**63,)]), "--dtype u64")

    def test_gen_picks_a_type_that_pytorch_handles(self):
        for size, kind in (255, "u1"), (256, "i2"), (2**15, "i4"), (2**31, "i8"), (2**63, "u8"):
            self.assertEqual(self.load(f"gen --heaps 2 --size 0..{size}").dtype, numpy.dtype(kind))

    def test_results(self):
        text = judge([(3, 6, 9), (5, 5), (1, 1, 1)])
        wins = self.load("eval", text)
        self.assertEqual((wins.dtype, wins.tolist()), (bool, [True, False, True]))
        table = self.load("eval --print index,win,heap --all-moves", text)
        self.assertEqual(table.tolist(), [(1, True, 3), (2, False, 0), (3, True, 1), (3, True, 2), (3, True, 3)])
        self.assertTrue(table["heap"].flags.aligned)


class SignedFields(Case):
    def test_a_missing_action_is_minus_one_whatever_the_type(self):
        run = "--from rows --print action,heap --max-take 200 --to npy --dtype"
        for dtype, signed in ("u8", "i1"), ("i16", "i2"), ("u32", "i4"), ("u64", "i8"):
            results = numpy.load(io.BytesIO(self.raw(f"{run} {dtype}", "128\n0\n")))
            self.assertEqual((results.tolist(), results.dtype["action"]), ([(127, 1), (-1, 0)], signed))
        self.fails(f"{run} u8", "129\n", "`action` of 128, which overflows i8; --dtype i16")
