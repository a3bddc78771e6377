"""A right solution for Nim that depends on the exact lines of its input."""
for _ in range(int(input())):
    length = int(input())
    heaps = [int(word) for word in input().split(" ")]
    assert len(heaps) == length
    total = 0
    for heap in heaps:
        total ^= heap
    print("Yes" if total else "No")
