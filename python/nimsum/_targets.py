"""Where label_file() writes: each file's name and format, the guard on the source, and replacing only on success."""
import fcntl
import glob
import json
import os
import secrets
import shutil
import socket
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ._dataset import DESCRIPTIONS, Dataset, data_files, walk
from ._options import Options
from ._parts import ENDINGS, Parquet, Part, read_name
from ._writers import Output


def output_for(path: Path, options: Options, part: Part | None = None, fallback: str | None = None) -> Output:
    """`part` is the first file that is read for it, and `fallback` a format that wins over the name."""
    _, named, codec = read_name(path.name)
    format = options.get("to") or fallback or named
    if not format:
        endings = ", ".join(f".{endings.split()[0]}" for name, endings in ENDINGS.items() if name != "nimb")
        raise ValueError(f"{path}: this name sets no format; end it with one of {endings}, or give `to`")
    # Hugging Face names its streams .arrow, and reads no other kind.
    if "to" not in options and part and part.format == "arrows" and format == "arrow" == read_name(part.path.name)[1]:
        format = "arrows"
    if format == "parquet" and not codec and isinstance(part, Parquet):
        codec = part.inner_codec
    return Output(path, str(format), codec)


def folder_outputs(dataset: Dataset, target: Path, options: Options) -> list[Output]:
    """One for each part, under the same name unless `to` changes the format."""
    outputs: dict[Path, Output] = {}
    for part in dataset.parts:
        path = target / part.path.relative_to(dataset.path)
        if options.get("to", part.format) != part.format:
            path = path.with_name(f"{read_name(path.name)[0]}.{ENDINGS.get(options['to'], options['to']).split()[0]}")
        if path in outputs:
            raise ValueError(f"{part.path}: another file of the folder would also be written as {path.name}")
        outputs[path] = output_for(path, options, part, part.format)
    return list(outputs.values())


def identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    """Devices and inodes, by which a file is known under every link and in every letter case."""
    return {(status.st_dev, status.st_ino) for path in paths if path.exists() and (status := path.stat())}


def with_folders(paths: Iterable[Path]) -> set[Path]:
    real = {path.resolve() for path in paths}
    return real | {above for folder in {path.parent for path in real} for above in (folder, *folder.parents)}


def guard_source(source: Path, target: Path, written: Collection[Path], keeps_everything: bool) -> None:
    """Decides, before anything is written, whether that could harm the source or mix old rows with new ones.

    `written` are the files of the target. `keeps_everything` says that it will have every row and column of the source.
    """
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{target}: there is no folder {target.parent}")
    read = list(walk(source)) if source.is_dir() else [source]
    if identities([source]) & identities([target]) and source.is_file():
        if not keeps_everything:
            raise ValueError(f"{target}: the target is the source, and would lose rows or columns of it; write another file")
    elif identities(read) & identities(with_folders([target, *written])):
        raise ValueError(f"{target}: the target is the source {source}, or lies inside it; write somewhere else")
    elif identities([target]) & identities(with_folders(read)):
        raise ValueError(f"{target}: the target holds the source {source}; write somewhere else")
    for path in written:
        if path.is_dir():
            raise IsADirectoryError(f"{path}: it is a folder, and a file is to be written")
    for path in sorted(set(data_files(target)) - set(written)) if target.is_dir() else ():
        raise ValueError(f"{path}: this run would not replace that file, so its rows would be mixed with the new ones; "
                         "remove it, or write another folder")


def drop_descriptions(path: Path) -> None:
    """Removes what describes a replaced file: Hadoop's checksum, and the summaries of footers that Dask and Spark trust."""
    path.with_name(f".{path.name}.crc").unlink(missing_ok=True)
    for folder in path.parents:
        for name in "_metadata", "_common_metadata", "._metadata.crc", "._common_metadata.crc":
            if (folder / name).is_file():
                (folder / name).unlink()
        if "=" not in folder.name:
            break


def describe_for_hugging_face(source: Path, stage: Path) -> None:
    """Copies what load_from_disk() needs, less the list of features. It then goes by the files, and sees the labels."""
    for path in (folder / name for folder in walk(source) if folder.is_dir() for name in DESCRIPTIONS):
        copy = stage / path.relative_to(source)
        if path.is_file() and copy.parent.is_dir() and path.name != "dataset_infos.json":
            described = json.loads(path.read_bytes())
            fresh = {"features": None, "_fingerprint": secrets.token_hex(8), "_format_columns": None}
            fresh |= {"splits": None} if path.name == "dataset_info.json" else {}
            if isinstance(described, dict):
                copy.write_text(json.dumps({key: fresh.get(key, value) for key, value in described.items()}, indent=2))


def lock(folder: Path, stack: ExitStack) -> None:
    """Holds the folder's lock until the stack is closed. It is an OSError if another run holds it."""
    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def hidden_folder(place: Path, stack: ExitStack) -> Path:
    """A new hidden folder in `place`. Each run locks its folder, so an unlocked one was left by a killed run, and is removed.
    Those of other machines stay, since their locks may not show here; so does an empty one, which may not be locked yet."""
    prefix = f".nimsum-on-{socket.gethostname()}-"
    for old in place.glob(glob.escape(prefix) + "?" * 8):
        with suppress(OSError), ExitStack() as meanwhile:
            if any(old.iterdir()):
                lock(old, meanwhile)
                shutil.rmtree(old, ignore_errors=True)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=prefix, dir=place)))
    with suppress(OSError):  # some file systems have no locks
        lock(folder, stack)
    return folder


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path of the same name in a hidden folder. What is made there, a file or a tree, replaces the target's files."""
    name, target = target.name, target.resolve()
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise ValueError(f"{target}: the target must be a regular file or a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{target}: there is no folder {target.parent}")
    with ExitStack() as stack:
        stage = hidden_folder(target if target.is_dir() else target.parent, stack) / (name if name.strip(".") else "target")
        yield stage
        made = [path for path in stage.rglob("*") if path.is_file()] if stage.is_dir() else [stage]
        places = [(target / path.relative_to(stage)).resolve() for path in made]
        for place in places:
            place.parent.mkdir(parents=True, exist_ok=True)
        for path, place in zip(made, places):
            if place.exists():
                shutil.copymode(place, path)
                drop_descriptions(place)
            shutil.move(path, place)
