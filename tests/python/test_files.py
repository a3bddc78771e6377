"""Parquet, Arrow and JSON Lines, from file to file."""
import json
import os
import shutil
import subprocess
import sys
import threading
from datetime import date, timedelta
from pathlib import Path

import nimsum
import numpy as np
import pytest
from plain import nim_sums, output_of, ragged

pa, pq, csv = map(pytest.importorskip, ["pyarrow", "pyarrow.parquet", "pyarrow.csv"])
FORMATS = ["parquet", "arrow", "arrows", "jsonl", "jsonl.gz"]


def save(table, name):
    if name.endswith("parquet"):
        pq.write_table(table, name, row_group_size=64)
    elif "arrow" in name:
        with (pa.ipc.new_stream if name.endswith("s") else pa.ipc.new_file)(name, table.schema) as writer:
            writer.write_table(table, 64)
    elif name.endswith("csv"):
        csv.write_csv(table, name)
    else:
        with pa.output_stream(name) as file:
            file.write("".join(json.dumps(row) + "\n" for row in table.to_pylist()).encode())


def load(name):
    if "jsonl" in name:
        return list(map(json.loads, pa.input_stream(name).read().splitlines()))
    readers = {"parquet": pq.read_table, "arrow": lambda name: pa.ipc.open_file(name).read_all(),
               "arrows": lambda name: pa.ipc.open_stream(name).read_all()}
    return readers[name.rpartition(".")[2]](name).to_pylist()


def listing():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("source", FORMATS)
def test_every_format_to_every_other(random, source):
    rows = ragged(random, 199) + [[2**64 - 1, 2]]
    table = pa.table({"day": ["2020-01-01"] * 199 + [None], "id": pa.array(range(2**63, 2**63 + 200), pa.uint64()),
                      "score": [0.5] * 200, "state": pa.array(rows, pa.list_(pa.uint64()))})
    save(table, f"in.{source}")
    assert nimsum.sums(f"in.{source}", columns="state").tolist() == nim_sums(rows)
    expected = table.append_column("sum", pa.array(nim_sums(rows), pa.uint64())).append_column("index", [range(1, 201)])
    for target in FORMATS:
        assert nimsum.label_file(f"in.{source}", f"out.{target}", "state", ["sum", "index"]) == 200
        assert load(f"out.{target}") == expected.to_pylist()


def test_json_whose_keys_come_late(monkeypatch):
    monkeypatch.setattr(nimsum._parts, "BATCH_BYTES", 4)
    Path("in.jsonl").write_text('\ufeff{"h":[],"note":null}\r\n\n{"h":[1],"note":"x"}\n{"h":[18446744073709551615],"late":1}')
    nimsum.label_file("in.jsonl", "out.parquet", "h", "sum")
    assert pq.read_table("out.parquet").drop("h").to_pydict() == {"note": [None, "x", None], "late": [None, None, 1],
                                                                  "sum": [0, 1, 2**64 - 1]}


def test_to_and_from_the_formats_of_the_library():
    Path("in.csv").write_text('A title\nid;n;h1;h2\n007;5;1;2\n"a\nb";6;3;3\n')
    nimsum.label_file("in.csv", "a.parquet", "h1,h2")
    assert pq.read_table("a.parquet").to_pydict() == {"id": ["007", "a\nb"], "n": [5, 6], "h1": [1, 3], "h2": [2, 3],
                                                      "win": [True, False]}
    nimsum.label_file("a.parquet", "b.csv", "h1,h2", "next")
    assert csv.read_csv("b.csv").select(["win", "next"]).to_pydict() == {"win": [1, 0], "next": ["1 1", ""]}
    nimsum.label_file("a.parquet", "c.npy", "h1,h2", "sum")
    assert np.load("c.npy").tolist() == [3, 0]
    rows = nimsum.generate(count=50).tolist()
    for name in "d.nimb", "d.parquet":
        nimsum.generate(count=50, output=name)
        nimsum.label_file(name, "e.parquet", fields="sum")
        assert pq.read_table("e.parquet").to_pydict() == {"heaps": rows, "sum": nim_sums(rows)}


