"""One way of looking at samples, and the calibrated score that it gives."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stillyou.methods.default.embedding import Embedding, unit
from stillyou.packing import Tree

BORROWED_SAMPLES = 4.0  # a group's template is drawn toward the others' by this many samples


@dataclass(frozen=True)
class Pooled:
    """Sets of samples, each as one direction a group."""

    directions: np.ndarray
    """(sets, groups * dimensions)"""
    spread: np.ndarray
    """(sets,): how widely strangers' similarities to it vary."""
    counts: np.ndarray


def totals(vectors: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """(groups, dimensions + 1): each group's sum of vectors, then their count."""
    member = (group == np.arange(groups)[:, None]).astype(np.float32)
    return np.concatenate([member @ vectors, member.sum(axis=1, keepdims=True)], axis=1)


def pool(sums: np.ndarray, variance: np.ndarray, template: bool) -> Pooled:
    vectors, counts = sums[..., :-1], sums[..., -1:]
    total = counts.sum(axis=1, keepdims=True)
    share = counts / total
    if template:
        vectors = vectors + BORROWED_SAMPLES * vectors.sum(axis=1, keepdims=True) / total
    directions = unit(vectors)
    spread = np.sqrt((share[..., 0] * (directions**2 @ variance)).sum(axis=1) + 1e-12)
    if not template:
        directions = directions * share
    return Pooled(directions.reshape(len(sums), -1), spread, total[:, 0, 0])


def similarity(probes: Pooled, templates: Pooled) -> np.ndarray:
    cosine = probes.directions @ templates.directions.T
    return cosine * (0.5 / probes.spread[:, None] + 0.5 / templates.spread)


@dataclass(frozen=True)
class View:
    full: bool
    """It uses the optional features."""
    familiar: bool
    """It is for the devices that the model was trained on."""
    embedding: Embedding
    variance: np.ndarray
    weights: np.ndarray
    strangers: np.ndarray

    def score(self, probes: Pooled, templates: Pooled) -> np.ndarray:
        scarce = 1 / np.sqrt(probes.counts[:, None])
        a, b, c, d = self.weights
        return (a + b * scarce) * similarity(probes, templates) + c + d * scarce

    def threshold(self, false_accept_rate: float) -> float:
        wanted = -np.log(false_accept_rate)
        beyond = max(0.0, wanted + np.log(RATES[-1]))
        return max(0.0, float(np.interp(wanted, -np.log(RATES), self.strangers))) + beyond

    def state(self) -> Tree:
        return vars(self) | {"embedding": self.embedding.state()}

    @classmethod
    def restore(cls, tree: Tree) -> View:
        return cls(**tree | {"embedding": Embedding.restore(tree["embedding"])})


RATES = np.array([0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002])
