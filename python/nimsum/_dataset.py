"""A file, or the parts of a folder, as one table. pyarrow.dataset finds the keys, and gives every batch the table's columns."""
from __future__ import annotations

import copy
import functools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ._arrow import index_names, nested_columns, pa, pc, range_index, unify, with_index_column
from ._options import Options, choose_heaps, items_of, may_reach_inside
from ._parts import MEMBERS, Arrow, JsonLines, Parquet, Part, TextTable, bad_guess, batch_of, blamed, format_of, read_opening

READERS = {"parquet": Parquet, "arrow": Arrow, "arrows": Arrow, "jsonl": JsonLines, "csv": TextTable, "tsv": TextTable}

# Hugging Face saves these beside its data.
DESCRIPTIONS = "dataset_dict.json", "dataset_info.json", "dataset_infos.json", "state.json"
NO_DATA = re.compile(r"readme.*|licen[cs]e(\..*)?|.*\.(md|crc)|.*_\$folder\$|thumbs\.db|desktop\.ini", re.IGNORECASE)

# A file that each kind of table has, and a call that reads only its live rows.
LOGGED_TABLES = {
    "Delta": ("_delta_log", "deltalake.DeltaTable(path).to_pyarrow_dataset().scanner().to_reader()"),
    "Hudi": (".hoodie", "pyarrow.Table.from_batches(hudi.HudiTable(path).read_snapshot()).to_reader()"),
    "Iceberg": ("metadata/*.metadata.json", "catalog.load_table(name).scan().to_arrow_batch_reader()"),
}


def refuse_logged_table(folder: Path) -> None:
    for kind, (mark, reading) in LOGGED_TABLES.items():
        if any(folder.glob(mark)):
            raise ValueError(f"{folder}: this is a table of {kind}, whose files also hold rows that were removed; "
                             f"read it as a stream, with nimsum.label({reading})")


def natural_order(path: Path) -> list[tuple[str, int, str]]:
    """By this key, part.2 comes before part.10."""
    return [(text, int(digits or -1), digits) for text, digits in re.findall(r"([^0-9]*)([0-9]*)", path.name)]


def is_data(path: Path) -> bool:
    """Spark and Dask start the names of their own files with _, but so may a key of the user's."""
    if path.name.startswith((".", "_")):
        return path.name[0] == "_" and "=" in path.name and path.is_dir()
    return path.is_dir() or not (path.name in DESCRIPTIONS or NO_DATA.fullmatch(path.name))


def entries_of(folder: Path) -> list[Path]:
    """A saved Hugging Face dataset lists its parts, beside which it may have cached the results of map()."""
    state = folder / "state.json"
    if state.is_file() and (folder / "dataset_info.json").is_file():
        listed = json.loads(state.read_bytes()).get("_data_files")
        if listed and all((folder / file["filename"]).is_file() for file in listed):
            return [folder / Path(file["filename"]).name for file in listed]
    return sorted(filter(is_data, folder.iterdir()), key=natural_order)


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The folder, and then the folders and data files within it. Links are followed."""
    if folder.resolve() in above:
        raise ValueError(f"{folder}: this link leads back to a folder that holds it")
    refuse_logged_table(folder)
    yield folder
    for entry in entries_of(folder):
        yield from walk(entry, (*above, folder.resolve())) if entry.is_dir() else [entry]


def data_files(folder: Path) -> list[Path]:
    """It leaves out the files of no bytes that Hive and Spark write, which hold no rows and have no format."""
    whole = folder.resolve()
    while "=" in whole.name or whole.name == "data":  # the folder may be one partition of a table
        refuse_logged_table(whole := whole.parent)
    return [path for path in walk(folder) if not path.is_dir() and path.stat().st_size]


def open_part(path: Path, options: Options) -> Part:
    format, codec = format_of(path, options.get("from"))
    has_columns = format not in ("npy", "nimb") and ("columns" in options or "moves" in options)
    return READERS.get(format or "", TextTable if has_columns else Part)(path, format, options, codec)


def options_without_keys(options: Options, keys: Sequence[str]) -> Options:
    """The options with which the library reads one text file of a folder. It knows nothing of the folder's keys, so where
    `columns` names a key, one of the file's own columns must show it where the header is."""
    named = [name.strip() for item in items_of(options.get("columns", ())) for name in item.split("..")]
    own = [name for name in named if name not in keys]
    options = options | ({"columns": own[:1]} if 0 < len(own) < len(named) else {})
    if any(name.strip() in keys for name in items_of(options.get("moves", ()))):
        del options["moves"]
    return options


