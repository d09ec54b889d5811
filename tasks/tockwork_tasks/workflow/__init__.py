"""Cycling task graphs, defined by flow.cylc files or JSON."""
