"""Writes Arrow batches as Parquet, Arrow, JSON Lines, CSV or TSV, while the next ones are read and labelled.

A value that the text of JSON or CSV would change is refused.
"""
import io
import json
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _core, _parts
from ._arrow import cast, pa, pc, without_views
from ._options import Options
from ._parts import ARROW_FORMATS, MEMBERS

Write = Callable[[Any], object]

FORMATS = *ARROW_FORMATS, "jsonl", "csv", "tsv"

# Our row groups are small. Under PyArrow's own limit, it would waste time on a dictionary of all the numbers in each.
DICTIONARY_BYTES = 1 << 16
TEXT_ROWS = 1 << 15  # few enough that their text stays in the cache

ESCAPED = bytes([ord("\\"), ord('"'), *range(32)])  # the backslash first, since the others bring one
FORMULA = r"^( *[=+\-@\t\r])"


class Output(NamedTuple):
    path: Path
    format: str
    codec: str | None


@contextmanager
def column_named(name: str, format: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, NotImplementedError) as error:
        raise ValueError(f"the column {name!r} cannot be written as {format}: {error}; write another format, or leave the "
                         "column out with `keep`") from None


def plain(column: Any) -> Any:
    """The same values with no extension type, dictionary or view of text around them."""
    if isinstance(column, pa.ExtensionArray):
        return plain(column.storage)
    column = cast(column, without_views(column.type))
    return plain(column.dictionary_decode()) if pa.types.is_dictionary(column.type) else column


def is_list(column: Any) -> bool:
    return hasattr(column.type, "value_field")


def is_text(column: Any) -> bool:
    return str(column.type) in ("string", "large_string")


def join(*pieces: Any) -> Any:
    """Joins the pieces in each row. A piece is a str, or a column of text or integers. A null makes its row null."""
    return pc.binary_join_element_wise(*((pa.scalar(piece) if isinstance(piece, str) else piece).cast(pa.large_string())
                                         for piece in (*pieces, "")))


def join_items(lists: Any, items: Any, separator: str) -> Any:
    """Joins each list's items with the separator. `items` has the text of all of them."""
    offsets = np.concatenate([[0], pc.list_value_length(lists).fill_null(0).to_numpy().cumsum(dtype=np.int64)])
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, items, mask=lists.is_null()), pa.scalar(separator, items.type))


def offsets_and_bytes(texts: Any) -> tuple[Any, Any]:
    """The offsets of a column of large_string, and the bytes from its first offset to its last."""
    offsets = np.frombuffer(texts.buffers()[1] or bytes(8), np.int64)[texts.offset:texts.offset + len(texts) + 1]
    return offsets, np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0]:offsets[-1]]


def escape(texts: Any) -> Any:
    _, data = offsets_and_bytes(texts)
    present = set(np.unique(data[(data < 32) | (data == ord('"')) | (data == ord("\\"))]).tolist())
    for byte in filter(present.__contains__, ESCAPED):
        texts = pc.replace_substring(texts, chr(byte), json.dumps(chr(byte))[1:-1])
    return texts


def as_text(column: Any) -> Any:
    """The text of a column that is not nested."""
    if "binary" in str(column.type) or pa.types.is_duration(column.type) or pa.types.is_interval(column.type):
        raise ValueError(f"it has no form for {column.type}")
    return column.cast(pa.large_string())


def as_json(column: Any) -> Any:
    """Each value's JSON, or null for a null."""
    column = plain(column)
    if pa.types.is_struct(column.type):
        members = members_of([field.name for field in column.type], column.flatten())
        return pc.if_else(column.is_valid(), join("{", *members, "}"), pa.scalar(None, pa.large_string()))
    if is_list(column):
        return join("[", join_items(column, as_json(column.flatten()).fill_null("null"), ","), "]")
    texts = as_text(column)
    if pa.types.is_floating(column.type):
        if not np.isfinite(column.drop_null().to_numpy()).all():
            raise ValueError("it has no form for NaN or infinity")
        return pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
    is_bare = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
    return texts if is_bare else join('"', escape(texts), '"')