def test_the_other_calls_read_them_too():
    save(pa.table({"id": ["a", "b"], "h1": [3, 2], "h2": [1, 2], "heap": [1, 1], "take": [2, 1]}), "in.parquet")
    assert nimsum.stats("in.parquet", against="in.parquet", columns="h1,h2")["shared"] == 2
    assert nimsum.play("in.parquet", "game", columns="h2")["game"].tolist() == [1, 2]
    assert nimsum.grade("in.parquet", [1, 1], [2, 1], columns="h1,h2").tolist() == [0, 2]
    assert nimsum.grade("in.parquet", columns="h1,h2", moves="heap,take").tolist() == [0, 2]


def test_parquet_keeps_its_codec_and_metadata():
    table = pa.table({"a": [1], "kind": pa.array(["x"]).dictionary_encode()}, metadata={"made": "here"})
    for rows in table, table[:0]:
        pq.write_table(rows, "in", compression="zstd")
        nimsum.label_file("in", "out.parquet", "a")
        assert pq.read_table("out.parquet").drop("win").equals(rows, check_metadata=True)
        assert not len(rows) or pq.read_metadata("out.parquet").row_group(0).column(0).compression == "ZSTD"


def test_a_struct_with_a_required_field_as_spark_writes_it():
    table = pa.table({"a": [1], "s": pa.array([{"t": 2}], pa.struct([pa.field("t", pa.int64(), nullable=False)]))})
    save(table, "in.parquet")
    nimsum.label_file("in.parquet", "out.parquet", "a")
    assert pq.read_table("out.parquet").drop("win").equals(table)


def test_the_index_of_pandas_is_no_heap():
    pa.table({"h1": [1], "h2": [3]}).to_pandas().set_axis(["row"]).to_parquet("in.parquet")
    nimsum.label_file("in.parquet", "in.parquet", fields="sum")
    assert pq.read_table("in.parquet").to_pandas()["sum"].to_dict() == {"row": 2}


def test_folders():
    for side, heap in ("test", 0), ("train", 2):
        Path(f"in/side={side}").mkdir(parents=True)
        save(pa.table({"a": [heap]}), f"in/side={side}/0.parquet")
    Path("in/_SUCCESS").touch()
    expected = {"a": [0, 2], "side": ["test", "train"], "win": [False, True]}
    for target in "out", "out", "out.v2", "one.parquet":
        assert nimsum.label_file("in", target, "a") == 2
        assert pq.read_table(target).to_pydict() == expected
    assert nimsum.sums("in", columns="a").tolist() == [0, 2]


@pytest.mark.parametrize("source, target", [("in/1.parquet", "old/0.parquet"), ("in/1.parquet", "new.arrow"),
                                            ("in", "old"), ("in", "new"), ("in", "new.jsonl")])
def test_an_error_leaves_the_target_as_it_was(monkeypatch, source, target):
    monkeypatch.setattr(nimsum._parts, "BATCH_BYTES", 800)
    Path("in").mkdir()
    Path("old").mkdir()
    Path("old/0.parquet").write_text("old")
    save(pa.table({"a": [1]}), "in/0.parquet")
    save(pa.table({"a": [1] * 999 + [None]}), "in/1.parquet")
    before = listing()
    with pytest.raises(ValueError, match="in.*position 100[01], heap 1: this element is null"):
        nimsum.label_file(source, target)
    assert listing() == before and sorted(os.listdir()) == ["in", "old"]


def test_a_file_that_is_cut_short():
    save(pa.table({"a": [1]}), "in.parquet")
    os.truncate("in.parquet", 50)
    with pytest.raises(ValueError, match="in.parquet: .*corrupted"):
        nimsum.label_file("in.parquet", "out.parquet")


