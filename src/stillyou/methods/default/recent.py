"""The latest samples of a visit, as sums over blocks that grow longer with age."""

from __future__ import annotations

import numpy as np
from numba import njit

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
        """Takes one sample, and gives the sums of every window that ends with it, shortest first."""
        lengths, places = [1, *self._lengths], list(range(len(self._lengths) + 1))
        last = BLOCKS_PER_LENGTH
        while last < len(lengths) and lengths[last] == lengths[last - BLOCKS_PER_LENGTH]:
            lengths[last - 1 : last + 1] = [2 * lengths[last]]
            places = [place - (place >= last) for place in places]
            last += BLOCKS_PER_LENGTH - 1
        if sum(lengths) > self._most:
            lengths.pop()
        blocks = _merged(sums, self._blocks.astype(np.float32), np.array(places), len(lengths))
        self._blocks, self._lengths = blocks.astype(self._blocks.dtype), lengths
        return _accumulated(blocks)

    def windows(self) -> np.ndarray:
        return _accumulated(self._blocks.astype(np.float32))


@njit(cache=True)
def _merged(newest: np.ndarray, older: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    blocks = np.zeros((count, *newest.shape), np.float32)
    blocks[0] = newest
    for block, place in enumerate(places[1:]):
        if place < count:
            blocks[place] += older[block]
    return blocks


@njit(cache=True)
def _accumulated(blocks: np.ndarray) -> np.ndarray:
    for block in range(1, len(blocks)):
        blocks[block] += blocks[block - 1]
    return blocks