def members_of(names: list[str], columns: list[Any]) -> Iterator[Any]:
    """The members of an object, as pieces for join(). Integers and text with no nulls are pieces as they are."""
    for place, (name, column) in enumerate(zip(names, columns)):
        yield "," * (place > 0) + json.dumps(name, ensure_ascii=False) + ":"
        with column_named(name, "JSON"):
            column = plain(column)
            if column.null_count or not (is_text(column) or pa.types.is_integer(column.type)):
                pieces = [as_json(column).fill_null("null")]
            else:
                pieces = ['"', escape(as_text(column)), '"'] if is_text(column) else [column]
        yield from pieces


def as_json_lines(batch: Any) -> bytearray:
    names, columns = batch.schema.names, batch.columns
    own = [columns.pop(0).view("large_string")] if names[0] == MEMBERS else []
    joined, before = [], ""
    for piece in "{", *own, *members_of(names[len(own):], columns), "}\n":
        if isinstance(piece, str):
            before += piece
            continue
        if is_text(piece):
            offsets, data = offsets_and_bytes(piece)
            joined.append(("t", before.encode(), offsets - offsets[0], data))
        else:
            kind = "u" if piece.type == "uint64" else "i"
            joined.append((kind, before.encode(), piece.to_numpy().astype(kind + "8", copy=False), b""))
        before = ""
    return _core.join_rows(len(batch), joined, before)


def guard(texts: Any) -> Any:
    """A spreadsheet shows a cell that starts with an apostrophe as text. A signed integer is no formula."""
    if not pc.any(pc.match_substring_regex(texts, FORMULA)).as_py():
        return texts
    return pc.if_else(pc.match_substring_regex(texts, r"^[+-]\d+$"), texts, pc.replace_substring_regex(texts, FORMULA, r"'\1"))


def as_cells(column: Any, is_guarded: bool) -> Any:
    """As the command writes them: 1 and 0 for booleans, and blanks between the numbers of a list. What else is nested
    becomes JSON."""
    column = plain(column)
    if pa.types.is_boolean(column.type):
        return column.cast(pa.uint8())
    if is_text(column):
        return guard(column) if is_guarded else column
    items = plain(column.flatten()) if is_list(column) else None
    if items is not None and not items.null_count and pa.types.is_primitive(items.type) and not pa.types.is_temporal(items.type):
        return join_items(column, as_text(as_cells(items, False)), " ")
    if is_list(column) or pa.types.is_struct(column.type):
        return as_json(column)
    return column if pa.types.is_integer(column.type) or pa.types.is_float64(column.type) else as_text(column)


def as_csv(batch: Any, format: str, has_header: bool, unguarded: Collection[str]) -> Any:
    names, cells = batch.schema.names, []
    for name, column in zip(names, batch.columns):
        with column_named(name, format.upper()):
            cells.append(as_cells(column, name not in unguarded))
    header = [name if name in unguarded else guarded for name, guarded in zip(names, guard(pa.array(names)).to_pylist())]
    text = pa.BufferOutputStream()
    pa.csv.write_csv(pa.RecordBatch.from_arrays(cells, header), text,
                     pa.csv.WriteOptions(include_header=has_header, delimiter="," if format == "csv" else "\t"))
    return text.getvalue()


@contextmanager
def in_background(encode: Callable[[Any], Any], write: Write, threads: int) -> Iterator[Write]:
    """Gives a function that takes a batch. Batches are encoded side by side and written in order, and few wait."""
    waiting: deque[Future[object]] = deque()

    def add(batch: Any) -> None:
        if len(waiting) >= threads:
            waiting.popleft().result()
        encoded = encoders.submit(encode, batch)
        waiting.append(writer.submit(lambda: write(encoded.result())))

    with ThreadPoolExecutor(threads) as encoders, ThreadPoolExecutor(1) as writer:
        yield add
        for future in waiting:
            future.result()


