"""Seeded, simulated people, for the demo and for tests. They say nothing of accuracy."""
