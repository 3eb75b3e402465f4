"""A base class that makes a whole method out of three short functions."""

from stillyou.methods.simple.method import SimpleMethod

__all__ = ["SimpleMethod"]
