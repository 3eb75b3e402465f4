"""What a visit has shown so far, in one view, and how much that speaks for the owner.

Three questions are asked after each sample.

1. Did someone else take over? Each recent window is compared with today's template, which is
   all of the visit before that window, and with the enrolled one.
2. Was it someone else from the login on? The whole visit is compared with the enrolled template.
3. Is it the owner? The longest recent window is compared with the enrolled template.

The first two can only raise doubt and only the third gives support, so today's template never
helps a stolen login toward trust. Samples of one visit are far from independent, so nothing is
summed over time: each answer is one calibrated score, and a short window must score far worse
than a long one to count.
"""

from __future__ import annotations

import numpy as np

from stillyou.compiling import add_into, kernel, sum_of
from stillyou.methods.base import MOST_SUPPORT
from stillyou.methods.default import adaptation
from stillyou.methods.default.recent import Recent
from stillyou.methods.default.scoring import all_terms, pool
from stillyou.methods.default.view import View
from stillyou.packing import Tree
from stillyou.signals import Signal

LONGEST_WINDOW, LEAST_TO_TRUST, LEAST_TODAY = 6, 0.55, 0.5  # in usual probes
# Evidence is on the policies' scale: these are the balanced policy's levels.
TRUST, LOCK = 2.0, -4.0
EVIDENCE_PER_MARGIN = 3.0
CONFIRMED_MARGIN = 1.5  # leeway against the enrolled template, after the real credential
# Shares of strangers whose score would pass: to be trusted, and to be learned from.
TRUST_RATE, CONSENT_RATE, CONFIRMED_CONSENT_RATE = 0.025, 0.015, 0.2
UNKNOWN_DEVICE_CONSENT_RATE = 0.004  # there a threshold may let several times its share pass


