"""Data sets, protocols, metrics and reports: how well a method does on people it never saw."""
