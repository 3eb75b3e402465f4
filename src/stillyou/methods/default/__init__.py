"""The default method: a population's model of what varies within a person, and a running mean."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from stillyou.methods import register
from stillyou.methods.base import Method, Population, Scorer, Witness
from stillyou.methods.default.fitting import fit_view, gather
from stillyou.methods.default.view import View, pool, totals
from stillyou.model import Model
from stillyou.packing import Tree
from stillyou.recording import Kind
from stillyou.signals import Samples, signal_of


def views_of(model: Model) -> list[View]:
    if "default" not in model.prepared:
        model.prepared["default"] = [View.restore(v) for v in model.part("default")["views"]]
    return model.prepared["default"]


def totals_in(view: View, samples: Samples, model: Model) -> np.ndarray | None:
    signal = signal_of(model.kind)
    if view.familiar and samples.device not in model.devices:
        return None
    if view.full and np.isnan(samples.features[:, -signal.optional_features :]).all(1).mean() > 0.5:
        return None
    device = model.devices.index(samples.device) if view.familiar else 0
    vectors = view.embedding(samples.features, samples.group, device)
    return totals(vectors, samples.group, len(signal.groups))


@register
@dataclass(frozen=True)
class Default(Method):
    name = "default"
    kinds = tuple(Kind)

    def train(self, people: Population) -> Tree:
        signal = signal_of(next(iter(people.values()))[0].kind)
        rows, devices = gather(people)
        core = rows.features.shape[1] - signal.optional_features
        whole = rows.where(~np.isnan(rows.features[:, core:]).all(axis=1))
        views = []
        for full, familiar in (True, True), (True, False), (False, True), (False, False):
            if full and (
                len(np.unique(whole.person)) < 8 or (signal.optional_is_per_device and not familiar)
            ):
                continue
            seen = whole if full else rows._replace(features=rows.features[:, :core])
            views.append(fit_view(seen, signal, len(devices), full, familiar).state())
        return {"views": views}

    def enroll(self, samples: Sequence[Samples], model: Model, onto: Tree | None = None) -> Tree:
        sums = []
        for index, view in enumerate(views_of(model)):
            parts = [totals_in(view, part, model) for part in samples]
            parts += [onto["sums"][index]] if onto else []
            sums.append(None if any(p is None for p in parts) else np.sum(parts, axis=0))
        return {"sums": sums}

    def embed(self, samples: Samples, model: Model) -> np.ndarray:
        """A unit vector for each sample, in the view that suits every device."""
        return views_of(model)[-1].embedding(samples.features, samples.group, 0)

    def scorer(self, templates: Sequence[Tree], model: Model) -> Scorer:
        def score(probes: Sequence[Samples]) -> np.ndarray:
            scores = np.full((len(probes), len(templates)), np.nan)
            for index, view in enumerate(views_of(model)):
                columns = [i for i, t in enumerate(templates) if t["sums"][index] is not None]
                waiting = np.flatnonzero(np.isnan(scores[:, columns]).any(axis=1))
                sums = {row: totals_in(view, probes[row], model) for row in waiting}
                if rows := [row for row in sums if sums[row] is not None]:
                    enrolled = np.array([templates[i]["sums"][index] for i in columns])
                    found = view.score(
                        pool(np.array([sums[row] for row in rows]), view.variance, False),
                        pool(enrolled, view.variance, True),
                    )
                    block = scores[np.ix_(rows, columns)]
                    scores[np.ix_(rows, columns)] = np.where(np.isnan(block), found, block)
            return scores

        return score

    def decide(
        self, template: Tree, probe: Samples, score: float, model: Model, false_accept_rate: float
    ) -> bool | None:
        for view, sums in zip(views_of(model), template["sums"], strict=True):
            if sums is not None and totals_in(view, probe, model) is not None:
                if score >= view.threshold(false_accept_rate):
                    return True
                break
        return False if score < 0 else None

    def witness(self, template: Tree, model: Model, state: Tree | None = None) -> Witness:
        return Trailing(self, template, model, state)


class Trailing:
    def __init__(self, method: Default, template: Tree, model: Model, state: Tree | None) -> None:
        self._score, self._kind = method.scorer([template], model), model.kind
        self._recent = Samples(model.kind, **state["recent"]) if state and state["recent"] else None

    def hear(self, samples: Samples) -> Iterator[float]:
        signal = signal_of(self._kind)
        for row in range(len(samples)):
            parts = (
                [self._recent, samples[row : row + 1]] if self._recent else [samples[row : row + 1]]
            )
            self._recent = Samples.join(parts)[-2 * signal.probe_samples :]
            enough = len(self._recent) >= signal.probe_samples // 2
            yield float(self._score([self._recent])[0, 0]) if enough else 0.0

    def pause(self) -> None:
        self._recent = None

    def vouch(self, confirmed: bool) -> None:
        pass

    def teach(self, template: Tree, day: date) -> Tree:
        return template

    def state(self) -> Tree:
        return {"recent": self._recent.state() if self._recent else None}
