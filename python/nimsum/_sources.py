"""Finds the heaps and the given moves in whatever a call is given, and lends them to a job.

Of Python's own objects, what is not a plain integer is spelled, and read by the library's rule for cells.
"""
import array
import functools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrow import index_names, is_a, nested_columns, pa
from ._dataset import Dataset
from ._job import Call, Job, warn
from ._lists import Array, Lists, as_matrix_if_even, signed_if_held
from ._options import Options, choose_heaps, may_reach_inside

# For files in its own formats the library acts on these options. For all else, this module does.
OWN_OPTIONS = "columns", "moves", "width"
FILE_OPTIONS = "from", "header", "no-header"
MOVE_ROLES = {1: ("action",), 2: ("heap", "take")}

read_text = functools.lru_cache(1024)(_core.read_cell)


class Picked(NamedTuple):
    """`heaps` is a list of arrays side by side, Lists, Arrow data, a RecordBatchReader, or a Dataset that the library reads."""

    heaps: Any
    moves: Sequence[Any] = ()


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def is_table(x: Any) -> bool:
    return is_a(x, "pyarrow", "Table", "RecordBatch") or is_a(x, "polars", "DataFrame") or is_a(x, "pandas", "DataFrame")


def is_row(row: Any) -> bool:
    return isinstance(row, list | tuple | range) or getattr(row, "ndim", 0) == 1


def mask_of(cells: Any) -> Any:
    """Which elements of a masked array are missing. It is False for anything else."""
    return is_a(cells, "numpy.ma", "MaskedArray") and cells.mask


def spell_cell(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, float | np.floating):
        return repr(float(cell))
    if isinstance(cell, bool | np.bool_) or is_a(cell, "decimal", "Decimal") and cell.is_finite() and cell == int(cell):
        return str(int(cell))
    return str(cell.item() if getattr(cell, "ndim", 1) == 0 and hasattr(cell, "tolist") and cell is not np.ma.masked else cell)


def read_cell(cell: Any, role: str, position: int, heap: int, trusts_floats: bool) -> Any:
    text = spell_cell(cell)
    try:
        return read_text(text.encode(errors="replace"), role, trusts_floats)
    except ValueError as error:
        cause = str(error) if isinstance(cell, str) else str(error).replace(f"'{text}'", text, 1)  # only text is quoted
        heap = heap or getattr(error, "heap", None) or 0
    _core.refuse(position, heap, cause if heap else f"has a bad move: {cause}")


def as_integers(cells: Iterable[Any]) -> Array | None:
    """The cells as int64, or uint64 if one needs it; None unless each is an integer in range. NumPy might round them."""
    try:
        return signed_if_held(np.asarray(array.array("Q", cells)))
    except (TypeError, OverflowError):
        return None


def read_rows(rows: Sequence[Any] | Array, first_index: int, trusts_floats: bool) -> Lists | list[Array]:
    """Each row is a list of heaps, or one cell that holds a position. Rows of one length give a list of one matrix."""
    are_lists = set(map(type, rows)) <= {list, tuple, np.ndarray} and all(map(is_row, rows[:1]))
    values = as_integers(chain.from_iterable(rows)) if are_lists else None
    if values is None:
        rows = [[read_cell(cell, "heap", position, heap, trusts_floats) for heap, cell in enumerate(row, 1)] if is_row(row)
                else read_cell(row, "position", position, 0, trusts_floats) for position, row in enumerate(rows, first_index + 1)]
        values = signed_if_held(np.fromiter(chain.from_iterable(rows), np.uint64))
    offsets = np.concatenate([[0], np.fromiter(map(len, rows), np.int64, len(rows)).cumsum()])
    heaps = as_matrix_if_even(Lists(values, offsets))
    return heaps if isinstance(heaps, Lists) else [heaps]


def read_heaps(cells: Sequence[Any] | Array, first_index: int, heap: int, trusts_floats: bool) -> Array:
    """A column that has one heap of each position."""
    values = as_integers(cells)
    if values is not None:
        return values
    heaps = [read_cell(cell, "heap", position, heap, trusts_floats) for position, cell in enumerate(cells, first_index + 1)]
    return signed_if_held(np.array(heaps, np.uint64))


