"""From a population to the views of a model."""

from __future__ import annotations

import numpy as np

from stillyou.methods.base import Population
from stillyou.methods.default.calibration import Trials, fit_weights, thresholds
from stillyou.methods.default.fitting import ANY_DEVICE, fit_embeddings
from stillyou.methods.default.rows import Rows
from stillyou.methods.default.settings import Setting, split_devices
from stillyou.methods.default.view import View
from stillyou.signals import Signal, signal_of

FOLDS = 3
FEWEST_PEOPLE = 8
UNTRIED_DEVICE_MARGIN = 1.5  # on thresholds, where no second device shows how far they travel


def train_views(people: Population) -> list[View]:
    """In the order of preference: more features before fewer, a known device before any."""
    signal = signal_of(next(iter(people.values()))[0].kind)
    devices = list(dict.fromkeys(samples.device for own in people.values() for samples in own))
    rows, settings = split_devices(Rows.of(people, devices), devices, signal.tuning.levels)
    width = rows.features.shape[1]
    core = width - signal.optional_features
    views = []
    equipped = ~np.isnan(rows.features[:, core:]).all(axis=1)
    if len(np.unique(rows.person[equipped])) >= FEWEST_PEOPLE:
        portable = not signal.optional_is_per_device
        views += _views(rows.where(equipped), signal, settings, width, portable)
    return views + _views(rows, signal, settings, core, portable=True)


def _views(
    rows: Rows, signal: Signal, settings: list[Setting], width: int, portable: bool
) -> list[View]:
    embeddings = fit_embeddings(rows, signal, width, per_device=True)
    general, views = embeddings.pop(ANY_DEVICE), []
    trials = _trials(rows, signal, width, rows.person)
    weights = fit_weights(trials)
    overall = thresholds(trials, weights, trials.device >= 0)
    for device, embedding in embeddings.items():
        own = trials.device == device
        levels = (overall + 2 * thresholds(trials, weights, own)) / 3 if own.any() else overall
        views.append(View(f"{width}/{device}", settings[device], embedding, weights, levels))
    if not portable:
        return views
    levels = overall + UNTRIED_DEVICE_MARGIN
    if len(embeddings) > 1:
        trials = _trials(rows, signal, width, rows.device)
        weights = fit_weights(trials)
        each = [thresholds(trials, weights, trials.device == device) for device in embeddings]
        levels = np.quantile(each, 0.6, axis=0) + 1 / len(each)
    return [*views, View(f"{width}/any", None, general, weights, levels)]


def _trials(rows: Rows, signal: Signal, width: int, held_out: np.ndarray) -> Trials:
    """By folds of `held_out`: the rows' people, or their devices."""
    fold, found = np.unique(held_out, return_inverse=True)[1] % FOLDS, []
    for index in np.unique(fold):
        fitted = fit_embeddings(rows.where(fold != index), signal, width, held_out is rows.person)
        for device in np.unique(rows.device[fold == index]):
            tested = rows.where((fold == index) & (rows.device == device))
            if len(tested.person) > len(np.unique(tested.person)):
                embedding = fitted.get(device, fitted[ANY_DEVICE])
                found.append(Trials.of(embedding, tested, signal.probe_samples))
    return Trials(*map(np.concatenate, zip(*found, strict=True)))
