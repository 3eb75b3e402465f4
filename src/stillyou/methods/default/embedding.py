"""From a sample's features to a vector in which a person's own variation is small and round."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from stillyou.packing import Tree
from stillyou.signals import Tuning

LEAST_FOR_OWN_SCALE = 150  # samples of a device and group; fewer borrow the pooled scale
_RANKS = np.array([1, 3, 8, 16, 27, 38, 50, 62, 73, 84, 92, 97, 99]) / 100
_NORMAL_SCORES = np.array(
    [-2.33, -1.88, -1.41, -1, -0.61, -0.31, 0, 0.31, 0.61, 1, 1.41, 1.88, 2.33]
)
_CLIP_SD = 5.0


class Rows(NamedTuple):
    """Training samples in time order within each visit. All but `features` are whole numbers."""

    features: np.ndarray
    group: np.ndarray
    person: np.ndarray
    visit: np.ndarray
    device: np.ndarray

    def where(self, chosen: np.ndarray) -> Rows:
        return Rows(*(column[chosen] for column in self))


@dataclass(frozen=True)
class Embedding:
    knots: np.ndarray
    """(devices, groups, features, levels): the feature values that are mapped to `levels`."""
    levels: np.ndarray
    projection: np.ndarray
    centers: np.ndarray
    """(devices, groups, dimensions): where the average person lies."""
    bend: np.ndarray | None = None
    landmarks: np.ndarray | None = None

    def __call__(self, features: np.ndarray, group: np.ndarray, device: int) -> np.ndarray:
        scaled = _scaled(features, group, self.knots[device], self.levels)
        if self.bend is not None and self.landmarks is not None:
            scaled = _similarities(scaled @ self.bend, self.landmarks)
        return unit(scaled @ self.projection - self.centers[device, group])

    def state(self) -> Tree:
        tree = {name: array for name, array in vars(self).items() if array is not None}
        return tree | {"projection": self.projection.astype(np.float16)}

    @classmethod
    def restore(cls, tree: Tree) -> Embedding:
        return cls(**{name: array.astype(np.float32) for name, array in tree.items()})


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12)


def fit_embedding(rows: Rows, tuning: Tuning, groups: int, devices: int) -> Embedding:
    """With `devices` above 1, each device gets its own scale and center; with 1, all share them."""
    slot = rows.device if devices > 1 else np.zeros_like(rows.device)
    levels = _NORMAL_SCORES if tuning.rank_features else np.array([-_CLIP_SD, _CLIP_SD])
    levels = levels.astype(np.float32)
    knots = _knots(rows, slot, (devices, groups), tuning.rank_features)
    scaled = np.empty(rows.features.shape, np.float32)
    for device in np.unique(slot):
        own = slot == device
        scaled[own] = _scaled(rows.features[own], rows.group[own], knots[device], levels)
    bend = landmarks = None
    if tuning.landmarks:
        bend = _whitening(scaled, rows, tuning, tuning.dimensions, devices == 1)
        bend /= np.sqrt((scaled @ bend).var(axis=0).sum())
        landmarks = _cluster_centers(scaled @ bend, tuning.landmarks)
        scaled = _similarities(scaled @ bend, landmarks)
    projection = _whitening(scaled, rows, tuning, tuning.dimensions, devices == 1)
    projection = (projection / np.abs(projection).max()).astype(np.float16).astype(np.float32)
    projected = scaled @ projection
    centers = np.empty((devices, groups, projection.shape[1]), np.float32)
    for device, group in np.ndindex(devices, groups):
        own = _enough(rows, slot, device, group)
        centers[device, group] = _means(projected[own], rows.person[own])[0].mean(axis=0)
    return Embedding(knots, levels, projection, centers, bend, landmarks)


def _enough(rows: Rows, slot: np.ndarray, device: int, group: int) -> np.ndarray:
    """The rows of this device and group, or of a wider pool where those are too few."""
    for chosen in (slot == device) & (rows.group == group), slot == device, rows.group == group:
        if chosen.sum() >= LEAST_FOR_OWN_SCALE and len(np.unique(rows.person[chosen])) >= 4:
            return chosen
    return np.ones(len(slot), bool)


def _knots(rows: Rows, slot: np.ndarray, shape: tuple[int, int], ranked: bool) -> np.ndarray:
    if not ranked:
        mean, sd = np.nanmean(rows.features, axis=0), np.nanstd(rows.features, axis=0) + 1e-9
        knots = np.stack([mean - _CLIP_SD * sd, mean + _CLIP_SD * sd], axis=1)
        return np.tile(knots, (*shape, 1, 1)).astype(np.float32)
    knots = np.empty((*shape, rows.features.shape[1], len(_RANKS)), np.float32)
    for device, group in np.ndindex(shape):
        ordered = np.sort(rows.features[_enough(rows, slot, device, group)], axis=0)
        places = np.outer(_RANKS, (~np.isnan(ordered)).sum(axis=0)).astype(int)
        knots[device, group] = np.take_along_axis(ordered, places, axis=0).T
    return knots


@njit(cache=True)
def _scaled(
    features: np.ndarray, group: np.ndarray, knots: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Interpolates each feature between its knots. A missing feature is taken as average."""
    scaled = np.zeros((len(features), knots.shape[1]), np.float32)
    last = len(levels) - 1
    for row in range(len(features)):
        own = knots[group[row]]
        for column in range(len(own)):
            value = min(max(features[row, column], own[column, 0]), own[column, last])
            upper = 1
            for knot in range(1, last):
                upper += own[column, knot] < value
            low, width = own[column, upper - 1], own[column, upper] - own[column, upper - 1]
            share = (value - low) / width if width > 0 else np.float32(1)
            if not np.isnan(features[row, column] + width):
                scaled[row, column] = levels[upper - 1] + share * (
                    levels[upper] - levels[upper - 1]
                )
    return scaled


