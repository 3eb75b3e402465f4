"""The default method: a population's model of what varies within a person, and a running mean."""

from stillyou.methods.default.method import Default

__all__ = ["Default"]
