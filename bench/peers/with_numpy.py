"""Judge text with NumPy: its own number reader, and one reduction over all cases."""
import sys

import numpy

numbers = numpy.fromfile(sys.argv[1], numpy.int64, sep=" ")
count, length = int(numbers[0]), int(numbers[1])
if len(numbers) == 1 + count * (length + 1) and (numbers[1::length + 1] == length).all():
    sums = numpy.bitwise_xor.reduce(numbers[1:].reshape(count, -1)[:, 1:], axis=1)
else:
    lengths, starts, at = numbers.data, [], 1
    for _ in range(count):
        starts.append(at)
        at += lengths[at] + 1
    places = numpy.array(starts)
    sums = numpy.bitwise_xor.reduceat(numbers, places) ^ numbers[places]
sys.stdout.buffer.write(numpy.where(sums != 0, b"Yes\n", b"No\n").tobytes().replace(b"\0", b""))