def test_a_name_sets_the_format():
    save(pa.table({"a": [1]}), "in.parquet")
    for name, codec in ("x.parquet.gzip", "GZIP"), ("x.zstd.parquet", "ZSTD"), ("x.PQT", "SNAPPY"):
        nimsum.label_file("in.parquet", name)
        assert pq.read_metadata(name).row_group(0).column(0).compression == codec
    for name in "x.json", "x.arrow.gz", "x.arrows.zst", "x.jsonl.bz2":
        nimsum.label_file("in.parquet", name)
        assert nimsum.sums(name, columns="a").tolist() == [1]
    assert Path("x.json").read_text() == '{"a":1,"win":true}\n'
    with pytest.raises(ValueError, match="sets no format.*`to`"):
        nimsum.label_file("in.parquet", "x.out")


KEPT = [  # a column, its JSON, and its cell in CSV
    (pa.array([3.0, -1e30, None]), "3.0 -1e+30 null", ["3", "-1e+30", ""]),
    (pa.array([-2**63, 7, 2**63 - 1]), f"{-2**63} 7 {2**63 - 1}", [str(-2**63), "7", str(2**63 - 1)]),
    (pa.array(['=A1', '\\"\n\x01', "-5"], pa.string_view()), r'"=A1" "\\\"\n\u0001" "-5"', ["'=A1", '\\"\n\x01', "-5"]),
    (pa.array([[41, None], [], None]), "[41,null] [] null", ["[41,null]", "[]", ""]),
    (pa.ListViewArray.from_arrays([2, 0, 1], [2, 1, 0], [1, 2, 3, 4]), "[3,4] [1] []", ["3 4", "1", ""]),
    (pa.array([{"a": ["x"]}, None, {"a": None}]), '{"a":["x"]} null {"a":null}', ['{"a":["x"]}', "", '{"a":null}']),
    (pa.array([date(9999, 12, 31)] * 3).dictionary_encode(), '"9999-12-31" ' * 3, ["9999-12-31"] * 3),
]


@pytest.mark.parametrize("column, in_json, in_csv", KEPT, ids=[str(kept[0].type) for kept in KEPT])
def test_a_kept_column_keeps_its_values(column, in_json, in_csv):
    save(pa.table({"a": [1, 2, 3], "x": column}), "in.arrow")
    for name in "out.jsonl", "out.csv", "out.arrows":
        nimsum.label_file("in.arrow", name, "a", "heap", keep="x", all_moves=True)
    assert Path("out.jsonl").read_text() == "".join(f'{{"x":{text},"heap":1}}\n' for text in in_json.split())
    cells = csv.read_csv("out.csv", None, csv.ParseOptions(newlines_in_values=True),
                         csv.ConvertOptions(column_types={"x": "string"}))
    assert cells["x"].to_pylist() == in_csv
    assert pa.ipc.open_stream("out.arrows").read_all()["x"].chunk(0).equals(column)


@pytest.mark.parametrize("cell, target", [(float("inf"), "jsonl"), (b"\xff", "csv"), ([timedelta(1)], "jsonl"), ({}, "parquet")])
def test_what_a_target_cannot_hold_is_refused_by_name(cell, target):
    save(pa.table({"a": [1], "odd": [cell]}), "in.arrow")
    with pytest.raises(ValueError, match="in.arrow: the column 'odd' cannot be written as"):
        nimsum.label_file("in.arrow", f"out.{target}", "a")
    assert os.listdir() == ["in.arrow"]


@pytest.mark.parametrize("unit, value", [("us", 253402214400 * 10**6), ("ns", 10**18 + 1)], ids=["year 9999", "nanoseconds"])
def test_the_times_of_spark_and_impala(unit, value):
    times = pa.array([value, None], pa.timestamp(unit))
    table = pa.table({"a": [1, 2], "at": times})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    nimsum.label_file("in.parquet", "out.parquet", "a")
    assert pq.read_table("out.parquet")["at"].chunk(0).equals(times)
    with pq.ParquetWriter("in.parquet", table.schema, use_deprecated_int96_timestamps=True, store_schema=False) as writer:
        writer.write(table)
        writer.add_key_value_metadata({"org.apache.spark.version": "4.0.0"})
    nimsum.label_file("in.parquet", "out.parquet", "a")
    assert pq.read_table("out.parquet")["at"].chunk(0).equals(times.cast(pa.timestamp(unit, "UTC")))