class Dataset:
    """The parts have one format, though Parquet and Arrow may be mixed. Each `key=value` in their paths is a column."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path, self.options = path, options
        self.parts = parts = [open_part(file, options) for file in (data_files(path) if path.is_dir() else [path])]
        if not parts:
            raise FileNotFoundError(f"{path}: the folder holds no data: it has no files but hidden and empty ones")
        for part in parts:
            if len(pair := {type(part), type(parts[0])}) > 1 and pair != {Parquet, Arrow}:
                raise ValueError(f"{part.path}: its format is not that of {parts[0].path}, so the folder is not one table")
        self.key_names = list(dict.fromkeys(map(unquote, re.findall("/([^/=]*)=", "".join(map(self.folder_of, parts))))))
        self.ranges: dict[Part, range] = {}  # each part's range index, if that has been made a column
        self.has_columns, self.is_text = type(parts[0]) is not Part, type(parts[0]) is TextTable
        # Whether the library can read the parts by itself, one after another, and get the same positions.
        self.is_for_library = not self.has_columns or self.is_text and not self.key_names and self.has_one_header()
        for part in parts if self.is_text else ():
            part.options = options_without_keys(options, self.key_names)

    def folder_of(self, part: Part) -> str:
        return "/".join(["", *part.path.parts[len(self.path.parts):-1], ""])

    def has_one_header(self) -> bool:
        lines = {re.split(b"[\r\n]", read_opening(part.path)[0])[0] for part in self.parts if len(self.parts) > 1}
        return len(lines) < 2 or "header" not in self.options and all(line[:1].isdigit() for line in lines)

    def start_again(self, guesses: bool) -> None:
        """Forgets the schema. A guess is cheaper than a survey only for JSON Lines and for a lone text table."""
        for cached in "schema", "types":
            self.__dict__.pop(cached, None)
        for part in self.parts:
            part.__dict__.pop("paths", None)
            part.guesses = guesses and not (self.is_text and len(self.parts) > 1)

    def only(self, part: Part) -> Dataset:
        """One part, with the columns of the whole."""
        if not self.is_for_library:
            self.choose()  # this caches the schema, which the copy then shares
        narrowed = copy.copy(self)
        narrowed.parts = [part]
        return narrowed

    def keys_of(self, part: Part) -> dict[str, str | None]:
        """The keys are asked for as text, since PyArrow would make an integer of 007 too."""
        hive = pa.dataset.HivePartitioning(pa.schema([(name, pa.string()) for name in self.key_names]))
        return pa.dataset.get_partition_keys(hive.parse(self.folder_of(part)))  # type: ignore[no-any-return]

    @functools.cached_property
    def schema(self) -> Any:
        schemas: list[Any] = []
        for part in self.parts:
            with blamed(part.path):
                schemas += part.schemas()
                if repeated := [name for name in schemas[-1].names if schemas[-1].get_field_index(name) < 0]:
                    raise ValueError(f"several columns are named {repeated[0]!r}")
        if self.is_text:  # one cell that is no plain integer makes its whole column text
            texts = {field.name for schema in schemas for field in schema if field.type == "string"}
            schemas = [pa.schema(field.with_type(pa.string()) if field.name in texts else field for field in schema)
                       for schema in schemas]
        with blamed(self.path):
            stored = unify(schemas)
        self.key_names = [name for name in self.key_names if name not in stored.names]
        texts = {name for part in (self.parts if self.key_names else ()) for name, key in self.keys_of(part).items()
                 if key is not None and not re.fullmatch("0|-?[1-9][0-9]{0,17}", key)}
        return pa.schema([*stored, *((name, "string" if name in texts else "int64") for name in self.key_names)],
                         schemas[0].metadata)

    def store_range_index(self, changes_rows: bool, holds_metadata: bool) -> None:
        """pandas stores a range index as metadata alone. This makes a column of it wherever the target's metadata could
        not give the same labels. The usual index, 0, 1, 2 and so on, is worth that only if pandas would get it wrong."""
        if not self.schema.pandas_metadata:
            return
        found = [index for part in self.parts if (index := range_index(part.schemas()[0], lambda: part.rows))]
        is_usual = all(name is None and (values.start, values.step) == (0, 1) for name, values in found)
        is_described = holds_metadata and len(self.parts) == 1
        if len(found) == len(self.parts) and (changes_rows if is_described else not is_usual):
            self.schema = with_index_column(self.schema, found[0][0])
            self.ranges = {part: values for part, (_, values) in zip(self.parts, found)}

    @functools.cached_property
    def types(self) -> dict[str, Any]:
        """The type of every column that an option can name, with the nested ones last."""
        types = {field.name: field.type for field in self.schema}
        if not may_reach_inside(self.options):
            return types
        nested = {name: column.type for name, column in nested_columns((name, pa.nulls(0, types[name])) for name in types)}
        nested |= {".".join(path): pa.large_binary() for part in self.parts if isinstance(part, JsonLines) for path in part.paths}
        return types | nested | types

    def choose(self) -> tuple[list[str], list[str]]:
        """The names of the columns that hold heaps, and of those that hold moves."""
        names, count = list(self.types), len(self.schema)
        with blamed(self.path):
            heaps, moves = choose_heaps(names[:count], self.options, index_names(self.schema), names[count:])
        return [names[place] for place in heaps], [names[place] for place in moves]

    def conform(self, part: Part, batch: Any, types: dict[str, Any]) -> Any:
        """The batch with these columns. The scanner casts the part's own, repeats its keys, and fills the rest with nulls."""
        own = dict(zip(batch.schema.names, batch.schema.types))
        if own.items() >= types.items():
            return batch
        changed = [name for name, kind in types.items() if own.get(name, kind) != kind]
        culprit = f"the column {' or '.join(map(repr, changed))}"
        if self.is_text and part.guesses and any(types[name] != "string" for name in changed):
            raise bad_guess(f"{culprit} does not fit the type of its first rows", "survey")
        keys = self.keys_of(part)
        columns = {name: pc.field(name) if keys.get(name) is None else pc.scalar(keys[name]).cast(types[name]) for name in types}
        [fragment] = pa.dataset.dataset(batch).get_fragments()
        try:
            return next(fragment.to_batches(pa.schema(types), columns=columns, batch_size=len(batch), use_threads=False))
        except (ValueError, NotImplementedError) as error:
            raise ValueError(f"{culprit} does not fit the type of its other rows: {error}") from None

    def read(self, part: Part, names: Sequence[str]) -> Iterator[Any]:
        """Batches of one part that have the named columns, and may have others."""
        if not self.has_columns and not self.path.is_dir():
            yield batch_of(2**62, {})  # the rows need not be counted, as there is nothing to keep and no other part follows
            return
        types = {name: pa.large_binary() if name == MEMBERS else self.types[name] for name in names}
        index, nested = self.ranges.get(part), types.keys() - {MEMBERS, *self.schema.names}
        for batch in filter(len, part.read(types)):
            for name, column in nested_columns(zip(batch.schema.names, batch.columns)) if nested else ():
                batch = batch.append_column(name, column) if name in nested else batch
            if index is not None:
                values, index = index[:len(batch)], index[len(batch):]
                batch = batch.append_column(self.schema.names[-1], pa.array(np.arange(values.start, values.stop, values.step)))
            yield self.conform(part, batch, types)

    def no_rows(self, names: Sequence[str]) -> Any:
        return pa.record_batch([pa.nulls(0, self.types[name]) for name in names], names)

    def stream(self, names: Sequence[str]) -> Any:
        def batches() -> Iterator[Any]:
            for part in self.parts:
                with blamed(part.path):
                    yield from (batch.select(names) for batch in self.read(part, names))

        return pa.RecordBatchReader.from_batches(self.no_rows(names).schema, batches())
