"""What does guiding an enrollment buy, beside taking as many swipes without it?"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import polars as pl

import stillyou
from stillyou.errors import NotEnoughSignal
from stillyou.evaluation import figures as f
from stillyou.evaluation.bench import Bench
from stillyou.evaluation.guided import Swipes, drive
from stillyou.evaluation.protocols.base import Protocol, Trials
from stillyou.methods import method_named
from stillyou.recording import Kind


def trials(owner: str, bench: Bench) -> Iterator[Trials]:
    person = bench.people[owner]
    if not bench.probes(owner):
        return
    try:
        swipes = Swipes(person.before_probes)
        guide = stillyou.Enrollment([Kind.TOUCH], models=[bench.model])
        effort = drive(guide, swipes)
        guided = guide.profile()
    except NotEnoughSignal:
        return
    chosen = {
        "guided": np.array(effort.given),
        "as they came": np.arange(effort.swipes),
        "spread evenly": swipes.spread_evenly(effort.swipes),
    }
    profiles = {case: bench.enroll([swipes.recording(own)]) for case, own in chosen.items()}
    if bench.method == method_named("default"):
        profiles["guided"] = guided
    holders = [owner, *bench.strangers(owner)]
    probes = [probe for name in holders for probe in bench.probes(name)]
    for case, profile in profiles.items():
        if profile:
            scores, accepted = bench.verify(profile, probes)
            yield {
                "case": case,
                "owner": bench.numbers[owner],
                "holder": [bench.numbers[name] for name in holders for _ in bench.probes(name)],
                "score": scores,
                "accepted": accepted,
                "swipes": effort.swipes,
                "seconds": swipes.recording(chosen[case]).duration_s,
                "not_as_asked": effort.not_as_asked if case == "guided" else None,
                "ran_out": effort.ran_out,
            }


def figures(trials: pl.DataFrame) -> f.Figures:
    people = trials.filter(f.GENUINE).unique("owner", maintain_order=True)
    swipes, owners = pl.col("swipes"), people["owner"].to_numpy()
    found = {
        "swipes": f.mean("Swipes given", people, swipes, form=f.NUMBER),
        "most_swipes": f.worst("Most swipes given", owners, f.column(people, swipes), f.COUNT),
        "seconds": f.mean("Seconds taken", people, pl.col("seconds"), form=f.NUMBER),
        "eer": f.eer(trials),
        **f.decisions(trials),
        **f.spread_of_errors(trials),
        "people": f.count("Owners tested", len(people)),
    }
    if people["not_as_asked"].null_count():
        return found
    return found | {
        "not_as_asked": f.mean("Swipes not as asked", people, pl.col("not_as_asked"), per=swipes),
        "ran_out": f.mean("People who ran out of swipes", people, pl.col("ran_out")),
    }


PROTOCOL = Protocol(
    "guided",
    "Guided enrollment",
    "The default guide is answered from the person's first visit, with the earliest unused swipes "
    "of the direction and length that it asks for, or the nearest where none are left. Lengths are "
    "thirds of the person's own. The same number of swipes is also taken as they came, and from "
    "each direction and length in turn. All three profiles are verified on the later probes.",
    "touch, with enough swipes to enroll and a later probe",
    trials,
    figures,
    kinds=(Kind.TOUCH,),
)
