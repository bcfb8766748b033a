"""Ranks items in the same way for a block's shortlist and for the final result."""

import heapq

ITEMS = 10


def best_items(scores: dict[str, int]) -> list[str]:
    """Returns the items with the highest scores. Ties go by name."""
    return heapq.nsmallest(ITEMS, scores, key=lambda item: (-scores[item], item))
