"""Keywords as the library's options, whose names and kinds of value come from its own table; and the columns that they choose."""
import difflib
import os
import re
import secrets
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from . import _core

Options = dict[str, Any]

# What the help calls each option's value, such as RANGE; None for a flag.
VALUES = {name: value for name, value, _ in _core.options(None) if name not in ("help", "version")}
NAMES = {keyword: name for name in VALUES for keyword in (name, name.replace("-", "_"), name.replace("-", "_") + "_")}
# The kinds of value that are text. The others are numbers, where False could mean either 0 or "leave it out".
WORDS = "FILE", "DIR", "SIDE", "LEVEL", "FORMAT", "TEXT", "WHICH", "TYPE", "GAME", "NAME", "ID"
DTYPES = {"bool": np.dtype(bool), **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)}}

FRAME_LIST, COMMA_IN_NAME, ADDED_NAME = "\x1e", "\x1f", "\x1d"  # as in src/column/choice.h

# What NumPy, scikit-learn, OpenSpiel and the textbooks call our options.
SYNONYMS = {"count": "n num rows samples n_samples num_samples positions", "seed": "rng random_state random_seed",
            "heaps": "piles n_heaps num_heaps n_piles num_piles", "size": "stones high max_heap max_size max_stones",
            "board": "pile_sizes heap_sizes", "threads": "n_jobs jobs workers num_threads n_threads", "to": "format",
            "game": "variant rules", "columns": "cols usecols"}


class DefaultSeed(int):
    """Shows as 1 in a signature, yet tells that no seed was given, since an idle seed is worth a warning."""


SEED = DefaultSeed(1)


def refuse_keyword(keyword: str) -> TypeError:
    word = keyword.removeprefix("is_").replace("_", "-")
    hints = [f"{name}={word!r}" for name, _, choices in _core.options(None) if word in choices and name != "print"]
    hints += [name for name, others in SYNONYMS.items() if keyword in others.split()]
    hints += difflib.get_close_matches(keyword, [name.replace("-", "_") for name in VALUES], 1)
    return TypeError(f"there is no option `{keyword}`" + (f"; did you mean `{hints[0]}`?" if hints else ""))


def settle_seed(keywords: Options) -> Options:
    """Draws a seed that is left to chance, since the jobs of one call must agree on it."""
    seed = keywords.get("seed", SEED)
    if seed is not None and not (isinstance(seed, str) and seed == "random"):
        return keywords
    if keywords.get("shard") is not None:
        raise ValueError("shards must share a `seed`, so give it a number")
    fresh = secrets.randbits(64)
    if seed is not None:
        print("seed", fresh, file=sys.stderr)
    return keywords | {"seed": fresh}


def read_keywords(keywords: Options) -> Options:
    """By their options' names. None leaves an option out, as False does a flag; but `header=False` is `no-header`."""
    options: Options = {}
    for keyword, value in settle_seed(keywords).items():
        if (name := NAMES.get(keyword)) is None:
            raise refuse_keyword(keyword)
        if value is None:
            continue
        if value is False or value is np.False_ or VALUES[name] is None and value == 0:
            if VALUES[name] is not None and VALUES[name] not in WORDS:
                raise ValueError(f"`{keyword}` takes numbers, not False; to do without it, give None")
            options |= {f"no-{name}": True} if f"no-{name}" in VALUES else {}
        else:
            options[name] = value
    return options


def spell(name: str, value: Any) -> str:
    """The value as it would be typed after the option."""
    kind = VALUES[name]
    if name in ("columns", "keep", "moves"):
        return spell_list(value)
    if value is True or value is np.True_ or kind is None and value == 1:
        return ""
    if kind == "TYPE" and not (isinstance(value, str) and value in DTYPES):
        dtype = np.dtype(value)
        return f"{dtype.kind}{8 * dtype.itemsize}"
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if kind == "RANGE" and isinstance(value, range):
        if value.step != 1:
            raise ValueError(f"`{name}` takes a range with no step")
        value = value.start, value.stop - 1
    if isinstance(value, Iterable):
        return {"RANGE": "..", "K/N": "/"}.get(kind or "", ",").join(spell(name, item) for item in value)
    if isinstance(value, float):
        # The shortest form of a large whole number may end in other digits, and a share has at most 18 decimals.
        return str(int(value)) if value.is_integer() else np.format_float_positional(value, 18)
    return str(value)


