"""What the package needs of columns, of Arrow's types and of metadata, beyond what PyArrow does itself."""
import functools
import importlib.util
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from ._lists import Array, Lists

# Metadata of Spark, Hugging Face, Avro and Iceberg that lists the columns. Without it they go by the file's own schema.
STALE_METADATA = (b"org.apache.spark.sql.parquet.row.metadata", b"huggingface", b"parquet.avro.schema", b"avro.schema",
                  b"iceberg.schema")


class OnDemand:
    """Stands for a module of PyArrow, which is optional and slow to import. It imports submodules too."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # doctest and debuggers ask every object for such names
            raise AttributeError(name)
        if not importlib.util.find_spec("pyarrow"):
            raise ImportError("Parquet, Arrow, JSON Lines, streams and lists in Polars need PyArrow: pip install pyarrow")
        found = getattr(importlib.import_module(self._module), name, None)
        return self.__dict__.setdefault(name, found or importlib.import_module(f"{self._module}.{name}"))


pa, pc = OnDemand("pyarrow"), OnDemand("pyarrow.compute")


def is_a(value: Any, module: str, *classes: str) -> bool:
    """isinstance() with no import: if the module has not been loaded, no value is of its classes."""
    return module in sys.modules and isinstance(value, attrgetter(*classes)(sys.modules[module]))


def nested_columns(columns: Iterable[tuple[str, Any]], depth: int = 32) -> Iterator[tuple[str, Any]]:
    """The fields of the columns that are structs, in PyArrow, Polars or pandas, under names such as state.heaps."""
    for name, column in columns if depth else ():
        fields: Any = ()
        if is_a(column, "pandas", "Series") and hasattr(getattr(column.dtype, "pyarrow_dtype", None), "get_field_index"):
            fields = column.struct.explode().items()
        elif is_a(column, "pandas", "Series") and column.dtype == object and any(isinstance(cell, dict) for cell in column[:100]):
            records = [cell if isinstance(cell, dict) else {} for cell in column]
            fields = sys.modules["pandas"].DataFrame(records, dtype=object).items()
        elif is_a(column, "polars", "Series") and hasattr(column.dtype, "fields"):
            fields = [(field.name, field) for field in column.struct.unnest().get_columns()]
        elif is_a(getattr(column, "type", None), "pyarrow", "StructType"):
            fields = zip((field.name for field in column.type), column.flatten())
        inner = [(f"{name}.{key}", field) for key, field in fields]
        yield from inner
        yield from nested_columns(inner, depth - 1)


def to_arrow(column: Any) -> Any:
    """A column of labels, which is an array or Lists, as an Arrow array."""
    if isinstance(column, Lists):
        return pa.LargeListArray.from_arrays(column.offsets, to_arrow(column.values))
    if column.ndim == 2:
        values = to_arrow(column.reshape(-1))
        return pa.Array.from_buffers(pa.list_(values.type, column.shape[1]), len(column), [None], children=[values])
    if column.dtype == bool:  # NumPy packs bits several times as fast as PyArrow
        return pa.Array.from_buffers(pa.bool_(), len(column), [None, pa.py_buffer(np.packbits(column, bitorder="little"))])
    return pa.array(column)


def with_leaves(kind: Any, change: Callable[[Any], Any]) -> Any:
    """The type, with the change made to each type within it that holds no other."""

    def changed(field: Any) -> Any:
        return field.with_type(with_leaves(field.type, change))

    if pa.types.is_struct(kind):
        return pa.struct(list(map(changed, kind)))
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, change(kind.value_type), kind.ordered)
    if pa.types.is_large_list(kind):
        return pa.large_list(changed(kind.value_field))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(changed(kind.value_field), getattr(kind, "list_size", -1))
    return change(kind)


def without_views(kind: Any) -> Any:
    """Polars holds text as views, which much of PyArrow cannot work on."""
    return with_leaves(kind, lambda leaf: pa.large_string() if leaf == pa.string_view() else
                       pa.large_binary() if leaf == pa.binary_view() else leaf)


def cast(column: Any, kind: Any) -> Any:
    if column.type == kind:
        return column
    if "list_view" in str(column.type):  # PyArrow casts it with no complaint, and to the wrong lists
        raise ValueError(f"{column.type} cannot become {kind}")
    return column.cast(kind)


def unify(schemas: Iterable[Any]) -> Any:
    """One schema that holds them all. The rules are PyArrow's, except that uint64 beside a signed type stays uint64."""
    distinct = [schema for schema, _ in groupby(schemas)]
    if len(distinct) < 2:
        return distinct[0] if distinct else pa.schema([])
    plain = [pa.schema(field.with_type(without_views(field.type)).with_nullable(True) for field in schema) for schema in distinct]
    merged = pa.unify_schemas(plain, promote_options="permissive")
    for field in (field for schema in plain for field in schema if "uint64" in str(field.type)):
        place = merged.get_field_index(field.name)
        if str(field.type).replace("uint64", "int64") == str(merged.field(place).type):
            merged = merged.set(place, field)
    return merged