def test_no_action_is_null_in_json():
    for source in "in.csv", "in.parquet":
        save(pa.table({"a": [2, 0]}), source)
        nimsum.label_file(source, "out.jsonl", "a", "action", max_take=2)
        assert [row["action"] for row in load("out.jsonl")] == [1, None]


def test_json_records_keep_their_bytes():
    records = ['{ "s": {"h": ["3", 6.0]}, "id": 1e400, "\\u00e9": NaN ', '{"id":"}\\"","s":{"x":[{}],"h":"1 2"}']
    Path("in.jsonl").write_text("".join(record + "}\r\n" for record in records))
    nimsum.label_file("in.jsonl", "out.jsonl", "s.h", "sum")
    assert Path("out.jsonl").read_text() == f'{records[0]},"sum":5}}\n{records[1]},"sum":3}}\n'
    nimsum.label_file("in.jsonl", "out.jsonl", "s.h", "sum", keep="é")
    assert Path("out.jsonl").read_text() == '{"\\u00e9": NaN,"sum":5}\n{"sum":3}\n'


@pytest.mark.parametrize("text, message", [
    ('{"a":1}\n{"a":1', "line 2 ends inside its record"), ('{\n  "a": 1\n}', "line 1 ends inside its record"),
    ('{"a":1}{"a":2}', "line 1 .* a line break should stand"), ('{"a":1}\n\n[2]', "line 3 .* an object should stand"),
    ('{"a":1,"a":2}', "the key 'a' twice"), ('{"a":1}\n{"b":1}', "position 1, heap 2: .*missing"), ('{"a":1}\n\0\0', "NUL"),
    ('[{"a":1}]', "one JSON array.*read_json"), ('{"a":1,"b":' + "[" * 999, "nests deeper"),
    ('{"a":1,"b":0}\n{"a":1,"b":0,"c":0,"id":1}', "may not both be heaps"),
])
def test_bad_json(monkeypatch, text, message):
    monkeypatch.setattr(nimsum._parts, "BATCH_BYTES", 4)
    Path("in.jsonl").write_text(text)
    with pytest.raises(ValueError, match="in.jsonl: .*" + message):
        nimsum.label_file("in.jsonl", "out.jsonl")


@pytest.mark.parametrize("ids", ["1 123456789012345678901234567890", "0.5 9007199254740993", '1 "x"', "-1 18446744073709551615"])
def test_json_is_not_rounded_into_parquet(ids):
    Path("in.jsonl").write_text("".join(f'{{"a":1,"key":{text}}}\n' for text in ids.split()))
    with pytest.raises(ValueError, match="key.*write JSON Lines"):
        nimsum.label_file("in.jsonl", "out.parquet", "a")


@pytest.mark.parametrize("last, kind", [("-9223372036854775808", "int64"), ("18446744073709551615", "uint64"),
                                        ("123456789", "int64"),
                                        *((text, "string") for text in ("007", "-0", "+1", "0x1F", "", "1:", "-", "9" * 20))])
def test_a_late_cell_of_csv_sets_its_type(monkeypatch, last, kind):
    monkeypatch.setattr(nimsum._parts, "BATCH_BYTES", 64)
    Path("in.csv").write_text("id,a\n" + "10,1\n" * 20 + f"{last},18446744073709551615\n" + "0,1\n" * 3)
    nimsum.label_file("in.csv", "out.parquet", "a", "sum")
    table = pq.read_table("out.parquet")
    assert table["id"].type == kind and list(map(str, table["id"].to_pylist())) == ["10"] * 20 + [last] + ["0"] * 3
    assert table["sum"].to_pylist() == [1] * 20 + [2**64 - 1] + [1] * 3


