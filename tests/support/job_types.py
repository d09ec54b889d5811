"""Job types as a Hub would take them from its settings."""

from pathlib import Path

from tockwork_server.hub import Hub


def declared_types(section):
    catalog = Hub(Path(), []).job_types
    catalog.declare(section)
    return catalog
