"""Sorts and merges with the same comparisons as Hadoop, in the same order.

Hadoop promises no order among records that compare as equal, but on small input it always gives the same one. The same
comparisons give that order, even with a comparator that contradicts itself.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_SHORT_RANGE = 13


def spill_order(records: Sequence[T], key: Callable[[T], Any]) -> list[T]:
    """Sorts a spill. A mapper's buffer grows downward, so the sort starts from the reverse of the order of writing.

    As for `sorted`, a key is anything that Python can compare, and `cmp_to_key` makes one of a comparator.
    """
    items = list(reversed(records))
    _Sort(items, key).quick(0, len(items), 4 * (len(items) - 1).bit_length())
    return items


class _Sort(Generic[T]):
    def __init__(self, items: list[T], key: Callable[[T], Any]) -> None:
        self.items = items
        self.keys = list(map(key, items))

    def swap(self, one: int, other: int) -> None:
        items, keys = self.items, self.keys
        items[one], items[other] = items[other], items[one]
        keys[one], keys[other] = keys[other], keys[one]

    def quick(self, start: int, end: int, depth: int) -> None:
        if end - start < _SHORT_RANGE:
            self.insertion(start, end)
        elif depth == 0:
            self.heap(start, end)
        else:
            below, above = self.partition(start, end)
            self.quick(start, below, depth - 1)
            self.quick(above, end, depth - 1)

    def insertion(self, start: int, end: int) -> None:
        items, keys = self.items, self.keys
        for place in range(start + 1, end):
            item, key = items[place], keys[place]
            while place > start and keys[place - 1] > key:
                items[place], keys[place] = items[place - 1], keys[place - 1]
                place -= 1
            items[place], keys[place] = item, key

    def partition(self, start: int, end: int) -> tuple[int, int]:
        """Splits three ways round a median of three, and returns the range that equals it."""
        keys = self.keys
        middle = (start + end) // 2
        for one, other in (middle, start), (middle, end - 1), (start, end - 1):
            if keys[one] > keys[other]:
                self.swap(one, other)
        pivot = keys[start]
        # Items that equal the pivot wait at both ends: up to `left_equal`, and from `right_equal`.
        left = left_equal = start
        right = right_equal = end
        while True:
            while (left := left + 1) < right and (key := keys[left]) <= pivot:
                if key == pivot:
                    self.swap(left_equal := left_equal + 1, left)
            while (right := right - 1) > left and pivot <= (key := keys[right]):
                if pivot == key:
                    self.swap(right_equal := right_equal - 1, right)
            if left >= right:
                break
            self.swap(left, right)
        below = above = left
        for place in range(left_equal, start - 1, -1):
            self.swap(place, below := below - 1)
        for place in range(right_equal, end):
            self.swap(place, above)
            above += 1
        return below, above

    def heap(self, start: int, end: int) -> None:
        count = end - start
        for level in range(count.bit_length() - 2, -1, -1):
            for node in range(1 << level, 2 << level):
                self.sink(start - 1, node, count)
        for count in range(end - start - 1, 0, -1):
            self.swap(start, start + count)
            self.sink(start - 1, 1, count)

    def sink(self, base: int, node: int, count: int) -> None:
        keys = self.keys
        while (child := 2 * node) <= count:
            if child < count and keys[base + child] < keys[base + child + 1]:
                child += 1
            if keys[base + node] >= keys[base + child]:
                return
            self.swap(base + node, base + child)
            node = child


def merge_order(segments: Iterable[Iterable[T]], compare: Callable[[T, T], int]) -> Iterator[T]:
    """Merges through a heap that has no rule for ties, so the order of the segments decides them."""
    heap: list[tuple[T, Iterator[T]]] = []

    def before(one: int, other: int) -> bool:
        return compare(heap[one][0], heap[other][0]) < 0

    for rest in map(iter, segments):
        if (head := next(rest, None)) is not None:
            heap.append((head, rest))
            node = len(heap) - 1
            while node and before(node, parent := (node - 1) // 2):
                heap[node], heap[parent], node = heap[parent], heap[node], parent
    while heap:
        head, rest = heap[0]
        yield head
        heap[0] = heap[-1] if (head := next(rest, None)) is None else (head, rest)
        if head is None:
            heap.pop()
        node = 0
        while (child := 2 * node + 1) < len(heap):
            if child + 1 < len(heap) and before(child + 1, child):
                child += 1
            if not before(child, node):
                break
            heap[node], heap[child], node = heap[child], heap[node], child
