"""Cycle points, recurrences and offsets. Start at `cycling.Cycling`."""
