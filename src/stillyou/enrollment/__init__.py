"""Guided enrollment: what to ask for next, and when to stop."""

from stillyou.enrollment.base import Guide, Request
from stillyou.enrollment.guided import Enrollment

__all__ = ["Enrollment", "Guide", "Request"]
