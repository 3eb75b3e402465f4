"""Made-up people who differ only in how long a swipe takes, and methods that look only at that.

What every protocol should find for them is known in advance.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from stillyou import Kind, Recording
from stillyou.methods.simple import SimpleMethod

POINTS = 9
WAYS = np.array([[0, -1], [0, 1], [-1, 0], [1, 0]])


def visit(person, day, count=60, *, slower=0.0, device=None):
    """A swipe a second: up, down, left and right in turn, of 10, 20 and 40 mm in turn."""
    random, stroke = np.random.default_rng([person, day]), np.arange(count)
    durations_s = 0.2 + 0.03 * (person + slower + random.normal(0, 0.02, count))
    along = np.linspace(0, 1, POINTS)
    reach = WAYS[stroke % 4] * np.array([10, 20, 40])[stroke % 3, None]
    xy = 50 + reach[:, None] * along[:, None] + random.normal(0, 0.2, (count, POINTS, 2))
    t = stroke[:, None] + durations_s[:, None] * along
    about = {"device": device, "started": datetime(2024, 1, 1) + timedelta(day)}
    return Recording.touch(t.ravel(), stroke.repeat(POINTS), xy.reshape(-1, 2), **about)


def crowd(size=12, days=2, first=0, **about):
    return {
        f"p{person:02}": [visit(person, day, **about) for day in range(days)]
        for person in range(first, first + size)
    }


def undated(recording):
    return replace(recording, started=None)


@dataclass(frozen=True)
class Pace(SimpleMethod):
    name = "pace"
    kinds = (Kind.TOUCH,)
    tolerance: float = 0.4

    def train(self, people):
        seen = {round(float(self.features(own[0]).mean())) for own in people.values()}
        return {**super().train(people), "seen": sorted(seen)}

    def features(self, samples):
        """The number of the person."""
        return ((samples.end_s - samples.start_s - 0.2) / 0.03)[:, None]

    def fit(self, own, strangers):
        return {"pace": own.mean(axis=0)}

    def similarity(self, template, rows):
        return -np.minimum(np.abs(rows - template["pace"])[:, 0], 1)

    def accepts(self, template, rows):
        return np.abs(rows - template["pace"])[:, 0] < self.tolerance


@dataclass(frozen=True)
class Following(Pace):
    """Learns from every swipe that it accepts."""

    name = "following"

    def learn(self, template, row):
        return {"pace": 0.8 * template["pace"] + 0.2 * row[0]}
