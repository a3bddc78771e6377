"""One file of a dataset: its format, and its columns, which are read a batch at a time."""
import functools
import gzip
import importlib.util
import io
import json
import os
import re
import shutil
import tempfile
import zlib
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import _core
from ._arrow import pa, pc, unify, with_leaves
from ._job import Call, Job
from ._options import Options, may_reach_inside

ENDINGS = {"parquet": "parquet parq pq pqt", "arrow": "arrow feather ipc", "arrows": "arrows", "jsonl": "jsonl ndjson json",
           "csv": "csv", "tsv": "tsv", "npy": "npy", "text": "txt", "nimb": "nimb"}
FORMAT_OF = {f".{ending}": name for name, endings in ENDINGS.items() for ending in endings.split()}
CODEC_OF = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2", ".lz4": "lz4", ".snappy": "snappy",
            ".brotli": "brotli", ".br": "brotli"}
ARROW_FORMATS = "parquet", "arrow", "arrows"

PACKED_OPENINGS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh": "bz2", b"\x04\x22\x4d\x18": "lz4"}
OPENINGS = {rb"PAR1": "parquet", rb"ARROW1": "arrow", rb"\xff{4}": "arrows", rb"\x93NUMPY": "npy",
            rb'(\xef\xbb\xbf)?\s*\{\s*(["}]|$)': "jsonl",
            rb"(\xef\xbb\xbf)?\s*\[\s*[\[{]": "json array"}
OPENING_BYTES = 1 << 12

BATCH_BYTES = 8 << 20
READ_BYTES = 1 << 18
FEW_ROWS = 1 << 14  # decoded sooner than PyArrow's threads would wake

# The options by which the library finds the cells of a table in text.
READING_OPTIONS = "from", "problem", "case", "width", "columns", "moves", "header", "no-header", "trust-floats", "threads"

# The name of a column that has the text between each record's braces, with a comma after it unless it is empty.
MEMBERS = "\0members"


def read_name(name: str) -> tuple[str, str | None, str | None]:
    """A file name's stem, format and compression: of a.csv.gz, of a.parquet.gzip, and of Spark's a.snappy.parquet."""
    format = codec = None
    for _ in range(2):
        stem, ending = os.path.splitext(name)
        if ending.lower() in CODEC_OF and not codec and format in (None, "parquet"):
            name, codec = stem, CODEC_OF[ending.lower()]
        elif ending.lower() in FORMAT_OF and not format:
            name, format = stem, FORMAT_OF[ending.lower()]
    return name, format, codec


def read_opening(path: Path) -> tuple[bytes, str | None]:
    """A regular file's first bytes, unpacked if that is possible, and what they were packed with."""
    with path.open("rb") as file:
        opening = file.read(OPENING_BYTES)
    codec = next((codec for start, codec in PACKED_OPENINGS.items() if opening.startswith(start)), None)
    with suppress(OSError, EOFError, zlib.error):  # whoever reads the file will say what is wrong with it
        if codec == "gzip":
            with gzip.open(path) as unpacked:
                return unpacked.read(OPENING_BYTES), codec
        if codec and read_name(path.name)[1] not in ("npy", "nimb", "text") and importlib.util.find_spec("pyarrow"):
            with pa.input_stream(path, codec) as stream:
                return stream.read(OPENING_BYTES), codec
    return opening, codec


def format_of(path: Path, told: str | None) -> tuple[str | None, str | None]:
    """A file's format and compression. The content decides, then the format that the user `told`, and then the name."""
    _, named, codec = read_name(path.name)
    if not path.is_file():
        return told or named, codec
    opening, codec = read_opening(path)
    found = next((name for start, name in OPENINGS.items() if re.match(start, opening)), None)
    if found == "json array" and not told:
        raise ValueError(f"{path}: this is one JSON array, and not a record on each line; load it with pandas.read_json() for "
                         "nimsum.label(), or, if it holds bare lists, with json.load() for nimsum.evaluate()")
    return found if found in (*ARROW_FORMATS, "npy") else told or found or named, codec


