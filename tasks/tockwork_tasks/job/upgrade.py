"""The job types that the upgrade from 0.1.0 affects."""

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader


def affected(hub: Parts, db: Reader) -> list[str]:
    types = (each for each in hub.job_types.values() if each.free_texts)
    return [f"{each.how_to_open} Until then it needs the admin role." for each in types]
