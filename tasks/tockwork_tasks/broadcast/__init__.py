"""Broadcasts: overrides of a running workflow's `[runtime]` settings."""
