"""From a recording to samples: windows of walking, heartbeats and swipes."""

from functools import cache
from importlib import import_module

from stillyou.recording import Kind, Recording
from stillyou.signals.base import Cutter, Samples, Signal, Tuning

__all__ = ["Cutter", "Samples", "Signal", "Tuning", "samples_of", "signal_of"]


@cache
def signal_of(kind: Kind) -> Signal:
    """The `SIGNAL` of the module named for this kind, imported only when it is needed."""
    return import_module(f"stillyou.signals.{kind}").SIGNAL


def samples_of(recording: Recording) -> Samples:
    return signal_of(recording.kind).samples(recording)
