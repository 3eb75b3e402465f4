"""Fits the views, and calibrates each on people and devices that its embedding has not seen."""

from __future__ import annotations

import numpy as np

from stillyou.methods.base import Population
from stillyou.methods.default.embedding import Embedding, Rows, fit_embedding, unit, _means
from stillyou.methods.default.view import RATES, View, pool, similarity, totals
from stillyou.signals import Signal

FOLDS = 3
MOST_PER_PERSON = 240


def gather(people: Population) -> tuple[Rows, list[str | None]]:
    devices = sorted({s.device for own in people.values() for s in own}, key=str)
    parts, visits = [], 0
    for person, own in enumerate(people.values()):
        several_days = len({s.day for s in own}) > 1
        keys = [(s.device, s.day if several_days else i) for i, s in enumerate(own)]
        order = list(dict.fromkeys(keys))
        for samples, key in zip(own, keys, strict=True):
            most = max(20, MOST_PER_PERSON // len(own))
            kept = np.unique(np.linspace(0, len(samples) - 1, most).astype(int))
            labels = person, visits + order.index(key), devices.index(samples.device)
            parts.append(
                (
                    samples.features[kept],
                    samples.group[kept].astype(int),
                    *(np.full(len(kept), x) for x in labels),
                )
            )
        visits += len(order)
    return Rows(*map(np.concatenate, zip(*parts, strict=True))), devices


def embed(embedding: Embedding, rows: Rows, familiar: bool) -> np.ndarray:
    vectors = np.empty((len(rows.group), embedding.projection.shape[1]), np.float32)
    for device in np.unique(rows.device):
        own = rows.device == device
        vectors[own] = embedding(rows.features[own], rows.group[own], device * familiar)
    return vectors


def fit_view(rows: Rows, signal: Signal, devices: int, full: bool, familiar: bool) -> View:
    from sklearn.linear_model import LogisticRegression

    groups = len(signal.groups)

    def fit(rows: Rows) -> tuple[Embedding, np.ndarray]:
        embedding = fit_embedding(rows, signal.tuning, groups, devices if familiar else 1)
        people = unit(_means(embed(embedding, rows, familiar), rows.person, rows.group)[0])
        variance = (people**2).mean(axis=0)
        return embedding, 0.5 * (variance + variance.mean())

    by_device = not familiar and len(np.unique(rows.device)) > 1
    fold = np.unique(rows.device if by_device else rows.person, return_inverse=True)[1] % FOLDS
    table = []
    for held in np.unique(fold):
        embedding, variance = fit(rows.where(fold != held))
        test = rows.where(fold == held)
        vectors = embed(embedding, test, familiar)
        templates, probes = [], []
        for person in np.unique(test.person):
            own = np.flatnonzero(test.person == person)
            first = (test.visit[own] == test.visit[own[0]]).sum()
            cut = first if first < len(own) else len(own) // 2
            early, late = own[: min(cut, 60)], own[cut:]
            templates.append(
                (totals(vectors[early], test.group[early], groups), person, test.device[own[0]])
            )
            for size in {
                1,
                signal.probe_samples // 2,
                signal.probe_samples,
                3 * signal.probe_samples,
            }:
                for start in np.unique(np.linspace(0, max(0, len(late) - size), 4).astype(int)):
                    part = late[start : start + size]
                    probes.append(
                        (
                            totals(vectors[part], test.group[part], groups),
                            person,
                            test.device[part[0]],
                        )
                    )
        (ts, tp, td), (ps, pp, pd) = (
            map(np.array, zip(*x, strict=True)) for x in (templates, probes)
        )
        pooled = pool(ps, variance, False)
        s = similarity(pooled, pool(ts, variance, True))
        same, fair = pp[:, None] == tp, pd[:, None] == td
        weight = np.where(same, 1, 1 / np.maximum(1, (fair & ~same).sum(axis=1, keepdims=True)))
        n = np.broadcast_to(pooled.counts[:, None], s.shape)
        table.append(np.stack([s, n, same, weight], axis=-1)[fair | same])
    s, n, same, weight = np.concatenate(table).T
    terms = np.stack([s, s / np.sqrt(n), np.ones_like(s), 1 / np.sqrt(n)], axis=1)
    fitted = LogisticRegression(fit_intercept=False).fit(terms, same, sample_weight=weight)
    scores, usual = terms @ fitted.coef_[0], (same == 0) & (n > 1)
    strangers = np.quantile(scores[usual], 1 - RATES, weights=weight[usual], method="inverted_cdf")
    return View(full, familiar, *fit(rows), fitted.coef_[0], strangers)