@pytest.mark.parametrize("target", ["out.csv", "out.parquet"])
def test_csv_is_chosen_from_as_its_frame_is(target):
    Path("in.csv").write_text(",0,1,2,win\nx,1,2,4,yes\n")
    nimsum.label_file("in.csv", target, [1, 2], "sum", keep=[0], header=True)
    assert (csv.read_csv if "csv" in target else pq.read_table)(target).to_pylist() == [{"": "x", "0": 1, "sum": 6}]
    for columns, message in ([1, 2], "a column 'win' already"), ([2, 5], "only some are names"):
        with pytest.raises(ValueError, match=message):
            nimsum.label_file("in.csv", target, columns, header=True)


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "csv"])
def test_a_key_is_a_column(ending):
    for folder, heap in ("h2=4/_side=a%2Fb", 1), ("h2=10/_side=__HIVE_DEFAULT_PARTITION__", 2), ("h2=10/_side=07", 3):
        Path("in", folder).mkdir(parents=True)
        save(pa.table({"h1": [heap]}), f"in/{folder}/part.{ending}")
    nimsum.label_file("in", "out.parquet", "h1..h2", "sum,index")
    assert pq.read_table("out.parquet").to_pydict() == {"h1": [1, 3, 2], "h2": [4, 10, 10], "_side": ["a/b", "07", None],
                                                        "sum": [5, 9, 8], "index": [1, 2, 3]}
    nimsum.label_file("in", "out", "h1..h2", "sum")
    assert nimsum.sums("out", columns="sum").tolist() == nimsum.sums("in", columns="h1,h2").tolist() == [5, 9, 8]


def test_parts_get_the_columns_of_the_whole():
    for folder, table in [("k=", pa.table({"a": [1], "n": [-1]})), ("k=3", pa.table({"s": ["x"], "a": pa.array([2], "int8")}))]:
        Path("in", folder).mkdir(parents=True)
        save(table, f"in/{folder}/0.parquet")
    nimsum.label_file("in", "out.parquet", "a", "sum")
    assert pq.read_table("out.parquet").to_pydict() == {"a": [1, 2], "n": [-1, None], "s": [None, "x"], "k": ["", "3"],
                                                        "sum": [1, 2]}
    save(pa.table({"a": [1], "n": pa.array([2**63], "uint64")}), "in/1.parquet")
    with pytest.raises(ValueError, match="in/k=/0.parquet: the column 'n' does not fit"):
        nimsum.label_file("in", "out.parquet", "a")


def test_what_a_folder_holds_beside_its_data():
    table = pa.table({"a": [1]}, metadata={"huggingface": "{}", "ours": "kept"})
    Path("in/train").mkdir(parents=True)
    save(table, "in/train/data.arrows")
    Path("in/train/data.arrows").rename("in/train/data.arrow")
    shutil.copy("in/train/data.arrow", "in/train/cache-1f.arrow")
    Path("in/train/state.json").write_text('{"_data_files": [{"filename": "data.arrow"}], "_fingerprint": "1f"}')
    Path("in/train/dataset_info.json").write_text('{"features": {"a": {}}, "license": "mit"}')
    Path("in/README.md").write_text("1 2 3")
    Path("in/empty.arrow").touch()
    assert nimsum.label_file("in", "out") == 1
    assert pa.ipc.open_stream("out/train/data.arrow").schema.metadata == {b"ours": b"kept"}
    assert json.loads(Path("out/train/dataset_info.json").read_text()) == {"features": None, "license": "mit"}
    assert json.loads(Path("out/train/state.json").read_text())["_fingerprint"] != "1f"
    stale = [Path("out/train/.data.arrow.crc"), Path("out/train/_metadata")]
    for path in stale:
        path.touch()
    nimsum.label_file("in", "out")
    assert not any(map(Path.exists, stale))
    Path("out/old.arrow").write_text("rows")
    with pytest.raises(ValueError, match="out/old.arrow: this run would not replace"):
        nimsum.label_file("in", "out")