def read_moves(cells: Any, role: str, first_index: int, trusts_floats: bool) -> Array:
    """One number of each position's move. `role` is "take", or the name of a number that is no take, such as "heap"."""
    is_coded = hasattr(getattr(cells, "type", None), "index_type")  # NumPy would lose the nulls of an Arrow dictionary
    column: Array = np.atleast_1d(np.asarray(cells.to_pylist() if is_coded else cells))
    if column.ndim != 1:
        raise ValueError(f"`{role}` has one number for each position")
    # Beside a missing number NumPy has floats, which may have rounded the large ones.
    is_exact = column.dtype.kind in "biu" or column.dtype.kind == "f" and not (np.abs(column) >= 2**53).any()
    if is_exact and not np.any(mask_of(cells)):
        return column
    items = cells.to_pylist() if hasattr(cells, "to_pylist") else cells if np.ndim(cells) else column
    return np.array([read_cell(cell, f"move's {role}", row, 0, trusts_floats) for row, cell in enumerate(items, first_index + 1)],
                    np.uint64)


def as_numpy(column: Any, place: int, first_index: int) -> Array:
    """A column of pandas, or columns of NumPy, as a plain array. Missing values are refused first, since it would lose them."""
    if column.dtype.kind in "mM":
        raise ValueError(f"the column of heap {place + 1} holds times ({column.dtype}); heaps are numbers, or lists of numbers")
    is_numpys = isinstance(column.dtype, np.dtype)
    is_missing = mask_of(column) if is_numpys else column.isna().to_numpy()
    if is_missing is not False and is_missing.any():
        row, heap = divmod(int(is_missing.argmax()), column.size // len(column))
        _core.refuse(first_index + row + 1, place + heap + 1,
                     "this element is missing; if that marks an empty heap, fill it with 0")
    return np.asarray(column if is_numpys else column.to_numpy(getattr(column.dtype, "numpy_dtype", None)))


def is_numeric(cells: Array) -> bool:
    return cells.dtype.kind in "biuf" and cells.itemsize <= 8


def side_by_side(columns: list[tuple[str, Any]], options: Options, first_index: int) -> Any:
    """The chosen columns in a form that a job can read, and where they lie if that is possible."""
    names, cells = [name for name, _ in columns], [column for _, column in columns]
    if is_a(cells[0], "polars", "Series"):
        is_distinct = len(set(names)) == len(names)
        return sys.modules["polars"].DataFrame(cells if is_distinct else [c.alias(f"h{n}") for n, c in enumerate(cells, 1)])
    if is_a(cells[0], "pyarrow", "Array", "ChunkedArray"):
        return (pa.RecordBatch if isinstance(cells[0], pa.Array) else pa.Table).from_arrays(cells, names)
    if any(hasattr(getattr(column, "array", None), "_pa_array") for column in cells) and all(c.dtype != object for c in cells):
        return pa.table([pa.array(column) for column in cells], names)
    arrays = [as_numpy(column, place, first_index) for place, column in enumerate(cells)]
    trusts = "trust-floats" in options
    if len(arrays) == 1 and not is_numeric(arrays[0]):
        return read_rows(arrays[0].tolist(), first_index, trusts)
    return [column if is_numeric(column) else read_heaps(column.tolist(), first_index, heap, trusts)
            for heap, column in enumerate(arrays, 1)]


def pick_columns(columns: list[tuple[str, Any]], options: Options, first_index: int, indexes: Sequence[str] = ()) -> Picked:
    nested = list(nested_columns(columns)) if may_reach_inside(options) else []
    heaps, moves = choose_heaps([name for name, _ in columns], options, indexes, [name for name, _ in nested])
    columns = columns + nested
    return Picked(side_by_side([columns[place] for place in heaps], options, first_index), [columns[place][1] for place in moves])


def pick_table(table: Any, options: Options, first_index: int) -> Picked:
    if is_a(table, "polars", "DataFrame"):
        return pick_columns(list(zip(table.columns, table.get_columns())), options, first_index)
    if is_a(table, "pandas", "DataFrame"):
        return pick_columns([(str(name), column) for name, column in table.items()], options, first_index)
    return pick_columns(list(zip(table.schema.names, table.columns)), options, first_index, index_names(table.schema))


def pick_array(cells: Array, options: Options, first_index: int) -> Picked:
    if cells.dtype.names:
        return pick_columns([(name, cells[name]) for name in cells.dtype.names], options, first_index)
    if cells.ndim == 1 and cells.dtype.hasobject and any(map(is_row, cells)):
        return pick_rows(cells.tolist(), options, first_index)
    if cells.ndim == 1:  # as in an npy file
        width = int(options.get("width", len(cells)))
        if "width" in options and (width < 1 or len(cells) % width):
            raise ValueError(f"{len(cells)} heaps do not make positions of `width` {width}")
        cells = cells.reshape(len(cells) // width if width else 0, width)
    if cells.ndim != 2:
        raise ValueError(f"the array has {cells.ndim} dimensions; it must have a row for each position, and a column a heap")
    if "columns" in options or "moves" in options or not is_numeric(cells) and cells.shape[1]:
        return pick_columns([(f"h{place}", column) for place, column in enumerate(cells.T, 1)], options, first_index)
    return Picked([as_numpy(cells, 0, first_index) if is_numeric(cells) else np.empty(cells.shape, np.int64)])


def pick_rows(rows: Any, options: Options, first_index: int) -> Picked:
    """Python's lists: one position, or a list of positions."""
    trusts = "trust-floats" in options
    if not isinstance(rows, Lists):
        if len(rows) and not any(map(is_row, rows)):
            return pick_array(read_rows([rows], first_index, trusts)[0][0], options, first_index)
        for position, row in enumerate(() if set(map(type, rows)) <= {list, tuple} else rows, first_index + 1):
            if not is_row(row):
                _core.refuse(position, 0, f"is {str(row)[:40]!r}, not a list of heaps")
    if "columns" not in options and "moves" not in options:
        return Picked(rows if isinstance(rows, Lists) else read_rows(rows, first_index, trusts))
    if len(set(map(len, rows))) > 1:
        raise ValueError("`columns` and `moves` need positions of one length")
    return pick_array(np.array([list(row) for row in rows], object), options, first_index)


def pick_stream(reader: Any, options: Options) -> Picked:
    """A stream can be read only once, so it is held whole where its moves, or its number of rows, are needed first."""
    if "moves" in options or "shard" in options:
        return pick(reader.read_all(), options)
    schema = pick_table(pa.RecordBatch.from_pylist([], reader.schema), options, 0).heaps.schema
    is_by_name = all(reader.schema.get_field_index(name) >= 0 for name in schema.names)  # none is nested or repeated
    batches = (batch.select(schema.names) if is_by_name else pick_table(batch, options, 0).heaps for batch in reader)
    return Picked(pa.RecordBatchReader.from_batches(schema, batches))


def pick_dataset(dataset: Dataset) -> Picked:
    if dataset.is_for_library:
        return Picked(dataset)
    heaps, moves = dataset.choose()
    stream = dataset.stream(heaps)
    # A shard needs the number of rows first.
    return Picked(stream.read_all() if "shard" in dataset.options else stream, moves and dataset.stream(moves).read_all().columns)


def pick_column(column: Any, options: Options, first_index: int) -> Picked:
    """A lone column of Arrow, Polars or pandas, which holds a position in each row or is a struct of columns."""
    fields = [(name[1:], field) for name, field in nested_columns([("", column)], 1)]
    if fields:
        return pick_columns(fields, options, first_index)
    if "columns" in options or "moves" in options:
        raise ValueError("`columns` and `moves` choose among a table's columns, and this is one column")
    if not is_a(column, "pandas", "Series"):
        return Picked(pa.chunked_array([column]) if is_a(column, "pyarrow", "Array") else column)
    if column.dtype.kind in "biuf":
        raise ValueError("a lone column of numbers could be one position or many; give lists, or a table")
    return Picked(side_by_side([(str(column.name), column)], options, first_index))


def pick(x: Any, options: Options, first_index: int = 0) -> Picked:
    if isinstance(x, np.ndarray):
        return pick_array(x, options, first_index)
    if isinstance(x, Lists | list):
        return pick_rows(x, options, first_index)
    if isinstance(x, Picked):
        return x
    if isinstance(x, Dataset) or is_path(x):
        return pick_dataset(x if isinstance(x, Dataset) else Dataset(Path(os.fsdecode(x)), options))
    if is_table(x):
        return pick_table(x, options, first_index)
    if is_a(x, "pyarrow", "Array", "ChunkedArray") or is_a(x, "polars", "Series") or is_a(x, "pandas", "Series"):
        return pick_column(x, options, first_index)
    if hasattr(x, "__arrow_c_array__"):
        return pick_column(pa.array(x), options, first_index)
    if hasattr(x, "__arrow_c_stream__"):
        try:
            reader = x if isinstance(x, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(x)
        except pa.ArrowInvalid:  # its type is no struct
            return pick_column(pa.chunked_array(x), options, first_index)
        return pick_stream(reader, options)
    if hasattr(x, "__array__") or isinstance(x, memoryview):
        return pick_array(np.asarray(x), options, first_index)
    if isinstance(x, Iterable) and not isinstance(x, dict | set | bytes):
        return pick_rows(list(x), options, first_index)
    raise TypeError(f"positions are an array, a tensor, lists, a table, Arrow data or a path, not a {type(x).__name__}")


def watched(batches: Iterator[Any], faults: list[BaseException]) -> Iterator[Any]:
    """Keeps an exception for the job to raise, since only its text passes through a stream of PyArrow's."""
    try:
        yield from batches
    except BaseException as error:
        faults.append(error)
        raise


def attach(job: Job, heaps: Any) -> None:
    if isinstance(heaps, list):
        job.read_arrays(*heaps)
    elif isinstance(heaps, Lists):
        job.read_lists(heaps.values, heaps.offsets)
    elif isinstance(heaps, Dataset):
        for part in heaps.parts:
            job.read_file(os.fsencode(part.readable))
    elif is_a(heaps, "pyarrow", "RecordBatchReader"):
        reader = pa.RecordBatchReader.from_batches(heaps.schema, watched(heaps, job.faults))
        job.read_arrow(reader.__arrow_c_stream__(), False)
    else:
        job.read_arrow(heaps.__arrow_c_stream__(), True)


def open_on(call: Call, command: str, x: Any, first_index: int = 0, on_rows: Any = None, moves: Sequence[Any] = ()) -> Job:
    """A job on `x`. `moves` are the columns of the given moves, unless the option `moves` names them."""
    options = call.options
    picked = pick(x, options, first_index)
    is_own = not isinstance(picked.heaps, Dataset)
    own = OWN_OPTIONS + FILE_OPTIONS if is_path(x) or isinstance(x, Dataset | Picked) else OWN_OPTIONS
    job = Job(call, command, first_index, on_rows, own if is_own else ())
    attach(job, picked.heaps)
    if is_own and "trust-floats" in options:
        job.set("trust-floats")  # this unsets it: cells in memory have been read by now, and the run would call it idle
    if is_own and "width" in options and getattr(x, "ndim", 1) != 1:
        warn("`width` has no effect here: it cuts a 1-D array into positions")
    if moves and picked.moves:
        raise ValueError("the moves are given twice: as arrays, and by `moves`")
    if moves := picked.moves or moves:
        if len(moves) not in MOVE_ROLES:
            raise ValueError("`moves` takes two columns, the heap's and then the take's, or one of actions")
        job.read_moves(*(read_moves(column, role, first_index, "trust-floats" in options)
                         for column, role in zip(moves, MOVE_ROLES[len(moves)])))
    return job