def text_threads(options: Options) -> int:
    """How many threads read or write text. The caller's thread, which feeds them, could not keep more than four busy."""
    return min(int(float(options.get("threads", 4))), pa.cpu_count(), 4)  # type: ignore[no-any-return]


@contextmanager
def blamed(path: Path, more: str = "") -> Iterator[None]:
    """Puts the file's name in front of a fault in its data, and makes a ValueError of any that PyArrow finds."""
    try:
        yield
    except (ValueError, TypeError, NotImplementedError, OSError) as error:
        is_arrows = type(error).__module__.startswith("pyarrow") or type(error) is OSError and error.errno is None
        if getattr(error, "names_file", False) or not (is_arrows or isinstance(error, ValueError)):
            raise
        named = ValueError(f"{path}: {error}{more if getattr(error, 'position', None) else ''}")
        named.__dict__ |= error.__dict__ | {"names_file": True}
        raise named from None


def bad_guess(message: str, remedy: str) -> ValueError:
    """A target's types are fixed before all the rows have been read, and may prove wrong. label_file() then starts again
    with the remedy: "survey" reads the whole source for its types first, and "widen" makes the labels uint64."""
    error = ValueError(message)
    error.__dict__["remedy"] = remedy
    return error


def spooled(stream: Any) -> IO[bytes]:
    """A copy with no name, so that nothing is left if the process is killed."""
    copy = tempfile.TemporaryFile()
    with stream:
        shutil.copyfileobj(stream, copy, READ_BYTES)
    copy.flush()
    return copy


def as_array(kind: str, count: int, buffers: Iterable[Any]) -> Any:
    return pa.Array.from_buffers(pa.type_for_alias(kind), count, [None, *map(pa.py_buffer, buffers)])


def batch_of(count: int, columns: dict[str, Any]) -> Any:
    """A batch, which has so many rows even if it has no columns."""
    return pa.record_batch(columns or {"": as_array("null", count, [])}).select(list(columns))


class Part:
    """A file that the library reads, and that has positions but no columns. The subclasses read the other files."""

    def __init__(self, path: Path, format: str | None, options: Options, codec: str | None = None) -> None:
        self.path, self.format, self.options, self.codec = path, format, options, codec
        self.copy: IO[bytes] | None = None  # read in its place, if it is a pipe or had to be unpacked
        self.kept: list[str] = []  # the columns that go into the target
        self.guesses = False  # whether its columns and their types may go by its first rows alone

    @property
    def readable(self) -> Path:
        return Path(f"/dev/fd/{self.copy.fileno()}") if self.copy else self.path

    def hold(self) -> None:
        """Lets a pipe be read more than once."""
        if not self.copy and not self.path.is_file():
            self.copy = spooled(self.path.open("rb"))

    def open(self, must_seek: bool = False) -> Any:
        self.hold()
        if self.codec and must_seek:
            self.copy, self.codec = spooled(self.open()), None
        if self.copy:
            self.copy.seek(0)
        return pa.input_stream(pa.OSFile(os.fsencode(self.readable)), self.codec)

    def run_library(self, **more: Any) -> int:
        """Evaluates the file with these further options, and returns the number of positions. It gives no warnings, since
        the job that labels the positions will."""
        self.hold()
        if self.copy and self.format in ("csv", "tsv"):  # the copy has no name that would tell the library
            more["from"] = self.format
        call = Call(None, {name: value for name, value in self.options.items() if name in READING_OPTIONS} | more, False)
        job = Job(call, "eval")
        job.read_file(os.fsencode(self.readable))
        job.launch(lambda *_: None)  # with a function for its progress, a job sees Ctrl-C
        return job.stats()["positions"]  # type: ignore[no-any-return]

    @functools.cached_property
    def rows(self) -> int:
        return self.run_library(summary=True, output=os.devnull)

    def schemas(self) -> list[Any]:
        """Every schema that its batches have. Only those of a text table may differ."""
        return [pa.schema([])]

    def read(self, names: Collection[str]) -> Iterator[Any]:
        """Batches in the file's own types. They may have more columns than are named, and have none that the file lacks."""
        yield batch_of(self.rows, {})


