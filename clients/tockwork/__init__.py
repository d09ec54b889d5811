"""The Python client of the tockwork Hub."""