@pytest.mark.parametrize("mark, kind", [("_delta_log/0.json", "Delta"), (".hoodie/x", "Hudi"),
                                        ("metadata/v1.metadata.json", "Iceberg")])
def test_a_table_with_a_log_is_refused(mark, kind):
    Path("in/data/day=1").mkdir(parents=True)
    save(pa.table({"a": [1]}), "in/data/day=1/0.parquet")
    Path("in", mark).parent.mkdir()
    Path("in", mark).write_text("{}")
    for source in "in", "in/data/day=1", ".":
        with pytest.raises(ValueError, match=f"table of {kind}.*nimsum.label"):
            nimsum.wins(source)


def test_a_pipe_is_a_source():
    for name, text in ("in.jsonl", '{"a":1}\n{"a":0}\n'), ("in.csv", "a\n1\n0\n"):
        os.mkfifo(name)
        threading.Thread(target=Path(name).write_text, args=[text]).start()
        nimsum.label_file(name, "out.parquet")
        assert load("out.parquet") == [{"a": 1, "win": True}, {"a": 0, "win": False}]


def test_what_a_killed_run_left_is_removed():
    save(pa.table({"a": [1]}), "in.parquet")
    killing = "import nimsum, os; nimsum.label_file('in.parquet', 'out.parquet', progress=lambda *_: os.kill(os.getpid(), 9))"
    assert subprocess.run([sys.executable, "-c", killing]).returncode == -9 and len(os.listdir()) == 2
    assert nimsum.wins(".").tolist() == [True]
    nimsum.label_file("in.parquet", "out.parquet", progress=lambda *_: nimsum.label_file("in.parquet", "meanwhile.arrow"))
    assert sorted(os.listdir()) == ["in.parquet", "meanwhile.arrow", "out.parquet"]


MEASURE = """
import nimsum, re, sys
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
nimsum._parts.BATCH_BYTES = 1 << 19
nimsum.label_file("small" + sys.argv[1], sys.argv[2])
before = peak()
print(nimsum.label_file("large" + sys.argv[1], sys.argv[2]), peak() - before)
"""


@pytest.mark.skipif("LD_PRELOAD" in os.environ or sys.platform != "linux", reason="it reads the peak of plain memory in /proc")
@pytest.mark.parametrize("ending, target", [(".parquet", "out.parquet"), ("", "out.arrow"), (".jsonl", "out.jsonl")])
def test_memory_stays_flat(random, ending, target):
    """A source of 100 MB or more takes little more memory than a twentieth of it. Each row group alone would take more."""
    table = pa.table({f"h{place}": random.integers(0, 2**62, 40_000 if ending == ".jsonl" else 100_000) for place in range(8)})
    for name, copies in ("small", 1), ("large", 20):
        if ending == ".jsonl":
            Path(name + ending).write_text(table.to_pandas().to_json(orient="records", lines=True) * copies)
            continue
        Path(name).mkdir()
        for path in [name + ending] if ending else [f"{name}/{part}.parquet" for part in range(copies)]:
            whole = pa.concat_tables([table] * (copies if ending else 1))
            pq.write_table(whole, path, len(whole), compression="none", use_dictionary=False)
    rows, memory = map(int, output_of(sys.executable, "-c", MEASURE, ending, target).split())
    shutil.rmtree(Path.cwd())
    assert rows == 20 * len(table) and memory < 30 << 20


@pytest.mark.parametrize("dtype", ["float32", bool])
def test_a_dtype_that_is_no_integer_is_refused(dtype):
    Path("in.csv").write_text("h1,h2\n1,2\n")
    with pytest.raises(ValueError, match="`dtype` takes an integer type"):
        nimsum.label_file("in.csv", "out.parquet", fields="sum", dtype=dtype)
    assert not Path("out.parquet").exists()
