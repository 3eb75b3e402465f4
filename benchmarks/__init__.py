"""How fast stillyou is, beside what it would be compared with. See docs/speed.md.

Each benchmark is a module whose `run` gives rows, as `timing.row` makes them.
"""
