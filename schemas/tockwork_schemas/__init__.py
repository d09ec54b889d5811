"""The JSON Schemas of tasks, plans and settings."""
