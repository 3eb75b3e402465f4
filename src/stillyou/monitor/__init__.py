"""From a live signal to one running verdict."""

from stillyou.monitor.monitor import Monitor, State, Status
from stillyou.monitor.playback import play
from stillyou.monitor.policy import POLICIES, Policy

__all__ = ["POLICIES", "Monitor", "Policy", "State", "Status", "play"]