def parquet_field(field: Any) -> Any:
    """The field in a type that Parquet holds. It is tried with a null, since what PyArrow can write depends on its version,
    and its errors name no column."""
    def probe(kind: Any) -> None:
        with suppress(pa.ArrowInvalid):  # the type is known, and only forbids the null
            pa.parquet.write_table(pa.table({"tried": pa.nulls(1, kind)}), io.BytesIO())

    if pa.types.is_primitive(field.type) and not pa.types.is_temporal(field.type):
        return field
    with column_named(field.name, "Parquet"):
        with suppress(NotImplementedError):
            probe(field.type)
            return field
        probe(without_views(field.type))
    return field.with_type(without_views(field.type))


@contextmanager
def parquet_writer(output: Output, schema: Any, level: int | None) -> Iterator[Write]:
    schema = pa.schema(list(map(parquet_field, schema)), schema.metadata)
    group: list[Any] = []
    size = 0

    def add(batch: Any) -> None:
        """Small batches are gathered, since a small row group packs badly."""
        nonlocal size
        group.append(pa.RecordBatch.from_arrays(list(map(cast, batch.columns, schema.types)), schema=schema))
        size += batch.nbytes
        if size >= _parts.BATCH_BYTES // 4:
            write(pa.Table.from_batches(group))
            group.clear()
            size = 0

    with (pa.parquet.ParquetWriter(output.path, schema, compression="zstd" if level else output.codec or "snappy",
                                   compression_level=level, dictionary_pagesize_limit=DICTIONARY_BYTES) as file,
          in_background(lambda table: table, file.write_table, 1) as write):
        yield add
        if group:
            write(pa.Table.from_batches(group))


def with_growing_dictionaries(batch: Any, known: dict[int, Any]) -> Any:
    """An Arrow file may add to a column's dictionary, but not replace it."""
    columns = batch.columns
    for place, column in enumerate(columns):
        if pa.types.is_dictionary(column.type) and not known.setdefault(place, column.dictionary).equals(column.dictionary):
            with column_named(batch.schema.names[place], "an Arrow file"):
                old, new = (cast(values, without_views(values.type)) for values in (known[place], column.dictionary))
                values = pa.concat_arrays([old, new.filter(pc.invert(pc.is_in(new, old))).unique()])
                codes = pc.index_in(new, values).take(column.indices).cast(column.type.index_type)
                known[place] = cast(values, column.type.value_type)
                columns[place] = pa.DictionaryArray.from_arrays(codes, known[place], ordered=column.type.ordered)
    return pa.RecordBatch.from_arrays(columns, schema=batch.schema)


@contextmanager
def open_writer(output: Output, schema: Any, options: Options, unguarded: Collection[str] = ()) -> Iterator[Write]:
    """Gives a function that writes a batch. In CSV, text is guarded against spreadsheets but for the `unguarded` columns."""
    level = int(options["zstd"]) if "zstd" in options else None
    empty = pa.RecordBatch.from_arrays([pa.nulls(0, kind) for kind in schema.types], schema=schema)
    with ExitStack() as stack:
        if output.format == "parquet":
            yield stack.enter_context(parquet_writer(output, schema, level))
        elif output.format in ("arrow", "arrows"):
            is_file = output.format == "arrow"
            settings = pa.ipc.IpcWriteOptions(compression="zstd" if level else None, emit_dictionary_deltas=is_file)
            sink = stack.enter_context(pa.output_stream(output.path, output.codec))
            file = stack.enter_context((pa.ipc.new_file if is_file else pa.ipc.new_stream)(sink, schema, options=settings))
            known: dict[int, Any] = {}
            yield stack.enter_context(in_background(lambda batch: with_growing_dictionaries(batch, known) if is_file else batch,
                                                    file.write_batch, 1))
        else:
            def encode(batch: Any, has_header: bool = False) -> Any:
                return as_json_lines(batch) if output.format == "jsonl" else as_csv(batch, output.format, has_header, unguarded)

            file = stack.enter_context(pa.output_stream(output.path, "zstd" if level else output.codec))
            file.write(encode(empty, "no-header" not in options))
            write = stack.enter_context(in_background(encode, file.write, _parts.text_threads(options)))
            yield lambda batch: [write(batch.slice(first, TEXT_ROWS)) for first in range(0, len(batch), TEXT_ROWS)]
