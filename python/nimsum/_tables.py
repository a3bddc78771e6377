"""Adds labels to the tables of PyArrow, Polars and pandas, and to Arrow streams."""
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arrow import index_names, is_a, kept_metadata, pa, range_index, take, to_arrow, with_index_column
from ._job import Call
from ._lists import Array, Lists
from ._options import changes_rows, choose_kept
from ._parts import bad_guess
from ._results import Labels, evaluate
from ._sources import is_table, pick


def label_rows(call: Call, x: Any, fields: dict[str, str], first_index: int = 0) -> tuple[Labels, Array | None]:
    """`fields` has each new column's name and its field. Gives the labels by those names, and the row of `x` that each
    belongs to, unless every row has one."""
    call = call.changed(without=["keep"])
    x = pick(x, call.options, first_index)
    wanted, rows = list(fields.values()), None
    has_index = changes_rows(call.options) and "dtype" not in call.options
    labels = evaluate(call, x, [*wanted, "index"] if has_index else wanted, first_index)
    if changes_rows(call.options):  # `dtype` may be too narrow for an index, which then takes a job of its own
        indexed = labels if has_index else evaluate(call.changed(without=["dtype"]), x, [*wanted, "index"], first_index)
        rows = indexed["index"] - first_index - 1
    return {name: labels[field] for name, field in fields.items()}, rows


def to_polars(name: str, column: Any) -> Any:
    polars = sys.modules["polars"]
    if isinstance(column, Lists):
        return polars.Series(name, to_arrow(column))
    if column.ndim == 1 and column.dtype == bool:  # Polars packs bits faster from bytes
        return polars.Series(name, column.view(np.uint8)) != 0
    return polars.Series(name, column)


def label_polars(table: Any, kept: list[int], labels: Labels, rows: Array | None) -> Any:
    columns = [table.to_series(place) if rows is None else table.to_series(place)[rows] for place in kept]
    return type(table)([*columns, *(to_polars(name, column) for name, column in labels.items())])


def label_pandas(table: Any, kept: list[int], labels: Labels, rows: Array | None) -> Any:
    table = table if kept == list(range(table.shape[1])) else table.iloc[:, kept]
    table = (table if rows is None else table.take(rows)).copy(deep=False)
    for name, column in labels.items():
        is_flat = not isinstance(column, Lists) and column.ndim == 1
        table[name] = sys.modules["pandas"].Series(column if is_flat else list(column), table.index, None if is_flat else object,
                                                   copy=False)
    return table


def arrow_rows(table: Any, kept: list[int], rows: Array) -> Any:
    """Those rows of the kept columns. A column of the rows' numbers gives the length, in case no other is kept."""
    schema, columns = table.schema, table.columns
    if is_a(table, "pyarrow", "Table") and (index := range_index(schema, lambda: len(table))):
        schema, kept = with_index_column(schema, index[0]), [*kept, len(columns)]
        columns.append(to_arrow(np.arange(index[1].start, index[1].stop, index[1].step)))
    schema = pa.schema([*map(schema.field, kept), ("row", "int64")], schema.metadata)
    return table.from_arrays([*(take(columns[place], rows) for place in kept), rows], schema=schema).select(range(len(kept)))


def label_arrow(table: Any, kept: list[int], labels: Labels, rows: Array | None) -> Any:
    table = table.select(kept) if rows is None else arrow_rows(table, kept, rows)
    metadata = kept_metadata(table.schema, table.schema.names)
    for name, column in labels.items():
        table = table.append_column(name, to_arrow(column))
    return table.replace_schema_metadata(metadata)


def label_table(call: Call, table: Any, fields: dict[str, str], first_index: int = 0) -> Any:
    is_arrow = is_a(table, "pyarrow", "Table", "RecordBatch")
    names = list(map(str, table.schema.names if is_arrow else table.columns))
    if is_a(table, "pandas", "DataFrame") and "keep" in call.options:  # `keep` may name the index, as in a file
        indexes = [str(name) for name in table.index.names if name is not None and str(name) not in names]
        kept = [place for place in choose_kept(names + indexes, call.options, fields, indexes) if place < len(names)]
    else:
        kept = choose_kept(names, call.options, fields, index_names(table.schema) if is_arrow else ())
    finish = label_arrow if is_arrow else label_polars if is_a(table, "polars", "DataFrame") else label_pandas
    return finish(table, kept, *label_rows(call, table, fields, first_index))


def check_width(found: Any, promised: Any) -> None:
    if found != promised:
        raise bad_guess("a heap is 2^63 or more, so the labels do not fit int64; give dtype='u64'", "widen")


def label(call: Call, table: Any, fields: dict[str, str]) -> Any:
    """Each batch of a stream is labelled as it is asked for, but a fault in the call is raised at once."""
    if is_table(table):
        return label_table(call, table, fields)
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(f"label() takes a table of PyArrow, Polars or pandas, or an Arrow stream, not a "
                        f"{type(table).__name__}; evaluate() takes arrays, and label_file() takes paths")
    for option in "shard", "moves-from":
        if option in call.options:
            raise ValueError(f"`{option.replace('-', '_')}` needs a whole table, not a stream of batches")
    call, reader = call.quiet(), table if isinstance(table, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(table)
    schema = label_table(call, pa.RecordBatch.from_pylist([], reader.schema), fields).schema

    def label_each() -> Iterator[Any]:
        done = 0
        for batch in reader:
            labelled = label_table(call, batch, fields, done)
            check_width(labelled.schema.types[-len(fields):], schema.types[-len(fields):])
            yield labelled
            done += len(batch)

    return pa.RecordBatchReader.from_batches(schema, label_each())
