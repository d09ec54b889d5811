"""Stored schedules."""
