"""The latest samples of a visit, as sums over blocks that grow longer with age."""

from __future__ import annotations

from functools import cache

import numpy as np

from stillyou.compiling import add_into, kernel
from stillyou.packing import Tree

BLOCKS_PER_LENGTH = 3


class Recent:
    """A dozen sums give windows of any length up to `most` samples, to within a quarter."""

    def __init__(self, like: np.ndarray, most: int, state: Tree | None = None) -> None:
        self._most = most
        self._blocks = state["blocks"] if state else like[None][:0]
        self._lengths: list[int] = state["lengths"] if state else []  # newest first

    def state(self) -> Tree:
        return {"blocks": self._blocks, "lengths": self._lengths}

    def add(self, sums: np.ndarray) -> np.ndarray:
        """Takes one sample, and gives the sums of all windows that end with it, shortest first."""
        places, lengths = _aged(tuple(self._lengths), self._most)
        blocks = _merged(sums, self._blocks.astype(np.float32), places, len(lengths))
        self._blocks, self._lengths = blocks.astype(self._blocks.dtype), lengths
        return _accumulated(blocks)

    def windows(self) -> np.ndarray:
        return _accumulated(self._blocks.astype(np.float32))


@cache
def _aged(before: tuple[int, ...], most: int) -> tuple[np.ndarray, list[int]]:
    """Where a new sample and each block go, and the lengths of the blocks after that."""
    lengths, places = [1, *before], np.arange(len(before) + 1)
    last = BLOCKS_PER_LENGTH
    while last < len(lengths) and lengths[last] == lengths[last - BLOCKS_PER_LENGTH]:
        lengths[last - 1 : last + 1] = [2 * lengths[last]]
        places -= places >= last
        last += BLOCKS_PER_LENGTH - 1
    if sum(lengths) > most:
        lengths.pop()
    return places, lengths


@kernel()
def _merged(newest: np.ndarray, older: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    blocks = np.zeros((count, *newest.shape), np.float32)
    for block, place in enumerate(places):
        for group in range(len(newest) if place < count else 0):
            add_into(blocks[place, group], older[block - 1, group] if block else newest[group])
    return blocks


@kernel()
def _accumulated(blocks: np.ndarray) -> np.ndarray:
    for block in range(1, len(blocks)):
        for group in range(blocks.shape[1]):
            add_into(blocks[block, group], blocks[block - 1, group])
    return blocks
