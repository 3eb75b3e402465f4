"""What a visit has shown so far, in one view, and how much it speaks for the owner."""

from __future__ import annotations

import numpy as np

from stillyou.methods.default import adaptation
from stillyou.methods.default.scoring import all_terms, pool, terms
from stillyou.methods.default.view import View
from stillyou.packing import Tree

WINDOWS = np.array([0.5, 1, 2, 4])  # in usual probes


class Visit:
    def __init__(self, view: View, template: Tree, usual: int, state: Tree | None) -> None:
        self.view, self._usual, self._template = view, usual, template
        sums = adaptation.sums_of(template, view.name)
        self._enrolled = pool(view.embedding, sums[None], template=True)
        self._sizes = (WINDOWS * usual).astype(int)
        saved = state or {}
        self._recent = saved.get("recent", np.empty((0, sums.shape[1]), np.float16))
        self._groups = saved.get("groups", np.empty(0, np.int8))
        self._all = saved.get("all", 0 * sums)
        self._vouched = saved.get("vouched", 0 * sums)
        self.evidence: float = saved.get("evidence", 0.0)

    def state(self) -> Tree:
        return {
            "recent": self._recent,
            "groups": self._groups,
            "all": self._all,
            "vouched": self._vouched,
            "evidence": self.evidence,
        }

    def add(self, features: np.ndarray, group: np.ndarray, same_day: bool, confirmed: bool) -> None:
        embedding = self.view.embedding
        row = embedding(features, group).astype(np.float16)
        self._recent = np.concatenate([self._recent, row])[-self._sizes[-1] :]
        self._groups = np.concatenate([self._groups, group.astype(np.int8)])[-self._sizes[-1] :]
        member = self._groups[::-1, None] == np.arange(embedding.groups)
        sums = np.cumsum(member[..., None] * self._recent[::-1, None].astype(np.float32), axis=0)
        self._all = self._all + sums[0]
        windows = sums[np.minimum(self._sizes, len(sums)) - 1]
        probes = pool(embedding, np.concatenate([windows, self._all[None]]), template=False)
        enrolled = self.view.score(all_terms(probes, self._enrolled), np.array(same_day))[:, 0]
        before = pool(embedding, self._all - windows, template=True)
        recent = probes.at(np.s_[:-1])
        today = self.view.score(
            terms((recent.directions * before.directions).sum(1), recent, before), np.array(True)
        )
        change = np.where(
            before.count >= self._usual / 2, today + 0.5 * enrolled[:-1] + 1, np.inf
        ).min()
        self.evidence = float(min(1.5 * enrolled[-2], 2 * enrolled[-1], change + max(change, 0)))
        if len(sums) < self._usual / 2 + 1:
            self.evidence = 0.0

    def pause(self) -> None:
        self._recent, self._groups, self.evidence = self._recent[:0], self._groups[:0], 0.0

    def vouch(self) -> None:
        self._vouched = self._all

    def lesson(self, confirmed: bool) -> np.ndarray | None:
        return self._vouched if self._vouched[:, -1].sum() and self.evidence > 0 else None
