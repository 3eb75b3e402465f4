"""Continuous authentication: is this still the person who logged in?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stillyou.enrollment import Enrollment as Enrollment
    from stillyou.errors import StillYouError as StillYouError
    from stillyou.evaluation import evaluate as evaluate
    from stillyou.gallery import Gallery as Gallery
    from stillyou.gallery import compare as compare
    from stillyou.gallery import identify as identify
    from stillyou.model import Model as Model
    from stillyou.monitor import Monitor as Monitor
    from stillyou.monitor import Policy as Policy
    from stillyou.monitor import State as State
    from stillyou.monitor import Status as Status
    from stillyou.profile import Outcome as Outcome
    from stillyou.profile import Profile as Profile
    from stillyou.profile import Verdict as Verdict
    from stillyou.profile import enroll as enroll
    from stillyou.readers import read as read
    from stillyou.recording import Kind as Kind
    from stillyou.recording import Recording as Recording
    from stillyou.store import Store as Store
    from stillyou.training import train as train

# Each name is imported on first use, so that a command pays only for the libraries it needs.
_EXPORTS = {
    "enrollment": ["Enrollment"],
    "errors": ["StillYouError"],
    "evaluation": ["evaluate"],
    "gallery": ["Gallery", "compare", "identify"],
    "model": ["Model"],
    "monitor": ["Monitor", "Policy", "State", "Status"],
    "profile": ["Outcome", "Profile", "Verdict", "enroll"],
    "readers": ["read"],
    "recording": ["Kind", "Recording"],
    "store": ["Store"],
    "training": ["train"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stillyou' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"stillyou.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
