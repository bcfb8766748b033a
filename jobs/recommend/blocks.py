"""Divides the items into blocks. Each block is scored by itself, so a reducer holds only a share of the counts."""

from zlib import crc32

BLOCKS = 8


def block_of(item: str) -> int:
    # Python's own hash() would give each task a different answer.
    return crc32(item.encode()) % BLOCKS
