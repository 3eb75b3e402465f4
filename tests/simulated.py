"""Simulated people, for tests of behavior. They say nothing about accuracy."""

import itertools
from functools import cache

from stillyou.simulation.ecg import heartbeat
from stillyou.simulation.gait import walk
from stillyou.simulation.touch import swipes

SIMULATORS = {"gait": walk, "ecg": heartbeat, "touch": swipes}


@cache
def simulated(kind, person=1, visit=0, duration_s=120):
    return SIMULATORS[kind](person, visit, duration_s)


def pieces(recording, cuts):
    edges = [0, *sorted(cuts), len(recording)]
    return [recording[start:stop] for start, stop in itertools.pairwise(edges)]