def batch_rows(group: Any) -> int:
    """How many rows of a row group make a batch. A column that repeats itself is tiny until it is decoded, so a value
    counts as 8 bytes or more."""
    size = sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in map(group.column, range(group.num_columns)))
    return int(max(1, BATCH_BYTES * group.num_rows // max(size, 1)))


def in_utc(kind: Any) -> Any:
    return pa.timestamp(kind.unit, "UTC") if pa.types.is_timestamp(kind) else kind


class Parquet(Part):
    """Its footer is read once for all that is asked before the rows, since a folder may have thousands of small files."""

    def __init__(self, path: Path, format: str | None, options: Options, codec: str | None = None) -> None:
        super().__init__(path, format, options, codec)
        self.int96_unit = "us"
        with blamed(path), self.open_file("us") as file:
            schema, footer = file.schema_arrow, file.metadata
            self.rows = footer.num_rows
            inner = footer.row_group(0).column(0).compression if footer.num_row_groups and footer.num_columns else "SNAPPY"
            self.inner_codec: str = inner if inner in ("SNAPPY", "ZSTD", "GZIP", "BROTLI", "LZ4") else "NONE"
            times = [column.path for column in file.schema if column.physical_type == "INT96"]
            if times and self.has_nanoseconds([name for name in times if "." not in name]):
                self.int96_unit, schema = "ns", self.open_file("ns").schema_arrow
        if times and b"org.apache.spark.version" in (schema.metadata or {}):
            # Spark's INT96 times are instants. Written with no zone, they would come back to it as local times.
            instants = {name.partition(".")[0] for name in times}
            schema = pa.schema([field.with_type(with_leaves(field.type, in_utc)) if field.name in instants else field
                                for field in schema], schema.metadata)
        self.schema = schema

    def open_file(self, unit: str) -> Any:
        # By default a whole row group is read at once, and that may be the whole file.
        return pa.parquet.ParquetFile(self.open(must_seek=True), buffer_size=READ_BYTES, pre_buffer=False,
                                      coerce_int96_timestamp_unit=unit)

    def has_nanoseconds(self, names: list[str]) -> bool:
        """The INT96 times of Spark and Hive have nanoseconds and reach the year 9999, and no unit of Arrow's holds both."""
        is_wide = is_fine = False
        with self.open_file("us") as coarse, self.open_file("ns") as fine:
            for batches in zip(coarse.iter_batches(columns=names), fine.iter_batches(columns=names)):
                for columns in zip(*(batch.columns for batch in batches)):
                    micros, nanos = (column.drop_null().cast("int64").to_numpy() for column in columns)
                    is_wide |= bool((np.abs(micros) >= 2**63 // 1000).any())
                    is_fine |= bool((micros * 1000 != nanos).any())  # where they overflow, both sides wrap alike
        if is_wide and is_fine:
            raise ValueError(f"the times in {names} have both nanoseconds and years outside 1678 to 2261, and no type holds both")
        return is_fine

    def schemas(self) -> list[Any]:
        return [self.schema]

    def read(self, names: Collection[str]) -> Iterator[Any]:
        """pyarrow.dataset does not decode the file, since it would hold a whole row group, which may be the whole file."""
        with self.open_file(self.int96_unit) as file:
            sizes = [batch_rows(group) for group in map(file.metadata.row_group, range(file.num_row_groups)) if group.num_rows]
            own, outer = self.schema.names, {name.partition(".")[0] for name in names}
            # PyArrow takes a name with a dot for a path into a struct, so a file with such a name is read whole.
            columns = None if any("." in name for name in own) else [name for name in own if name in outer]
            yield from file.iter_batches(min(sizes), columns=columns, use_threads=self.rows > FEW_ROWS) if sizes else ()


class Arrow(Part):
    def schemas(self) -> list[Any]:
        with self.open(must_seek=self.format == "arrow") as file:
            return [(pa.ipc.open_file if self.format == "arrow" else pa.ipc.open_stream)(file).schema]

    @functools.cached_property
    def rows(self) -> int:
        return sum(map(len, self.read([])))

    def read(self, names: Collection[str]) -> Iterator[Any]:
        with self.open(must_seek=self.format == "arrow") as file:
            reader = self.format == "arrow" and pa.ipc.open_file(file)
            yield from map(reader.get_batch, range(reader.num_record_batches)) if reader else pa.ipc.open_stream(file)


def split_csv(file: IO[bytes], most_rows: int) -> tuple[int, list[Any]]:
    """The next rows of the library's own CSV, as columns: of integers if all the cells are plain ones, and else of bytes."""
    start, size = file.tell(), BATCH_BYTES // 4
    while True:
        used, count, columns = _core.split_csv(block := file.read(size), most_rows)
        file.seek(start + used)
        if count or len(block) < size:
            return count, [as_array(kind, count, buffers) for kind, buffers in columns]
        size *= 2


class TextTable(Part):
    """A table in any dialect that the library reads. The library copies its cells to a temporary file of plain CSV, so that
    one rule finds the header and the rows for Python and for the command."""

    plain: IO[bytes] | None = None  # that file, if it is kept from one reading to the next

    def batches(self, keeps_plain: bool = False) -> Iterator[tuple[int, list[str], list[Any]]]:
        """The rows, names and columns of each batch. The first has no rows."""
        plain = self.plain or tempfile.TemporaryFile()
        if not self.plain:
            self.run_library(output=f"/dev/fd/{plain.fileno()}", to="csv", print="win", keep="all")
        self.plain = plain if keeps_plain else None
        plain.seek(0)
        _, header = split_csv(plain, 1)
        if "no-header" in self.options:  # the library would have given these names
            letter = "c" if "moves" in self.options or self.options.get("columns", "all") != "all" else "h"
            names = [f"{letter}{place}" for place in range(1, len(header) + 1)]
            plain.seek(0)
        else:
            names = [as_utf8(cell, "the header")[0].as_py() for cell in header]
        yield 0, names, [pa.array([], "int64")] * len(names)
        while (piece := split_csv(plain, BATCH_BYTES))[0]:
            yield piece[0], names, piece[1]

    def schemas(self) -> list[Any]:
        return [pa.schema(zip(names, ("string" if cells.type == "large_binary" else cells.type for cells in columns)))
                for _, names, columns in islice(self.batches(self.guesses), 2 if self.guesses else None)]

    def read(self, names: Collection[str]) -> Iterator[Any]:
        for count, own, columns in islice(self.batches(), 1, None):
            yield batch_of(count, {name: as_utf8(cells, f"the column {name!r}") if cells.type == "large_binary" else cells
                                   for name, cells in zip(own, columns) if name in names})


def as_utf8(cells: Any, place: str) -> Any:
    try:
        return cells.cast("string")
    except ValueError:
        raise ValueError(f"{place} has text that is not UTF-8; save the file as UTF-8") from None


class JsonLines(Part):
    """Its columns are its keys, and their cells are text for the library's rule. A missing key gives `null`. The extension finds
    each record's members, so that no record is ever parsed and written again."""

    def scan(self, cells: Sequence[bytes] = (), kept: Sequence[bytes] | bool = False) -> Iterator[Any]:
        """What the extension finds in each block of lines. Other threads scan the next blocks meanwhile."""
        line, is_nested, waiting = 1, may_reach_inside(self.options), deque[Future[Any]]()
        with io.BufferedReader(self.open()) as file, ThreadPoolExecutor(threads := text_threads(self.options)) as pool:
            while block := file.read(BATCH_BYTES // 4) + file.readline():
                waiting.append(pool.submit(_core.scan_json, block, line, is_nested, list(cells), kept))
                line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                if len(waiting) > threads:
                    yield waiting.popleft().result()
            yield from map(Future.result, waiting)

    @functools.cached_property
    def paths(self) -> dict[tuple[str, ...], list[bytes]]:
        """For each path of keys, the ways in which the file spells it. A key may first come on the last line, so this takes
        a pass through the file. A guess reads one block, unless `keep` or `moves` is given, which may name such a key."""
        is_guess = self.guesses and self.options.keys().isdisjoint(["keep", "moves"])
        found: dict[tuple[str, ...], list[bytes]] = {}
        for key in dict.fromkeys(key for _, keys, _ in islice(self.scan(), 1 if is_guess else None) for key in keys):
            found.setdefault(tuple(json.loads(b'["%s"]' % key)), []).append(key)
        return found

    @functools.cached_property
    def rows(self) -> int:
        return sum(count for count, *_ in self.scan())

    def schemas(self) -> list[Any]:
        return [pa.schema([(path[0], pa.large_binary()) for path in self.paths if len(path) == 1])]

    def read(self, names: Collection[str]) -> Iterator[Any]:
        """The column MEMBERS has the members whose keys are in `self.kept`."""
        known = {key for keys in self.paths.values() for key in keys}
        cells = [(".".join(path), key) for path, keys in self.paths.items() if ".".join(path) in names for key in keys]
        members = [key for name in self.kept for key in self.paths.get((name,), ())]
        keeps_all = set(self.schemas()[0].names) <= set(self.kept)
        for count, keys, found in self.scan([key for _, key in cells], MEMBERS in names and (keeps_all or members)):
            if not known.issuperset(keys):
                raise bad_guess("a record has a key that the file did not have when it was first read", "survey")
            arrays = [as_array("large_binary", count, buffers) for buffers in found]
            columns = {MEMBERS: arrays[-1]} if MEMBERS in names else {}
            for (name, _), array in zip(cells, arrays):
                columns[name] = pc.if_else(pc.equal(array, b"null"), columns[name], array) if name in columns else array
            yield batch_of(count, columns)


def as_records(members: Any) -> bytes:
    start, end, nothing = (pa.scalar(text, members.type) for text in (b"{", b"}\n", b""))
    records = pc.binary_join_element_wise(start, pc.binary_slice(members, 0, -1), end, nothing)
    return records.buffers()[2].to_pybytes()[:pc.sum(pc.binary_length(records)).as_py()]  # type: ignore[no-any-return]


def parse(records: bytes, schema: Any = None) -> Any:
    options = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore" if schema else "infer")
    try:
        return pa.json.read_json(pa.BufferReader(records), pa.json.ReadOptions(block_size=len(records)), options)
    except pa.ArrowInvalid as error:
        raise ValueError(f"{error}; a column has one type, so write JSON Lines, or leave it out with `keep`") from None


def exact_type(records: bytes, field: Any) -> Any:
    """PyArrow takes text that looks like a date for a time, and integers past 2^63 for floats."""
    found = with_leaves(field.type, lambda leaf: pa.string() if pa.types.is_timestamp(leaf) else leaf)
    whole = with_leaves(found, lambda leaf: pa.uint64() if pa.types.is_floating(leaf) else leaf)
    try:
        return found if whole == found else parse(records, pa.schema([(field.name, whole)])).schema[0].type
    except ValueError:
        return found


def typed_schema(parts: Iterable[Part]) -> Any:
    """The types that the kept members have in Arrow."""
    blocks = (as_records(batch[MEMBERS]) for part in parts for batch in part.read([MEMBERS]) if len(batch))
    return unify(pa.schema([(field.name, exact_type(records, field)) for field in parse(records).schema]) for records in blocks)


def typed_columns(members: Any, schema: Any) -> dict[str, Any]:
    """The kept members as columns. It refuses to round an integer that shares its column with floats, or that is
    too large for any integer type."""
    floats = [field.name for field in schema if "double" in str(field.type)]
    suspects = members.filter(pc.match_substring_regex(members, r"[:,\[]\s*-?\d{16,}\s*[,\]}]")) if floats else ()
    for line in as_records(suspects).splitlines() if len(suspects) else ():
        exact, rounded = json.loads(line, parse_constant=str), json.loads(line, parse_int=float, parse_constant=str)
        for name in floats:
            if exact.get(name) != rounded.get(name):
                raise ValueError(f"the column {name!r} has an integer that only a rounded float could hold here; "
                                 "write JSON Lines, or leave it out with `keep`")
    table = parse(as_records(members), schema)
    return {name: table[name].combine_chunks() for name in schema.names}
