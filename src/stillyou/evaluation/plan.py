"""Who is tested with which model, and the trials of one share of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import polars as pl

from stillyou.evaluation.bench import Bench, Panel, Settings
from stillyou.evaluation.folds import Fold, People, Training, deal, train_folds
from stillyou.evaluation.protocols.base import Protocol
from stillyou.evaluation.subjects import Subjects
from stillyou.methods import Method, method_named
from stillyou.model import Model
from stillyou.recording import Kind

Data = Mapping[Kind, Subjects]
Models = Mapping[tuple[Method, Kind], Model]
Key = tuple[str, int, str]
"""A protocol, the number of a method, and a signal."""


@dataclass(frozen=True)
class Group:
    """People who are each other's strangers, and models that have seen none of them."""

    names: list[str]
    data: Data
    models: Models


def groups_of(
    data: Data,
    methods: Sequence[Method],
    populations: Mapping[Kind, Sequence[People]],
    *,
    given: Mapping[Kind, Model],
    also: Sequence[Method],
    training: Training,
    folds: int,
    seed: int,
) -> list[Group]:
    """A person is in the same fold for every signal and method, so that figures compare.

    Each model that is trained `also` serves those methods.
    """
    sorts: dict[str, str] = {}
    for people in data.values():
        for name, person in people.items():
            sorts[name] = f"{sorts.get(name, '')}/{person.device}/{bool(person.probe)}"
    dealt = deal(sorts, folds, seed)
    models: dict[str, dict[tuple[Method, Kind], Model]] = {name: {} for name in sorted(sorts)}
    for kind, people in data.items():
        recordings = {name: person.recordings for name, person in people.items()}
        for together in _trainable_together([method_for(kind, method) for method in methods]):
            if kind in given:
                trained = [Fold(tuple(sorts), given[kind])]
            else:
                extra = populations.get(kind, ())
                trained = train_folds(
                    recordings,
                    [*together, *also],
                    populations=extra,
                    training=training,
                    groups=dealt,
                )
            for fold in trained:
                for name in fold.tested:
                    models[name] |= {(method, kind): fold.model for method in together}
    alike: dict[tuple[Model, ...], list[str]] = {}
    for name, own in models.items():
        alike.setdefault(tuple(own.values()), []).append(name)
    return [
        Group(
            names,
            {k: {n: people[n] for n in names if n in people} for k, people in data.items()},
            models[names[0]],
        )
        for names in alike.values()
    ]


def shares_of(groups: Sequence[Group], workers: int) -> list[Group]:
    """At least two tasks for each worker. Each has its whole group at hand, as strangers."""
    parts = 1 if workers == 1 else -(-2 * workers // len(groups))
    shares = [replace(g, names=g.names[first::parts]) for g in groups for first in range(parts)]
    return [share for share in shares if share.names]


def run(
    group: Group,
    methods: Sequence[Method],
    protocols: Sequence[Protocol],
    settings: Settings,
    numbers: Mapping[str, int],
) -> tuple[dict[str, dict[Key, pl.DataFrame]], list[tuple[int, Kind]]]:
    """Each person's trials, and a method's number and a signal for each refused enrollment."""
    panels = {k: Panel.of(people, numbers, settings.probe_size) for k, people in group.data.items()}
    tables: dict[str, dict[Key, pl.DataFrame]] = {name: {} for name in group.names}
    refused = []
    for number, method in enumerate(methods):
        benches = {}
        for kind, panel in panels.items():
            used = method_for(kind, method)
            benches[kind] = Bench(used, group.models[used, kind], panel, settings)
        for name in group.names:
            own = [b for k, b in benches.items() if k in method.kinds and name in b.people]
            refused += [
                (number, b.kind) for b in own if b.people[name].enroll and not b.profile(name)
            ]
            for protocol in protocols:
                alone = [[bench] for bench in own if bench.kind in protocol.kinds]
                for chosen in [list(benches.values())] if protocol.fuses else alone:
                    parts = [pl.DataFrame(part) for part in protocol.trials(name, *chosen)]
                    key = protocol.name, number, " + ".join(bench.kind for bench in chosen)
                    if parts := [part for part in parts if len(part)]:
                        tables[name][key] = pl.concat(parts, how="diagonal_relaxed")
    return tables, refused


def method_for(kind: Kind, method: Method) -> Method:
    """As in `enroll`, a signal that the method is not for has the default one."""
    return method if kind in method.kinds else method_named("default")


def changed_parameters(method: Method) -> dict[str, object]:
    values = ((field, getattr(method, field.name)) for field in fields(method))
    return {field.name: value for field, value in values if value != field.default}


def _trainable_together(methods: Sequence[Method]) -> list[list[Method]]:
    """A model has one calibration for a method, so other parameters take a model of their own."""
    distinct = list(dict.fromkeys(methods))
    usual = [method for method in distinct if not changed_parameters(method)]
    return [[method] for method in distinct if method not in usual] + [usual] * bool(usual)