def take(column: Any, rows: Array | range) -> Any:
    """Some rows of the column. They are in ascending order, and may repeat."""
    if isinstance(rows, range) or len(rows) and (np.diff(rows) == 1).all():
        return column.slice(int(rows[0]) if len(rows) else 0, len(rows))
    return cast(cast(column, without_views(column.type)).take(rows), column.type)


# Parsing pandas' metadata takes longer than labelling a small table. What this gives is shared, and must not be changed.
parse_json = functools.lru_cache(16)(json.loads)


def pandas_metadata(schema: Any) -> Any:
    return parse_json((schema.metadata or {}).get(b"pandas", b'{"index_columns": []}'))


def index_names(schema: Any) -> list[str]:
    """The columns that pandas or Dask marked as the index."""
    return [name for name in pandas_metadata(schema)["index_columns"] if name in schema.names]


def range_index(schema: Any, count_rows: Callable[[], int]) -> tuple[str | None, range] | None:
    """The name and the values of an index that is stored as a range. As in pandas, one of the wrong length is stale."""
    for index in pandas_metadata(schema)["index_columns"]:
        if isinstance(index, dict) and len(values := range(index["start"], index["stop"], index["step"])) == count_rows():
            return None if index["name"] is None else str(index["name"]), values
    return None


def with_index_column(schema: Any, name: str | None) -> Any:
    """Adds a last column for the values of a range index, which no longer holds once rows are left out or repeated."""
    stored = name if name is not None and name not in schema.names else "__index_level_0__"
    column = dict(name=name, field_name=stored, pandas_type="int64", numpy_type="int64", metadata=None)
    described = pandas_metadata(schema) | {"index_columns": [stored], "columns": [*pandas_metadata(schema)["columns"], column]}
    return schema.append(pa.field(stored, pa.int64())).with_metadata(schema.metadata | {b"pandas": json.dumps(described)})


def kept_metadata(old: Any, kept: Collection[str]) -> dict[bytes, Any] | None:
    """What of the old schema's metadata holds for the kept columns with labels beside them."""
    metadata = {key: value for key, value in (old.metadata or {}).items() if key not in STALE_METADATA}
    if b"pandas" in metadata:
        described = pandas_metadata(old)
        columns = [column for column in described["columns"] if column.get("field_name", column["name"]) in kept]
        # pandas would try to make numbers or tuples of the labels' names too.
        levels = described.get("column_indexes", [])
        levels = levels if len(levels) == 1 and levels[0]["pandas_type"] in ("unicode", "string") else []
        if (changed := described | {"columns": columns, "column_indexes": levels}) != described:
            metadata[b"pandas"] = json.dumps(changed)
    return metadata or None
