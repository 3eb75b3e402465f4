"""How a simple method follows a live signal."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from stillyou.model import Model
from stillyou.packing import Tree
from stillyou.signals import Samples

if TYPE_CHECKING:
    from stillyou.methods.simple.method import SimpleMethod

FALSE_ACCEPTS_IN_LEARNING = 0.01  # for methods that have no accept rule of their own


def lineage(rows: np.ndarray, parent: str = "") -> str:
    """Names a template by where it came from."""
    return hashlib.sha256(parent.encode() + rows.tobytes()).hexdigest()[:16]


class TrailingWitness:
    """Scores the last probe's worth of rows, and learns from each accepted row at once."""

    def __init__(
        self, method: SimpleMethod, template: Tree, model: Model, state: Tree | None
    ) -> None:
        saved = state or {}
        self._method, self._model = method, model
        self._origin: str = saved.get("origin") or template["lineage"]
        self._template: Tree = saved.get("learned") or template
        self._has_learned = bool(saved.get("learned"))
        self._recent: list[float] = saved.get("recent", [])
        self._waiting = [Samples(model.kind, **part) for part in saved.get("waiting", [])]

    def hear(self, samples: Samples) -> Iterator[float]:
        for index in range(len(samples)):
            self._waiting.append(samples[np.array([index])])
            if len(self._waiting) == self._method.samples_per_row:
                self._weigh(Samples.join(self._waiting))
                self._waiting = []
            yield self._evidence()

    def pause(self) -> None:
        self._recent, self._waiting = [], []

    def vouch(self, confirmed: bool) -> None:
        """The method's own rule decides what is learned."""

    def teach(self, template: Tree, day: date) -> Tree:
        """A template that was extended, rolled back or taught elsewhere since stays as it is."""
        related = template["lineage"] in (self._origin, self._template["lineage"])
        return (
            self._template
            if related and self._template["lessons"] > template["lessons"]
            else template
        )

    def state(self) -> Tree:
        return {
            "origin": self._origin,
            "learned": self._template if self._has_learned else None,
            "recent": self._recent,
            "waiting": [part.state() for part in self._waiting],
        }

    def _evidence(self) -> float:
        if not self._recent:
            return 0.0
        count = len(self._recent)
        return float(self._method.score(sum(self._recent) / count, count, self._model))

    def _weigh(self, samples: Samples) -> None:
        method, template = self._method, self._template
        row = method.rows(samples)
        similarity = float(method.similarity(template, row)[0])
        if not math.isfinite(similarity):
            return
        self._recent = [*self._recent, similarity][-method.probe_rows(self._model.kind) :]
        score = float(method.score(similarity, 1, self._model))
        if not method.passes(template, row, score, self._model, FALSE_ACCEPTS_IN_LEARNING):
            return
        if changes := method.learn(template, row):
            name = template["lineage"] if self._has_learned else lineage(row, self._origin)
            lessons = template["lessons"] + 1
            self._template = {**template, **changes, "lineage": name, "lessons": lessons}
            self._has_learned = True
