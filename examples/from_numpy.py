"""Labels the rows of a NumPy array through libnimsum, with no copy and no files."""
from __future__ import annotations

import ctypes
from typing import Any

import numpy
from numpy.typing import NDArray

library = ctypes.CDLL("libnimsum.so.1")


class Options(ctypes.Structure):
    """The first members of nimsum_options. `size` tells the library that the rest are defaults."""

    _fields_ = [("size", ctypes.c_size_t), ("game", ctypes.c_char_p)]


class Positions(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("count", ctypes.c_size_t), ("heaps", ctypes.c_void_p),
                ("heap_count", ctypes.c_size_t), ("heap_bytes", ctypes.c_size_t), ("is_signed", ctypes.c_size_t)]


def wins(heaps: NDArray[numpy.integer[Any]], game: str = "nim") -> NDArray[numpy.bool_]:
    if heaps.ndim != 2 or heaps.dtype.kind not in "iu" or not heaps.dtype.isnative:
        raise TypeError("the heaps must be a 2-D array of integers in the machine's byte order")
    heaps = numpy.ascontiguousarray(heaps)
    labels = numpy.empty(len(heaps), numpy.bool_)
    options = Options(ctypes.sizeof(Options), game.encode())
    positions = Positions(ctypes.sizeof(Positions), len(heaps), heaps.ctypes.data, heaps.size, heaps.itemsize,
                          heaps.dtype.kind == "i")
    evaluator, error = ctypes.c_void_p(), ctypes.create_string_buffer(1024)
    failed = (library.nimsum_open(ctypes.byref(options), ctypes.byref(evaluator), error)
              or library.nimsum_evaluate(evaluator, ctypes.byref(positions), ctypes.c_void_p(labels.ctypes.data),
                                         None, error))
    library.nimsum_close(evaluator)
    if failed:
        raise ValueError(error.value.decode())
    return labels


if __name__ == "__main__":
    rows = numpy.array([[3, 6, 9], [1, 2, 3], [1, 1, 1]])
    print(wins(rows).tolist(), wins(rows, "misere").tolist())