class Visit:
    def __init__(self, view: View, template: Tree, signal: Signal, state: Tree | None) -> None:
        self.view, self._template = view, template
        self._usual, self._vigilance = signal.probe_samples, signal.vigilance
        self._enrolled = adaptation.sums_of(template, view.name)
        self._trust_level = view.threshold(TRUST_RATE)
        saved, nothing = state or {}, np.zeros_like(self._enrolled)
        self._recent = self._recent_from(saved.get("recent"))
        self._today: np.ndarray = saved.get("today", nothing)
        self._held: np.ndarray = saved.get("held", nothing)  # all since the last doubt
        self._vouched: bool = saved.get("vouched", False)
        self.evidence: float = saved.get("evidence", 0.0)

    def state(self) -> Tree:
        return {
            "recent": self._recent.state(),
            "today": self._today,
            "held": self._held,
            "vouched": self._vouched,
            "evidence": self.evidence,
        }

    def add(self, features: np.ndarray, group: np.ndarray, same_day: bool, confirmed: bool) -> None:
        sample = np.zeros_like(self._today)
        sample[group[0]] = self.view.embedding(features, group)
        self._today, self._held = self._today + sample, self._held + sample
        windows = self._recent.add(sample)
        doubt, support = self._weigh(windows, same_day, confirmed)
        if windows[-1, :, -1].sum() < LEAST_TO_TRUST * self._usual:
            support = self.evidence - 2 / self._usual  # too little to go by: what there was fades
        self.evidence = min(doubt, max(0.0, support))
        if self.evidence < 0:
            self._held, self._vouched = 0 * self._held, False

    def start_anew(self) -> None:
        """After a break the sensor may sit differently, so today's template no longer holds.

        Doubt is kept, or a stranger could shed it by waiting.
        """
        if self.evidence >= 0 and self._today[:, -1].sum() >= 2 * self._usual:
            self._today = 0 * self._today
            self._recent = self._recent_from(None)

    def pause(self, copied: bool) -> None:
        self._recent = self._recent_from(None)
        self.evidence = min(self.evidence, 0.0)
        if copied:
            self._held, self._vouched = 0 * self._held, False

    def vouch(self) -> None:
        self._vouched = self.evidence >= 0

    def lesson(self, confirmed: bool) -> np.ndarray | None:
        """What may be learned: it needs the clear consent of the template as it was enrolled."""
        if not self._vouched or self._held[:, -1].sum() < self._usual:
            return None
        windows, embedding = self._recent.windows(), self.view.embedding
        latest = windows[windows[..., -1].sum(axis=1) >= self._usual][:1]
        heard = pool(embedding, np.concatenate([self._held[None], latest]), template=False)
        anchor = pool(embedding, self._template["anchor"][self.view.name][None], template=True)
        whole, *last = self.view.score(all_terms(heard, anchor), np.array(False))[:, 0]
        lenient = self.view.threshold(CONFIRMED_CONSENT_RATE)
        rate = CONSENT_RATE if self.view.setting else UNKNOWN_DEVICE_CONSENT_RATE
        level = lenient if confirmed else self.view.threshold(rate)
        return self._held if whole >= level and min([whole, *last]) >= lenient else None

    def _recent_from(self, state: Tree | None) -> Recent:
        # Half precision keeps a saved monitor small, but cannot hold the squares of levels.
        precision = np.float32 if len(self.view.embedding.levels) else np.float16
        return Recent(self._enrolled.astype(precision), LONGEST_WINDOW * self._usual, state)

    def _weigh(self, windows: np.ndarray, same_day: bool, confirmed: bool) -> tuple[float, float]:
        rule, embedding = self._vigilance, self.view.embedding
        shortest, least_today = rule.shortest * self._usual, LEAST_TODAY * self._usual
        probes, templates, known = _sets(
            windows, self._today, self._enrolled, shortest, least_today
        )
        probe = pool(embedding, probes, template=False)
        one_day = np.ones((len(probes), len(templates)), bool)
        one_day[:, -1] = same_day
        one_day[-1, -1] = False  # the longest window is given no credit for the day
        all_scores = self.view.score(
            all_terms(probe, pool(embedding, templates, template=True)), one_day
        )
        count, scores = len(known), all_scores[:, -1]  # against the enrolled template
        brevity = np.sqrt(self._usual / probe.count)

        margin = np.inf
        if probe.count[-2] >= shortest:
            margin = scores[-2] + rule.login_patience * brevity[-2] - rule.login_level
            margin += CONFIRMED_MARGIN * confirmed - rule.same_day_shift * same_day
        if count:
            match = np.maximum(known * all_scores.diagonal()[:count], scores[:count])
            lowest = (match + rule.change_patience * brevity[:count]).min()
            margin = min(margin, lowest - rule.change_level)
        margin -= rule.unknown_device_shift * (self.view.setting is None)
        support = min(TRUST + scores[-1] - self._trust_level, MOST_SUPPORT)
        return float(LOCK + EVIDENCE_PER_MARGIN * margin), float(support)


@kernel()
def _sets(
    windows: np.ndarray, today: np.ndarray, enrolled: np.ndarray, shortest: float, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Probes, templates, and how much of each tested window today's template knows.

    The probes are the windows of `shortest` samples or more that have `least` before them, then the
    whole visit, then the longest window. The templates are all of today before each tested window,
    then the enrolled one.
    """
    probes = np.zeros((len(windows) + 2, *today.shape), np.float32)
    templates, known, count = np.zeros_like(probes), np.zeros(len(windows)), 0
    for window in windows:
        size = sum_of(window[:, -1])
        if size < shortest or sum_of(today[:, -1]) - size < least:
            continue
        for group in range(len(today)):
            before = templates[count, group]
            add_into(probes[count, group], window[group])
            for column in range(len(before)):
                before[column] = today[group, column] - window[group, column]
            # Today's template says nothing of a group, such as a direction, that it has not seen.
            known[count] += window[group, -1] / size * before[-1] / (before[-1] + 4)
        count += 1
    for group in range(len(today)):
        add_into(probes[count, group], today[group])
        add_into(probes[count + 1, group], windows[-1, group])
        add_into(templates[count, group], enrolled[group])
    return probes[: count + 2], templates[: count + 1], known[:count]
