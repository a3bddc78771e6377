"""label_file(): from file to file in flat memory. The target appears only once all of it is written.

Where the library can both read the source and write the target, it does all. Otherwise the kept columns and the labels
meet as Arrow batches. The labels then come from a job for each batch, or from one job that reads the source by itself.
"""
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ._arrow import index_names, kept_metadata, pa, take, to_arrow
from ._dataset import Dataset
from ._job import Call, Job, Progress
from ._lists import Array
from ._options import changes_rows, choose_kept, items_of, keeping, own_dtype, share_of, spell
from ._parts import ARROW_FORMATS, MEMBERS, JsonLines, Part, blamed, read_name, typed_columns, typed_schema
from ._results import Labels, layout_of, read_blocks
from ._sources import Picked, open_on
from ._tables import check_width, label_rows
from ._targets import describe_for_hugging_face, drop_descriptions, folder_outputs, guard_source, output_for, staged
from ._writers import FORMATS, Output, open_writer

Fields = dict[str, str]  # each new column's name, and its field
# Takes a part, a batch that was read from it, which of its rows to write, and those rows' labels. The first call has no
# rows, and its labels fix the target's types.
Emit = Callable[[Part, Any, Array | range, Labels], None]


def by_batches(call: Call, dataset: Dataset, kept: list[str], fields: Fields, emit: Emit) -> None:
    heaps, moves = dataset.choose()
    is_shard, done = "shard" in call.options, 0
    wanted = share_of(sum(part.rows for part in dataset.parts), call.options) if is_shard else range(2**62)
    call = call.changed(without=["shard"])

    def label(part: Part, batch: Any, some: range) -> None:
        rows = batch[some.start:some.stop]
        labels, places = label_rows(call, Picked(rows.select(heaps), [rows[name] for name in moves]), fields, done + some.start)
        emit(part, batch, some if places is None else places + some.start, labels)

    label(dataset.parts[0], dataset.no_rows(list(dict.fromkeys(heaps + moves))), range(0))
    for part in dataset.parts:
        if is_shard and not wanted.start - part.rows < done < wanted.stop:
            done += part.rows
            continue
        with blamed(part.path, f"; this part starts at position {done + 1} of the folder" * (done > 0)):
            for batch in dataset.read(part, [*heaps, *moves, *kept]):
                if some := range(max(wanted.start - done, 0), min(wanted.stop - done, len(batch))):
                    label(part, batch, some)
                done += len(batch)
                if done >= wanted.stop:
                    return


def by_one_job(call: Call, dataset: Dataset, kept: list[str], fields: Fields, emit: Emit) -> None:
    """The job gives each row's index, by which the kept columns, read beside it, are matched to the labels. It runs without
    `dtype`, which may be too narrow for that index."""
    batches = ((part, batch) for part in dataset.parts for batch in dataset.read(part, kept))
    part, batch, start = dataset.parts[0], (), 0

    def on_rows(block: Any) -> None:
        nonlocal part, batch, start
        indexes, done = np.frombuffer(block.pop()[1], np.int64) - 1, 0
        labels = read_blocks([block], layout)
        for field, (dtype, _) in layout.items() if "dtype" in call.options and not own_dtype(call.options) else ():
            if labels[field].dtype != dtype:
                raise ValueError(f"the field {field} overflows {spell('dtype', dtype)}; widen `dtype`")
        while done < len(indexes):
            while indexes[done] >= start + len(batch):
                start += len(batch)
                part, batch = next(batches)
            end = int(np.searchsorted(indexes, start + len(batch)))
            emit(part, batch, indexes[done:end] - start, {name: labels[field][done:end] for name, field in fields.items()})
            done = end

    printed = [*dict.fromkeys(fields.values()), "index"]
    job = open_on(call.changed(without=["dtype"], print=printed), "eval", dataset, on_rows=on_rows)
    _, length, heap_type = job.outline()
    layout = layout_of(fields.values(), length, heap_type or "i64", call.options)
    emit(part, batch, range(0), {name: read_blocks([], layout)[field] for name, field in fields.items()})
    job.run()