def _means(values: np.ndarray, *labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of each combination of labels, each row's combination, and each one's first row."""
    key = np.ravel_multi_index(labels, [label.max() + 1 for label in labels])
    _, first, index, counts = np.unique(key, True, True, True)
    sums = np.add.reduceat(values[np.argsort(index, kind="stable")], np.cumsum(counts) - counts)
    return sums / counts[:, None].astype(np.float32), index, first


def _scatter(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = values * np.sqrt(weights / max(weights.sum(), 1e-9), dtype=np.float32)[:, None]
    return (weighted.T @ weighted).astype(np.float64)


def _whitening(
    values: np.ndarray, rows: Rows, tuning: Tuning, dimensions: int, portable: bool
) -> np.ndarray:
    """Whitens what varies within a person, then keeps the directions in which people differ most."""
    visits, visit_of_row, first = _means(values, rows.visit, rows.group)
    sizes = np.bincount(visit_of_row)
    nuisance = _scatter(values - visits[visit_of_row], 1 / np.sqrt(sizes[visit_of_row]))
    person, group, device = rows.person[first], rows.group[first], rows.device[first]
    people, person_of_visit, first = _means(visits, person, group)
    repeats = np.bincount(person_of_visit)[person_of_visit]
    weights = np.minimum(sizes, 20) * (repeats > 1) / repeats
    changes = (visits - people[person_of_visit]) * np.sqrt(repeats / np.maximum(repeats - 1, 1))[
        :, None
    ]
    nuisance += tuning.visit_weight * _scatter(changes.astype(np.float32), weights)
    crowds, crowd_of_person, _ = _means(people, device[first], group[first])
    evidence = np.minimum(np.bincount(person_of_visit, sizes), 20)
    between = _scatter(people - crowds[crowd_of_person], evidence)
    average = np.trace(nuisance) / len(nuisance) + 1e-12
    shrunk = (1 - tuning.shrinkage) * nuisance + tuning.shrinkage * average * np.eye(len(nuisance))
    from scipy.linalg import eigh

    count = len(shrunk)
    kept = [max(0, count - dimensions), count - 1]
    return eigh(between + nuisance, shrunk, subset_by_index=kept)[1][:, ::-1].astype(np.float32)


def _cluster_centers(values: np.ndarray, count: int) -> np.ndarray:
    """A few rounds of k-means. Each center is the mean of at least ten samples."""
    rng = np.random.default_rng(0)
    centers = values[rng.choice(len(values), max(1, min(count, len(values) // 20)), replace=False)]
    for _ in range(3):
        nearest = (values @ centers.T - (centers**2).sum(axis=1) / 2).argmax(axis=1)
        centers, index, _ = _means(values, nearest)
        centers = centers[np.bincount(index) >= min(10, np.bincount(index).max())]
    return centers


def _similarities(values: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    squared = (
        (values**2).sum(axis=1)[:, None] + (landmarks**2).sum(axis=1) - 2 * values @ landmarks.T
    )
    return np.concatenate([np.exp(-squared), 0.1 * values], axis=1)
