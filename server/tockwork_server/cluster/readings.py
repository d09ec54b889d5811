"""How busy this machine is."""

from typing import Any

import psutil

from tockwork_server.nodes import Readings


def take() -> Readings:
    return {
        "cpu_count": psutil.cpu_count(),
        "cpu_percent": psutil.cpu_percent(),
        "getloadavg": list(psutil.getloadavg()),
        "virtual_memory": psutil.virtual_memory()._asdict(),
        "disk_usage": {"/": psutil.disk_usage("/")._asdict()},
    }


def strain(readings: Readings, settings: dict[str, Any]) -> str | None:
    """Which of a node's limits its readings are past, in words."""
    if "max_load" in settings and readings["getloadavg"][0] > settings["max_load"]:
        return f"its load is above its max_load of {settings['max_load']:g}"
    if "max_memory" in settings and readings["virtual_memory"]["percent"] > settings["max_memory"]:
        return f"its memory use is above its max_memory of {settings['max_memory']:g}%"
    return None