def plan_kept(call: Call, dataset: Dataset, format: str, fields: Fields, is_folder: bool) -> tuple[list[Any], list[str], Any]:
    """The fields that stand before the labels, the columns to read for them, and the types of JSON's members, if it needs any.
    The kept members of JSON Lines are read as one column, which goes into JSON Lines as it is."""
    dataset.store_range_index(changes_rows(call.options), format in ARROW_FORMATS)
    names = dataset.schema.names
    names = [names[place] for place in choose_kept(names, call.options, fields, index_names(dataset.schema))]
    # In a folder of results, the keys stay in the names of the folders.
    names = [name for name in names if not (is_folder and name in dataset.key_names)]
    if not isinstance(dataset.parts[0], JsonLines):
        return list(map(dataset.schema.field, names)), names, None
    keys = [name for name in names if name in dataset.key_names]
    for part in dataset.parts:
        part.kept = [name for name in names if name not in keys]
    if format == "jsonl":
        return [pa.field(MEMBERS, pa.large_binary()), *map(dataset.schema.field, keys)], [MEMBERS, *keys], None
    typed = typed_schema(dataset.parts)
    return [(dataset.schema if name in keys else typed).field(name) for name in names], [MEMBERS, *keys], typed


def by_arrow(call: Call, dataset: Dataset, outputs: list[Output], fields: Fields, is_folder: bool) -> int:
    for part in dataset.parts:
        part.hold()
        # The copy of a pipe has no name from which the library could tell that it is a table.
        dataset.is_for_library &= not (part.copy and dataset.is_text)
    if not dataset.has_columns and "heaps" not in fields.values() and "keep" not in call.options:
        fields = {"heaps": "heaps"} | fields
    kept, to_read, typed = plan_kept(call, dataset, outputs[0].format, fields, is_folder)
    unguarded = set(dataset.schema.names) - set(dataset.key_names) if dataset.is_text else ()
    files = zip(dataset.parts, outputs)
    current: tuple[Part, Callable[[Any], object]] | None = None
    schema: Any = None

    def turn_to(part: Part) -> Callable[[Any], object]:
        """Opens the part's file, after those of the parts before it: each gets one, even if none of its rows is left."""
        nonlocal current
        while current is None or is_folder and current[0] is not part:
            stack.close()
            next_part, output = next(files)
            current = next_part, stack.enter_context(open_writer(output, schema, call.options, unguarded))
        return current[1]

    def emit(part: Part, batch: Any, rows: Array | range, labels: Labels) -> None:
        nonlocal schema
        added = {name: pa.array(column, mask=column < 0) if fields[name] == "action" and outputs[0].format == "jsonl"
                 else to_arrow(column) for name, column in labels.items()}
        schema = schema or pa.schema([*kept, *((name, column.type) for name, column in added.items())],
                                     kept_metadata(dataset.schema, [field.name for field in kept]))
        check_width([column.type for column in added.values()], schema.types[len(kept):])
        write = turn_to(part)
        if len(rows):
            columns = {name: take(batch[name], rows) for name in to_read}
            columns |= typed_columns(columns[MEMBERS], typed) if typed else {}
            write(pa.RecordBatch.from_arrays([*(columns[field.name] for field in kept), *added.values()], schema=schema))
            progress.add(len(rows))

    with Progress(call.progress) as progress, ExitStack() as stack:
        if dataset.parts[0].format == "parquet" and len(dataset.parts) == 1 and not changes_rows(call.options):
            progress.total = dataset.parts[0].rows
        labeller = by_one_job if dataset.is_for_library or "moves-from" in call.options else by_batches
        labeller(call.changed(without=["to", "zstd", "keep"]).quiet(), dataset, to_read, fields, emit)
        turn_to(dataset.parts[-1])
    return progress.positions


def by_library(call: Call, dataset: Dataset, output: Output, fields: Fields) -> int:
    wanted, keeps = list(fields), dataset.is_for_library and output.format != "npy"
    if wanted != list(fields.values()) or "keep" in call.options and not keeps:
        raise ValueError(f"{output.path.name}: as {output.format}, the fields keep their own names, and stand alone")
    if output.codec and output.path.suffix.lower() not in (".gz", ".zst"):
        raise ValueError(f"{output.path.name}: to compress it, end its name with .gz or .zst")
    if not items_of(call.options.get("keep", "all")):
        call = call.changed(without=["keep"])
    elif keeps and (dataset.has_columns or "keep" in call.options):
        call = call.changed(keep=keeping(call.options, fields))
    elif keeps and "heaps" not in wanted:
        wanted.insert(0, "heaps")
    call = call.changed(output=output.path, to=output.format, print=wanted)
    with blamed(dataset.path):
        return open_on(call, "eval", dataset).run()


