"""Compares two sets of samples by a few terms, which calibration weighs into one score."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from stillyou.compiling import add_into, kernel, mean_of
from stillyou.methods.default.embedding import Embedding

FEWEST_NEAREST = 15  # strangers
_CHUNK = 4096


class Pooled(NamedTuple):
    """Sets of samples, ready to be compared. Each field's first axes count the sets."""

    directions: np.ndarray
    """A unit vector for each group, side by side; a probe's are weighted by group shares."""
    crowd_mean: np.ndarray
    crowd_sd: np.ndarray
    """Of its cosines with the nearest strangers."""
    count: np.ndarray  # type: ignore[assignment]
    level_mean: np.ndarray
    level_sd: np.ndarray

    def at(self, index: object) -> Pooled:
        return Pooled(*(field[index] for field in self))  # type: ignore[call-overload]


def pool(embedding: Embedding, sums: np.ndarray, *, template: bool) -> Pooled:
    kinship = embedding.kinship if template else _no_kinship(embedding.groups)
    whole, weighted, *rest = directions(sums, embedding.dimensions, kinship)
    cohort = embedding.cohort
    nearest = min(len(cohort), max(FEWEST_NEAREST, round(embedding.nearest_share * len(cohort))))
    crowd = np.empty((2, len(sums)), np.float32)
    for first in range(0, len(sums), _CHUNK):
        cosines = weighted[first : first + _CHUNK] @ cohort.T
        if nearest < len(cohort):
            cosines.sort()
        _describe(cosines, nearest, crowd[0, first:], crowd[1, first:])
    return Pooled(whole if template else weighted, crowd[0], crowd[1], *rest)


def terms(cosine: np.ndarray, probe: Pooled, template: Pooled) -> list[np.ndarray]:
    """What calibration weighs. The arguments broadcast against each other.

    The cosine counts for more where it stands out from the nearest strangers'.
    """
    standings = [(cosine - side.crowd_mean) / side.crowd_sd for side in (probe, template)]
    found = [standings[0] + standings[1], standings[0], cosine, np.maximum(probe.count, 1) ** -0.5]
    if probe.level_mean.shape[-1]:
        misfit = np.log1p(((probe.level_mean - template.level_mean) / template.level_sd) ** 2)
        found.append(np.where(np.isnan(misfit), 0, 0.5 - np.minimum(misfit, 4)).sum(axis=-1))
    return found


def all_terms(probes: Pooled, templates: Pooled) -> list[np.ndarray]:
    """For every probe, in rows, against every template."""
    return terms(probes.directions @ templates.directions.T, probes.at(np.s_[:, None]), templates)


@cache
def _no_kinship(groups: int) -> np.ndarray:
    return np.eye(groups, dtype=np.float32)


@kernel(fastmath={"reassoc", "contract"})
def _describe(ordered: np.ndarray, last: int, mean: np.ndarray, sd: np.ndarray) -> None:
    for row in range(len(ordered)):
        nearest, square = ordered[row, -last:], 0.0
        middle = mean_of(nearest)
        for place in range(last):
            square += (nearest[place] - middle) ** 2
        mean[row], sd[row] = middle, max(np.sqrt(square / last), 0.02)


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def directions(sums: np.ndarray, dimensions: int, kinship: np.ndarray) -> tuple:
    sets, groups, levels = len(sums), len(kinship), (sums.shape[2] - dimensions) // 3
    whole = np.empty((sets, groups * dimensions), np.float32)
    weighted = np.empty_like(whole)
    count = np.empty(sets, np.float32)
    level_mean, level_sd = (
        np.empty((sets, levels), np.float32),
        np.empty((sets, levels), np.float32),
    )
    for index in range(sets):
        total = sums[index, 0].copy()
        for group in range(1, groups):
            add_into(total, sums[index, group])
        count[index] = max(total[-1], 1e-3)
        for group in range(groups):
            own, out = sums[index, group], whole[index, group * dimensions :]
            length = np.float32(1e-12)
            out[:dimensions] = 0
            for other in range(groups):
                lent, weight = sums[index, other], kinship[group, other]
                for d in range(dimensions):
                    out[d] += weight * lent[d]
            for d in range(dimensions):
                length += out[d] * out[d]
            scale, share = np.float32(1 / np.sqrt(length)), np.sqrt(own[-1] / count[index])
            shared = weighted[index, group * dimensions :]
            for d in range(dimensions):
                out[d] *= scale
                shared[d] = out[d] * share
        for place in range(levels):
            first, second, present = total[dimensions + place : -1 : levels]
            level_mean[index, place] = mean = first / present if present > 0 else np.nan
            level_sd[index, place] = np.sqrt(max(second / present - mean * mean, 0) + 0.03**2)
    return whole, weighted, count, level_mean, level_sd
