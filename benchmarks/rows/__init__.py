"""The rows of the report. Each is a function that yields figures."""