def is_for_library(call: Call, dataset: Dataset, output: Output, fields: Fields, is_folder: bool) -> bool:
    # In a folder of results the library would make a job of each part, and these count across the parts.
    counting = [name for name in ("shard", "moves-from", "pick", "index") if name in call.options or name in fields.values()]
    if output.format not in FORMATS:
        if is_folder and counting:
            raise ValueError(f"`{counting[0].replace('-', '_')}` counts across a folder's parts, which it cannot do in files of "
                             f"{output.format}; write one file, or give `to`")
        return True
    return (dataset.is_for_library and output.format not in ARROW_FORMATS and list(fields) == list(fields.values())
            and not (counting if is_folder else dataset.key_names))


def write(call: Call, dataset: Dataset, target: Path, outputs: list[Output], fields: Fields, is_folder: bool) -> int:
    uses_library = is_for_library(call, dataset, outputs[0], fields, is_folder)
    if uses_library and not is_folder:
        was_there = target.is_file()
        rows = by_library(call, dataset, outputs[0], fields)
        if was_there:
            drop_descriptions(target.resolve())
        return rows
    with staged(target) as stage:
        outputs = [output._replace(path=stage / output.path.relative_to(target)) for output in outputs]
        for output in outputs:
            output.path.parent.mkdir(parents=True, exist_ok=True)
        if is_folder and "to" not in call.options:
            describe_for_hugging_face(dataset.path, stage)
        if uses_library:
            return sum(by_library(call, dataset.only(part), output, fields) for part, output in zip(dataset.parts, outputs))
        with blamed(dataset.path):
            return by_arrow(call, dataset, outputs, fields, is_folder)


def label_file(call: Call, source: Path, target: Path, fields: Fields) -> int:
    os.stat(source)
    options, dataset = call.options, Dataset(source, call.options)
    is_folder = source.is_dir() and (target.is_dir() or not target.exists() and not read_name(target.name)[1])
    outputs = folder_outputs(dataset, target, options) if is_folder else [output_for(target, options, dataset.parts[0])]
    keeps_everything = (dataset.has_columns and outputs[0].format in FORMATS and items_of(options.get("keep", "all")) == ["all"]
                        and "split" not in options and "shard" not in options)
    written = [output.path for output in outputs]
    guard_source(source, target, written, keeps_everything)
    if "moves-from" in options:
        guard_source(Path(os.fsdecode(options["moves-from"])), target, written, False)
    remedies: list[str] = []
    while True:
        dataset.start_again(guesses="survey" not in remedies)
        try:
            return write(call.changed(dtype="wide") if "widen" in remedies else call, dataset, target, outputs, fields, is_folder)
        except ValueError as error:
            if getattr(error, "remedy", None) in (None, *remedies):
                raise
            remedies.append(error.__dict__["remedy"])


def write_positions(call: Call) -> None:
    """What `gen` draws, to its `output`. In Arrow's formats it is one column of lists, `heaps`."""
    target = Path(os.fsdecode(call.options["output"]))
    if call.options.get("to", read_name(target.name)[1]) not in (*ARROW_FORMATS, "jsonl"):
        Job(call, "gen").run()
        return
    if target.is_dir():
        raise IsADirectoryError(f"{target}: it is a folder, and a file is to be written")
    output, drawing = output_for(target, call.options), call.changed(without=["output", "to", "zstd"])
    _, length, heap_type = Job(drawing, "gen").outline()

    def as_batch(*blocks: Any) -> Any:
        return pa.record_batch({"heaps": to_arrow(read_blocks(blocks, layout_of(["heaps"], length, heap_type, {}))["heaps"])})

    with staged(target) as stage, open_writer(output._replace(path=stage), as_batch().schema, call.options) as write:
        Job(drawing.changed(dtype=heap_type), "gen", on_rows=lambda block: write(as_batch(block))).run()