def own_dtype(options: Options) -> str | None:
    """A `dtype` that only this package knows. With "wide", results have the types that uint64 heaps would give."""
    dtype = options.get("dtype")
    return dtype if isinstance(dtype, str) and dtype in ("narrow", "wide") else None


def spell_all(options: Options, without: Collection[str] = ()) -> list[tuple[str, bytes]]:
    return [(name, os.fsencode(spell(name, value))) for name, value in options.items()
            if name not in without and not (name == "dtype" and own_dtype(options))]


def read_fields(fields: str | Iterable[str]) -> tuple[str, ...]:
    names = tuple(map(str.strip, fields.split(",")) if isinstance(fields, str) else fields)
    if not names:
        raise ValueError("`fields` names no field")
    return names


def shard_of(options: Options) -> tuple[int, int]:
    shard = re.fullmatch(r"(\d+)/(\d+)", spell("shard", options.get("shard", "1/1")))
    if not shard or not 1 <= int(shard[1]) <= int(shard[2]):
        raise ValueError(f"`shard` takes (K, N), with K from 1 to N, not {options['shard']!r}")
    return int(shard[1]), int(shard[2])


def share_of(count: int, options: Options) -> range:
    """Which of so many positions belong to the shard."""
    shard, shards = shard_of(options)
    return range((shard - 1) * count // shards, shard * count // shards)


def changes_rows(options: Options) -> bool:
    """Whether a position may have no row of results, or several."""
    return any(option in options for option in ("all-moves", "split", "shard"))


def items_of(wanted: Any, names: Collection[str] = ()) -> list[str]:
    if isinstance(wanted, str):
        return [wanted] if wanted in names else wanted.split(",")
    return list(map(str, wanted)) if isinstance(wanted, Iterable) else [str(wanted)]


def spell_list(wanted: Any, names: Collection[str] = ()) -> str:
    items = items_of(wanted, names)
    if not items:
        raise ValueError("the list of columns is empty, so it chooses no column")
    return FRAME_LIST + ",".join(item.replace(",", COMMA_IN_NAME) for item in items)


def keeping(options: Options, added: Iterable[str], names: Collection[str] = ()) -> list[str]:
    """A value for `keep` that also has the names of the new columns, so that the library refuses to repeat one."""
    return [*items_of(options.get("keep", "all"), names), *(ADDED_NAME + name for name in added)]


def may_reach_inside(options: Options) -> bool:
    """Whether a list has a dot that is no range's, as `state.heaps` has."""
    return any(re.search(r"(?<!\.)\.(?!\.)", item) for name in ("columns", "moves") for item in items_of(options.get(name, ())))


def choose_heaps(names: Sequence[str], options: Options, indexes: Collection[str] = (),
                 nested: Sequence[str] = ()) -> tuple[list[int], list[int]]:
    """The places of the heaps and of the moves, from 0, among the names and then the nested names."""
    places = [place for place, name in enumerate([*names, *nested]) if name not in indexes]
    shown = [name for name in (*names, *nested) if name not in indexes]
    columns, moves = (spell_list(options[name], shown) if name in options else None for name in ("columns", "moves"))
    of_heaps, of_moves = _core.choose_columns([name.encode() for name in shown], len(nested), columns, moves, None)
    return [places[place] for place in of_heaps], [places[place] for place in of_moves]


def choose_kept(names: Sequence[str], options: Options, added: Iterable[str], indexes: Collection[str] = ()) -> list[int]:
    """The places of the columns that stand beside the new ones. Numbers do not count an index, which is always kept."""
    def choose(places: list[int], keep: list[str]) -> list[int]:
        chosen, _ = _core.choose_columns([names[place].encode() for place in places], 0, None, None, spell_list(keep))
        return [places[place] for place in chosen]

    marked = [place for place, name in enumerate(names) if name in indexes]
    kept = choose([place for place, name in enumerate(names) if name not in indexes] + marked, keeping(options, added, names))
    kept += [place for place in choose(marked, keeping({}, added)) if place not in kept] if marked else []
    return kept if "keep" in options else sorted(kept)
